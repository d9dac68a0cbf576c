#pragma once

#include <CLI/CLI.hpp>
#include <anomlet/io/output.hpp>
#include <anomlet/io/unicode.hpp>
#include <iostream>
#include <nlohmann/json.hpp>

/// The command line that programs share. It is the only part of the library that needs CLI11.
namespace anomlet::cli {

/// The exit status for a file or a value that is refused.
inline constexpr int bad_input = 1;
/// The exit status for flags that cannot be parsed.
inline constexpr int bad_usage = 2;

/// Writes a line to standard error. Users' text in it cannot control the terminal.
void say(const auto&... parts) { std::cerr << io::printable(message(parts...)) + '\n'; }

/// Adds `--overwrite`, for a command that writes files: see `io::output_guard`.
inline CLI::Option* add_overwrite(
    CLI::App& command, bool& overwrite,
    const std::string& help = "also replace files that this command did not write, other than its inputs") {
  return command.add_flag("--overwrite", overwrite, help);
}

/// The options of every program.
struct common_options {
  int threads = 0;    ///< 0 for one a core.
  bool json = false;  ///< The result is printed as one JSON object.

  /// Adds `--threads` and `--json`. This object must outlive the parsing.
  void add_to(CLI::App& command) {
    command.add_option("--threads", threads, "threads to use; the default is one for each usable core")
        ->check(CLI::Range(1, 1024));
    command.add_flag("--json", json, "print the result as one JSON object");
  }

  /// Prints `result` as JSON, or as a line for each entry.
  void print(const nlohmann::ordered_json& result) const {
    const auto text = [](const auto& value) {
      return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    };
    if (json) {
      std::cout << text(result) << '\n';
      return;
    }
    for (const auto& entry : result.items()) {
      const auto& value = entry.value();
      if (value.is_structured()) continue;
      std::cout << std::left << std::setw(24) << entry.key()
                << (value.is_number_float() ? message(value.get<double>())
                    : value.is_string()     ? io::printable(value.get<std::string>())
                    : value.is_null()       ? "n/a"
                                            : text(value));
      if (result.contains("intervals") && result["intervals"].contains(entry.key())) {
        const auto& bounds = result["intervals"][entry.key()];
        std::cout << "  (" << bounds[0].get<double>() << " to " << bounds[1].get<double>() << ')';
      }
      std::cout << '\n';
    }
  }
};

/// The whole of a `main`. `set_up(app)` declares the options and returns what to run once they are parsed, which gives
/// the exit status. Any failure becomes one message.
int run_program(const char* name, const char* summary, int argc, const char* const* argv, const auto& set_up) noexcept {
  try {
    CLI::App app(summary, name);
    const auto body = set_up(app);
    try {
      app.parse(argc, argv);
    } catch (const CLI::Success& help) {
      return app.exit(help);
    }
    const int status = body();
    require(static_cast<bool>(std::cout.flush()), "cannot write to standard output");
    return status;
  } catch (const CLI::ParseError& problem) {
    say(name, ": ", problem.what(), "; see --help");
    return bad_usage;
  } catch (const std::bad_alloc&) {
    std::cerr << name << ": out of memory\n";
  } catch (const std::exception& problem) {
    say(name, ": ", problem.what());
  }
  return bad_input;
}

}  // namespace anomlet::cli

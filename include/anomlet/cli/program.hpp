#pragma once

#include <CLI/CLI.hpp>
#include <anomlet/data/video.hpp>
#include <iostream>
#include <nlohmann/json.hpp>

/// The command line that the example programs share. It is the only part of the library that needs CLI11.
namespace anomlet::cli {

inline constexpr int bad_input = 1;
inline constexpr int bad_usage = 2;

/// The options of every program.
struct common_options {
  int threads = 0;
  bool json = false;

  void add_to(CLI::App& command) {
    command.add_option("--threads", threads, "threads to use; the default is one a core")->check(CLI::Range(1, 1024));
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
                    : value.is_string()     ? value.get<std::string>()
                    : value.is_null()       ? "n/a"
                                            : text(value))
                << '\n';
    }
  }
};

/// The options that say where features are and how to read them.
struct video_options {
  std::string list;
  std::string root;
  std::string layout;
  bool separate_files = false;

  CLI::Option* add_to(CLI::App& command) {
    CLI::Option* list_option = command.add_option(
        "--list", list, "a text or csv file with a feature file a line, each with an optional label");
    command.add_option("--root", root, "look for the list's files under this folder")->needs(list_option);
    command.add_option("--layout", layout, "the first two axes of three-axis files, where their sizes do not tell")
        ->check(CLI::IsMember({"time,crop", "crop,time"}));
    command.add_flag("--separate-files", separate_files, "x_0, x_1, ... are separate videos, not crops of x");
    return list_option;
  }

  /// The list's videos, or else those of `files`.
  [[nodiscard]] std::vector<data::video> open(const std::vector<std::string>& files = {},
                                              std::function<void(const std::string&)> report = {}) const {
    std::vector<data::list_entry> entries;
    if (files.empty()) entries = data::read_list(list, root);
    for (const std::string& file : files) entries.push_back({.written = file, .file = file});
    data::open_options options{.separate_files = separate_files, .report = std::move(report)};
    if (!layout.empty()) options.layout = layout == "time,crop" ? data::layout::time_crop : data::layout::crop_time;
    return data::open_videos(entries, options);
  }
};

/// Parses the arguments and returns what `body` does, turning any failure into one message and an exit status.
inline int parse_and_run(CLI::App& app, int argc, const char* const* argv, const std::function<int()>& body) {
  try {
    app.parse(argc, argv);
    const int status = body();
    require(static_cast<bool>(std::cout.flush()), "cannot write to standard output");
    return status;
  } catch (const CLI::ParseError& problem) {
    if (problem.get_exit_code() == 0) return app.exit(problem);
    std::cerr << app.get_name() << ": " << problem.what() << "; see --help\n";
    return bad_usage;
  } catch (const std::bad_alloc&) {
    std::cerr << app.get_name() << ": out of memory\n";
  } catch (const std::exception& problem) {
    std::cerr << app.get_name() << ": " << problem.what() << '\n';
  }
  return bad_input;
}

}  // namespace anomlet::cli

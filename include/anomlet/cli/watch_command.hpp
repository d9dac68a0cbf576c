#pragma once

#include <anomlet/cli/weights_options.hpp>

namespace anomlet::cli {

class watch_command {
 public:
  watch_command(CLI::App& app, const std::string& program)
      : command_(
            app.add_subcommand("watch", "Score float32 snippets from standard input as they come, a JSON line each")) {
    options_.add_to(*command_);
    command_->add_option("--crops", crops_, "a snippet is this many crops, one after the other")
        ->check(CLI::Range(1, 1024))
        ->capture_default_str();
    command_->footer("Example:\n  extract-features camera | " + program + " watch --weights calibrated.safetensors");
  }

  [[nodiscard]] bool chosen() const { return command_->parsed(); }

  [[nodiscard]] int run() const {
    const train::loaded_model detector = options_.load();
    live::session camera = train::open_session(detector, options_.for_session(crops_));
    if (!camera.exact())
      std::cerr << "These weights read whole videos, so each snippet is scored as the last of a sliding window.\n";
    std::vector<float> features(static_cast<std::size_t>(camera.snippet_size()));
    const std::size_t bytes = features.size() * sizeof(float);
    bool faulty = false;
    for (index_t number = 0;; ++number) {
      const std::size_t got = std::fread(features.data(), 1, bytes, stdin);
      require(std::ferror(stdin) == 0, "cannot read standard input");
      require(
          number > 0 || !std::string_view(reinterpret_cast<const char*>(features.data()), got).starts_with("\x93NUMPY"),
          "standard input is an npy file; watch takes bare float32 values, and score takes files");
      if (got > 0 && got < bytes)
        std::cerr << "standard input, snippet " << number << ": it ends after " << got << " of " << bytes << " bytes\n";
      faulty = faulty || (got > 0 && got < bytes);
      if (got < bytes) break;
      const live::snippet next{0, features};
      const live::outcome result = camera.push({&next, 1});
      for (const live::refusal& each : result.refusals)
        std::cerr << "standard input, snippet " << number << ": " << each.reason << "; it is left out\n";
      faulty = faulty || !result.refusals.empty();
      print(result.readings, camera.rule());
    }
    print(camera.flush(), camera.rule());
    return faulty ? bad_input : 0;
  }

 private:
  static void print(std::span<const live::reading> readings, const live::alarm_rule& rule) {
    for (const live::reading& each : readings) {
      nlohmann::ordered_json line{{"snippet", each.snippet}, {"score", each.score}};
      if (rule.calibrated()) line["alarm"] = each.alarm;
      if (each.change != live::alarm_change::none)
        line.update({{"event", each.alarm ? "start" : "end"}, {"since", each.since}});
      require(static_cast<bool>(std::cout << line << '\n' << std::flush), "cannot write to standard output");
    }
  }

  CLI::App* command_;
  weights_options options_;
  index_t crops_ = 1;
};

}  // namespace anomlet::cli

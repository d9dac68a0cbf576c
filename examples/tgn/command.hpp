#pragma once

#include <anomlet/cli/backend_options.hpp>
#include <anomlet/cli/program.hpp>
#include <anomlet/cli/setting_options.hpp>

#include "weights.hpp"

namespace tgn {

/// What every command has: a file of events, a back end, and somewhere to write.
class command {
 public:
  command(CLI::App& program, const char* name, const char* summary, const char* out_help, const std::string& example)
      : app_(program.add_subcommand(name, summary)) {
    app_->add_option("--events", events_, "an edge list: source, target and time, with any labels and features")
        ->required();
    app_->add_option("--out", out_, out_help)->required();
    app_->add_option("--columns", reading_.columns,
                     "each column's role: source, target, time, label, feature or skip; user and item for two sides");
    app_->add_option("--dates", dates_, "how to read 01/02/2024, if no row settles it")
        ->check(CLI::IsMember({"month-first", "day-first"}));
    app_->add_flag("--drop-bad-rows", reading_.drop_bad_rows, "leave out, and count, the rows that cannot be read");
    backend_.add_to(*app_);
    common_.add_to(*app_);
    app_->footer("Example:\n  tgn " + example);
  }
  command(const command&) = delete;
  command& operator=(const command&) = delete;
  virtual ~command() = default;

  [[nodiscard]] bool chosen() const { return app_->parsed(); }

  [[nodiscard]] int run() {
    if (!dates_.empty())
      reading_.dates = dates_ == "day-first" ? data::date_order::day_first : data::date_order::month_first;
    require_not_output(events_);
    const data::event_file file = data::read_events(events_, reading_);
    if (!file.unused_columns.empty())
      std::cerr << "these columns hold no numbers, and are not used: " << file.unused_columns << '\n';
    if (file.dropped > 0)
      std::cerr << "left out " << file.dropped << " rows; the first is " << file.first_dropped << '\n';
    nlohmann::ordered_json result{{"events", file.events.size()},
                                  {"nodes", file.nodes},
                                  {"features", file.feature_width},
                                  {"anomalous", nullptr},
                                  {"dropped_rows", file.dropped}};
    if (file.labelled) result["anomalous"] = stream::count_anomalous(file.events);
    result.update(work_on(file));
    common_.print(result);
    return 0;
  }

 protected:
  virtual nlohmann::ordered_json work_on(const data::event_file& file) = 0;

  void add_settings() {
    for (const train::option& each : model_options()) cli::add_setting(*app_, each, each.usual, given_);
  }

  /// From `weights`, or new if there are none.
  [[nodiscard]] model open_model(const io::path& weights, const data::event_file& file, const builder& on) const {
    require_not_output(weights);
    train::settings all = settings_with(given_);
    if (!weights.empty()) return load(weights, file, on, common_.threads, given_);
    all["features"] = static_cast<double>(file.feature_width);
    return {all, on.build(all, common_.threads)};
  }

  void require_not_output(const io::path& input) const {
    std::error_code missing;
    require(!std::filesystem::equivalent(input, out_, missing), out_.string(), ": --out would replace an input");
  }

  /// For a command that writes a folder.
  void add_overwrite() { app_->add_flag("--overwrite", overwrite_, "replace earlier results in --out"); }
  void require_room(const io::path& file) const {
    require(overwrite_ || !std::filesystem::exists(file), file.string(),
            ": this exists; give another --out, or --overwrite");
  }

  CLI::App* app_;
  io::path out_;
  cli::backend_options backend_;
  cli::common_options common_;
  train::settings given_;

 private:
  io::path events_;
  data::event_options reading_;
  std::string dates_;
  bool overwrite_ = false;
};

}  // namespace tgn

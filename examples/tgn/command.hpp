#pragma once

#include <anomlet/cli/backend_options.hpp>
#include <anomlet/cli/setting_options.hpp>
#include <anomlet/cli/stop_signal.hpp>
#include <anomlet/cli/table_flags.hpp>

#include "foreign.hpp"

namespace tgn {

/// What every command has: a file of events, a back end, perhaps weights, and somewhere to write.
class command {
 public:
  command(CLI::App& program, const char* name, const char* summary, const char* out_help, const std::string& example)
      : app_(program.add_subcommand(name, summary)) {
    app_->add_option("--events", events_, "an edge list: source, target and time, with any labels and features")
        ->required();
    app_->add_option("--out", out_, out_help)->required();
    add_reading_options();
    app_->add_option("--head", head_,
                     "for weights from PyTorch: whether a high logit means a likely link, or an anomaly")
        ->check(CLI::IsMember({"link", "anomaly"}));
    app_->add_option("--time-scale", time_scale_,
                     "multiply the times by this, to have the unit that the weights were trained in")
        ->check(CLI::Range(1e-12, 1e12));
    app_->add_flag("--no-input-checks", no_input_checks_, "take features that are unlike those of training");
    backend_.add_to(*app_);
    common_.add_to(*app_);
    app_->footer("Example:\n  tgn " + example);
  }
  command(const command&) = delete;
  command& operator=(const command&) = delete;
  virtual ~command() = default;

  [[nodiscard]] bool chosen() const { return app_->parsed(); }

  [[nodiscard]] int run() {
    io::output_guard guard(overwrite_);
    guard.add_input(events_);
    claim_outputs(guard);
    if (!weights_path_.empty()) weights_.emplace(weights_path_);
    const data::event_file file = read_events();
    nlohmann::ordered_json result{{"events", file.events.size()},
                                  {"nodes", file.nodes.size()},
                                  {"features", file.feature_width},
                                  {"anomalous", nullptr},
                                  {"dropped_rows", file.dropped}};
    if (file.labelled) result["anomalous"] = stream::count_anomalous(file.events);
    const nlohmann::ordered_json own = work_on(file);
    if (own.is_null()) return cli::stop_signal::status();
    result.update(own);
    common_.print(result);
    return 0;
  }

 protected:
  /// Comes first, so that a bad --out wastes no work. The guard knows of the events.
  virtual void claim_outputs(io::output_guard& guard) = 0;
  /// Returns what to print, or null if a signal stopped it.
  virtual nlohmann::ordered_json work_on(const data::event_file& file) = 0;

  /// With `rules_only`, just those that weights from PyTorch do not show.
  void add_settings(bool rules_only = false) {
    for (const train::option& each : model_options()) {
      const bool is_rule = each.scope == train::scope::model && each.name != "width" && each.name != "jodie";
      if (is_rule || !rules_only) cli::add_setting(*app_, each, each.usual, given_);
    }
  }

  /// From the weights, or new if there are none.
  [[nodiscard]] model open_model(const data::event_file& file, const builder& on) {
    train::settings all = weights_ ? weights_->settings(given_) : settings_with(given_);
    all["features"] = static_cast<double>(file.feature_width);
    model opened{all, on.build(all, common_.threads)};
    if (!weights_) return opened;

    const std::string source = weights_path_.string();
    require(head_.empty() || !weights_->is_ours(), source,
            ": these weights say what their head is, so they take no --head");
    if (!weights_->is_ours() && !negated_) {
      if (all.whole("jodie") == 0 && !(given_.contains("heads") && given_.contains("neighbours")))
        cli::say(source, ": it does not say how it attends; taking --heads ", all.whole("heads"), " and --neighbours ",
                 all.whole("neighbours"));
      negated_ = has_link_sign(*weights_, head_, all, on, common_.threads, file.events, reading_.table);
    }
    weights_->load(opened.net->weights(), negated_.value_or(false));
    opened.has_link_head = weights_->about().recipe == "link" && head_ != "anomaly";
    opened.inputs = weights_->inputs();
    return opened;
  }

  CLI::App* app_;
  io::path out_;
  bool overwrite_ = false;
  io::path weights_path_;
  std::optional<weights_file> weights_;
  data::event_options reading_;
  cli::backend_options backend_;
  cli::common_options common_;
  train::settings given_;

 private:
  void add_reading_options() {
    const char* const group = cli::table_flags::group;
    for (const data::role each : {data::role::source, data::role::target, data::role::time}) {
      const std::string name(data::names_of(each).name);
      tables_.add_column(*app_, "--" + name, each, "the column of " + name + 's');
    }
    tables_.add_label_options(*app_, "--label");
    app_->add_option("--features", features_, "the columns of features, as A,B, or none")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->group(group);
    app_->add_option(
            "--columns", reading_.columns,
            "or each column's role: source, target, time, date, label, feature or skip; user and item for two sides")
        ->excludes("--source", "--target", "--time", "--label", "--features")
        ->group(group);
    app_->add_option("--dates", dates_, "how to read 01/02/24 or 45322.5, if the file does not settle it")
        ->check(CLI::IsMember({"month-first", "day-first", "year-first", "spreadsheet", "numbers"}))
        ->group(group);
    app_->add_flag("--drop-bad-rows", reading_.drop_bad_rows, "leave out, and count, the rows that cannot be read")
        ->group(group);
    tables_.add_to(*app_);
  }

  /// As the options say, and otherwise as the weights' training file was.
  data::event_file read_events() {
    reading_.table = tables_.options();
    if (!features_.empty())
      reading_.features = features_ == std::vector<std::string>{"none"} ? std::vector<std::string>{} : features_;
    if (dates_ == "month-first") reading_.dates = io::date_order::month_first;
    if (dates_ == "day-first") reading_.dates = io::date_order::day_first;
    if (dates_ == "year-first") reading_.dates = io::date_order::year_first;
    if (dates_ == "spreadsheet") reading_.numbers = data::numeric_times::spreadsheet;
    if (dates_ == "numbers") reading_.numbers = data::numeric_times::numbers;
    const std::optional<train::stream_inputs> trained = weights_ ? weights_->inputs() : std::nullopt;
    if (trained) train::read_as_trained(reading_, *trained);

    data::event_file file = data::read_events(events_, reading_);
    const index_t features = weights_ ? weights_->about().settings.whole("features") : file.feature_width;
    require(features == file.feature_width, file.source, ": its events have ", file.feature_width, " features, but ",
            weights_path_.string(), " takes ", features, "; --features or --columns can say which columns to use");
    if (time_scale_) train::scale_times(file, *time_scale_);
    if (trained) train::adopt_clock(file, trained->clock, time_scale_.has_value(), reading_.table);
    if (const auto fault =
            trained && !no_input_checks_ ? train::scale_fault(file.events, features, *trained) : std::nullopt)
      fail(file.source, ": ", *fault, "; convert its unit, or give --no-input-checks to score it as it is");
    return file;
  }

  io::path events_;
  cli::table_flags tables_;
  std::vector<std::string> features_;
  std::string dates_;
  std::string head_;
  std::optional<bool> negated_;  // settled once, for foreign weights
  std::optional<double> time_scale_;
  bool no_input_checks_ = false;
};

}  // namespace tgn

#pragma once

#include <anomlet/data/stream_files.hpp>

#include "command.hpp"
#include "fit.hpp"

namespace tgn {

class train_command : public command {
 public:
  explicit train_command(CLI::App& program)
      : command(program, "train", "Train on the start of a stream", "a folder, for model.safetensors and log.csv",
                "train --events wikipedia.csv --out run") {
    app_->add_option("--init", init_, "start from these weights; a link head is refitted");
    app_->add_option("--split", split_, "the shares at which training, and the choice of epoch, end")
        ->delimiter(',')
        ->expected(1, 2)
        ->check(CLI::Range(0.0, 1.0))
        ->default_str("0.24,0.3");
    add_overwrite();
    add_settings();
  }

 private:
  nlohmann::ordered_json work_on(const data::event_file& file) override {
    const training_shares shares = split_.empty() ? training_shares{} : training_shares{split_.front(), split_.back()};
    require(shares.train <= shares.choose, "--split gives where each share ends, as in 0.7,0.85");
    const io::path weights = out_ / "model.safetensors";
    require_room(weights);
    const auto on = backend_.family<builder>();
    model learner = open_model(init_, file, on);
    if (!file.labelled)
      std::cerr << file.source << " has no labels, so the model learns to tell its events from random ones\n";
    const fit_result fitted = fit(learner, on, file, shares);
    io::make_folder(out_);
    save(weights, learner);
    io::write_text(out_ / "log.csv", fitted.log);
    nlohmann::ordered_json result{
        {"weights", weights.string()}, {"epoch", fitted.epoch}, {"validation_roc_auc", nullptr}};
    if (fitted.roc_auc) result["validation_roc_auc"] = *fitted.roc_auc;
    return result;
  }

  io::path init_;
  std::vector<double> split_;
};

class score_command : public command {
 public:
  explicit score_command(CLI::App& program)
      : command(program, "score", "Score every event, each from the state before it",
                "an npy file: one float32 logit an event, in file order",
                "score --events wikipedia.csv --weights run/model.safetensors --out logits.npy") {
    app_->add_option("--weights", weights_, "a safetensors file, from train or from PyTorch")->required();
    CLI::Option* skip = app_->add_option("--skip", skip_, "a file of rows not to write, one a line, counting from 0");
    app_->add_option("--gate", gate_, "a gate from a study, to decide each write")->excludes(skip);
  }

 private:
  nlohmann::ordered_json work_on(const data::event_file& file) override {
    if (std::filesystem::exists(out_)) {
      std::ifstream in = io::open(out_);
      require(std::filesystem::is_empty(out_) || io::read_npy_header(in, out_.string()).extents.size() == 1,
              out_.string(), ": this is not an earlier score file, so it will not be replaced");
    }
    const model scorer = open_model(weights_, file, backend_.family<builder>());
    stream::any_policy policy = stream::write_all{};
    if (!skip_.empty()) policy = unlisted(file);
    if (!gate_.empty()) {
      if (const stream::gate gate = data::read_gate(gate_); gate.threshold != stream::gate::never) policy = gate;
    }
    io::progress progress(stderr, "scoring event", 0, std::ssize(file.events));
    const stream::trajectory scored = scorer.net->play()->run(file.events, policy, stream::with_previews::no,
                                                              [&](index_t done) { progress.update(done); });
    std::vector<float> logits(file.events.size());
    for (std::size_t i = 0; i < logits.size(); ++i) logits[file.rows[i]] = static_cast<float>(scored.logits[i]);
    if (out_.has_parent_path()) io::make_folder(out_.parent_path());
    io::write_npy(out_, logits, {std::ssize(logits)});
    return {{"skipped", scored.skips()}, {"out", out_.string()}};
  }

  [[nodiscard]] stream::write_listed unlisted(const data::event_file& file) const {
    std::vector<bool> by_row(file.events.size(), true);
    bool started = false;
    io::for_each_line(io::read_text(skip_), skip_.string(), [&](const io::text_line& line) {
      const std::optional<double> row = io::parse_number(io::trim(line.text, " \t,;\""));
      if (data::is_comment(line.text) || (!started && line.text.find_first_of("0123456789") == std::string_view::npos))
        return;
      require(row >= 0 && row < static_cast<double>(by_row.size()) && row == std::floor(*row), line, ": ",
              io::excerpt(line.text), " is not a row from 0 to ", by_row.size() - 1);
      by_row[static_cast<std::size_t>(*row)] = false;
      started = true;
    });
    stream::write_listed policy;
    for (const index_t row : file.rows) policy.flags.push_back(by_row[static_cast<std::size_t>(row)]);
    return policy;
  }

  io::path weights_;
  io::path skip_;
  io::path gate_;
};

inline void add_replay_options(CLI::App& app, stream::replay_options& options) {
  app.add_option("--window", options.window, "time groups replayed after a candidate")
      ->check(CLI::Range(1, 1 << 20))
      ->capture_default_str();
  app.add_option("--budget", options.budget, "the most events in a window")
      ->check(CLI::Range(1, 1 << 24))
      ->capture_default_str();
  app.add_option("--alpha", options.risk.ranking_weight, "weight of the ranking loss in the risk")
      ->check(CLI::NonNegativeNumber)
      ->capture_default_str();
}

class utility_command : public command {
 public:
  explicit utility_command(CLI::App& program)
      : command(program, "utility", "Find what each write is worth, by replaying the stream with and without it",
                "a csv file of event,utility; a negative utility is a harmful write",
                "utility --events wikipedia.csv --weights run/model.safetensors --from 47000 --to 63000 --out "
                "utility.csv") {
    app_->add_option("--weights", weights_, "a safetensors file, from train or from PyTorch")->required();
    app_->add_option("--from", rows_.first, "the first candidate's row, counting from 0")
        ->required()
        ->check(CLI::NonNegativeNumber);
    app_->add_option("--to", rows_.last, "the row that every window must end before")->required();
    app_->add_option("--positive-weight", positive_weight_,
                     "the class weight; the default is that of the first 24% of the stream")
        ->check(CLI::PositiveNumber);
    add_replay_options(*app_, replay_);
  }

 private:
  nlohmann::ordered_json work_on(const data::event_file& file) override {
    const index_t size = std::ssize(file.events);
    require(rows_.first < rows_.last && rows_.last <= size, "--from ", rows_.first, " and --to ", rows_.last,
            " should rise within the ", size, " rows of ", file.source);
    require(file.labelled, file.source, ": it has no labels, which a utility needs");
    // A class weight of hundreds would magnify float32's error in a logit, so the CPU replays in double.
    const auto on = backend_.family<builder>();
    const model scorer = open_model(
        weights_, file, backend_.backend == "cpu" ? train::registered<builder>().find("cpu/float64")->second() : on);
    const stream::grouping groups = scorer.net->groups();
    replay_.risk.positive_weight =
        positive_weight_ > 0 ? positive_weight_
                             : training_class_weight(file, groups.between(file.events, 0, training_shares{}.train),
                                                     "; give --positive-weight");

    // In a file that is out of order, the rows asked for are scattered over a longer span.
    const auto wanted = [&](index_t row) { return row >= rows_.first && row < rows_.last; };
    stream::segment span{
        std::ranges::find_if(file.rows, wanted) - file.rows.begin(),
        groups.cut(file.events,
                   file.rows.rend() - std::ranges::find_if(file.rows.rbegin(), file.rows.rend(),
                                                           [&](index_t row) { return row < rows_.last; }))};
    while (groups.cut(file.events, span.first) != span.first) --span.first;
    const stream::events all = file.events;
    const auto place = scorer.net->play();
    place->advance(all.first(static_cast<std::size_t>(span.first)));
    io::progress progress(stderr, "replaying event", 0, span.size());
    const auto labels = place->label(span.of(all), replay_, [&](index_t done) { progress.update(done); });

    const index_t* const rows = file.rows.data() + span.first;
    std::map<index_t, double> by_row;
    for (const stream::write_label& each : labels) {
      const index_t* const window = rows + groups.cut(span.of(all), each.event + 1);
      if (wanted(rows[each.event]) && *std::max_element(window, rows + each.window_end) < rows_.last)
        by_row[rows[each.event]] = each.utility;
    }
    std::string text = "event,utility\n";
    for (const auto& [row, utility] : by_row) text += message(row, ',', std::setprecision(12), utility, '\n');
    if (out_.has_parent_path()) io::make_folder(out_.parent_path());
    io::write_text(out_, text);
    return {{"candidates", by_row.size()}, {"positive_weight", replay_.risk.positive_weight}, {"out", out_.string()}};
  }

  io::path weights_;
  stream::segment rows_;
  double positive_weight_ = 0;
  stream::replay_options replay_;
};

}  // namespace tgn

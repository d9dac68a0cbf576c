#pragma once

#include <anomlet/cli/stream/command.hpp>
#include <anomlet/io/progress.hpp>
#include <anomlet/train/stream/shares.hpp>

namespace anomlet::cli::detail {

class utility_command final : public stream_command {
 public:
  explicit utility_command(const stream_program& parent)
      : stream_command(parent, "utility", "Find what each write is worth, by replaying the stream with and without it",
                       "a csv file of event,utility; a negative utility is a harmful write",
                       "utility --events events.csv --weights run/model.safetensors --from 47000 --to 63000 --out "
                       "utility.csv") {
    add_weights_flags();
    app_->add_option("--from", rows_.first, "the first candidate's row, counting from 0")
        ->required()
        ->check(CLI::NonNegativeNumber);
    app_->add_option("--to", rows_.last, "the row that every window must end before")->required();
    app_->add_option("--positive-weight", positive_weight_,
                     "the class weight; the default is that of the first 24% of the stream")
        ->check(CLI::PositiveNumber);
    add_replay_flags(*app_, replay_);
    add_overwrite(*app_, overwrite_);
  }

 private:
  static constexpr std::string_view header = "event,utility\n";

  void claim_outputs(io::output_guard& guard) override {
    guard.add_input(request_.init);
    guard.check(out_, "an earlier table of utilities",
                [](const io::path& file) { return io::read_start(file, header.size()) == header; });
  }

  nlohmann::ordered_json work_on(const data::event_file& file) override {
    const index_t size = std::ssize(file.events);
    require(rows_.first < rows_.last && rows_.last <= size, "--from ", rows_.first, " and --to ", rows_.last,
            " should rise within the ", size, " rows of ", file.source);
    require(file.labelled, file.source, ": it has no labels, which a utility needs");
    // A class weight of hundreds would magnify float32's error in a logit, so the CPU replays in double.
    const std::vector<train::stream_family> in_double = train::families_on("cpu/float64", *families_);
    const bool on_cpu = backend_.backend == "cpu";
    require(!on_cpu || backend_.precision == "float32",
            "on the CPU, a utility is always computed in float64; leave out --precision ", backend_.precision);
    require(!on_cpu || !in_double.empty(),
            "this program has no back end named cpu/float64, which a utility needs; "
            "give FLOAT64 to anomlet_add_model, or list its family for cpu<double> under that name");
    const train::loaded_stream_model scorer = open_model(on_cpu ? in_double.front() : models_);
    const stream::grouping groups = scorer.detector->groups();
    replay_.risk.positive_weight =
        positive_weight_ > 0
            ? positive_weight_
            : train::training_class_weight(file, groups.between(file.events, 0, train::training_shares{}.train),
                                           "; give --positive-weight");

    // In a file that is out of order, the rows asked for are scattered over a longer span.
    const auto wanted = [&](index_t row) { return row >= rows_.first && row < rows_.last; };
    stream::event_range span{
        std::ranges::find_if(file.rows, wanted) - file.rows.begin(),
        groups.cut(file.events,
                   file.rows.rend() - std::ranges::find_if(file.rows.rbegin(), file.rows.rend(),
                                                           [&](index_t row) { return row < rows_.last; }))};
    while (groups.cut(file.events, span.first) != span.first) --span.first;
    const stream::events all = file.events;
    const auto place = scorer.detector->open_cursor();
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
    std::string text(header);
    for (const auto& [row, utility] : by_row) text += message(row, ',', std::setprecision(12), utility, '\n');
    io::make_folder(io::folder_of(out_));
    io::write_text(out_, text);
    return {{"candidates", by_row.size()}, {"positive_weight", replay_.risk.positive_weight}, {"out", out_.string()}};
  }

  stream::event_range rows_;
  double positive_weight_ = 0;
  stream::replay_options replay_;
};

}  // namespace anomlet::cli::detail

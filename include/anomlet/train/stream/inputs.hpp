#pragma once

#include <anomlet/data/fingerprint.hpp>
#include <anomlet/data/stream/event_file.hpp>
#include <anomlet/train/checkpoint.hpp>

namespace anomlet::train {

/// How a file of events keeps time.
struct stream_clock {
  bool dates = false;     ///< Its times were written as dates.
  double first = 0;       ///< The time of its first event.
  double last = 0;        ///< The time of its last.
  double per_second = 0;  ///< Ticks a second, if its times are dates or look like Unix times; otherwise 0.
  double usual_gap = 0;   ///< See `usual_gap_in`.

  stream_clock() = default;
  /// The clock of a file that has events.
  explicit stream_clock(const data::event_file& file)
      : dates(file.has_dates), first(file.events.front().time), last(file.events.back().time) {
    per_second = dates ? 1 : ticks_of_unix_time(first);
    usual_gap = usual_gap_in(file.events);
  }

  /// The mean time between events, over the middle 80% of them; 0 if they are too few to say.
  static double usual_gap_in(stream::events events) {
    const std::size_t from = events.size() / 10;
    const std::size_t to = events.size() - 1 - from;
    return to - from >= 7 ? (events[to].time - events[from].time) / static_cast<double>(to - from) : 0;
  }

  /// 1 for a time from 1973 to 2286 in seconds, 1,000 for one in milliseconds, and so on; 0 for any other.
  static double ticks_of_unix_time(double time) {
    for (const double ticks : {1.0, 1e3, 1e6, 1e9}) {
      if (time >= 1e8 * ticks && time < 1e10 * ticks) return ticks;
    }
    return 0;
  }
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(stream_clock, dates, first, last, per_second, usual_gap)

/// How large one feature is.
struct feature_scale {
  double median = 0;         ///< Of its absolute values that are not zero; 0 if they are too few to say.
  double nonzero_share = 0;  ///< The share of events in which it is not zero.

  /// The most events that are looked at, spread evenly.
  static constexpr index_t sampled = 1000;

  feature_scale() = default;
  /// Of the feature with this index.
  feature_scale(stream::events events, index_t feature) {
    const index_t count = std::min(std::ssize(events), sampled);
    std::vector<float> sizes;
    for (index_t i = 0; i < count; ++i) {
      if (const float value = events[static_cast<std::size_t>(i * std::ssize(events) / count)].features[feature];
          value != 0)
        sizes.push_back(std::abs(value));
    }
    const auto middle = sizes.begin() + std::ssize(sizes) / 2;
    std::ranges::nth_element(sizes, middle);
    median = sizes.size() >= 16 ? *middle : 0;
    nonzero_share = static_cast<double>(sizes.size()) / static_cast<double>(count);
  }
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(feature_scale, median, nonzero_share)

/// What a stream model's weights remember of the file that they were trained on, so that later files are read the same
/// way, and features or times of another kind are noticed.
struct stream_inputs {
  std::string columns;                       ///< The columns' roles, as `--columns` takes them.
  std::map<std::string, std::string> names;  ///< Of the source, target, time and label columns, if there was a header.
  bool has_feature_names = false;            ///< The features were named columns.
  std::vector<std::string> feature_names;    ///< Those names.
  std::vector<std::string> normal_labels;    ///< The labels that meant normal, if the user gave them.
  stream_clock clock;                        ///< How it kept time.
  std::vector<feature_scale> features;       ///< How large each feature was.
  index_t events = 0;                        ///< The model learned from, or was chosen on, the first so many events.
  double until = 0;                          ///< The time of the last of those.
  std::vector<std::uint64_t> marks;          ///< A fingerprint of some of them, sorted.

  /// Whether sources and targets were different kinds of node, such as users and items.
  [[nodiscard]] bool two_sided() const { return columns.contains("item"); }
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(stream_inputs, columns, names, has_feature_names, feature_names, normal_labels,
                                   clock, features, events, until, marks)

namespace detail {

inline constexpr std::array named_roles{data::role::source, data::role::target, data::role::time, data::role::label};

/// Recognises an event in any file, by the names of its nodes and its time.
class event_marker {
 public:
  explicit event_marker(const data::event_file& file) {
    for (const std::string& name : file.nodes.in_order())
      nodes_.push_back(data::text_fingerprint(io::trim(name, "\n")));
  }

  std::uint64_t operator()(const stream::event& of) const {
    const std::uint64_t ends =
        random::fold_in(nodes_[static_cast<std::size_t>(of.source)], nodes_[static_cast<std::size_t>(of.target)]);
    return random::fold_in(ends, std::bit_cast<std::uint64_t>(of.time)) >> 11U;  // exact in any reader of JSON
  }

 private:
  std::vector<std::uint64_t> nodes_;
};

}  // namespace detail

/// The record for a model that is trained on the first `used` events, perhaps from weights with an `earlier` one.
inline stream_inputs record_inputs(const data::event_file& file, const data::event_options& options, index_t used,
                                   const std::optional<stream_inputs>& earlier = {}) {
  const data::event_columns& columns = file.columns;
  stream_inputs made;
  made.columns = columns.roles();
  made.normal_labels = options.table.normal_labels;
  made.clock = stream_clock(file);
  made.events = used;
  made.until = file.events.at(static_cast<std::size_t>(used - 1)).time;
  if (!columns.names.empty()) {
    const std::array<std::optional<std::size_t>, 4> places{columns.source, columns.target, columns.time, columns.label};
    for (std::size_t i = 0; i < places.size(); ++i) {
      if (places[i]) made.names[std::string(data::names_of(detail::named_roles[i]).name)] = columns.names[*places[i]];
    }
    made.has_feature_names = std::ssize(columns.features) == file.feature_width;  // and they are not from an npy file
    for (const std::size_t column : columns.features) made.feature_names.push_back(columns.names[column]);
  }
  for (index_t feature = 0; feature < file.feature_width; ++feature) made.features.emplace_back(file.events, feature);
  if (earlier) made.marks = earlier->marks;
  const detail::event_marker mark(file);
  constexpr index_t most_marks = 256;
  for (index_t i = 1; i <= most_marks; ++i)
    made.marks.push_back(mark(file.events[static_cast<std::size_t>(ceil_div(i * used, most_marks) - 1)]));
  std::ranges::sort(made.marks);
  made.marks.erase(std::unique(made.marks.begin(), made.marks.end()), made.marks.end());
  return made;
}

/// Has another file read as the training file was, wherever the user has not said otherwise.
inline void read_as_trained(data::event_options& options, const stream_inputs& trained) {
  options.trained = {trained.has_feature_names ? std::optional(trained.feature_names) : std::nullopt, trained.columns,
                     trained.clock.dates};
  for (const data::role each : detail::named_roles) {
    const auto name = trained.names.find(std::string(data::names_of(each).name));
    if (name != trained.names.end()) options.table.columns_if_present[each] = name->second;
  }
  if (options.table.normal_labels.empty()) options.table.normal_labels = trained.normal_labels;
}

/// Multiplies every time by `factor`.
inline void scale_times(data::event_file& file, double factor) {
  // 0.001 is not exact, but 1,000 is.
  for (stream::event& each : file.events) each.time = factor < 1 ? each.time / (1 / factor) : each.time * factor;
}

/// Puts a file's times on the clock of training. Unless `unit_is_right`, Unix times in another unit are converted, and
/// any other sign of another unit is refused. A model reads a node's first event as coming that long after time 0, so a
/// clock with another kind of origin is moved to start where training's did.
inline void adopt_clock(data::event_file& file, const stream_clock& trained, bool unit_is_right,
                        const data::table_options& notes) {
  const stream_clock own(file);
  const bool both_unix = own.per_second > 0 && trained.per_second > 0;
  if (!unit_is_right && both_unix && own.per_second != trained.per_second) {
    scale_times(file, trained.per_second / own.per_second);
    file.has_dates = trained.dates;
    notes.note(file.source, "its times have ", own.per_second, " ticks a second, and are converted to the ",
               trained.per_second, " of training");
  } else if (!unit_is_right && !both_unix && own.usual_gap > 0 && trained.usual_gap > 0) {
    require(own.usual_gap < 30 * trained.usual_gap && trained.usual_gap < 30 * own.usual_gap, file.source,
            ": its events are about ", std::setprecision(3), own.usual_gap, " apart, and those of training were ",
            trained.usual_gap,
            ", so its times may have another unit; give the factor that converts them as --time-scale, such as 0.001, "
            "or 1 for none");
  }
  const double first = file.events.front().time;
  const bool is_unix = stream_clock(file).per_second > 0;
  // A counter may simply have run on until it looks like a Unix time.
  if (is_unix == (trained.per_second > 0) || (is_unix && first < 10 * trained.last)) return;
  for (stream::event& each : file.events) each.time = each.time - first + trained.first;
  file.has_dates = trained.dates;
  notes.note(file.source, "its clock has another origin than that of training, so it is moved to start at ",
             std::setprecision(15), trained.first);
}

/// Why the events' features are unlike those of training, if for most of them one is ten times larger or smaller, or
/// has gone to zero.
inline std::optional<std::string> scale_fault(stream::events events, index_t feature_width,
                                              const stream_inputs& trained) {
  if (std::ssize(trained.features) != feature_width) return std::nullopt;
  std::vector<std::string> faults;
  for (std::size_t i = 0; i < trained.features.size(); ++i) {
    const feature_scale& before = trained.features[i];
    const feature_scale own(events, static_cast<index_t>(i));
    const std::string name =
        i < trained.feature_names.size() ? io::excerpt(trained.feature_names[i]) : std::to_string(i + 1);
    if (own.nonzero_share == 0 && before.nonzero_share > 0.5 && events.size() >= 32) {
      faults.push_back(message("the feature ", name, " is always 0, but was not in training"));
    } else if (own.median > 0 && before.median > 0 &&
               std::max(own.median / before.median, before.median / own.median) > 10) {
      faults.push_back(message("the feature ", name, " is usually about ", std::setprecision(3), own.median,
                               ", but was ", before.median, " in training"));
    }
  }
  // Of hundreds of features, a few may drift that far by themselves.
  return faults.size() > trained.features.size() / 32 ? std::optional(faults.front()) : std::nullopt;
}

/// The place of the last event that the model is known to have been trained on, or -1.
inline index_t last_trained_event(const data::event_file& file, const stream_inputs& trained) {
  const detail::event_marker mark(file);
  const auto found = std::find_if(file.events.rbegin(), file.events.rend(), [&](const stream::event& each) {
    return std::ranges::binary_search(trained.marks, mark(each));
  });
  return file.events.rend() - found - 1;
}

}  // namespace anomlet::train

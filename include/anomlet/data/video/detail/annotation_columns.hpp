#pragma once

#include <anomlet/data/table.hpp>
#include <anomlet/data/video/frame_labels.hpp>
#include <anomlet/data/video/names.hpp>

// Which fields of an annotation file hold what, and in which unit.
namespace anomlet::data::detail {

/// The fields of one line of annotations.
struct annotation_row {
  std::string_view video{}, category{}, label{};
  std::optional<index_t> frames{};
  std::vector<metrics::interval> events{};
};

/// A column that gives the start, end or duration of an event, such as `start`, `end_frame2` or `duration (s)`.
struct bound_column {
  std::size_t column = 0;
  std::optional<double> seconds{};  // the seconds in one unit; empty if it counts frames
  bool has_unit = false;
  bool inclusive = false;  // it gives an event's last frame, not the one after

  /// Parses a column's name, if it is a name for the role `wanted`. It throws if the name has an unknown unit.
  static std::optional<bound_column> named(const table& rows, std::size_t column, role wanted) {
    static const std::array<std::pair<std::string_view, std::optional<double>>, 4> units{
        {{" frame frames f fr ", std::nullopt},
         {" s sec secs second seconds time timestamp t ", 1},
         {" ms msec millis milliseconds ", 1e-3},
         {" min mins minute minutes ", 60}}};
    std::vector<std::string> words = words_in(rows.header()[column]);
    std::erase_if(words, [](const std::string& word) {
      return io::all_digits(word) || io::is_listed(word, " in at of event anomaly idx index no number ");
    });
    if (words.size() > 1 && io::is_listed(words[0], " first second third ") &&
        io::is_listed(words[1], " start begin end stop duration "))
      words.erase(words.begin());  // it numbers the events
    // A lone letter names the role only by itself, as in `s1`; after another word, `s` is a unit.
    const auto role_word = std::ranges::find_if(words, [&](const std::string& word) {
      return io::is_listed(word, names_of(wanted).spellings) && (word.size() > 1 || words.size() == 1);
    });
    if (role_word == words.end() || has_word_of(words, " video clip total ")) return std::nullopt;
    bound_column found{.column = column, .inclusive = *role_word == "last"};
    words.erase(role_word);
    for (const std::string& word : words) {
      const auto* const unit =
          std::ranges::find_if(units, [&](const auto& each) { return io::is_listed(word, each.first); });
      require(unit != units.end(), rows.header_place(), ": the unit of ", rows.name_of(column),
              " is not frames, seconds, ms or minutes; name it as in start_frame or start_seconds");
      if (!found.has_unit || !io::is_listed(word, " time timestamp t ")) found.seconds = unit->second;
      found.has_unit = true;
    }
    return found;
  }
};

/// Finds what the columns of an annotation file hold, and converts its rows to events in frames.
class annotation_columns {
 public:
  annotation_columns(table& rows, std::optional<double> fps) : rows_(&rows), given_fps_(fps) {
    video_ = rows.take(role::video, "name one with --video-column");
    starts_ = take_bounds(role::start);
    // With blanks, a title may have as many words as a row has fields.
    if (!rows.has_header() ||
        (starts_.empty() && rows.layout().splitter.separator() == io::record_splitter::blanks && !video_))
      return;
    ends_ = take_bounds(role::end);
    are_durations_ = ends_.empty();
    if (are_durations_) ends_ = take_bounds(role::duration);
    require(
        video_ && !starts_.empty() && starts_.size() == ends_.size(), rows.header_place(),
        ": its header should name a video, and a start with an end or a duration, as in video,start_frame,end_frame");
    for (std::size_t i = 0; i < starts_.size(); ++i) {
      if (!ends_[i].has_unit) ends_[i].seconds = starts_[i].seconds;
      if (!starts_[i].has_unit && !are_durations_) starts_[i].seconds = ends_[i].seconds;
      require(starts_[i].has_unit || !are_durations_ || !ends_[i].seconds, rows.header_place(), ": ",
              rows.name_of(starts_[i].column),
              " could be in frames or in seconds; name it start_frame or start_seconds");
      for (const bound_column& each : {starts_[i], ends_[i]}) {
        const char* const end = are_durations_ ? "duration" : "end";
        rows.use(each.column, message(each.column == starts_[i].column ? "start" : end,
                                      each.seconds ? message(" (times ", *each.seconds, " s)") : " (frames)"));
      }
    }
    frames_ = rows.take(role::frame_count);
    fps_ = rows.take(role::fps);
    category_ = rows.take(role::category);
    label_ = rows.take(role::label, "name one with --label-column");
    if (label_ || rows.options().columns.contains(role::label)) return;
    for (const std::size_t column :
         rows.free_columns([&](std::size_t each) { return !is_id_like(rows.header()[each]); })) {
      const bool may_be_numbers = rows.holds_labels(column);
      const auto is_normal = [=](std::string_view field) {
        return may_be_numbers ? means_abnormal(field) == false
                              : io::is_listed(io::casefold(field), vocabulary::plainly_normal);
      };
      require(rows.count_in_sample(column, is_normal) == 0, rows.header_place(), ": ", rows.name_of(column),
              " could say which rows are events; give --label-column ", rows.name_of(column),
              ", or --label-column none if all are");
    }
  }

  [[nodiscard]] std::optional<std::string> label_name() const {
    return label_ ? std::optional(rows_->header()[*label_]) : std::nullopt;
  }

  [[nodiscard]] bool states_units() const { return !starts_.empty() && (starts_[0].has_unit || ends_[0].has_unit); }

  [[nodiscard]] annotation_row read(const io::record& row) const {
    return starts_.empty() ? by_position(row) : by_header(row);
  }

 private:
  /// Takes all the columns for one of the roles start, end and duration.
  std::vector<bound_column> take_bounds(role wanted) {
    std::vector<bound_column> found;
    for (const std::size_t column : rows_->free_columns([](std::size_t) { return true; })) {
      if (const auto bound = bound_column::named(*rows_, column, wanted))
        rows_->use(found.emplace_back(*bound).column, names_of(wanted).name);
    }
    // Where the same events are given both ways, the frames are exact.
    if (std::ranges::any_of(found, [](const bound_column& each) { return each.has_unit && !each.seconds; })) {
      for (const bound_column& each : found) {
        if (each.seconds) rows_->use(each.column, "not used");
      }
      std::erase_if(found, [](const bound_column& each) { return each.seconds.has_value(); });
    }
    return found;
  }

  /// Reads `name [frames] [class] start end ...`. A first number is the frame count only if a class follows it.
  [[nodiscard]] annotation_row by_position(const io::record& row) const {
    annotation_row found{.video = row[0]};
    std::size_t next = 1;
    // A video's name may hold spaces if it has its extension.
    const auto last = std::ranges::find_if(row.fields, extension_length);
    if (rows_->layout().splitter.separator() == io::record_splitter::blanks && last != row.fields.end() &&
        !row.text.contains('"')) {
      found.video = {row[0].data(), last->data() + last->size()};
      next = static_cast<std::size_t>(last - row.fields.begin()) + 1;
    }
    std::vector<std::string_view> bounds;
    for (const std::string_view field : std::span(row.fields).subspan(std::min(next, row.fields.size()))) {
      if (field.empty()) continue;
      const auto first = static_cast<unsigned char>(field.front());
      if (found.category.empty() && bounds.size() <= 1 && (std::isalpha(first) != 0 || first > 127) &&
          !stands_for_number(field)) {
        found.category = field;
        if (!bounds.empty()) found.frames = whole_frame(std::exchange(bounds, {}).front(), row);
      } else {
        bounds.push_back(field);
      }
    }
    add_pairs(found, bounds, {}, {}, row);
    return found;
  }

  [[nodiscard]] annotation_row by_header(const io::record& row) const {
    const auto field = [&](std::optional<std::size_t> column) { return column ? row[*column] : ""; };
    annotation_row found{.video = field(video_), .category = field(category_), .label = field(label_)};
    if (!field(frames_).empty()) found.frames = whole_frame(field(frames_), row);
    for (std::size_t i = 0; i < starts_.size(); ++i) {
      const std::array pair{row[starts_[i].column], row[ends_[i].column]};
      if (!io::is_missing(pair[0]) || !io::is_missing(pair[1])) add_pairs(found, pair, starts_[i], ends_[i], row);
    }
    // Further events may run on past the header.
    const std::size_t width = std::min(rows_->header().size(), row.fields.size());
    add_pairs(found, std::span(row.fields).subspan(width), starts_.back(), ends_.back(), row);
    return found;
  }

  /// Adds an event for each pair of fields, except for -1 -1, which means none.
  void add_pairs(annotation_row& to, std::span<const std::string_view> fields, const bound_column& start,
                 const bound_column& end, const io::record& row) const {
    for (std::size_t i = 0; i < fields.size(); i += 2) {
      const double first = in_frames(fields[i], start, row);
      require(
          i + 1 < fields.size(), rows_->place(row),
          ": an event has a start but no end; a frame count needs a class after it, or a header that names it frames");
      const double second = in_frames(fields[i + 1], end, row);
      if (first == -1 && (second == -1 || (are_durations_ && second == 0))) continue;
      const index_t stop = std::llround(are_durations_ ? first + second : second);
      to.events.push_back({std::llround(first), stop + (end.inclusive && !end.seconds ? 1 : 0)});
    }
  }

  [[nodiscard]] index_t whole_frame(std::string_view field, const io::record& row) const {
    const bool maybe_thousands = field.size() > 4 && (field.end()[-4] == '.' || field.end()[-4] == ',');
    const double number = maybe_thousands ? -2 : rows_->number(field, row);
    if (number < -1 || number > static_cast<double>(max_frames) || number != std::floor(number)) {
      fail(rows_->place(row), ": ", io::excerpt(field),
           " is not a frame number; write whole numbers with no separators, or "
           "give times under a header such as video,start_seconds,end_seconds");
    }
    return static_cast<index_t>(number);
  }

  /// Converts a field from its column's unit to frames. A time such as 1:05 or 00:01:05.5 is in seconds in any column.
  [[nodiscard]] double in_frames(std::string_view field, const bound_column& bound, const io::record& row) const {
    const bool is_clock = field.contains(':');
    if (!bound.seconds && !is_clock) return static_cast<double>(whole_frame(field, row));
    const std::vector<std::string_view> parts = io::split(field, ':');
    double seconds = parts.empty() || parts.size() > 3 ? std::nan("") : 0;
    for (const std::string_view part : parts) seconds = 60 * seconds + rows_->number(part, row);
    if (seconds == -1) return -1;
    seconds *= is_clock ? 1 : *bound.seconds;
    require(seconds >= 0 && seconds < 1e8, rows_->place(row), ": ", io::excerpt(field),
            " is not a time within a video");
    const std::optional<double> rate = fps_ ? rows_->number(row[*fps_], row) : given_fps_;
    require(rate > 0 && rate <= 1e6, rows_->place(row),
            ": its times are in seconds, so they need the frame rate; give --fps, or a number in a column named fps");
    return seconds * *rate;
  }

  table* rows_;
  std::optional<double> given_fps_;
  std::optional<std::size_t> video_, frames_, fps_, category_, label_;
  std::vector<bound_column> starts_, ends_;
  bool are_durations_ = false;
};

}  // namespace anomlet::data::detail

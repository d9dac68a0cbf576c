#pragma once

#include <anomlet/data/names.hpp>
#include <anomlet/metrics/timeline.hpp>
#include <cmath>
#include <map>
#include <span>

namespace anomlet::data {

/// What is known of one video's frames.
struct frame_labels {
  std::optional<index_t> frames{};
  std::vector<metrics::interval> events{};
  std::string category{};
  std::string source{};  // for messages
};

using annotations = std::map<std::string, frame_labels>;

inline constexpr index_t max_frames = index_t{1} << 40U;

namespace detail {

inline index_t frame_number(std::string_view field, const io::text_line& line) {
  const double number = io::parse_number(field).value_or(-2);
  const bool maybe_thousands = field.size() > 4 && (field.end()[-4] == '.' || field.end()[-4] == ',');
  if (number < -1 || number > static_cast<double>(max_frames) || number != std::floor(number) || maybe_thousands) {
    fail(line, ": ", io::excerpt(field), " is not a frame number; write whole numbers with no separators");
  }
  return static_cast<index_t>(number);
}

/// A line's fields by their meaning.
struct annotation_row {
  std::string_view video, frames, category;
  std::vector<std::string_view> bounds;  // start, end, start, end, ...

  /// `name [frames] [class] start end ...`, where a frame count is known by the class after it.
  static annotation_row by_position(const std::vector<std::string_view>& fields) {
    annotation_row row{fields.front(), {}, {}, {}};
    for (const std::string_view field : std::span(fields).subspan(1)) {
      if (field.empty()) continue;
      const auto first = static_cast<unsigned char>(field.front());
      if (row.category.empty() && row.bounds.size() <= 1 && (std::isalpha(first) != 0 || first > 127) &&
          !io::parse_number(field)) {
        row.category = field;
        if (!row.bounds.empty()) row.frames = std::exchange(row.bounds, {}).front();
      } else {
        row.bounds.push_back(field);
      }
    }
    return row;
  }

  [[nodiscard]] frame_labels labels(const io::text_line& line) const {
    frame_labels found{.category = std::string(category), .source = message(line)};
    require(!video.empty(), line, ": it names no video");
    if (!frames.empty()) found.frames = frame_number(frames, line);
    require(found.frames.value_or(1) > 0, line, ": the video has no frames");
    for (std::size_t i = 0; i < bounds.size(); i += 2) {
      const index_t start = frame_number(bounds[i], line);
      require(
          i + 1 < bounds.size(), line,
          ": an event has a start but no end; a frame count needs a class after it, or a header that names it frames");
      const metrics::interval event{start, frame_number(bounds[i + 1], line)};
      if (event == metrics::interval{-1, -1}) continue;
      require(event.start >= 0 && event.start <= event.end && event.start < found.frames.value_or(max_frames), line,
              ": the event from ", event.start, " to ", event.end, " ends before it starts, or lies outside the video");
      found.events.push_back(event);
    }
    return found;
  }
};

/// The columns of a table whose header names the video and at least one start and end.
struct annotation_columns {
  std::optional<std::size_t> video, frames, category;
  std::vector<std::size_t> starts, ends;
  std::size_t width = 0;

  annotation_columns() = default;
  explicit annotation_columns(const std::vector<std::string_view>& header)
      : video(io::find_column(header, {"video", "video_name", "name", "path", "file", "filename"})),
        frames(io::find_column(header, {"frames", "frame_count", "num_frames", "n_frames", "length"})),
        category(io::find_column(header, {"class", "category", "type"})),
        width(header.size()) {
    for (std::size_t i = 0; i < header.size(); ++i) {
      if (io::lower(header[i]).starts_with("start")) starts.push_back(i);
      if (io::lower(header[i]).starts_with("end")) ends.push_back(i);
    }
  }

  [[nodiscard]] annotation_row read(const std::vector<std::string_view>& fields) const {
    if (!video || starts.empty() || starts.size() != ends.size()) return annotation_row::by_position(fields);
    const auto field = [&](std::optional<std::size_t> column) {
      return column && *column < fields.size() ? fields[*column] : "";
    };
    annotation_row row{field(video), field(frames), field(category), {}};
    for (std::size_t i = 0; i < starts.size(); ++i) {
      if (field(starts[i]).empty() && field(ends[i]).empty()) continue;
      row.bounds.insert(row.bounds.end(), {field(starts[i]), field(ends[i])});
    }
    // Further events may run on past the header.
    for (std::size_t i = width; i < fields.size(); ++i) row.bounds.push_back(fields[i]);
    return row;
  }
};

/// A video's name may hold spaces if it has its extension.
inline std::vector<std::string_view> annotation_fields(std::string_view line) {
  const char separator = io::separator_of(line);
  std::vector<std::string_view> fields = io::split_fields(line, separator);
  const auto last = std::ranges::find_if(fields, [](std::string_view field) { return has_known_extension(field); });
  if (separator == ' ' && last != fields.end()) {
    *last = {fields.front().data(), last->data() + last->size()};
    fields.erase(fields.begin(), last);
  }
  return fields;
}

}  // namespace detail

/// Lines of `name [frames] [class] start end start end ...`, as UCF-Crime and XD-Violence have them, with -1 for no
/// event. A video may have several lines, and a header may name the columns.
inline annotations parse_annotations(std::string_view text, std::string_view source) {
  annotations videos;
  detail::annotation_columns columns;
  io::for_each_line(text, source, [&](const io::text_line& line) {
    const std::vector<std::string_view> fields = detail::annotation_fields(line.text);
    if (fields.empty() || line.text.starts_with("# ")) return;
    const auto is_number = [](std::string_view field) { return io::parse_number(field).has_value(); };
    const bool ends_in_event = fields.size() > 2 && is_number(fields.back()) && is_number(fields.end()[-2]);
    const bool names_video = std::ranges::any_of(fields, has_known_extension) ||
                             (fields.size() > 1 && fields[0].find_first_of("0123456789") != std::string_view::npos);
    if (videos.empty() && columns.starts.empty() && !ends_in_event && !names_video) {  // a title or a header
      columns = detail::annotation_columns(fields);
      return;
    }
    const detail::annotation_row row = columns.read(fields);
    const frame_labels labels = row.labels(line);
    const auto [found, is_new] = videos.try_emplace(stem_of(row.video), labels);
    if (is_new) return;
    require(labels.frames == found->second.frames, line, ": its frame count differs from that in ",
            found->second.source);
    found->second.events.insert(found->second.events.end(), labels.events.begin(), labels.events.end());
  });
  require(!videos.empty(), source, ": it annotates no video");
  return videos;
}

/// From one label, 0 or 1, a frame.
inline frame_labels labels_from_mask(std::span<const double> mask, std::string source) {
  frame_labels labels{.frames = std::ssize(mask), .source = std::move(source)};
  for (index_t frame = 0; frame < std::ssize(mask); ++frame) {
    const double label = mask[static_cast<std::size_t>(frame)];
    require(label == 0 || label == 1, labels.source, ": the label of frame ", frame, " is ", label,
            "; labels must be 0 or 1");
    if (label == 0) continue;
    if (labels.events.empty() || labels.events.back().end < frame) labels.events.push_back({frame, frame});
    ++labels.events.back().end;
  }
  return labels;
}

}  // namespace anomlet::data

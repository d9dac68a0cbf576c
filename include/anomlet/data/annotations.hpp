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

/// The fields after the name: an optional frame count and class, then pairs of start and end.
inline frame_labels parse_annotation(const std::vector<std::string_view>& fields,
                                     std::optional<std::size_t> frames_column, const io::text_line& line) {
  frame_labels labels{.source = message(line)};
  std::vector<index_t> numbers;
  for (std::size_t i = 1; i < fields.size(); ++i) {
    if (fields[i].empty()) continue;
    const std::optional<double> number = io::parse_number(fields[i]);
    if (!number) {
      require(labels.category.empty() && numbers.size() <= (labels.frames ? 0 : 1) &&
                  std::isalpha(static_cast<unsigned char>(fields[i][0])) != 0,
              line, ": ", io::excerpt(fields[i]), " is not a frame number");
      labels.category = fields[i];
      if (!numbers.empty()) labels.frames = std::exchange(numbers, {}).front();
      continue;
    }
    require(*number >= -1 && *number <= static_cast<double>(max_frames) && *number == std::floor(*number), line, ": ",
            io::excerpt(fields[i]), " is not a frame number");
    if (i == frames_column) {
      labels.frames = static_cast<index_t>(*number);
    } else {
      numbers.push_back(static_cast<index_t>(*number));
    }
  }
  require(labels.frames.value_or(1) > 0, line, ": the video has no frames");
  require(numbers.size() % 2 == 0, line,
          ": an event has a start but no end; a frame count needs a class after it, or a header that names it frames");
  for (std::size_t i = 0; i < numbers.size(); i += 2) {
    const metrics::interval event{numbers[i], numbers[i + 1]};
    if (event == metrics::interval{-1, -1}) continue;
    require(event.start >= 0 && event.start <= event.end && event.start < labels.frames.value_or(max_frames), line,
            ": the event from ", event.start, " to ", event.end, " ends before it starts, or lies outside the video");
    labels.events.push_back(event);
  }
  return labels;
}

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
/// event. A video may have several lines.
inline annotations parse_annotations(std::string_view text, std::string_view source) {
  annotations videos;
  std::optional<std::size_t> frames_column;
  io::for_each_line(text, source, [&](const io::text_line& line) {
    const std::vector<std::string_view> fields = detail::annotation_fields(line.text);
    if (fields.empty() || line.text.starts_with("# ")) return;
    const auto is_number = [](std::string_view field) { return io::parse_number(field).has_value(); };
    const bool ends_in_event = fields.size() > 2 && is_number(fields.back()) && is_number(fields.end()[-2]);
    const bool names_video =
        has_known_extension(fields[0]) || fields[0].find_first_of("0123456789") != std::string_view::npos;
    if (videos.empty() && !ends_in_event && !names_video) {
      frames_column = io::find_column(fields, {"frames", "frame_count", "num_frames", "n_frames", "length"});
      return;  // a title or a header
    }
    require(!fields[0].empty(), line, ": it names no video");
    frame_labels labels = detail::parse_annotation(fields, frames_column, line);
    const auto [found, is_new] = videos.try_emplace(stem_of(fields[0]), labels);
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

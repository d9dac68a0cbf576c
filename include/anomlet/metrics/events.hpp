#pragma once

#include <anomlet/metrics/timeline.hpp>
#include <numeric>
#include <optional>
#include <span>

namespace anomlet::metrics {

/// The runs of frames that score at least `threshold`.
inline std::vector<interval> alarms(const timeline& video, double threshold) {
  std::vector<interval> flagged;
  for (std::size_t i = 0; i < video.scores.size(); ++i) {
    if (video.scores[i] >= threshold) flagged.push_back({video.edges[i], video.edges[i + 1]});
  }
  return merged(std::move(flagged), video.frames());
}

/// The first of some sorted, separate intervals that overlaps `span`.
inline std::optional<interval> first_overlap(const std::vector<interval>& sorted, interval span) {
  const auto found = std::ranges::upper_bound(sorted, span.start, {}, &interval::end);
  return found != sorted.end() && found->start < span.end ? std::optional(*found) : std::nullopt;
}

/// What an operator would see: events caught or missed, and alarms that were for nothing.
struct event_figures {
  index_t events = 0;
  index_t false_alarms = 0;     // runs that overlap no event
  index_t normal_frames = 0;    // outside every event
  std::vector<index_t> delays;  // of each caught event: the frames from its start to its first flagged one, sorted

  event_figures(std::span<const timeline> videos, double threshold) {
    for (const timeline& video : videos) {
      const std::vector<interval> raised = alarms(video, threshold);
      false_alarms +=
          std::ranges::count_if(raised, [&](interval alarm) { return !first_overlap(video.events, alarm); });
      normal_frames += video.frames();
      for (const interval event : video.events) {
        ++events;
        normal_frames -= event.end - event.start;
        if (const auto alarm = first_overlap(raised, event))
          delays.push_back(std::max<index_t>(0, alarm->start - event.start));
      }
    }
    std::ranges::sort(delays);
  }

  [[nodiscard]] std::optional<double> recall() const { return ratio(static_cast<double>(delays.size()), events); }
  [[nodiscard]] std::optional<double> false_alarms_per_hour(double frames_per_second) const {
    return ratio(static_cast<double>(false_alarms) * 3600 * frames_per_second, normal_frames);
  }
  /// Delays are in frames.
  [[nodiscard]] std::optional<double> mean_delay() const {
    return ratio(std::reduce(delays.begin(), delays.end(), 0.0), std::ssize(delays));
  }
  [[nodiscard]] std::optional<double> median_delay() const {
    return delays.empty() ? std::nullopt
                          : ratio(static_cast<double>(delays[delays.size() / 2] + delays[(delays.size() - 1) / 2]), 2);
  }

 private:
  static std::optional<double> ratio(double amount, index_t count) {
    return count > 0 ? std::optional(amount / static_cast<double>(count)) : std::nullopt;
  }
};

}  // namespace anomlet::metrics

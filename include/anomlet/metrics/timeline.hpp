#pragma once

#include <algorithm>
#include <anomlet/core/config.hpp>
#include <string>
#include <vector>

namespace anomlet::metrics {

/// The frames [start, end).
struct interval {
  index_t start = 0;
  index_t end = 0;
  auto operator<=>(const interval&) const = default;
};

/// The same frames as sorted intervals that neither touch nor are empty, cut off at `frames`.
inline std::vector<interval> merged(std::vector<interval> events, index_t frames) {
  std::ranges::sort(events);
  std::vector<interval> result;
  for (interval event : events) {
    event.end = std::min(event.end, frames);
    if (event.start >= event.end) continue;
    if (result.empty() || result.back().end < event.start) result.push_back(event);
    result.back().end = std::max(result.back().end, event.end);
  }
  return result;
}

/// One video's scores beside its true events. Scores are never repeated out to frames.
struct timeline {
  std::string name;
  std::string category;  // its class of anomaly, if that is known
  std::vector<double> scores;
  std::vector<index_t> edges;    // score i covers the frames [edges[i], edges[i + 1])
  std::vector<interval> events;  // as `merged` leaves them
  bool abnormal = false;         // true even if its events lie past the last scored frame

  [[nodiscard]] index_t frames() const { return edges.back(); }

  /// Each score covers `frames_per_score` frames, up to `frames`.
  static std::vector<index_t> even_edges(index_t scores, index_t frames_per_score, index_t frames) {
    std::vector<index_t> edges;
    for (index_t i = 0; i <= scores; ++i) edges.push_back(std::min(i * frames_per_score, frames));
    return edges;
  }

  /// Frame f takes score `f * scores / frames`.
  static std::vector<index_t> stretched_edges(index_t scores, index_t frames) {
    std::vector<index_t> edges;
    for (index_t i = 0; i <= scores; ++i)
      edges.push_back(i * (frames / scores) + ceil_div(i * (frames % scores), scores));
    return edges;
  }

  /// Calls `visit(score, frames in an event, other frames)` for each score.
  void for_each_score(const auto& visit) const {
    auto first = events.begin();
    for (std::size_t i = 0; i < scores.size(); ++i) {
      while (first != events.end() && first->end <= edges[i]) ++first;
      index_t inside = 0;
      for (auto event = first; event != events.end() && event->start < edges[i + 1]; ++event) {
        inside += std::min(event->end, edges[i + 1]) - std::max(event->start, edges[i]);
      }
      visit(scores[i], inside, edges[i + 1] - edges[i] - inside);
    }
  }
};

}  // namespace anomlet::metrics

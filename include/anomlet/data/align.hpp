#pragma once

#include <anomlet/data/annotations.hpp>
#include <anomlet/data/series.hpp>

namespace anomlet::data {

/// How scores map to frames.
struct coverage {
  static constexpr index_t usual_snippet = 16;
  std::optional<index_t> frames_per_score{};  // if not given: 1 where the lengths are equal, and 16 elsewhere
  bool stretch = false;                       // spread a video's scores over all its frames

  [[nodiscard]] index_t step(index_t scores, std::optional<index_t> frames) const {
    return frames_per_score.value_or(frames == scores ? 1 : usual_snippet);
  }

  /// Lengths may differ by one score's worth; then only the frames that both cover count.
  void require_match(const std::string& what, index_t scores, index_t frames, const std::string& labels_source) const {
    const index_t each = step(scores, frames);
    require(std::abs(scores * each - frames) <= each, what, ": ", scores, " scores at ", each, " frames each cover ",
            scores * each, " frames, but ", labels_source, " has ", frames,
            "; give --frames-per-score, or --stretch for pooled features");
  }
};

inline metrics::timeline align(const std::string& name, series scores, const frame_labels& labels,
                               const coverage& how) {
  const index_t count = std::ssize(scores.values);
  const index_t bad = io::first_not_finite<double>(scores.values);
  require(bad < 0, scores.source, ": score ", bad, " of ", name, " is NaN or infinite");
  metrics::timeline video{
      name, labels.category.empty() ? category_in(name) : labels.category, std::move(scores.values), {}, {}};
  const index_t step = how.step(count, labels.frames);
  if (how.stretch) {
    if (!labels.frames) fail(name, ": --stretch needs its frame count, which ", labels.source, " does not give");
    video.edges = metrics::timeline::stretched_edges(count, *labels.frames);
  } else {
    if (labels.frames) how.require_match(name, count, *labels.frames, labels.source);
    video.edges = metrics::timeline::even_edges(count, step, labels.frames.value_or(count * step));
  }
  for (const metrics::interval& event : labels.events) {
    // Published events overrun their video by a few frames, on top of the snippet that scores may lack.
    require(labels.frames || event.end <= (count + 2) * step, name, ": ", count, " scores at ", step,
            " frames each cover ", count * step, " frames, but ", labels.source, " has an event that ends at ",
            event.end, "; give --frames-per-score, or --stretch with frame counts for pooled features");
    video.abnormal |= event.start < event.end;
  }
  video.events = metrics::merged(labels.events, video.frames());
  return video;
}

}  // namespace anomlet::data

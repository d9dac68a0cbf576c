#pragma once

#include <anomlet/metrics/accumulator.hpp>
#include <anomlet/metrics/areas.hpp>
#include <anomlet/metrics/timeline.hpp>
#include <map>
#include <optional>
#include <span>

/// Figures for a set of videos. One that the data cannot give is empty, never 0 or 0.5.
namespace anomlet::metrics {

using videos = std::span<const timeline>;

/// Each score counts as often as it has frames.
inline void add_frames(accumulator& frames, const timeline& video) {
  video.for_each_score([&](double score, index_t positives, index_t negatives) {
    frames.add_tied(score, static_cast<double>(positives), static_cast<double>(negatives));
  });
}

accumulator pool(videos all, const auto& wanted) {
  accumulator frames;
  for (const timeline& video : all) {
    if (wanted(video)) add_frames(frames, video);
  }
  return frames;
}

inline accumulator pool(videos all) {
  return pool(all, [](const timeline&) { return true; });
}

inline std::optional<double> roc_auc_if_any(const accumulator& frames) {
  return frames.has_both_classes() ? std::optional(integrate(frames, roc_area{})) : std::nullopt;
}

/// ROC-AUC over the frames of abnormal videos alone: it asks where the anomaly is, not which video has one.
inline std::optional<double> abnormal_roc_auc(videos all) {
  return roc_auc_if_any(pool(all, [](const timeline& video) { return video.abnormal; }));
}

/// The share of normal videos' frames that score at least `threshold`.
inline std::optional<double> false_alarm_rate(videos all, double threshold = 0.5) {
  index_t frames = 0;
  index_t flagged = 0;
  for (const timeline& video : all) {
    if (video.abnormal) continue;
    frames += video.frames();
    video.for_each_score([&](double score, index_t, index_t count) { flagged += score >= threshold ? count : 0; });
  }
  return frames > 0 ? std::optional(static_cast<double>(flagged) / static_cast<double>(frames)) : std::nullopt;
}

/// A mean over groups, without those that have only one class.
struct group_mean {
  std::optional<double> mean;
  index_t counted = 0;
  index_t left_out = 0;

  void add(std::optional<double> value) {
    ++(value ? counted : left_out);
    if (value) mean = mean.value_or(0) + (*value - mean.value_or(0)) / static_cast<double>(counted);
  }
};

inline std::optional<double> video_roc_auc(const timeline& video) { return roc_auc_if_any(pool({&video, 1})); }

struct class_figures {
  index_t videos = 0;
  std::optional<double> roc_auc;               // over the frames of the class's own videos
  std::optional<double> roc_auc_with_normals;  // over those and all normal videos
};

/// By the class of anomaly, for the abnormal videos that have one.
inline std::map<std::string, class_figures> per_class(videos all) {
  std::map<std::string, std::vector<const timeline*>> members;
  for (const timeline& video : all) {
    if (video.abnormal && !video.category.empty()) members[video.category].push_back(&video);
  }
  constexpr std::size_t limit = 1000;  // each class is ranked with every normal frame
  require(members.size() <= limit, "there are ", members.size(), " classes of anomaly; the limit is ", limit);
  const accumulator normal = pool(all, [](const timeline& video) { return !video.abnormal; });
  std::map<std::string, class_figures> classes;
  for (const auto& [name, own] : members) {
    accumulator alone;
    accumulator with_normals = normal;
    for (const timeline* video : own) {
      add_frames(alone, *video);
      add_frames(with_normals, *video);
    }
    classes[name] = {std::ssize(own), roc_auc_if_any(alone),
                     normal.total().negatives > 0 ? roc_auc_if_any(with_normals) : std::nullopt};
  }
  return classes;
}

}  // namespace anomlet::metrics

#pragma once

#include <anomlet/metrics/bootstrap.hpp>
#include <anomlet/metrics/events.hpp>
#include <anomlet/metrics/operating_points.hpp>
#include <anomlet/metrics/video.hpp>
#include <functional>

namespace anomlet::metrics {

/// The frames of the wanted videos, grouped by video.
grouped_samples by_video(videos all, const auto& wanted) {
  std::vector<grouped_samples::entry> entries;
  for (const timeline& video : all) {
    if (!wanted(video)) continue;
    video.for_each_score([&](double score, index_t positives, index_t negatives) {
      entries.push_back({score, static_cast<double>(positives), static_cast<double>(negatives), &video - all.data()});
    });
  }
  return grouped_samples(std::move(entries));
}

inline grouped_samples by_video(videos all) {
  return by_video(all, [](const timeline&) { return true; });
}

struct summary_options {
  double threshold = 0.5;
  double false_alarm_rate = 0.01;  // for the partial area and the operating point
  double frames_per_second = 30;
  bootstrap_options bootstrap{};  // 0 rounds for no intervals
  bool whole_videos = true;       // false if a timeline may join several videos: then only pooled figures are given
};

/// Every figure for a set of videos.
struct summary {
  summary_options options;
  index_t video_count = 0;
  point frames;
  areas pooled;
  double partial_roc_auc = 0;
  operating_point at_threshold{}, at_false_alarm_rate{}, best_f1{};
  std::vector<operating_point> curve;
  areas constant;  // every frame gets one score

  // These need whole videos.
  std::optional<areas> video_label;  // every frame gets its video's label
  std::optional<double> abnormal_roc_auc;
  std::optional<double> false_alarm_rate;
  group_mean video_roc_auc;
  std::map<std::string, class_figures> classes;
  std::optional<event_figures> events;
  std::map<std::string, estimate> intervals;  // by the names above

  summary(videos all, const summary_options& with) : options(with), video_count(std::ssize(all)) {
    const accumulator ranked = pool(all);
    frames = ranked.total();
    std::tie(pooled, partial_roc_auc, at_threshold, at_false_alarm_rate, best_f1, curve) =
        integrate(ranked, all_areas{}, partial_roc_area(with.false_alarm_rate), metrics::at_threshold{with.threshold},
                  metrics::at_false_alarm_rate(with.false_alarm_rate), metrics::best_f1{}, metrics::curve{0.002});
    constant = baseline(all, 0);
    if (!with.whole_videos) return;

    video_label = baseline(all, 1);
    abnormal_roc_auc = metrics::abnormal_roc_auc(all);
    false_alarm_rate = metrics::false_alarm_rate(all, with.threshold);
    for (const timeline& video : all) video_roc_auc.add(metrics::video_roc_auc(video));
    classes = per_class(all);
    events.emplace(all, with.threshold);
    // With one video of a kind, resampling could show none of the variation among its kind.
    if (with.bootstrap.rounds == 0 || std::ranges::count(all, true, &timeline::abnormal) < 2) return;
    const auto [roc, steps, trapezoids] =
        bootstrap(by_video(all), with.bootstrap, roc_area{}, step_pr_area{}, trapezoid_pr_area{});
    intervals = {{"roc_auc", roc}, {"average_precision", steps}, {"pr_auc_trapezoid", trapezoids}};
    if (!abnormal_roc_auc) return;
    intervals["abnormal_roc_auc"] =
        bootstrap(by_video(all, std::mem_fn(&timeline::abnormal)), with.bootstrap, roc_area{})[0];
  }

 private:
  static areas baseline(videos all, double score_of_abnormal_videos) {
    accumulator scored;
    for (const timeline& video : all) {
      const point weights = pool({&video, 1}).total();
      scored.add_tied(video.abnormal ? score_of_abnormal_videos : 0, weights.positives, weights.negatives);
    }
    return integrate(scored, all_areas{});
  }
};

}  // namespace anomlet::metrics

#pragma once

#include <anomlet/metrics/summary.hpp>
#include <anomlet/report/chart.hpp>

/// \file
/// The sections of an evaluation report that come from a metrics::summary. Each function returns HTML for page().

namespace anomlet::report {

namespace detail {

inline std::string interval_text(const metrics::estimate& interval) {
  return fixed(interval.low, 3) + " to " + fixed(interval.high, 3);
}

}  // namespace detail

/// Returns a table of the areas under the curves, with their confidence intervals and the two baselines.
inline std::string ranking_figures(const metrics::summary& all) {
  using metrics::areas;
  const auto interval = [&](const char* name) {
    return all.intervals.contains(name) ? detail::interval_text(all.intervals.at(name)) : "n/a";
  };
  const auto area = [&](const char* title, const char* name, double areas::* member) -> std::vector<std::string> {
    return {title, fixed(all.pooled.*member), interval(name), fixed(all.constant.*member),
            all.video_label ? fixed(*all.video_label.*member) : "n/a"};
  };
  const std::string level = message(100 * all.options.bootstrap.confidence, "% interval");
  const std::string partial = message("Partial AUC, to ", 100 * all.options.false_alarm_rate, "%");
  return section(
      "Ranking", "Intervals resample whole videos. The baselines give every frame one score, or its video's label.",
      table(
          {{"", "Value", level, "Constant", "Video label"},
           area("ROC-AUC", "roc_auc", &areas::roc_auc),
           area("Average precision", "average_precision", &areas::average_precision),
           area("Trapezoid PR area", "pr_auc_trapezoid", &areas::pr_auc_trapezoid),
           {"AUC, abnormal videos", fixed(all.abnormal_roc_auc), interval("abnormal_roc_auc"), fixed(0.5), fixed(0.5)},
           {message("Mean AUC of ", all.video_roc_auc.counted, " videos"), fixed(all.video_roc_auc.mean), "",
            fixed(0.5), fixed(0.5)},
           {partial, fixed(all.partial_roc_auc), "", fixed(0.5), ""}}));
}

/// Returns a table of the three operating points and, if the summary has them, one of events, false alarms and delay.
inline std::string alarm_figures(const metrics::summary& all) {
  const auto row = [](std::string title, const metrics::operating_point& at) -> std::vector<std::string> {
    return {std::move(title), fixed(at.threshold), fixed(at.recall), fixed(at.precision), fixed(at.false_alarm_rate)};
  };
  std::string html = table({{"", "Threshold", "Recall", "Precision", "False alarms"},
                            row("As given", all.at_threshold),
                            row(message("Within ", 100 * all.options.false_alarm_rate, "%"), all.at_false_alarm_rate),
                            row("Best F1, " + fixed(all.best_f1.f1, 3), all.best_f1)});
  if (const auto& events = all.events) {
    const double rate = all.options.frames_per_second;
    const auto delay = events->median_delay();
    html += "<br>" + table({{"Events caught", "False alarms an hour", "Median delay", "Flagged in normal videos"},
                            {message(events->delays.size(), " of ", events->events),
                             fixed(events->false_alarms_per_hour(rate), 1),
                             delay ? fixed(*delay / rate, 2) + " s" : "n/a", fixed(all.false_alarm_rate)}});
  }
  return section(
      "Alarms", "Shares of frames; events are at the given threshold. The other two are fitted to these videos.", html);
}

/// Returns charts of the ROC and precision-recall curves, with chance as a dashed line.
inline std::string curves(const metrics::summary& all) {
  std::vector<chart::xy> roc;
  std::vector<chart::xy> precision;
  for (const metrics::operating_point& at : all.curve) {
    roc.push_back({at.false_alarm_rate, at.recall});
    if (!precision.empty()) precision.push_back({precision.back()[0], at.precision});
    precision.push_back({at.recall, at.precision});
  }
  const double chance = all.constant.average_precision;
  return section(
      "Curves", "Dashed lines are chance.",
      side_by_side(
          figure("Recall against false-alarm rate", "",
                 chart({}, {}, 220).grid(5, 5).line({{0, 0}, {1, 1}}, 5, true).line(roc).svg()) +
          figure("Precision against recall", "",
                 chart({}, {}, 220).grid(5, 5).line({{0, chance}, {1, chance}}, 5, true).line(precision).svg())));
}

/// Returns a table of the ROC-AUC for each class of anomaly, or an empty string if there are no classes.
inline std::string class_figures(const metrics::summary& all) {
  if (all.classes.empty()) return "";
  std::vector<std::vector<std::string>> rows{
      {"Class", "Videos", "AUC within its videos", "AUC with the normal videos"}};
  for (const auto& [name, figures] : all.classes)
    rows.push_back({name, std::to_string(figures.videos), fixed(figures.roc_auc), fixed(figures.roc_auc_with_normals)});
  return section("Classes", "", table(rows));
}

/// Returns a table of the difference in ROC-AUC between two sets of scores.
///
/// \param other The name of the second set, as text.
/// \param roc The result of metrics::compare().
inline std::string comparison_figures(const std::string& other, const metrics::comparison& roc) {
  return section(
      "Comparison", "These scores minus " + other + ", on the same resamples of videos.",
      table({{"", "Difference", "Interval", "p"},
             {"ROC-AUC", fixed(roc.difference.value), detail::interval_text(roc.difference), fixed(roc.p_value, 3)}}));
}

}  // namespace anomlet::report

#pragma once

#include <algorithm>
#include <anomlet/core/config.hpp>
#include <anomlet/core/error.hpp>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

/// Scoring snippets as a camera gives them, and raising alarms.
namespace anomlet::live {

struct alarm_rule {
  double threshold = std::numeric_limits<double>::infinity();  // so that there is no alarm until one is calibrated
  double hysteresis = 0;  // an alarm lasts until a score is below the threshold by this share of it
  index_t shortest = 1;   // scores in a row at or above the threshold, to start one

  [[nodiscard]] bool calibrated() const { return threshold < std::numeric_limits<double>::infinity(); }
  [[nodiscard]] double release() const { return threshold - hysteresis * std::abs(threshold); }
};

enum class alarm_change : std::uint8_t { none, start, end };

/// One camera's alarm.
class alarm {
 public:
  /// Takes each snippet's score in turn.
  alarm_change operator()(const alarm_rule& rule, double score) {
    if (raised_) {
      raised_ = !(score < rule.release());
      run_ = raised_ ? run_ + 1 : 0;
      return raised_ ? alarm_change::none : alarm_change::end;
    }
    run_ = score >= rule.threshold ? run_ + 1 : 0;
    raised_ = run_ >= rule.shortest;
    return raised_ ? alarm_change::start : alarm_change::none;
  }

  [[nodiscard]] bool raised() const { return raised_; }
  /// Snippets since the scores first crossed the threshold, the latest included.
  [[nodiscard]] index_t run() const { return run_; }

 private:
  bool raised_ = false;
  index_t run_ = 0;
};

/// The share of all snippets during which the alarm is raised.
inline double alarm_share(const alarm_rule& rule, const std::vector<std::vector<float>>& videos) {
  double raised = 0;
  double total = 0;
  for (const std::vector<float>& scores : videos) {
    alarm state;
    for (const float score : scores) {
      state(rule, score);
      raised += state.raised() ? 1 : 0;
    }
    total += static_cast<double>(scores.size());
  }
  return raised / total;
}

/// `rule` with the lowest threshold, between two of the scores, at which its alarm is raised during at most
/// `false_alarm_rate` of these normal videos' snippets.
inline alarm_rule calibrate(alarm_rule rule, const std::vector<std::vector<float>>& normal_videos,
                            double false_alarm_rate) {
  require(false_alarm_rate > 0 && false_alarm_rate < 1, "the false-alarm rate is ", false_alarm_rate,
          "; it must be between 0 and 1");
  require(rule.hysteresis >= 0 && rule.hysteresis < 1 && rule.shortest > 0,
          "the hysteresis must be from 0 to below 1, and the shortest alarm at least 1");
  std::vector<double> levels;
  for (const std::vector<float>& scores : normal_videos) levels.insert(levels.end(), scores.begin(), scores.end());
  require(false_alarm_rate * static_cast<double>(levels.size()) >= 1, levels.size(),
          " normal snippets cannot show a false-alarm rate of ", false_alarm_rate, "; that takes at least ",
          std::ceil(1 / false_alarm_rate));
  std::ranges::sort(levels);
  levels.erase(std::unique(levels.begin(), levels.end()), levels.end());
  // Halfway, so that rounding in another batch or on another device moves no score across.
  for (std::size_t i = 0; i + 1 < levels.size(); ++i) levels[i] = (levels[i] + levels[i + 1]) / 2;
  levels.back() += 1e-6 * std::max(std::abs(levels.back()), 1e-30);
  rule.threshold = *std::ranges::partition_point(levels, [&](double level) {
    return alarm_share({level, rule.hysteresis, rule.shortest}, normal_videos) > false_alarm_rate;
  });
  return rule;
}

}  // namespace anomlet::live

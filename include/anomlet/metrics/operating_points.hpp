#pragma once

#include <anomlet/metrics/areas.hpp>
#include <vector>

namespace anomlet::metrics {

/// What comes of flagging every score at or above `threshold`. An infinite one flags no finite score.
struct operating_point {
  double threshold;
  double recall;
  double false_alarm_rate;
  double precision;
  double f1;

  static operating_point of(const point& at, const point& total) {
    return {at.threshold, at.positives / total.positives, at.negatives / total.negatives, precision_at(at),
            2 * at.positives / (at.positives + at.negatives + total.positives)};
  }
};

struct at_threshold {
  double threshold;
  point reached{};

  void add(const point&, const point& after, const point&) {
    if (after.threshold >= threshold) reached = after;
  }
  [[nodiscard]] operating_point result(const point& total) const {
    return operating_point::of({threshold, reached.positives, reached.negatives}, total);
  }
};

/// The most recall within a false-alarm rate, at the highest threshold that gives it.
class at_false_alarm_rate {
 public:
  explicit at_false_alarm_rate(double rate) : rate_(rate) {
    require(rate >= 0 && rate <= 1, "at_false_alarm_rate: the rate is ", rate, "; it must be from 0 to 1");
  }

  void add(const point&, const point& after, const point& total) {
    if (after.positives > best_.positives && after.negatives / total.negatives <= rate_) best_ = after;
  }
  [[nodiscard]] operating_point result(const point& total) const { return operating_point::of(best_, total); }

 private:
  double rate_;
  point best_;
};

/// The highest threshold that gives the best F1.
struct best_f1 {
  point best{};

  void add(const point&, const point& after, const point& total) {
    const auto denominator = [&](const point& at) { return at.positives + at.negatives + total.positives; };
    if (after.positives * denominator(best) > best.positives * denominator(after)) best = after;
  }
  [[nodiscard]] operating_point result(const point& total) const { return operating_point::of(best, total); }
};

/// The ROC and precision-recall curves: the point where nothing is flagged, then one for each distinct score.
/// A `resolution` above 0 drops points whose recall, false-alarm rate and precision are all that close to the last
/// one kept, for drawing.
struct curve {
  double resolution = 0;
  std::vector<operating_point> points{{std::numeric_limits<double>::infinity(), 0, 0, 1, 0}};

  void add(const point&, const point& after, const point& total) {
    const operating_point next = operating_point::of(after, total);
    const operating_point& last = points.back();
    const double fall = last.precision - next.precision;
    if (next.recall - last.recall >= resolution || next.false_alarm_rate - last.false_alarm_rate >= resolution ||
        fall >= resolution || -fall >= resolution || next.recall + next.false_alarm_rate >= 2 - 1e-12) {
      points.push_back(next);
    }
  }
  [[nodiscard]] std::vector<operating_point> result(const point&) { return std::move(points); }
};

}  // namespace anomlet::metrics

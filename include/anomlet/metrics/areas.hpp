#pragma once

#include <anomlet/metrics/sweep.hpp>

namespace anomlet::metrics {

/// The chance that a positive outscores a negative, a tie counting half.
struct roc_area {
  double twice_area = 0;

  constexpr void add(const point& before, const point& after, const point&) {
    twice_area += (after.negatives - before.negatives) * (after.positives + before.positives);
  }
  [[nodiscard]] double result(const point& total) const { return twice_area / (2 * total.positives * total.negatives); }
};

/// Precision is 1 before anything is flagged.
constexpr double precision_at(const point& at) {
  return at.positives + at.negatives > 0 ? at.positives / (at.positives + at.negatives) : 1;
}

/// Average precision: each gain in recall times the precision that it ends on.
struct step_pr_area {
  double area = 0;

  constexpr void add(const point& before, const point& after, const point&) {
    area += (after.positives - before.positives) * precision_at(after);
  }
  [[nodiscard]] double result(const point& total) const { return area / total.positives; }
};

/// The area under straight lines between the points of the precision-recall curve. It flatters ties.
struct trapezoid_pr_area {
  double twice_area = 0;

  constexpr void add(const point& before, const point& after, const point&) {
    twice_area += (after.positives - before.positives) * (precision_at(before) + precision_at(after));
  }
  [[nodiscard]] double result(const point& total) const { return twice_area / (2 * total.positives); }
};

struct areas {
  double roc_auc = 0;
  double average_precision = 0;
  double pr_auc_trapezoid = 0;
};

/// The three above at once. Parts of a curve add up in any order, which is how a GPU integrates it.
struct all_areas {
  roc_area roc;
  step_pr_area steps;
  trapezoid_pr_area trapezoids;

  constexpr void add(const point& before, const point& after, const point& total) {
    roc.add(before, after, total);
    steps.add(before, after, total);
    trapezoids.add(before, after, total);
  }
  constexpr all_areas operator+(const all_areas& other) const {
    return {{roc.twice_area + other.roc.twice_area},
            {steps.area + other.steps.area},
            {trapezoids.twice_area + other.trapezoids.twice_area}};
  }
  [[nodiscard]] areas result(const point& total) const {
    return {roc.result(total), steps.result(total), trapezoids.result(total)};
  }
};

/// The ROC area up to a false-alarm rate, rescaled so that chance is 0.5 and the best is 1 (McClish), which is
/// scikit-learn's `max_fpr`.
class partial_roc_area {
 public:
  explicit partial_roc_area(double max_false_alarm_rate) : limit_(max_false_alarm_rate) {
    require(limit_ > 0 && limit_ <= 1, "partial_roc_area: the rate is ", limit_, "; it must be above 0 and at most 1");
  }

  void add(const point& before, const point& after, const point& total) {
    const double room = limit_ * total.negatives - before.negatives;
    const double width = after.negatives - before.negatives;
    if (room <= 0 || width <= 0) return;
    const double used = width < room ? width : room;
    area_ += used * (before.positives + (after.positives - before.positives) * used / width / 2);
  }
  [[nodiscard]] double result(const point& total) const {
    const double chance = limit_ * limit_ / 2;
    return (1 + (area_ / (total.positives * total.negatives) - chance) / (limit_ - chance)) / 2;
  }

 private:
  double limit_;
  double area_ = 0;
};

}  // namespace anomlet::metrics

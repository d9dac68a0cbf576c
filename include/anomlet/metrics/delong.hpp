#pragma once

#include <anomlet/metrics/areas.hpp>
#include <cmath>

namespace anomlet::metrics {

struct estimate {
  double value;
  double low;
  double high;
  double standard_error;
};

inline void check_confidence(double level) {
  require(level > 0 && level < 1, "the confidence level is ", level, "; it must be between 0 and 1");
}

/// ROC-AUC with DeLong's interval. It takes the samples as independent, and weights as counts. Frames of one video
/// are not independent: use `bootstrap` for them.
class delong {
 public:
  explicit delong(double confidence = 0.95) : confidence_(confidence) { check_confidence(confidence); }

  void add(const point& before, const point& after, const point& total) {
    area_.add(before, after, total);
    const double negatives_below = 1 - (before.negatives + after.negatives) / (2 * total.negatives);
    const double positives_above = (before.positives + after.positives) / (2 * total.positives);
    positive_squares_ += (after.positives - before.positives) * negatives_below * negatives_below;
    negative_squares_ += (after.negatives - before.negatives) * positives_above * positives_above;
  }

  [[nodiscard]] estimate result(const point& total) const {
    require(total.positives > 1 && total.negatives > 1, "DeLong's interval needs two samples of each class");
    const double auc = area_.result(total);
    const auto variance = [&](double squares, double count) {
      return std::fmax(0, squares / count - auc * auc) / (count - 1);
    };
    const double deviation =
        std::sqrt(variance(positive_squares_, total.positives) + variance(negative_squares_, total.negatives));
    double z = 0;  // the normal quantile, by bisection
    for (int bit = 3; bit > -50; --bit)
      z += std::erf((z + std::ldexp(1, bit)) / std::sqrt(2)) < confidence_ ? std::ldexp(1, bit) : 0;
    return {auc, std::fmax(0, auc - z * deviation), std::fmin(1, auc + z * deviation), deviation};
  }

 private:
  double confidence_;
  roc_area area_;
  double positive_squares_ = 0;
  double negative_squares_ = 0;
};

}  // namespace anomlet::metrics

#pragma once

#include <anomlet/metrics/areas.hpp>
#include <anomlet/metrics/estimate.hpp>
#include <cmath>
#include <numbers>

namespace anomlet::metrics {

/// Integrates ROC-AUC together with DeLong's confidence interval, which needs no resampling.
///
/// The interval is the AUC plus and minus a normal quantile times its standard error, clipped to the range from 0 to 1.
/// It assumes that the samples are independent, and it takes weights as counts of repeated samples. The frames of one
/// video are not independent, and would get far too narrow an interval: use bootstrap() for them.
///
/// \code
/// const estimate auc = integrate(samples(labels, scores), delong(0.95));
/// std::cout << auc.value << " (" << auc.low << " to " << auc.high << ")\n";
/// \endcode
class delong {
 public:
  /// Sets the confidence level.
  ///
  /// \param confidence The probability that the interval is meant to cover.
  /// \throws error unless it is above 0 and below 1.
  explicit delong(double confidence = 0.95) : confidence_(confidence) { detail::check_confidence(confidence); }

  /// Adds one group of tied scores.
  void add(const point& before, const point& after, const point& total) {
    area_.add(before, after, total);
    const double negatives_below = 1 - (before.negatives + after.negatives) / (2 * total.negatives);
    const double positives_above = (before.positives + after.positives) / (2 * total.positives);
    positive_squares_ += (after.positives - before.positives) * negatives_below * negatives_below;
    negative_squares_ += (after.negatives - before.negatives) * positives_above * positives_above;
  }

  /// Returns the ROC-AUC with its interval.
  ///
  /// \throws error unless each class has a count above 1.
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
      z += std::erf((z + std::ldexp(1, bit)) / std::numbers::sqrt2) < confidence_ ? std::ldexp(1, bit) : 0;
    return {auc, std::fmax(0, auc - z * deviation), std::fmin(1, auc + z * deviation), deviation};
  }

 private:
  double confidence_;
  roc_area area_;
  double positive_squares_ = 0;
  double negative_squares_ = 0;
};

}  // namespace anomlet::metrics

#pragma once

#include <anomlet/metrics/accumulator.hpp>
#include <anomlet/metrics/areas.hpp>
#include <anomlet/metrics/bootstrap.hpp>
#include <anomlet/metrics/delong.hpp>
#include <anomlet/metrics/histogram.hpp>
#include <anomlet/metrics/operating_points.hpp>
#include <anomlet/metrics/samples.hpp>

// Exact ranking metrics. Each takes labels (0 or 1), then scores, then optionally weights, and throws if there is no
// answer. To get several from one sort, use `metrics::integrate`.
namespace anomlet {

double roc_auc(const metrics::numbers auto& labels, const metrics::numbers auto& scores,
               const metrics::numbers auto&... weights) {
  return metrics::integrate(metrics::samples(labels, scores, weights...), metrics::roc_area{});
}

/// The step sum, as scikit-learn's `average_precision_score`.
double average_precision(const metrics::numbers auto& labels, const metrics::numbers auto& scores,
                         const metrics::numbers auto&... weights) {
  return metrics::integrate(metrics::samples(labels, scores, weights...), metrics::step_pr_area{});
}

/// What RTFM and UR-DMU print as "AP".
double pr_auc_trapezoid(const metrics::numbers auto& labels, const metrics::numbers auto& scores,
                        const metrics::numbers auto&... weights) {
  return metrics::integrate(metrics::samples(labels, scores, weights...), metrics::trapezoid_pr_area{});
}

}  // namespace anomlet

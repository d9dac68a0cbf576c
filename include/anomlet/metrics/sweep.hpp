#pragma once

#include <anomlet/core/error.hpp>
#include <concepts>
#include <limits>
#include <tuple>

/// Every ranking metric is an integral along one walk: lower the threshold past each distinct score, highest first.
/// A source makes that walk once, and any number of integrators follow it.
namespace anomlet::metrics {

/// The weight of each class that scores at or above a threshold. Doubles count exactly up to 2^53.
struct point {
  double threshold = std::numeric_limits<double>::infinity();
  double positives = 0;
  double negatives = 0;
};

/// `add(before, after, total)` takes one group of tied scores; `total` holds the whole weight of each class.
template <class I>
concept integrator = std::copyable<I> && requires(I sum, const point& at) {
  sum.add(at, at, at);
  sum.result(at);
};

/// `sweep(visit)` calls `visit(point)` after each group of tied scores, highest first.
template <class S>
concept source = requires(const S scores, void (*visit)(const point&)) {
  { scores.total() } -> std::convertible_to<point>;
  scores.sweep(visit);
};

inline void require_both_classes(const point& total) {
  require(total.positives > 0 || total.negatives > 0, "there are no samples");
  require(total.positives > 0, "the labels hold only one class: there is no positive sample");
  require(total.negatives > 0, "the labels hold only one class: there is no negative sample");
}

/// The result of each integrator, from one sweep: a single value for one of them, and a tuple for several.
template <source S, integrator... I>
auto integrate(const S& scores, I... sums) {
  const point total = scores.total();
  require_both_classes(total);
  point before;
  scores.sweep([&](const point& after) {
    (sums.add(before, after, total), ...);
    before = after;
  });
  if constexpr (sizeof...(I) == 1) {
    return (sums.result(total), ...);
  } else {
    return std::tuple{sums.result(total)...};
  }
}

/// Calls `visit(score, positives, negatives)` with the weights of each group of tied scores, highest first.
void for_each_group(const source auto& scores, const auto& visit) {
  point before;
  scores.sweep([&](const point& after) {
    visit(after.threshold, after.positives - before.positives, after.negatives - before.negatives);
    before = after;
  });
}

}  // namespace anomlet::metrics

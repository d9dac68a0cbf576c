#pragma once

#include <algorithm>
#include <anomlet/core/config.hpp>
#include <cmath>
#include <concepts>
#include <numbers>

namespace anomlet::optim {

/// Gives the factor on the learning rate at a step, counted from 0.
template <class S>
concept schedule = requires(const S factor, index_t step) {
  { factor(step) } -> std::convertible_to<double>;
};

struct constant_rate {
  constexpr double operator()(index_t) const { return 1; }
};

/// Half a cosine from 1 down to `floor` at `steps`, and `floor` after that.
struct cosine_decay {
  index_t steps;
  double floor = 0;
  double operator()(index_t step) const {
    const double done = step >= steps ? 1 : static_cast<double>(step) / static_cast<double>(steps);
    return floor + (1 - floor) * (1 + std::cos(std::numbers::pi * done)) / 2;
  }
};

/// Multiplies by `factor` every `period` steps.
struct step_decay {
  index_t period;
  double factor = 0.1;
  double operator()(index_t step) const { return std::pow(factor, step / std::max<index_t>(period, 1)); }
};

/// Another schedule, ramped up in a straight line over the first `steps`.
template <schedule Then = constant_rate>
struct warm_up {
  index_t steps;
  Then then{};
  double operator()(index_t step) const {
    return (step < steps ? static_cast<double>(step + 1) / static_cast<double>(steps) : 1) * then(step);
  }
};

template <schedule Then>
warm_up(index_t, Then) -> warm_up<Then>;

}  // namespace anomlet::optim

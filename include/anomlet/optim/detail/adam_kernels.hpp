#pragma once

#include <anomlet/autograd.hpp>
#include <array>

namespace anomlet::optim::detail {

/// The step count and the factors that follow from it. They are kept in device memory, so that a step that is recorded
/// once and replayed still sees the current count and learning rate.
template <class T>
struct adam_clock {
  std::int64_t steps = 0;
  T step_size = 0;             ///< The learning rate over `1 - beta1^steps`.
  T deviation_correction = 0;  ///< `1 / sqrt(1 - beta2^steps)`.
  T shrink = 0;                ///< What decoupled decay multiplies the weights by.
};

/// `base^exponent` by repeated squaring, which gives the same bits on the host and on a device.
constexpr double power(double base, std::int64_t exponent) {
  double result = 1;
  for (; exponent > 0; exponent /= 2, base *= base) result *= exponent % 2 != 0 ? base : 1;
  return result;
}

/// Advances the clock by one step. It is launched on a single element.
template <class T>
struct adam_tick {
  adam_clock<T>* clock;
  const double* rate;
  double beta1, beta2;
  double decoupled_decay;  // 0 if the decay is coupled
  ANOMLET_KERNEL void operator()(const auto&) const {
    const std::int64_t steps = ++clock->steps;
    clock->step_size = static_cast<T>(*rate / (1 - power(beta1, steps)));
    clock->deviation_correction = static_cast<T>(1 / math::sqrt_function{}(1 - power(beta2, steps)));
    clock->shrink = static_cast<T>(1 - *rate * decoupled_decay);
  }
};

/// Updates a parameter and its two moments, element by element.
template <class T>
struct adam_update {
  const adam_clock<T>* clock;
  T coupled_decay, mean_rate, moment_rate, epsilon;

  template <class At>
  ANOMLET_KERNEL void operator()(const At& at, std::array<T*, 4> lines) const {
    const auto [weights, mean, second_moment, gradient] = lines;
    using V = typename At::value;
    const V w = at.load(weights);
    const V g = at.load(gradient) + V(coupled_decay) * w;
    V m = at.load(mean);
    V v = at.load(second_moment);
    m = m + V(mean_rate) * (g - m);
    v = v + V(moment_rate) * (g * g - v);
    const V deviation = math::sqrt_function{}(v)*V(clock->deviation_correction) + V(epsilon);
    at.store(mean, m);
    at.store(second_moment, v);
    at.store(weights, w * V(clock->shrink) - V(clock->step_size) * m / deviation);
  }
};

}  // namespace anomlet::optim::detail

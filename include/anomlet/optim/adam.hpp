#pragma once

#include <anomlet/autograd.hpp>
#include <anomlet/nn/module.hpp>

namespace anomlet::optim {

enum class decay : std::uint8_t {
  coupled,    // added to the gradient, as in PyTorch's Adam
  decoupled,  // shrinks the weights directly, as in AdamW
};

struct adam_options {
  double rate = 1e-3;
  double weight_decay = 0;
  decay kind = decay::coupled;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
};

namespace detail {

/// In device memory, so that a recorded step sees the live count and rate.
template <class T>
struct adam_clock {
  std::int64_t steps = 0;
  T step_size = 0;
  T deviation_correction = 0;
  T shrink = 0;
};

constexpr double power(double base, std::int64_t exponent) {
  double result = 1;
  for (; exponent > 0; exponent /= 2, base *= base) result *= exponent % 2 != 0 ? base : 1;
  return result;
}

template <class T>
struct adam_tick {
  adam_clock<T>* clock;
  const double* rate;
  adam_options options;
  ANOMLET_KERNEL void operator()(const auto&) const {
    const std::int64_t steps = ++clock->steps;
    clock->step_size = static_cast<T>(*rate / (1 - power(options.beta1, steps)));
    clock->deviation_correction = static_cast<T>(1 / math::sqrt_function{}(1 - power(options.beta2, steps)));
    clock->shrink = static_cast<T>(options.kind == decay::decoupled ? 1 - *rate * options.weight_decay : 1);
  }
};

template <class T>
struct adam_update {
  view<T> weights, mean, second_moment;
  view<const T> gradient;
  const adam_clock<T>* clock;
  T coupled_decay, mean_rate, moment_rate, epsilon;

  template <class At>
  ANOMLET_KERNEL void operator()(const At& at) const {
    using V = typename At::value;
    const V w = at.load(weights[at.row]);
    const V g = at.load(gradient[at.row]) + V(coupled_decay) * w;
    V m = at.load(mean[at.row]);
    V v = at.load(second_moment[at.row]);
    m = m + V(mean_rate) * (g - m);
    v = v + V(moment_rate) * (g * g - v);
    const V deviation = math::sqrt_function{}(v)*V(clock->deviation_correction) + V(epsilon);
    at.store(mean[at.row], m);
    at.store(second_moment[at.row], v);
    at.store(weights[at.row], w * V(clock->shrink) - V(clock->step_size) * m / deviation);
  }
};

}  // namespace detail

/// Adam with bias correction. A parameter that got no gradient in a step is left alone; one count of steps serves all.
template <backend B>
class adam {
  using T = typename B::scalar;

 public:
  explicit adam(const std::vector<nn::named_parameter<B>>& parameters, adam_options options = {}) : options_(options) {
    require(options.beta1 >= 0 && options.beta1 < 1 && options.beta2 >= 0 && options.beta2 < 1, "adam: the betas are ",
            options.beta1, " and ", options.beta2, "; each must be at least 0 and below 1");
    require(options.weight_decay >= 0, "adam: the weight decay is ", options.weight_decay, "; it cannot be negative");
    for (const auto& [name, values] : parameters) {
      values->mark_listed();
      if (values->learned()) states_.push_back({name, values, zeros_like(*values), zeros_like(*values)});
    }
    set_rate(options.rate);
    set_steps(0);
  }

  void set_rate(double rate) {
    require(rate >= 0, "adam: the learning rate is ", rate, "; it cannot be negative");
    rate_.write({&rate, 1});
  }

  /// The number of steps taken so far, for resuming.
  void set_steps(std::int64_t steps) {
    const detail::adam_clock<T> clock{.steps = steps};
    clock_.write({&clock, 1});
  }

  /// Refuses a step that used a parameter which no `visit` lists.
  void step(training<B>& ctx) {
    ctx.require_listed_parameters();
    ctx.device().for_each(1, 1, detail::adam_tick<T>{clock_.data(), rate_.data(), options_});
    for (state& of : states_) {
      const auto gradient = ctx.gradient(*of.weights);
      if (!gradient) continue;
      ctx.device().for_each(
          gradient.rows(), gradient.cols(),
          detail::adam_update<T>{of.weights->modify(), of.mean.modify(), of.second_moment.modify(), gradient.values(),
                                 clock_.data(),
                                 static_cast<T>(options_.kind == decay::coupled ? options_.weight_decay : 0),
                                 static_cast<T>(1 - options_.beta1), static_cast<T>(1 - options_.beta2),
                                 static_cast<T>(options_.epsilon)});
    }
  }

  /// The moments are named like a module's parameters, so they save and load the same way.
  void visit(auto member) {
    for (state& of : states_) {
      member(of.name + ".exp_avg", of.mean);
      member(of.name + ".exp_avg_sq", of.second_moment);
    }
  }

 private:
  struct state {
    std::string name;
    parameter<B>* weights;
    parameter<B> mean;
    parameter<B> second_moment;
  };

  static parameter<B> zeros_like(const parameter<B>& weights) {
    parameter<B> zeros(weights.extents(), parameter<B>::role::statistic);
    zeros.write_stored(std::vector<T>(static_cast<std::size_t>(zeros.size())));
    return zeros;
  }

  adam_options options_;
  std::vector<state> states_;
  buffer<B, double> rate_{1};
  buffer<B, detail::adam_clock<T>> clock_{1};
};

}  // namespace anomlet::optim

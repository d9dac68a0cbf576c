#pragma once

#include <anomlet/autograd.hpp>
#include <anomlet/nn/module.hpp>
#include <anomlet/optim/detail/adam_kernels.hpp>
#include <anomlet/optim/detail/multi_tensor.hpp>

/// Optimisers, learning-rate schedules, gradient clipping and weight averaging.
namespace anomlet::optim {

/// How weight decay is applied.
enum class decay : std::uint8_t {
  coupled,    ///< `weight_decay * w` is added to the gradient, as in PyTorch's `Adam`.
  decoupled,  ///< The weights are multiplied by `1 - rate * weight_decay`, as in `AdamW`.
};

/// The settings of `adam`. The defaults are those of PyTorch's `Adam`.
struct adam_options {
  double rate = 1e-3;           ///< The learning rate, PyTorch's `lr`.
  double weight_decay = 0;      ///< Its strength. It applies to every learned parameter, biases included.
  decay kind = decay::coupled;  ///< How the weight decay is applied.
  double beta1 = 0.9;           ///< How much of the gradient's running mean is kept at each step.
  double beta2 = 0.999;         ///< The same for the running mean of its square.
  double epsilon = 1e-8;        ///< Added to the root of that, before dividing by it.
};

/// The Adam optimiser with bias correction: PyTorch's `Adam`, or `AdamW` with `decay::decoupled`.
///
/// A parameter that got no gradient in a step is left alone, as in PyTorch. Unlike there, one count of steps serves all
/// the parameters, so the bias correction differs for one that has missed some steps.
///
/// On a GPU, as with PyTorch's `fused=True`, one launch updates many parameters: up to 60. Another counts the step.
///
/// \code
/// optim::adam<B> optimiser(nn::named_parameters<B>(model), {.rate = 1e-3});
/// for (int step = 0; step < steps; ++step) {
///   ctx.next_step();
///   ctx.backward(model.loss(ctx, batch).total(ctx));
///   optimiser.step(ctx);
/// }
/// \endcode
template <backend B>
class adam {
  using T = typename B::scalar;

 public:
  /// Makes an optimiser whose moments are zero.
  /// \param parameters What to train; statistics among them are skipped. Their module must outlive the optimiser, and
  /// must not be moved meanwhile.
  /// \param options The learning rate and other settings.
  /// \throws error if a beta is
  /// outside [0, 1), or the rate or weight decay is negative.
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

  /// Sets the learning rate of the steps that follow, replays of a recorded step included. Call it outside any
  /// recording.
  /// \throws error if `rate` is negative.
  void set_rate(double rate) { rate_.write(checked_rate(rate)); }
  /// As `set_rate(rate)`, but queued on the device that takes the steps, so that the host does not wait for a GPU.
  void set_rate(B& device, double rate) { queue_upload(device, rate_.data(), checked_rate(rate)); }

  /// Sets the number of steps already taken, which bias correction needs when a run is resumed.
  void set_steps(std::int64_t steps) {
    const detail::adam_clock<T> clock{.steps = steps};
    clock_.write({&clock, 1});
  }

  /// Updates the parameters from the gradients that `ctx.backward` has left in `ctx`. Nothing else may use the model
  /// meanwhile.
  /// \throws error if the step used a parameter that no `visit` lists, since that one would never be trained.
  void step(training<B>& ctx) {
    ctx.require_listed_parameters();
    ctx.device().for_each(1, 1,
                          detail::adam_tick<T>{clock_.data(), rate_.data(), options_.beta1, options_.beta2,
                                               options_.kind == decay::decoupled ? options_.weight_decay : 0});
    const auto views_of = [&](state& entry) -> std::array<view<T>, 4> {
      const auto gradient = ctx.gradient(*entry.weights);
      if (!gradient) return {};
      return {entry.weights->modify(), entry.mean.modify(), entry.second_moment.modify(), gradient.writable()};
    };
    const auto coupled_decay = static_cast<T>(options_.kind == decay::coupled ? options_.weight_decay : 0);
    detail::multi_tensor_apply(
        ctx.device(), states_, views_of,
        detail::adam_update<T>{clock_.data(), coupled_decay, static_cast<T>(1 - options_.beta1),
                               static_cast<T>(1 - options_.beta2), static_cast<T>(options_.epsilon)});
  }

  /// Lists the moments as `NAME.exp_avg` and `NAME.exp_avg_sq`, so that `nn::state_dict` saves and loads them. The
  /// count of steps is not among them; see `set_steps`.
  void visit(auto member) {
    for (state& entry : states_) {
      member(entry.name + ".exp_avg", entry.mean);
      member(entry.name + ".exp_avg_sq", entry.second_moment);
    }
  }

 private:
  struct state {
    std::string name;
    parameter<B>* weights;
    parameter<B> mean;
    parameter<B> second_moment;
  };

  static std::array<double, 1> checked_rate(double rate) {
    require(rate >= 0, "adam: the learning rate is ", rate, "; it cannot be negative");
    return {rate};
  }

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

#pragma once

#include <anomlet/nn/initialiser.hpp>
#include <anomlet/ops/batch_norm.hpp>
#include <anomlet/ops/reduce.hpp>
#include <anomlet/ops/standardise.hpp>

namespace anomlet::nn {

/// PyTorch's `BatchNorm1d` over the last axis of [..., channels].
template <backend B>
struct batch_norm {
  parameter<B> weight;
  parameter<B> bias;
  // A training pass updates these; an inference pass only reads them.
  mutable parameter<B> running_mean;
  mutable parameter<B> running_var;
  ops::batch_norm_options options;

  explicit batch_norm(index_t channels, double initial_gain = 1)
      : weight(filled<B>(channels, initial_gain)),
        bias(filled<B>(channels, 0)),
        running_mean(filled<B>(channels, 0, parameter<B>::role::statistic)),
        running_var(filled<B>(channels, 1, parameter<B>::role::statistic)) {}

  template <std::size_t Rank>
  tensor<B, Rank> operator()(pass<B> auto& ctx, tensor<B, Rank> x) const {
    return ops::batch_norm(ctx, std::move(x), ctx.use(weight), ctx.use(bias), running_mean, running_var, options);
  }

  /// How far each row of x[..., channels] is from the running mean, in running deviations: BN-WVAD's measure of
  /// abnormality. The statistics get no gradient.
  template <std::size_t Rank>
  tensor<B, Rank - 1> distance(pass<B> auto& ctx, const tensor<B, Rank>& x) const {
    const auto variance = running_var.values();
    const auto factor = ctx.evaluate(variance.shape(), 1 / formula::sqrt(at_least(each(variance), 1e-12)));
    return ops::norm(ctx, ops::standardise(ctx, x, running_mean.values(), factor));
  }

  void visit(auto member) {
    member("weight", weight);
    member("bias", bias);
    member("running_mean", running_mean);
    member("running_var", running_var);
  }
};

/// A layer, then batch norm.
template <backend B, class Layer>
struct normalised {
  Layer layer;
  batch_norm<B> norm;

  template <std::size_t Rank>
  tensor<B, Rank> operator()(pass<B> auto& ctx, const tensor<B, Rank>& x) const {
    return norm(ctx, layer(ctx, x));
  }

  void visit(auto member) {
    member("layer", layer);
    member("norm", norm);
  }
};

}  // namespace anomlet::nn

#pragma once

#include <anomlet/nn/defer.hpp>
#include <anomlet/nn/initialiser.hpp>
#include <anomlet/ops/batch_norm.hpp>
#include <anomlet/ops/reduce.hpp>
#include <anomlet/ops/standardise.hpp>

namespace anomlet::nn {

/// Normalises each channel over all the other axes: `y = (x - mean) / sqrt(variance + epsilon) * weight + bias`.
///
/// This is PyTorch's `BatchNorm1d`, except that the channels are the last axis. A training context uses the statistics
/// of the batch, and moves the running ones toward them. An inference context uses the running ones. So although the
/// call is `const`, a training pass changes the layer, and no other thread may use it meanwhile.
template <backend B>
struct batch_norm {
  parameter<B> weight;                ///< `[channels]`, the gain.
  parameter<B> bias;                  ///< `[channels]`, the shift.
  mutable parameter<B> running_mean;  ///< `[channels]`; saved with the weights, but not learned.
  mutable parameter<B> running_var;   ///< `[channels]`, the unbiased variance; likewise.
  ops::batch_norm_options options;    ///< The momentum and epsilon, with PyTorch's defaults.

  /// Makes the layer with a zero shift, and running statistics of mean 0 and variance 1.
  /// \param channels The width of the input.
  /// \param initial_gain What every weight starts as. With 0, a residual branch that ends here starts switched off.
  explicit batch_norm(index_t channels, double initial_gain = 1)
      : weight(filled<B>(channels, initial_gain)),
        bias(filled<B>(channels, 0)),
        running_mean(filled<B>(channels, 0, parameter<B>::role::statistic)),
        running_var(filled<B>(channels, 1, parameter<B>::role::statistic)) {}

  /// Normalises `x[..., channels]`, keeping its shape.
  /// \throws error if `x` has another width, or in training if it has only one row or the context is frozen.
  template <std::size_t Rank>
  tensor<B, Rank> operator()(pass<B> auto& ctx, tensor<B, Rank> x) const {
    return ops::lazy::evaluate(ctx, defer(ctx, std::move(x)));
  }

  /// The lazy form of the call operator; see `ops::lazy`.
  template <pass<B> C, ops::lazy::operand X>
  auto defer(C& ctx, X x) const {
    return ops::lazy::batch_norm(ctx, std::move(x), ctx.use(weight), ctx.use(bias), running_mean, running_var, options);
  }
  /// Says that the block is `nn::deferring`.
  using deferring_type = batch_norm;

  /// Measures how far each row is from the running mean: the Euclidean norm of `(x - running_mean) /
  /// sqrt(running_var)`. No epsilon is added; a variance below 1e-12 counts as that. The statistics get no gradient,
  /// and do not move.
  /// \param x `[..., channels]`.
  /// \returns `[...]`.
  template <std::size_t Rank>
  tensor<B, Rank - 1> distance(pass<B> auto& ctx, const tensor<B, Rank>& x) const {
    const auto variance = running_var.values();
    const auto factor = ctx.evaluate(variance.shape(), 1 / formula::sqrt(at_least(each(variance), 1e-12)));
    return ops::norm(ctx, ops::standardise(ctx, x, running_mean.values(), factor));
  }

  /// Lists the parameters; see `nn::module_of`.
  void visit(auto member) {
    member("weight", weight);
    member("bias", bias);
    member("running_mean", running_mean);
    member("running_var", running_var);
  }
};

/// A layer followed by batch norm: `y = norm(layer(x))`.
///
/// \tparam Layer Any module that maps a tensor to one of the same rank.
///
/// \code
/// nn::normalised<B, nn::convolution<B, 3>> block{{init, in, out}, nn::batch_norm<B>(out)};
/// \endcode
template <backend B, class Layer>
struct normalised {
  Layer layer;         ///< Runs first.
  batch_norm<B> norm;  ///< As wide as the output of `layer`.

  /// Maps `x[..., in]` to `[..., out]`.
  template <std::size_t Rank>
  tensor<B, Rank> operator()(pass<B> auto& ctx, const tensor<B, Rank>& x) const {
    return ops::lazy::evaluate(ctx, defer(ctx, x));
  }

  /// The lazy form of the call operator; see `ops::lazy`.
  template <pass<B> C, ops::lazy::operand X>
  auto defer(C& ctx, X x) const {
    return norm.defer(ctx, nn::defer(ctx, layer, std::move(x)));
  }
  /// Says that the block is `nn::deferring`.
  using deferring_type = normalised;

  /// Lists the parameters; see `nn::module_of`.
  void visit(auto member) {
    member("layer", layer);
    member("norm", norm);
  }
};

}  // namespace anomlet::nn

#pragma once

#include <anomlet/nn/initialiser.hpp>
#include <anomlet/ops/layer_norm.hpp>

namespace anomlet::nn {

/// Normalises each row: `y = (x - mean) / sqrt(variance + 1e-5) * weight + bias`. It is PyTorch's `LayerNorm` over the
/// last axis.
template <backend B>
struct layer_norm {
  parameter<B> weight;  ///< `[width]`, the gain.
  parameter<B> bias;    ///< `[width]`, the shift.

  /// Makes the layer with a gain of 1 and a shift of 0.
  /// \param width The width of the input.
  explicit layer_norm(index_t width) : weight(filled<B>(width, 1)), bias(filled<B>(width, 0)) {}

  /// Normalises `x[..., width]`, keeping its shape.
  template <std::size_t Rank>
  tensor<B, Rank> operator()(pass<B> auto& ctx, const tensor<B, Rank>& x) const {
    return ops::layer_norm(ctx, x, ctx.use(weight), ctx.use(bias));
  }

  /// As the call operator, for an output that only linear layers read; see `ops::lazy::as_factor`.
  template <pass<B> C, std::size_t Rank>
  tensor<B, Rank, factor_t<B>> as_factor(C& ctx, const tensor<B, Rank>& x) const {
    return ops::layer_norm_as_factor(ctx, x, ctx.use(weight), ctx.use(bias));
  }

  /// Lists the parameters; see `nn::module_of`.
  void visit(auto member) {
    member("weight", weight);
    member("bias", bias);
  }
};

}  // namespace anomlet::nn

#pragma once

#include <anomlet/nn/initialiser.hpp>
#include <anomlet/ops/layer_norm.hpp>

namespace anomlet::nn {

/// PyTorch's `LayerNorm` over the last axis.
template <backend B>
struct layer_norm {
  parameter<B> weight;
  parameter<B> bias;

  explicit layer_norm(index_t width) : weight(filled<B>(width, 1)), bias(filled<B>(width, 0)) {}

  template <std::size_t Rank>
  tensor<B, Rank> operator()(pass<B> auto& ctx, const tensor<B, Rank>& x) const {
    return ops::layer_norm(ctx, x, ctx.use(weight), ctx.use(bias));
  }

  void visit(auto member) {
    member("weight", weight);
    member("bias", bias);
  }
};

}  // namespace anomlet::nn

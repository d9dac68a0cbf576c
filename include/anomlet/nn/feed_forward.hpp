#pragma once

#include <anomlet/nn/dropout.hpp>
#include <anomlet/nn/linear.hpp>

namespace anomlet::nn {

/// y = contract(dropout(gelu(expand(x)))) over [..., width].
template <backend B>
struct feed_forward {
  linear<B> expand;
  linear<B> contract;
  dropout drop;

  feed_forward(initialiser& init, index_t width, index_t hidden, double dropout_rate = 0)
      : expand(init, width, hidden), contract(init, hidden, width), drop{dropout_rate} {}

  template <std::size_t Rank>
  tensor<B, Rank> operator()(pass<B> auto& ctx, const tensor<B, Rank>& x) const {
    return contract(ctx, drop(ctx, ops::gelu(ctx, expand(ctx, x))));
  }

  void visit(auto member) {
    member("expand", expand);
    member("contract", contract);
  }
};

}  // namespace anomlet::nn

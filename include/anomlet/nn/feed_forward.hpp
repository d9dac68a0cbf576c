#pragma once

#include <anomlet/nn/dropout.hpp>
#include <anomlet/nn/linear.hpp>

namespace anomlet::nn {

/// The feed-forward part of a transformer layer: `y = contract(dropout(gelu(expand(x))))`.
template <backend B>
struct feed_forward {
  linear<B> expand;    ///< From `width` to `hidden`.
  linear<B> contract;  ///< From `hidden` back to `width`.
  dropout drop;        ///< Between the two.

  /// Makes the block with fresh parameters.
  /// \param width The width of the input and of the output.
  /// \param hidden The width between the two layers.
  /// \param dropout_rate The probability of dropping a hidden value in training.
  feed_forward(initialiser& init, index_t width, index_t hidden, double dropout_rate = 0)
      : expand(init, width, hidden), contract(init, hidden, width), drop{dropout_rate} {}

  /// Maps `x[..., width]` to the same shape.
  template <std::size_t Rank>
  tensor<B, Rank> operator()(pass<B> auto& ctx, const tensor<B, Rank>& x) const {
    return ops::lazy::evaluate(ctx, defer(ctx, x));
  }

  /// The lazy form of the call operator; see `ops::lazy`.
  template <pass<B> C, std::size_t Rank, gemm_element<B> Element>
  auto defer(C& ctx, const tensor<B, Rank, Element>& x) const {
    auto hidden = drop.defer(ctx, ops::lazy::map(ctx, fn::gelu{}, expand.defer(ctx, x)));
    return contract.defer(ctx, ops::lazy::as_factor(ctx, std::move(hidden)));
  }

  /// Lists the parameters; see `nn::module_of`.
  void visit(auto member) {
    member("expand", expand);
    member("contract", contract);
  }
};

}  // namespace anomlet::nn

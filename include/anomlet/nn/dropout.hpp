#pragma once

#include <anomlet/ops/dropout.hpp>

namespace anomlet::nn {

/// PyTorch's `Dropout`: in training, zeroes each element with probability `rate`, and divides the others by `1 - rate`.
///
/// In inference, and in a frozen training context, it returns its input. The random numbers come from the context.
struct dropout {
  double rate = 0.5;  ///< At least 0 and below 1.

  /// Applies dropout to `x`, of any shape. If `x` is the only handle on its values, they are overwritten.
  /// \throws error if the rate is out of range.
  template <backend B, std::size_t Rank>
  tensor<B, Rank> operator()(pass<B> auto& ctx, tensor<B, Rank> x) const {
    return ops::dropout(ctx, std::move(x), rate);
  }

  /// The lazy form of the call operator; see `ops::lazy`.
  template <context C, ops::lazy::operand X>
  auto defer(C& ctx, X x) const {
    return ops::lazy::dropout(ctx, std::move(x), rate);
  }
  /// Says that the block is `nn::deferring`.
  using deferring_type = dropout;
};

}  // namespace anomlet::nn

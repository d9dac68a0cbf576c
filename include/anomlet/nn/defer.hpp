#pragma once

#include <anomlet/ops/lazy.hpp>

namespace anomlet::nn {

/// A block that can be part of a chain of lazy operations; see `ops::lazy`.
///
/// Required: `defer(ctx, x)`, which takes a `lazy::operand` and is the lazy form of the block's call operator; and
/// `using deferring_type = <the block's own type>`. A type that derives from such a block does not model the concept
/// until it repeats that line, because it may have replaced the call operator.
///
/// `convolution`, `batch_norm`, `normalised`, `dropout`, and `temporal::non_local` and `temporal::multi_scale` model
/// it.
template <class Block>
concept deferring = std::same_as<typename Block::deferring_type, Block>;

/// Applies any block within a chain of lazy operations: lazily if it is `deferring`, and otherwise by calling it.
template <context C, class Block, ops::lazy::operand X>
auto defer(C& ctx, const Block& block, X x) {
  if constexpr (deferring<Block>) {
    return block.defer(ctx, std::move(x));
  } else {
    return block(ctx, ops::lazy::evaluate(ctx, std::move(x)));
  }
}

}  // namespace anomlet::nn

#pragma once

#include <concepts>

/// Tags that choose how precise the operands of a back end's matrix products are, as in `cuda<precision::tf32>`.
///
/// Only those operands are rounded. Weights, their gradients and the products' sums are float32 under every tag.
/// The CPU back end takes no tag, and always multiplies at the precision of its scalar type.
namespace anomlet::precision {

/// Operands keep all 24 significant bits, like PyTorch's default for `matmul`.
struct float32 {
  static constexpr bool exact = true;  ///< Operands are not rounded.
};

/// Operands are rounded to TensorFloat-32, with 11 significant bits, for tensor cores; like PyTorch's `allow_tf32`.
struct tf32 {
  static constexpr bool exact = false;  ///< Operands are rounded.
};

/// Operands are rounded to bfloat16, with 8 significant bits, for tensor cores. Unlike under `torch.autocast`, a
/// result stays float32 unless only other products read it; see `factor_t`.
struct bfloat16 {
  static constexpr bool exact = false;  ///< Operands are rounded.
};

/// One of the tags `float32`, `tf32` and `bfloat16`. The set is closed, since a back end needs code for each.
template <class P>
concept policy = std::same_as<P, float32> || std::same_as<P, tf32> || std::same_as<P, bfloat16>;

}  // namespace anomlet::precision

#pragma once

#include <concepts>
#include <string_view>

/// Tags that choose how precise the operands of a back end's matrix products are, as in `cuda<precision::tf32>` and
/// `cpu<float, precision::int16>`.
///
/// Only those operands are rounded. Weights, their gradients and the products' results are float32 under every tag.
namespace anomlet::precision {

/// Operands keep all their significant bits, like PyTorch's default for `matmul`. It is every back end's default.
struct float32 {
  static constexpr std::string_view name = "float32";  ///< What `--precision` calls it.
  static constexpr bool exact = true;                  ///< Operands are not rounded.
};

/// Operands are rounded to TensorFloat-32, with 11 significant bits, for tensor cores; like PyTorch's `allow_tf32`.
/// It is for CUDA alone.
struct tf32 {
  static constexpr std::string_view name = "tf32";  ///< What `--precision` calls it.
  static constexpr bool exact = false;              ///< Operands are rounded.
};

/// Operands are rounded to bfloat16, with 8 significant bits. Unlike under `torch.autocast`, a result stays float32
/// unless, on CUDA, only other products read it; see `factor_t`.
struct bfloat16 {
  static constexpr std::string_view name = "bfloat16";  ///< What `--precision` calls it.
  static constexpr bool exact = false;                  ///< Operands are rounded.
};

/// Operands are rounded to 16-bit integers, with a scale for every 256 terms of a sum. It needs no calibration, and
/// cannot overflow. It is for the CPU alone.
struct int16 {
  static constexpr std::string_view name = "int16";  ///< What `--precision` calls it.
  static constexpr bool exact = false;               ///< Operands are rounded.
};

/// A tag that `cuda` takes: `float32`, `tf32` or `bfloat16`. The set is closed, since a back end needs code for each.
template <class P>
concept policy = std::same_as<P, float32> || std::same_as<P, tf32> || std::same_as<P, bfloat16>;

/// A tag that `cpu` takes with the scalar type `T`: `float32`, or with `float` also `int16` or `bfloat16`.
template <class P, class T>
concept cpu_policy =
    std::same_as<P, float32> || (std::same_as<T, float> && (std::same_as<P, int16> || std::same_as<P, bfloat16>));

}  // namespace anomlet::precision

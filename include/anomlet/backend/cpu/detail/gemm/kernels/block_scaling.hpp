#pragma once

#include <anomlet/backend/cpu/detail/gemm/kernels/words.hpp>
#include <cmath>

// Rounds a block of a row or column to 16-bit integers, with a scale of its own.
//
// The scale is as fine as two limits allow. The integers' Euclidean norm is at most 46,340, so by Cauchy-Schwarz their
// dot product with another block's fits in 32 bits. And none is above 16,383, so that a sum of two fits in 16.
//
// The norm is found from small integers, whose squares add up exactly in any order. So the scale, and with it every
// bit of a product, is the same whatever the width of a packet.
namespace anomlet::detail::host::block_scaling {

using packet = simd<float>;

/// The most terms in a block.
inline constexpr index_t depth = 256;

/// Values are scaled as if their block's largest were at least this, so that no factor overflows.
inline constexpr float least_peak = 1e-30F;

/// The largest coarse value: the squares of a block's then sum to less than 2^24.
inline constexpr float coarse_peak = 250;

/// Adds the square of a coarse value to `squares`. `factor` is `coarse_peak` over the block's largest absolute value.
ANOMLET_KERNEL packet add_coarse_square(packet squares, packet value, packet factor) {
  const packet coarse = (value * factor).rint();
  return multiply_add(coarse, coarse, squares);
}

/// The integer for the block's largest absolute value. It is NaN if the block has a value that is not finite.
inline float peak_level(float coarse_squares) {
  constexpr float rounding = 8;  // the most that rounding changes a norm by: sqrt(depth) / 2
  constexpr float largest_norm = 46'300;
  return std::min(largest_norm * coarse_peak / (std::sqrt(coarse_squares) + rounding), 16'383.F);
}

/// Rounds two packets of scaled values, and puts them in the low and high halves of words.
ANOMLET_KERNEL packet to_words(packet low, packet high) {
  const auto rounded = [](packet value) ANOMLET_INLINED {
    return reinterpret_cast<word_packet>(__builtin_convertvector(value.rint().raw, signed_packet));
  };
  return as_floats((rounded(low) & 0xFFFFU) | rounded(high) << 16U);
}

}  // namespace anomlet::detail::host::block_scaling

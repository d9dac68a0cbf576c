#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace gpu_simulator {

/// The nearest float with `bits` significant bits, ties to even: 11 for TF32, and 8 for bfloat16.
inline float round_to_bits(float value, unsigned bits) {
  if (std::isnan(value)) return std::bit_cast<float>(0x7FFF0000U);
  const std::uint32_t step = 1U << (24 - bits);
  const auto exact = std::bit_cast<std::uint32_t>(value);
  return std::bit_cast<float>((exact + step / 2 - 1 + ((exact & step) != 0 ? 1 : 0)) & ~(step - 1));
}

inline std::uint16_t to_bfloat16(float value) {
  return static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(round_to_bits(value, 8)) >> 16U);
}
inline float from_bfloat16(std::uint16_t bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16U); }

}  // namespace gpu_simulator

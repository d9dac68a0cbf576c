#pragma once

#include <cmath>
#include <cstdint>

#include "gpu_simulator/ptx/instruction.hpp"

namespace gpu_simulator {

enum class rounding : std::uint8_t { nearest, to_zero, down, up };

/// The rounding that a modifier such as `.rz` or `.rzi` names.
inline rounding rounding_named(std::string_view word) {
  if (word.starts_with("rz")) return rounding::to_zero;
  if (word.starts_with("rm")) return rounding::down;
  return word.starts_with("rp") ? rounding::up : rounding::nearest;
}

inline rounding take_rounding(operation& op) { return rounding_named(op.take_any({"rn", "rz", "rm", "rp"})); }

/// Rounds `value + remainder`, where the remainder is too small to change `value`.
template <class T>
T round_to(long double value, rounding mode, long double remainder = 0) {
  const auto nearest = static_cast<T>(value);
  if (mode == rounding::to_zero) mode = value < 0 ? rounding::up : rounding::down;
  const long double excess = (nearest - value) - remainder;
  if (mode == rounding::down && excess > 0) return std::nextafter(nearest, -std::numeric_limits<T>::infinity());
  if (mode == rounding::up && excess < 0) return std::nextafter(nearest, std::numeric_limits<T>::infinity());
  return nearest;
}

/// Rounds the exact `a + b`, whose remainder comes from Knuth's two-sum.
template <class T>
T round_sum(long double a, long double b, rounding mode) {
  const long double sum = a + b;
  const long double from_b = sum - a;
  return round_to<T>(sum, mode, (a - (sum - from_b)) + (b - from_b));
}

inline double round_to_integer(double value, rounding mode) {
  if (mode == rounding::to_zero) return std::trunc(value);
  if (mode == rounding::down) return std::floor(value);
  return mode == rounding::up ? std::ceil(value) : std::nearbyint(value);
}

}  // namespace gpu_simulator

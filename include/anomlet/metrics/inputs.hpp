#pragma once

#include <anomlet/core/error.hpp>
#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace anomlet::metrics {

namespace detail {

/// Eigen and xtensor objects are called, which honours their strides; anything else is indexed.
template <class Values>
auto value_at(const Values& values, std::size_t i) {
  if constexpr (requires { values(std::ptrdiff_t{}); }) {
    return values(static_cast<std::ptrdiff_t>(i));
  } else {
    return std::begin(values)[static_cast<std::ptrdiff_t>(i)];
  }
}

template <class Values>
using element_t = decltype(value_at(std::declval<const Values&>(), 0));

template <class Values>
std::size_t length_of(const Values& values, const char* what) {
  if constexpr (requires { values.dimension(); }) {
    require(values.dimension() == 1, "the ", what, " have ", values.dimension(), " axes, not one");
  } else if constexpr (requires { values.cols(); }) {
    require(values.rows() <= 1 || values.cols() <= 1, "the ", what, " are a matrix, not a vector");
  }
  return static_cast<std::size_t>(std::size(values));
}

/// Maps scores to unsigned keys that rise as the scores fall. Both zeros get one key, and a NaN's lies outside
/// [key(infinity), key(-infinity)].
template <class Score>
struct descending_key {
  using type = std::conditional_t<(sizeof(Score) > 4), std::uint64_t, std::uint32_t>;
  using signed_type = std::make_signed_t<type>;
  static constexpr type sign = type{1} << (8 * sizeof(type) - 1);
  static constexpr type flip = std::is_signed_v<Score> ? sign - 1 : ~type{0};

  static type of(Score score) {
    if constexpr (std::is_floating_point_v<Score>) {
      const auto bits = std::bit_cast<type>(score);
      const auto negative = static_cast<type>(static_cast<signed_type>(bits) >> (8 * sizeof(type) - 1));
      return (((bits & ~sign) ^ negative) - negative) ^ flip;
    } else {
      return static_cast<type>(score) ^ flip;
    }
  }

  static double score(type key) {
    const type value = key ^ flip;
    if constexpr (std::is_floating_point_v<Score>) {
      return static_cast<double>(std::bit_cast<Score>((value & sign) != 0 ? (0 - value) | sign : value));
    } else {
      return static_cast<double>(static_cast<Score>(value));
    }
  }
};

}  // namespace detail

/// A container, array, span, Eigen vector or 1-D xtensor of numbers.
template <class Values>
concept numbers = requires(const Values& values) {
  std::size(values);
  std::begin(values);
} && std::is_convertible_v<detail::element_t<Values>, double>;

}  // namespace anomlet::metrics

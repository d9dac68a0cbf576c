#pragma once

#include <anomlet/core/config.hpp>
#include <array>
#include <concepts>
#include <ostream>

namespace anomlet {

/// The extents of a tensor. Kernels see it as a matrix: the last axis is the columns, the others the rows.
template <std::size_t Rank>
struct shape {
  std::array<index_t, Rank> extents{};

  constexpr shape() = default;

  template <std::integral... Extents>
    requires(sizeof...(Extents) == Rank && Rank > 0)
  constexpr shape(Extents... values) : extents{static_cast<index_t>(values)...} {}

  constexpr index_t operator[](std::size_t axis) const { return extents[axis]; }
  constexpr bool operator==(const shape&) const = default;

  /// The product of the extents of the axes [first, last).
  [[nodiscard]] constexpr index_t span(std::size_t first, std::size_t last) const {
    index_t count = 1;
    for (std::size_t axis = first; axis < last; ++axis) count *= extents[axis];
    return count;
  }
  [[nodiscard]] constexpr index_t size() const { return span(0, Rank); }
  [[nodiscard]] constexpr index_t rows() const { return Rank == 0 ? 1 : span(0, Rank - 1); }
  [[nodiscard]] constexpr index_t cols() const { return Rank == 0 ? 1 : span(Rank - 1, Rank); }

  [[nodiscard]] constexpr shape with(std::size_t axis, index_t extent) const {
    shape changed = *this;
    changed.extents[axis] = extent;
    return changed;
  }

  [[nodiscard]] constexpr auto without(std::size_t axis) const
    requires(Rank > 0)
  {
    shape<Rank - 1> rest;
    for (std::size_t kept = 0; kept + 1 < Rank; ++kept) rest.extents[kept] = extents[kept < axis ? kept : kept + 1];
    return rest;
  }

  friend std::ostream& operator<<(std::ostream& out, const shape& value) {
    const char* separator = "";
    out << '[';
    for (const index_t extent : value.extents) {
      out << separator << extent;
      separator = ", ";
    }
    return out << ']';
  }
};

template <std::integral... Extents>
shape(Extents...) -> shape<sizeof...(Extents)>;

}  // namespace anomlet

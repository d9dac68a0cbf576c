#pragma once

#include <anomlet/core/config.hpp>
#include <array>
#include <concepts>
#include <ostream>
#include <utility>

namespace anomlet {

/// The extents of a tensor, like `torch.Size`, but with the number of axes fixed at compile time.
///
/// Kernels treat every tensor as a matrix: the last axis gives its `cols()`, and all the others together its `rows()`.
/// Axes count from 0. They are not checked, and there are no negative ones.
///
/// \tparam Rank The number of axes. It is deduced from the constructor's arguments; `shape<0>` is that of a scalar.
///
/// \code
/// const shape batch{8, 32, 512};       // a shape<3>, with 256 rows and 512 columns
/// const auto out = batch.with(2, 1);   // [8, 32, 1]
/// const auto flat = batch.without(2);  // [8, 32]
/// \endcode
template <std::size_t Rank>
struct shape {
  std::array<index_t, Rank> extents{};  ///< The length of each axis, outermost first.

  /// Makes a shape whose extents are all 0.
  constexpr shape() = default;

  /// Makes a shape from its extents.
  ///
  /// \param values One integer for each axis, outermost first.
  template <std::integral... Extents>
    requires(sizeof...(Extents) == Rank && Rank > 0)
  constexpr shape(Extents... values) : extents{static_cast<index_t>(values)...} {}

  /// The extent of an axis.
  constexpr index_t operator[](std::size_t axis) const { return extents[axis]; }
  /// Whether all extents are equal.
  constexpr bool operator==(const shape&) const = default;

  /// The product of the extents of the axes from `first` up to, but not including, `last`; 1 if there are none.
  [[nodiscard]] constexpr index_t span(std::size_t first, std::size_t last) const {
    index_t count = 1;
    for (std::size_t axis = first; axis < last; ++axis) count *= extents[axis];
    return count;
  }
  /// The number of elements, like `numel`.
  [[nodiscard]] constexpr index_t size() const { return product(std::make_index_sequence<Rank>{}); }
  /// The product of all extents but the last; 1 for a scalar or a vector.
  [[nodiscard]] constexpr index_t rows() const { return product(std::make_index_sequence<Rank == 0 ? 0 : Rank - 1>{}); }
  /// The last extent; 1 for a scalar.
  [[nodiscard]] constexpr index_t cols() const {
    if constexpr (Rank == 0) {
      return 1;
    } else {
      return extents[Rank - 1];
    }
  }

  /// A copy in which `axis` has the given `extent`.
  [[nodiscard]] constexpr shape with(std::size_t axis, index_t extent) const {
    shape changed = *this;
    changed.extents[axis] = extent;
    return changed;
  }

  /// A shape of one rank less, with `axis` left out.
  [[nodiscard]] constexpr auto without(std::size_t axis) const
    requires(Rank > 0)
  {
    shape<Rank - 1> rest;
    for (std::size_t kept = 0; kept + 1 < Rank; ++kept) rest.extents[kept] = extents[kept < axis ? kept : kept + 1];
    return rest;
  }

  /// Prints the shape as `[8, 32, 512]`.
  friend std::ostream& operator<<(std::ostream& out, const shape& value) {
    const char* separator = "";
    out << '[';
    for (const index_t extent : value.extents) {
      out << separator << extent;
      separator = ", ";
    }
    return out << ']';
  }

 private:
  template <std::size_t... Axes>
  [[nodiscard]] constexpr index_t product(std::index_sequence<Axes...>) const {
    return (index_t{1} * ... * extents[Axes]);
  }
};

/// Deduces the rank from the number of extents.
template <std::integral... Extents>
shape(Extents...) -> shape<sizeof...(Extents)>;

}  // namespace anomlet

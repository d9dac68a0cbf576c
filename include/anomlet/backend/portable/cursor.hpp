#pragma once

#include <anomlet/backend/portable/lanes.hpp>
#include <anomlet/core/random.hpp>
#include <cstdint>

namespace anomlet::portable {

/// A kernel's position in a matrix: up to `N` neighbouring columns of one row.
///
/// A driver's `for_each` makes one with `at` for every `N`-th column of every row, and passes it to the kernel. It has
/// the members that the namespace `formula` lists for all cursors, and `at`, `width` and `fold` for the driver.
///
/// \tparam T The scalar type.
/// \tparam N The most columns that it covers: 1, 2, 4 or 8.
template <class T, int N>
struct cursor {
  using scalar = T;                ///< The number type.
  using value = lanes<T, N>;       ///< One number for each column.
  static constexpr int width = N;  ///< The most columns that a cursor covers.
  index_t row;                     ///< The row.
  index_t col;                     ///< The first column.
  int count;                       ///< The number of columns: `N`, except at a row's end.

  /// Makes the cursor that starts at `row` and `col`, in a matrix of `cols` columns.
  ANOMLET_KERNEL static cursor at(index_t row, index_t col, index_t cols) {
    return {row, col, static_cast<int>(cols - col < N ? cols - col : N)};
  }

  /// Reads the cursor's columns of the row that starts at `line`, as `T`. Lanes past the row's end are 0.
  template <class Element>
  ANOMLET_KERNEL value load(const Element* line) const {
    if (is_full_and_aligned(line)) {
      const auto stored = *reinterpret_cast<const group<Element>*>(line + col);
      return value::generate([&](int i) { return static_cast<T>(stored.lane[i]); });
    }
    return value::generate([&](int i) { return i < count ? static_cast<T>(line[col + i]) : T{0}; });
  }
  /// Writes `x`, rounded to the row's type, to the cursor's columns of the row that starts at `line`, and nothing past
  /// the row's end.
  template <class Element>
  ANOMLET_KERNEL void store(Element* line, value x) const {
    group<Element> rounded;
    ANOMLET_UNROLL
    for (int i = 0; i < N; ++i) rounded.lane[i] = static_cast<Element>(x.lane[i]);
    if (is_full_and_aligned(line)) {
      *reinterpret_cast<group<Element>*>(line + col) = rounded;
      return;
    }
    ANOMLET_UNROLL
    for (int i = 0; i < N; ++i) {
      if (i < count) line[col + i] = rounded.lane[i];
    }
  }
  /// The index of each column.
  [[nodiscard]] ANOMLET_KERNEL value columns() const {
    return value::generate([&](int i) { return static_cast<T>(col + i); });
  }
  /// `random::uniform(key, column)` for each column.
  [[nodiscard]] ANOMLET_KERNEL value uniform(std::uint64_t key) const {
    return value::generate([&](int i) { return random::uniform<T>(key, static_cast<std::uint32_t>(col + i)); });
  }
  /// Applies `function` to each pair of scalars in `a` and `b`, for maths that needs a wider type than `T`.
  ANOMLET_KERNEL static value by_lane(const auto& function, value a, value b) {
    return value::generate([&](int i) { return function(a.lane[i], b.lane[i]); });
  }
  /// Folds the lanes of `x` that lie inside the row into `total`, in order, by `total = combine(total, lane)`.
  template <class Combine>
  [[nodiscard]] ANOMLET_KERNEL T fold(Combine combine, T total, value x) const {
    ANOMLET_UNROLL
    for (int i = 0; i < N; ++i) total = i < count ? combine(total, x.lane[i]) : total;
    return total;
  }

 private:
  /// What one wide load or store moves.
  template <class Element>
  struct alignas(N * sizeof(Element)) group {
    Element lane[N];
  };

  template <class Element>
  ANOMLET_KERNEL bool is_full_and_aligned(const Element* line) const {
    return count == N && reinterpret_cast<std::uintptr_t>(line + col) % sizeof(group<Element>) == 0;
  }
};

}  // namespace anomlet::portable

#pragma once

#include <anomlet/backend/cpu/detail/simd.hpp>
#include <anomlet/core/view.hpp>
#include <cstring>

// Packing: copies of a product's operands, cut into narrow panels in the order in which a micro-kernel reads them.
namespace anomlet::detail::host {

/// The indices [first, last()).
struct range {
  index_t first;
  index_t count;
  [[nodiscard]] index_t last() const { return first + count; }
  /// The piece of at most `size` that starts at `from`.
  [[nodiscard]] range piece(index_t from, index_t size) const { return {from, std::min(size, last() - from)}; }
};

/// Copies a transposed left[rows, depth] to panels of [depth, Rows].
template <index_t Rows, class T>
void copy_left_panels(batched_matrix<const T> left, index_t batch, range rows, range depth, T* panels) {
  constexpr index_t lines = 8;  // read together, so that each write fills whole cache lines
  for (index_t first = 0; first < depth.count; first += lines) {
    const index_t last = std::min(first + lines, depth.count);
    for (index_t row = 0; row < rows.count; row += Rows) {
      const T* from = left.at(batch, rows.first + row, depth.first + first);
      T* to = panels + row * depth.count + first * Rows;
      for (index_t k = first; k < last; ++k, from += left.row_stride, to += Rows) {
        if (k + lines < depth.count) __builtin_prefetch(from + lines * left.row_stride, 0, 2);
        if (row + Rows <= rows.count) {
          std::memcpy(to, from, Rows * sizeof(T));
        } else {
          std::copy_n(from, rows.count - row, to);
        }
      }
    }
  }
}

/// Copies right[depth, cols] to the top of panels of [height, Cols], padding the last with zeros.
template <index_t Cols, class T>
void copy_right_panels(batched_matrix<const T> right, index_t batch, range depth, range cols, index_t height,
                       T* panels) {
  constexpr index_t lanes = simd<T>::lanes;
  if (const index_t full_cols = cols.count / Cols * Cols; full_cols < cols.count) {
    std::fill_n(panels + full_cols * height, Cols * depth.count, T{0});
  }
  const auto target = [&](index_t k, index_t col) { return panels + (col / Cols * height + k) * Cols + col % Cols; };
  const auto source = [&](index_t k, index_t col) { return right.at(batch, depth.first + k, cols.first + col); };

  const index_t vector_cols = cols.count / lanes * lanes;
  const index_t vector_depth = right.transposed ? depth.count / lanes * lanes : depth.count;
  if (right.transposed) {
    for (index_t col = 0; col < vector_cols; col += lanes) {
      for (index_t k = 0; k < vector_depth; k += lanes)
        transpose_square(source(k, col), right.row_stride, target(k, col), Cols);
    }
  } else {
    constexpr index_t ahead = 8;
    for (index_t k = 0; k < vector_depth; ++k) {
      for (index_t col = 0; col < vector_cols; col += lanes) {
        if (k + ahead < vector_depth) __builtin_prefetch(source(k + ahead, col));
        simd<T>::load(source(k, col)).store(target(k, col));
      }
      if (vector_cols < cols.count)
        simd<T>::load_first(source(k, vector_cols), cols.count - vector_cols).store(target(k, vector_cols));
    }
    return;
  }
  for (index_t col = vector_depth < depth.count ? 0 : vector_cols; col < cols.count; ++col) {
    for (index_t k = col < vector_cols ? vector_depth : 0; k < depth.count; ++k) *target(k, col) = *source(k, col);
  }
}

/// Copies the transpose of `from` to `to`.
template <class T>
void copy_transposed(view<const T> from, view<T> to) {
  constexpr index_t lanes = simd<T>::lanes;
  const index_t vector_rows = from.rows / lanes * lanes;
  const index_t vector_cols = from.cols / lanes * lanes;
  for (index_t row = 0; row < vector_rows; row += lanes) {
    for (index_t col = 0; col < vector_cols; col += lanes) {
      if (row + 3 * lanes <= from.rows)
        unrolled<lanes>([&](index_t i) ANOMLET_INLINED { __builtin_prefetch(from[row + 2 * lanes + i] + col); });
      transpose_square(from[row] + col, from.stride, to[col] + row, to.stride);
    }
  }
  for (index_t row = vector_cols < from.cols ? 0 : vector_rows; row < from.rows; ++row) {
    for (index_t col = row < vector_rows ? vector_cols : 0; col < from.cols; ++col) to[col][row] = from[row][col];
  }
}

/// Writes the largest absolute value in each row of right[depth, cols] to `largest`, with room for whole packets.
template <class T>
void largest_in_rows(batched_matrix<const T> right, index_t batch, range depth, index_t cols, T* largest) {
  if (right.transposed) {
    std::fill_n(largest, round_up(depth.count, simd<T>::lanes), T{0});
    for (index_t col = 0; col < cols; ++col) {
      sweep<T>(0, 0, depth.count, [&](const auto& at) ANOMLET_INLINED {
        max(simd<T>::load(largest + at.col), at.load(right.at(batch, depth.first, col)).abs()).store(largest + at.col);
      });
    }
    return;
  }
  for (index_t k = 0; k < depth.count; ++k) {
    simd<T> most = T{0};
    const T* const line = right.at(batch, depth.first + k, 0);
    const T* const later = right.at(batch, depth.first + std::min(k + 1 + 1024 / (cols + 1), depth.count - 1), 0);
    sweep<T>(0, 0, cols, [&](const auto& at) ANOMLET_INLINED {
      __builtin_prefetch(later + at.col, 0, 2);
      most = max(most, at.load(line).abs());
    });
    largest[k] = most.largest();
  }
}

}  // namespace anomlet::detail::host

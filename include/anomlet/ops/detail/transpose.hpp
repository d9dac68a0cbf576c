#pragma once

#include <anomlet/autograd/custom_op.hpp>

namespace anomlet::ops::detail {

/// Transposes value by value, with a run of one row of the result for each row of the launch. It is not vectorised.
template <class T>
struct transposed_copy {
  view<T> to;
  view<const T> from;
  static constexpr index_t run = 16;  // so that no thread of a GPU has a long loop

  [[nodiscard]] constexpr index_t tasks() const { return to.rows * ceil_div(to.cols, run); }
  ANOMLET_KERNEL void operator()(const auto& at) const {
    const index_t row = at.row % to.rows;
    const index_t first = at.row / to.rows * run;
    for (index_t col = first; col < first + run && col < to.cols; ++col) to[row][col] = from[col][row];
  }
};

}  // namespace anomlet::ops::detail

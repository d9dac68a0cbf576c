#pragma once

#include <algorithm>
#include <anomlet/backend/cuda/detail/kernels.hpp>
#include <anomlet/core/formula.hpp>
#include <bit>

namespace anomlet::detail::gpu {

/// Column sums that blocks share out by rows: each writes the sums of its own rows to a row of `out`. Adding those rows
/// in a second launch needs no atomics, so the order of the sum is fixed.
template <formula::expression F>
struct partial_sums {
  view<float> out;
  F value;
};

/// The most rows of partial sums. So many blocks fill the largest GPU, and one launch can still add their rows.
inline constexpr index_t most_partial_sums = 1024;

/// The launch of `sum_each_column` for a matrix. `grid.y` is the number of rows of partial sums.
struct column_launch {
  dim3 grid;
  dim3 block;

  column_launch(index_t rows, index_t cols) {
    const bool whole = rows <= most_partial_sums;
    const index_t cursors = std::max<index_t>(ceil_div(cols, cursor::width), 1);
    // A block that takes whole columns takes few of them, so that there are still many blocks.
    const index_t widest = whole && rows > 64 ? 4 : 32;
    const index_t across = std::bit_ceil(static_cast<unsigned>(std::min(cursors, widest)));
    const index_t down = block_size / across;
    const index_t tiles = ceil_div(cursors, across);
    const index_t shares = whole ? 1 : std::min(ceil_div(rows, 4 * down), ceil_div(most_partial_sums, tiles));
    block = dim3(static_cast<unsigned>(across), static_cast<unsigned>(down));
    grid = dim3(static_cast<unsigned>(tiles), static_cast<unsigned>(shares));
  }
};

/// Adds `total` over the threads that share a `threadIdx.x`, and returns the sum to the first of them. CUB reduces a
/// whole block, or neighbouring threads, but not a column of them.
ANOMLET_KERNEL cursor::value sum_down_block(cursor::value total) {
  __shared__ cursor::value totals[block_size];
  const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x;
  for (unsigned gap = block_size / 2; gap >= blockDim.x; gap /= 2) {
    if (thread >= gap && thread < 2 * gap) totals[thread] = total;
    __syncthreads();
    if (thread < gap) total = total + totals[thread + gap];
  }
  __syncthreads();
  return total;
}

/// Sums the columns of several formulas in one pass, so that a matrix which they share is read once.
template <class... F>
__global__ void __launch_bounds__(block_size) sum_each_column(index_t rows, index_t cols, partial_sums<F>... sums) {
  const index_t col = (index_t{blockIdx.x} * blockDim.x + threadIdx.x) * cursor::width;
  cursor at = cursor::at(index_t{blockIdx.y} * blockDim.y + threadIdx.y, col, cols);
  cursor::value totals[sizeof...(F)];
  for (cursor::value& total : totals) total = 0.0F;
  for (; at.row < rows && col < cols; at.row += gridDim.y * blockDim.y) {
    cursor::value* total = totals;
    ((*total = *total + sums.value(at), ++total), ...);
  }

  const auto finish = [&](view<float> out, cursor::value total) {
    total = sum_down_block(total);
    if (threadIdx.y == 0 && col < cols) at.store(out[blockIdx.y], total);
  };
  const cursor::value* total = totals;
  (finish(sums.out, *total++), ...);
}

}  // namespace anomlet::detail::gpu

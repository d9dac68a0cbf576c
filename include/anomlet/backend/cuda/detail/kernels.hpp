#pragma once

#include <anomlet/backend/portable/cursor.hpp>

namespace anomlet::detail::gpu {

using cursor = portable::cursor<float, 4>;
inline constexpr int block_size = 256;

/// Calls `kernel` with cursors that cover the matrix. threadIdx.x runs along a row, so that a warp's accesses coalesce.
/// Rows go on blockIdx.x, the only grid axis that allows more than 65535 blocks.
template <class Kernel>
__global__ void __launch_bounds__(block_size) visit_each(index_t rows, index_t cols, const Kernel kernel) {
  const index_t row = index_t{blockIdx.x} * blockDim.y + threadIdx.y;
  if (row >= rows) return;
  const index_t step = index_t{gridDim.y} * blockDim.x * cursor::width;
  for (index_t col = (index_t{blockIdx.y} * blockDim.x + threadIdx.x) * cursor::width; col < cols; col += step) {
    kernel(cursor::at(row, col, cols));
  }
}

}  // namespace anomlet::detail::gpu

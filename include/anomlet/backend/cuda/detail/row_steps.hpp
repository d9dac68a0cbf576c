#pragma once

#include <anomlet/backend/cuda/detail/column_sums.hpp>
#include <anomlet/core/row_steps.hpp>
#include <cub/block/block_reduce.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <limits>

// The kernel of `by_rows`. A block takes a band of rows through every step, so later steps find them in the cache.
namespace anomlet::detail::gpu {

inline constexpr int warp_size = 32;

/// The block for rows of `cols` elements: a warp for each of several short rows, or all its threads for a long one.
inline dim3 row_block(index_t cols) { return cols <= 512 ? dim3(warp_size, block_size / warp_size) : dim3(block_size); }

/// The rows that a block is working on, one for each `threadIdx.y`.
struct row_band {
  using warp_reduce = cub::WarpReduce<float>;
  using block_reduce = cub::BlockReduce<float, block_size>;
  union storage {
    warp_reduce::TempStorage warps[block_size / warp_size];
    block_reduce::TempStorage block;
  };

  index_t first;
  index_t end;
  index_t cols;
  storage* shared;

  /// This thread's row. In the last band it may be past the end.
  [[nodiscard]] ANOMLET_KERNEL index_t row() const { return first + threadIdx.y; }

  /// Calls `visit` with this thread's cursors in its row.
  template <class Visit>
  ANOMLET_KERNEL void sweep(const Visit& visit) const {
    if (row() >= end) return;
    for (index_t col = threadIdx.x * cursor::width; col < cols; col += blockDim.x * cursor::width)
      visit(cursor::at(row(), col, cols));
  }

  /// Writes to `out[row]` the reduction of each row of `value` by `combine`, whose identity is `total`.
  template <class F, class Combine>
  ANOMLET_KERNEL void reduce(float* out, const F& value, Combine combine, float total) const {
    sweep([&](const cursor& at) { total = at.fold(combine, total, value(at)); });
    total = blockDim.x == warp_size ? warp_reduce(shared->warps[threadIdx.y]).Reduce(total, combine)
                                    : block_reduce(shared->block).Reduce(total, combine);
    if (threadIdx.x == 0 && row() < end) out[row()] = total;
  }
};

template <class Kernel>
ANOMLET_KERNEL void run_step(const Kernel& step, const row_band& band) {
  band.sweep(step);
}

template <class F>
ANOMLET_KERNEL void run_step(const formula::row_sums<float, F>& step, const row_band& band) {
  band.reduce(step.out, step.value, math::plus{}, 0);
}

template <class F>
ANOMLET_KERNEL void run_step(const formula::row_maxima<float, F>& step, const row_band& band) {
  band.reduce(step.out, step.value, math::at_least{}, -std::numeric_limits<float>::infinity());
}

template <class F>
ANOMLET_KERNEL void run_step(const formula::row_update<float, F>& step, const row_band& band) {
  const cursor at{0, band.row(), 1};
  if (threadIdx.x == 0 && band.row() < band.end) at.store(step.out, step.value(at));
}

/// Adds the band to the block's own row of partial sums. Here a thread takes a few columns of every row.
template <class F>
ANOMLET_KERNEL void run_step(const partial_sums<F>& step, const row_band& band) {
  float* const sums = step.out[blockIdx.x];
  const bool started = band.first > index_t{blockIdx.x} * blockDim.y;
  const index_t thread = threadIdx.y * blockDim.x + threadIdx.x;
  for (index_t col = thread * cursor::width; col < band.cols; col += block_size * cursor::width) {
    cursor at = cursor::at(band.first, col, band.cols);
    cursor::value total = started ? at.load(sums) : cursor::value(0);
    for (; at.row < band.end; ++at.row) total = total + step.value(at);
    at.store(sums, total);
  }
}

template <class... Steps>
__global__ void __launch_bounds__(block_size) run_row_steps(index_t rows, index_t cols, Steps... steps) {
  __shared__ row_band::storage shared;
  for (index_t first = index_t{blockIdx.x} * blockDim.y; first < rows; first += index_t{gridDim.x} * blockDim.y) {
    const row_band band{first, std::min<index_t>(rows, first + blockDim.y), cols, &shared};
    ((run_step(steps, band), __syncthreads()), ...);
  }
}

}  // namespace anomlet::detail::gpu

#pragma once

#include <anomlet/backend/cpu/detail/parallel.hpp>
#include <anomlet/backend/cpu/detail/simd.hpp>
#include <anomlet/core/row_steps.hpp>

// Each `run_rows` runs one step of `by_rows` over the rows [first, last). It takes the step by value: no store can
// alias a local copy, so the compiler keeps its fields in registers.
namespace anomlet::detail::host {

inline constexpr index_t run_length = 64;  // terms in one running sum, which bounds its rounding error

template <class T, class Kernel>
ANOMLET_KERNEL void run_rows(const Kernel step, index_t first, index_t last, index_t cols) {
  for (index_t row = first; row < last; ++row) sweep<T>(row, 0, cols, step);
}

template <class T, class F>
ANOMLET_KERNEL void run_rows(const formula::row_sums<T, F> step, index_t first, index_t last, index_t cols) {
  for (index_t row = first; row < last; ++row) {
    double total = 0;
    for (index_t col = 0; col < cols; col += run_length * simd<T>::lanes) {
      simd<T> sum = T{0};
      sweep<T>(row, col, std::min(cols, col + run_length * simd<T>::lanes),
               [&](const auto& at) ANOMLET_INLINED { sum = sum + at.inside(step.value(at)); });
      total += static_cast<double>(sum.sum());
    }
    step.out[row] = static_cast<T>(total);
  }
}

template <class T, class F>
ANOMLET_KERNEL void run_rows(const formula::row_maxima<T, F> step, index_t first, index_t last, index_t cols) {
  for (index_t row = first; row < last; ++row) {
    simd<T> most = -std::numeric_limits<T>::infinity();
    const auto value = [&](index_t col) ANOMLET_INLINED { return step.value(cursor<T, false>{row, col}); };
    constexpr index_t lanes = simd<T>::lanes;
    index_t col = 0;
    for (; col + 4 * lanes <= cols; col += 4 * lanes)  // four at a time shortens the dependency chain
      most = max(most, max(max(value(col), value(col + lanes)), max(value(col + 2 * lanes), value(col + 3 * lanes))));
    sweep<T>(row, col, cols,
             [&](const auto& at) ANOMLET_INLINED { most = max(most, at.inside(step.value(at), most)); });
    step.out[row] = most.largest();
  }
}

template <class T, class F>
ANOMLET_KERNEL void run_rows(const formula::row_update<T, F> step, index_t first, index_t last, index_t) {
  sweep<T>(0, first, last, step.kernel());
}

/// A step that sums columns, with its scratch memory: one row of `partial` for each `run_length` rows of the matrix.
template <class T, formula::expression F>
struct column_runs : formula::column_sums<T, F> {
  view<T> partial;
};

/// Sums one run of rows into its row of `partial`. `first` must be a multiple of `run_length`.
template <class T, class F>
ANOMLET_KERNEL void run_rows(const column_runs<T, F> step, index_t first, index_t last, index_t cols) {
  T* const sums = step.partial[first / run_length];
  std::fill_n(sums, step.partial.stride, T{0});
  for (index_t row = first; row < last; ++row) {
    sweep<T>(row, 0, cols, [&](const auto& at) ANOMLET_INLINED {
      (simd<T>::load(sums + at.col) + step.value(at)).store(sums + at.col);
    });
  }
}

/// Sums the rows of `partial` into `out`, as a binary tree whose order depends only on their number. It overwrites
/// them.
template <class T>
void add_pairwise(view<T> partial, T* out) {
  const flush_denormals mode;
  for (index_t gap = 1; gap < partial.rows; gap *= 2) {
    for (index_t row = 0; row + gap < partial.rows; row += 2 * gap)
      std::transform(partial[row], partial[row] + partial.cols, partial[row + gap], partial[row], std::plus{});
  }
  partial.rows > 0 ? std::copy_n(partial[0], partial.cols, out) : std::fill_n(out, partial.cols, T{0});
}

}  // namespace anomlet::detail::host

#pragma once

#include <algorithm>
#include <anomlet/backend/portable/blas_call.hpp>
#include <concepts>
#include <utility>

namespace anomlet::portable::detail {

/// Describes row-major matrices of [rows, cols] to a column-major BLAS, which sees their transposes.
template <class T>
blas_matrix as_blas(const batched_matrix<T>& stack, index_t rows, index_t cols) {
  if (stack.transposed) std::swap(rows, cols);
  return {cols, rows, std::max(stack.row_stride, cols), stack.batch_stride, stack.transposed};
}

/// Describes a row-major product to a column-major BLAS, as out' = right' left'.
template <class Factor, class T>
blas_call as_blas(const gemm_shape& sizes, batched_matrix<Factor> left, batched_matrix<Factor> right,
                  batched_matrix<T> out) {
  return {as_blas(right, sizes.k, sizes.n), as_blas(left, sizes.m, sizes.k), as_blas(out, sizes.m, sizes.n),
          sizes.batch};
}

/// The kernel that copies a batch of matrices, each of `lines` stored rows, perhaps to another number type.
template <class From, class To>
struct copy_batch {
  batched_matrix<const From> from;
  batched_matrix<To> to;
  index_t lines;
  bool accumulate = false;
  ANOMLET_KERNEL void operator()(const auto& at) const {
    const auto line = [&](const auto& stack) {
      return stack.data + at.row / lines * stack.batch_stride + at.row % lines * stack.row_stride;
    };
    auto values = at.load(line(from));
    if constexpr (std::constructible_from<From, To>) {
      if (accumulate) values = values + at.load(line(to));
    }
    at.store(line(to), values);
  }
};

/// Room from `reserve(count)` for `batch` matrices of [rows, cols], with every row aligned to 16 bytes.
template <class T>
batched_matrix<T> aligned_batch(index_t batch, index_t rows, index_t cols, const auto& reserve) {
  const index_t stride = round_up(cols, 8);
  return {reserve(batch * rows * stride), stride, rows * stride};
}

/// Copies `batch` operands of [rows, cols] to the type `To`, with aligned rows, in memory from `reserve(count)`.
template <class To, class From>
batched_matrix<const To> converted(auto& device, batched_matrix<const From> from, index_t batch, index_t rows,
                                   index_t cols, const auto& reserve) {
  if (from.transposed) std::swap(rows, cols);
  const bool shared = from.batch_stride == 0;
  const index_t copies = shared ? 1 : batch;
  const auto to = aligned_batch<To>(copies, rows, cols, reserve);
  device.for_each(copies * rows, cols, copy_batch<From, To>{from, to, rows});
  return {to.data, to.row_stride, shared ? 0 : to.batch_stride, from.transposed};
}

/// The kernel that computes a product with no BLAS, one element for each row of its matrix. It is slow.
template <class Factor, class T>
struct dot_products {
  gemm_shape sizes;
  batched_matrix<const Factor> left;
  batched_matrix<const Factor> right;
  batched_matrix<T> out;
  ANOMLET_KERNEL void operator()(const auto& at) const {
    const index_t entry = at.row / sizes.n / sizes.m;
    const index_t row = at.row / sizes.n % sizes.m;
    const index_t col = at.row % sizes.n;
    T sum = 0;
    for (index_t k = 0; k < sizes.k; ++k)
      sum += static_cast<T>(*left.at(entry, row, k)) * static_cast<T>(*right.at(entry, k, col));
    T& result = *out.at(entry, row, col);
    result = static_cast<T>(sizes.alpha) * sum + (sizes.accumulate ? result : T{0});
  }
};

}  // namespace anomlet::portable::detail

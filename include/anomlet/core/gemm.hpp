#pragma once

#include <anomlet/core/config.hpp>

namespace anomlet {

/// A batch of equally spaced row-major matrices: an operand or the result of a back end's `gemm`.
///
/// It does not own its memory, and holds no sizes: those come from a `gemm_shape`. `view::stack` makes one from a view.
template <class T>
struct batched_matrix {
  T* data = nullptr;         ///< The first element of the first matrix.
  index_t row_stride = 0;    ///< Elements from one stored row to the next; the leading dimension of BLAS.
  index_t batch_stride = 0;  ///< Elements from one matrix to the next. With 0, the whole batch shares one matrix.
  bool transposed = false;   ///< Whether memory holds the transpose of each matrix.

  /// The transposes of these matrices, in the same memory.
  [[nodiscard]] constexpr batched_matrix transpose() const { return {data, row_stride, batch_stride, !transposed}; }

  /// The address of the element at `row` and `col` of matrix number `batch`, taking `transposed` into account.
  [[nodiscard]] constexpr T* at(index_t batch, index_t row, index_t col) const {
    return data + batch * batch_stride + (transposed ? col * row_stride + row : row * row_stride + col);
  }
};

/// The sizes and scaling of a batched matrix product, with the letters that BLAS uses.
///
/// For each matrix of the batch, `out[m, n] = alpha * left[m, k] * right[k, n]`. The sizes are those after any
/// transposing.
struct gemm_shape {
  index_t m = 0;            ///< Rows of the left operand and of the result.
  index_t n = 0;            ///< Columns of the right operand and of the result.
  index_t k = 0;            ///< Columns of the left operand, and rows of the right.
  index_t batch = 1;        ///< The number of products.
  double alpha = 1;         ///< Multiplies each product.
  bool accumulate = false;  ///< Whether to add to the result (a BLAS beta of 1), or overwrite it (a beta of 0).
};

/// Work that a product can do on the way, saving a pass over memory. See `epilogue_backend`.
///
/// It is for a single product, not a batch, and at most one of its members is set.
template <class T>
struct gemm_epilogue {
  const T* bias = nullptr;  ///< `[n]`, added to every row of the result.
  T* right_sums = nullptr;  ///< `[n]`, set to the sum of each column of the right operand, which is not transposed.
};

}  // namespace anomlet

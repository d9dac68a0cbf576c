#pragma once

#include <anomlet/autograd/tensor.hpp>
#include <anomlet/core/eigen.hpp>

namespace anomlet {

/// A [rows, cols] tensor over a row-major matrix, map or block, with no copy. A column-major matrix that holds a
/// snippet in each column goes in as `matrix.transpose()`.
template <backend B, class Matrix>
  requires(B::host_accessible && std::same_as<typename Matrix::Scalar, typename B::scalar>)
tensor<B, 2> borrow(const Eigen::DenseBase<Matrix>& matrix) {
  static_assert((Matrix::Flags & Eigen::DirectAccessBit) != 0, "borrow needs stored values, not an Eigen expression");
  static_assert(Matrix::IsRowMajor || Matrix::IsVectorAtCompileTime,
                "borrow needs a row-major matrix, or the transpose() of a column-major one");
  const Matrix& stored = matrix.derived();
  require(stored.cols() == 1 || stored.colStride() == 1, "borrow: the entries of a row are not next to each other");
  return borrow<B>(stored.data(), shape{stored.rows(), stored.cols()}, stored.rows() > 1 ? stored.rowStride() : 0);
}

/// A temporary matrix would be gone before the tensor is used.
template <backend B, class Matrix>
void borrow(Eigen::PlainObjectBase<Matrix>&&) = delete;

/// The tensor as a [rows, last axis] matrix, with no copy. It is valid for as long as the tensor is.
template <backend B, std::size_t Rank>
  requires(B::host_accessible)
auto as_eigen(const tensor<B, Rank>& x) {
  using matrix = Eigen::Matrix<typename B::scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  return Eigen::Map<const matrix, Eigen::Unaligned, Eigen::OuterStride<>>(x.data(), x.rows(), x.cols(),
                                                                          Eigen::OuterStride<>(x.stride()));
}

}  // namespace anomlet

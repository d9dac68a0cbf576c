#pragma once

#include <anomlet/autograd/tensor.hpp>
#include <anomlet/core/xtensor.hpp>

#if __has_include(<xtensor/containers/xadapt.hpp>)
#include <xtensor/containers/xadapt.hpp>
#include <xtensor/views/xstrided_view.hpp>
#else
#include <xtensor/xadapt.hpp>
#include <xtensor/xstrided_view.hpp>
#endif

namespace anomlet {

/// A tensor over an xtensor container, adaptor or view whose rows are contiguous and evenly spaced, with no copy.
template <backend B, std::size_t Rank, class Array>
  requires(B::host_accessible && Rank > 0 && std::same_as<typename Array::value_type, typename B::scalar>)
tensor<B, Rank> borrow(const xt::xexpression<Array>& expression) {
  const Array& array = expression.derived_cast();
  require(array.dimension() == Rank, "borrow: the array has ", array.dimension(), " axes, not ", Rank);
  shape<Rank> extents;
  index_t row_stride = 0;
  for (std::size_t axis = Rank; axis-- > 0;) {
    extents.extents[axis] = static_cast<index_t>(array.shape()[axis]);
    if (extents[axis] == 1) continue;  // xtensor gives such an axis a stride of 0
    const auto stride = static_cast<index_t>(array.strides()[axis]);
    if (axis + 1 < Rank && row_stride == 0) row_stride = stride;
    require(stride > 0 && stride == (axis + 1 == Rank ? 1 : row_stride * extents.span(axis + 1, Rank - 1)),
            "borrow: axis ", axis, " of the array is not in row-major order");
  }
  return borrow<B>(array.data() + array.data_offset(), extents, row_stride);
}

/// The tensor as an xtensor expression, with no copy. It is valid for as long as the tensor is.
template <backend B, std::size_t Rank>
  requires(B::host_accessible && Rank > 0)
auto as_xtensor(const tensor<B, Rank>& x) {
  std::array<std::size_t, Rank> extents{};
  std::array<std::ptrdiff_t, Rank> strides{};
  for (std::size_t axis = 0; axis < Rank; ++axis) {
    extents[axis] = static_cast<std::size_t>(x.extent(axis));
    if (extents[axis] > 1) strides[axis] = axis + 1 == Rank ? 1 : x.stride() * x.shape().span(axis + 1, Rank - 1);
  }
  const auto reach = static_cast<std::size_t>((x.rows() - 1) * x.stride() + x.cols());
  return xt::strided_view(xt::adapt(x.data(), reach, xt::no_ownership(), std::array{reach}), std::move(extents),
                          std::move(strides), 0, xt::layout_type::dynamic);
}

}  // namespace anomlet

#pragma once

#include <anomlet/ops/detail/transpose.hpp>
#include <anomlet/ops/lazy.hpp>

namespace anomlet::ops {

/// Transposes a matrix into new memory. It is meant for small matrices such as weights; `matmul` can transpose its
/// operands without copying them.
/// \param x `[rows, cols]`.
/// \returns `[cols, rows]`.
template <backend B>
tensor<B, 2> transpose(pass<B> auto& ctx, const tensor<B, 2>& x) {
  const auto copy = [](auto& on, const tensor<B, 2>& from) {
    auto to = on.empty(shape{from.cols(), from.rows()});
    const detail::transposed_copy<typename B::scalar> kernel{to.writable(), from.values()};
    on.device().for_each(kernel.tasks(), 1, kernel);
    return to;
  };
  auto y = copy(ctx, x);
  ctx.record(y, {x.gradient}, [copy, dx = x.gradient](auto& back, auto dy) { back.give(dx, copy(back, dy)); });
  return y;
}

/// Gives the same values another shape, in row-major order, as `torch.reshape`. The gradient flows through it.
///
/// The result shares the memory of `x`, unless the rows of `x` have gaps and their length changes.
///
/// \code
/// const auto rows = ops::reshape(ctx, x, shape{x.extent(0) * x.extent(1), x.extent(2)});
/// \endcode
///
/// \param x Any shape.
/// \param extents The new shape, with the same number of elements. No extent may be left as -1.
/// \returns The shape `extents`.
template <backend B, std::size_t Rank, std::size_t Other>
tensor<B, Other> reshape(pass<B> auto& ctx, const tensor<B, Rank>& x, shape<Other> extents) {
  return ctx.reshaped(x, extents);
}

/// Reshapes a tensor of any shape to `[x.size()]`, as `torch.flatten`.
template <backend B, std::size_t Rank>
tensor<B, 1> flatten(pass<B> auto& ctx, const tensor<B, Rank>& x) {
  return reshape(ctx, x, shape{x.size()});
}

/// Takes a range of the first or the last axis, as `torch.narrow`. The result shares the memory of `x`.
/// \tparam Axis 0 or `Rank - 1`.
/// \param x Any shape of rank 1 or more.
/// \param first The first index to take.
/// \param count The number of indices to take.
/// \returns The shape of `x`, with `count` as the extent of `Axis`.
/// \throws error if the range is not inside the axis.
template <std::size_t Axis, backend B, std::size_t Rank>
  requires(Rank > 0 && (Axis == 0 || Axis + 1 == Rank))
tensor<B, Rank> slice(pass<B> auto& ctx, const tensor<B, Rank>& x, index_t first, index_t count) {
  require(first >= 0 && count >= 0 && first + count <= x.extent(Axis), "slice: ", count, " entries from ", first,
          " are outside axis ", Axis, " of ", x.shape());
  const index_t row = Axis + 1 == Rank ? 0 : first * x.shape().span(1, Rank - 1);
  const index_t col = Axis + 1 == Rank ? first : 0;
  auto y = x.detached_alias(x.shape().with(Axis, count), x.stride(), row * x.stride() + col);
  ctx.record_view(y, x.gradient, std::array{row, col});
  return y;
}

namespace lazy {

/// The lazy form of `ops::concatenate`, for parts of any types. Each is evaluated straight into its own columns.
template <context C, operand First, operand... Others>
auto concatenate(C& ctx, First first, Others... others) {
  const shape like = first.shape();
  const std::size_t last_axis = like.extents.size() - 1;
  index_t width = 0;
  for (const auto& part : {like, others.shape()...}) {
    require(part.with(last_axis, 0) == like.with(last_axis, 0), "concatenate: ", part, " does not fit beside ", like);
    width += part.cols();
  }
  const auto join = [&](auto&&... parts) {
    const auto tracked = ctx.first_tracked({parts.sink.gradient...});
    auto backward = [widths = std::array{parts.extents.cols()...}, sinks = std::tuple{std::move(parts.sink)...}](
                        auto& back, auto dy) mutable { detail::give_by_columns(back, std::move(dy), widths, sinks); };
    detail::column_bands<typename C::scalar, decltype(parts.forward)...> bands{{like.rows(), width},
                                                                               {std::move(parts.forward)...}};
    return detail::defer(ctx, like.with(last_axis, width), std::move(bands), {tracked}, std::move(backward));
  };
  return join(detail::as_formula(ctx, std::move(first)), detail::as_formula(ctx, std::move(others))...);
}

}  // namespace lazy

/// Joins tensors along their last axis, as `torch.cat(parts, -1)`.
///
/// \code
/// const auto both = ops::concatenate(ctx, std::array{left, right});
/// \endcode
///
/// \param parts Each is `[..., its width]`, with the same leading axes.
/// \returns `[..., the sum of the widths]`.
template <backend B, std::size_t Rank, std::size_t Count, pass<B> C>
  requires(Rank > 0 && Count > 0)
tensor<B, Rank> concatenate(C& ctx, const std::array<tensor<B, Rank>, Count>& parts) {
  return lazy::evaluate(ctx, std::apply([&](const auto&... part) { return lazy::concatenate(ctx, part...); }, parts));
}

/// Puts one matrix above another, as `torch.vstack`.
/// \param top `[m, width]`.
/// \param bottom `[n, width]`.
/// \returns `[m + n, width]`.
template <backend B>
tensor<B, 2> stack_rows(pass<B> auto& ctx, const tensor<B, 2>& top, const tensor<B, 2>& bottom) {
  require(top.cols() == bottom.cols(), "stack_rows: ", bottom.shape(), " does not fit below ", top.shape());
  const index_t split = top.rows();
  auto y = ctx.empty(shape{split + bottom.rows(), top.cols()});
  assign(ctx.device(), y.writable().row_range(0, split), each(top));
  assign(ctx.device(), y.writable().row_range(split, bottom.rows()), each(bottom));
  ctx.record(
      y, {top.gradient, bottom.gradient}, [split, up = top.gradient, down = bottom.gradient](auto& back, auto dy) {
        back.give(up, dy.detached_alias(shape{split, dy.cols()}, dy.stride()));
        back.give(down, dy.detached_alias(shape{dy.rows() - split, dy.cols()}, dy.stride(), split * dy.stride()));
      });
  return y;
}

}  // namespace anomlet::ops

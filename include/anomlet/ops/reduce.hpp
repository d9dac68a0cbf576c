#pragma once

#include <anomlet/ops/detail/reduce.hpp>
#include <anomlet/ops/detail/softmax.hpp>
#include <anomlet/ops/elementwise.hpp>
#include <anomlet/ops/layout.hpp>

namespace anomlet::ops {

namespace lazy {

/// Sums over the last axis while it evaluates `input`, and multiplies by `factor`. It ends a chain, and returns a
/// tensor.
template <context C, operand X>
auto sum(C& ctx, X input, double factor = 1) {
  auto&& x = detail::as_formula(ctx, std::move(input));
  auto y = ctx.sum_rows(x.extents, factor * x.forward.value);
  const auto tracked = x.sink.gradient;
  ctx.record(y, {tracked}, [factor, extents = x.forward.extents, dx = std::move(x.sink)](auto& back, auto dy) mutable {
    auto by_row = detail::bind_per_row(back, dy, extents);
    dx.give(back, by_row.then(factor * by_row.value));
  });
  return y;
}

/// As `sum`, for the mean.
/// \throws error if the last axis is empty.
template <context C, operand X>
auto mean(C& ctx, X input) {
  const shape extents = input.shape();
  require(extents.cols() > 0, "mean: the last axis of ", extents, " is empty");
  return sum(ctx, std::move(input), 1 / static_cast<double>(extents.cols()));
}

/// Computes `ops::norm` while it evaluates `input`. It ends a chain, and returns a tensor.
template <context C, operand X>
auto norm(C& ctx, X input) {
  auto&& x = detail::as_formula(ctx, std::move(input));
  auto y = ctx.empty(x.extents.without(x.extents.extents.size() - 1));
  auto* const norms = y.writable().data;
  by_rows(ctx.device(), x.extents.rows(), x.extents.cols(), formula::sum_into(norms, formula::square(x.forward.value)),
          formula::update(norms, formula::sqrt(formula::per_column(norms))));
  const auto tracked = x.sink.gradient;
  ctx.record(y, {tracked},
             [kept = std::move(x.forward), y = y.matrix(), dx = std::move(x.sink)](auto& back, auto dy) mutable {
               auto by_row = detail::bind_per_row(back, dy, kept.extents);
               const auto length = formula::per_row(y.data());
               dx.give(back, by_row.then(kept.value * where(length > 0, by_row.value / length, 0)));
             });
  return y;
}

}  // namespace lazy

/// Sums over one axis, as `torch.sum(x, Axis)`.
///
/// \code
/// const auto totals = ops::sum<1>(ctx, x);  // from [batch, time, width] to [batch, width]
/// \endcode
///
/// \tparam Axis The axis to sum over, counted from 0.
/// \param x Any shape of rank 1 or more.
/// \param factor The number to multiply the sums by.
/// \returns The shape of `x` without `Axis`.
template <std::size_t Axis, backend B, std::size_t Rank>
  requires(Axis < Rank)
tensor<B, Rank - 1> sum(pass<B> auto& ctx, const tensor<B, Rank>& x, double factor = 1) {
  using T = typename B::scalar;
  if constexpr (Axis + 1 == Rank) {
    return lazy::sum(ctx, x, factor);
  } else {
    const index_t group = x.extent(Axis);
    const shape summed{x.shape().span(0, Axis), x.shape().span(Axis + 1, Rank)};
    const shape terms{summed[0] * group, summed[1]};
    auto y =
        ctx.reshaped(ctx.evaluate(summed, factor * detail::grouped_rows<T>{{}, ctx.reshaped(x, terms).values(), group}),
                     x.shape().without(Axis));
    ctx.record(y, {x.gradient}, [=, dx = x.gradient](auto& back, auto dy) {
      back.give(dx,
                back.evaluate(terms, factor * detail::repeated_rows<T>{{}, back.reshaped(dy, summed).values(), group}));
    });
    return y;
  }
}

/// Sums a function of each element over the last axis, in one pass and without storing the function's values.
/// \param function A `differentiable` function, such as `fn::square{}`.
/// \param x `[..., width]`.
/// \returns `[...]`.
template <differentiable F, backend B, std::size_t Rank>
  requires(Rank > 0)
tensor<B, Rank - 1> sum_of(pass<B> auto& ctx, F function, const tensor<B, Rank>& x) {
  return lazy::sum(ctx, lazy::map(ctx, function, x));
}

/// Averages over one axis, as `torch.mean(x, Axis)`.
/// \tparam Axis The axis to average over, counted from 0.
/// \param x Any shape of rank 1 or more.
/// \returns The shape of `x` without `Axis`.
/// \throws error if the axis is empty.
template <std::size_t Axis, backend B, std::size_t Rank>
  requires(Axis < Rank)
tensor<B, Rank - 1> mean(pass<B> auto& ctx, const tensor<B, Rank>& x) {
  require(x.extent(Axis) > 0, "mean: axis ", Axis, " of ", x.shape(), " is empty");
  return sum<Axis>(ctx, x, 1 / static_cast<double>(x.extent(Axis)));
}

/// Sums all the elements of a tensor of any shape, as `torch.sum(x)`. The result has rank 0.
template <backend B, std::size_t Rank>
tensor<B, 0> sum_all(pass<B> auto& ctx, const tensor<B, Rank>& x) {
  return sum<0>(ctx, flatten(ctx, x));
}

/// Averages all the elements of a tensor of any shape, as `torch.mean(x)`. The result has rank 0.
/// \throws error if there are none.
template <backend B, std::size_t Rank>
tensor<B, 0> mean_all(pass<B> auto& ctx, const tensor<B, Rank>& x) {
  return mean<0>(ctx, flatten(ctx, x));
}

/// Computes the Euclidean norm over the last axis, as `torch.linalg.vector_norm(x, dim=-1)`. The gradient at a row of
/// zeros is zero.
/// \param x `[..., width]`.
/// \returns `[...]`.
template <backend B, std::size_t Rank>
  requires(Rank > 0)
tensor<B, Rank - 1> norm(pass<B> auto& ctx, const tensor<B, Rank>& x) {
  return lazy::norm(ctx, x);
}

/// Scales each row to unit length, `x / max(norm(x), 1e-12)`, as `F.normalize(x, dim=-1)`.
/// \param x `[..., width]`.
/// \returns The shape of `x`.
template <backend B, std::size_t Rank>
  requires(Rank > 0)
tensor<B, Rank> normalise(pass<B> auto& ctx, const tensor<B, Rank>& x) {
  constexpr double shortest = 1e-12;
  const auto lengths = ctx.empty(shape{x.rows()});
  const auto length = formula::per_row(lengths.data());
  auto y = ctx.empty(x.shape());
  by_rows(ctx.device(), x.rows(), x.cols(), sum_into(lengths.writable().data, formula::square(each(x))),
          update(lengths.writable().data, formula::sqrt(formula::per_column(lengths.data()))),
          write(y.writable(), each(x) / at_least(length, shortest)));
  ctx.record(y, {x.gradient}, [y = y.matrix(), lengths, length, dx = x.gradient](auto& back, auto dy) {
    const auto along = back.empty(lengths.shape());
    const auto radial = where(length < shortest, 0, each(y) * formula::per_row(along.data()));
    const auto [sum, accumulate] = back.grad_buffer(dx, dy);
    by_rows(back.device(), y.rows(), y.cols(), sum_into(along.writable().data, each(dy) * each(y)),
            write(sum, (each(dy) - radial) / at_least(length, shortest), accumulate));
  });
  return y;
}

/// Computes `exp(x) / sum(exp(x))` over the last axis, as `torch.softmax(x, -1)`. Large values do not overflow.
/// \param x `[..., width]`.
/// \returns The shape of `x`.
template <backend B, std::size_t Rank>
  requires(Rank > 0)
tensor<B, Rank> softmax(pass<B> auto& ctx, const tensor<B, Rank>& x) {
  auto y = ctx.empty(x.shape());
  detail::softmax_rows(ctx, each(x), y.writable());
  ctx.record(y, {x.gradient}, [y = y.matrix(), dx = x.gradient](auto& back, auto dy) {
    detail::softmax_backward(back, y.values(), dy.values(), dy.writable());
    back.give(dx, dy);
  });
  return y;
}

}  // namespace anomlet::ops

#pragma once

#include <anomlet/ops/functions.hpp>
#include <anomlet/ops/lazy.hpp>

namespace anomlet::ops {

namespace detail {

/// The weight of an addend: what it does to the addend's formula, and to the `bound_formula` of its gradient.
struct times {
  double factor;
  [[nodiscard]] auto value(auto x) const { return factor * x; }
  [[nodiscard]] auto gradient(auto dy) const { return dy.then(value(dy.value)); }
};
/// A weight of 1, under which a stored gradient stays stored.
struct unweighted {
  [[nodiscard]] auto value(auto x) const { return x; }
  [[nodiscard]] auto gradient(auto dy) const { return dy; }
};

/// Defers `left + weigh(right)`, where `weigh` is `times` or `unweighted`.
template <context C, moved Left, moved Right, class Weigh>
auto defer_add(C& ctx, Left&& left, Right&& right, Weigh weigh) {
  require(left.shape() == right.shape(), "add: the shapes ", left.shape(), " and ", right.shape(), " differ");
  auto&& a = as_formula(ctx, std::forward<Left>(left));
  auto&& b = as_formula(ctx, std::forward<Right>(right));
  const auto tracked = ctx.first_tracked({a.sink.gradient, b.sink.gradient});
  if (!a.forward.source.unique()) std::swap(a.forward.source, b.forward.source);  // the sum may overwrite either
  const auto sum = a.forward.value + weigh.value(b.forward.value);
  auto backward = [weigh, da = std::move(a.sink), db = std::move(b.sink)](auto& back, auto dy) mutable {
    db.give(back, weigh.gradient(da.gradient ? dy.shared() : std::exchange(dy, {})));
    if (da.gradient) da.give(back, std::move(dy));
  };
  return defer(ctx, a.extents, a.forward.then(sum, std::move(b.forward)), {tracked}, std::move(backward));
}

/// The gradient of `function` at `x`. Within a generic lambda, nvcc 12.6 would compile both branches.
template <class F>
auto chain_from_input(const F& function, const auto& x, const auto& dy) {
  if constexpr (differentiable<F>) {
    return function.chain(x, dy);
  } else {
    return function.chain_from_output(function.value(x), dy);
  }
}

}  // namespace detail

namespace lazy {

/// The lazy form of `ops::map`, for an `activation` or a `differentiable` function. The backward pass keeps the input,
/// and computes an activation's output again.
template <context C, class F, operand X>
  requires activation<F> || differentiable<F>
auto map(C& ctx, F function, X input) {
  auto&& x = detail::as_formula(ctx, std::move(input));
  const auto tracked = x.sink.gradient;
  auto backward = [function, kept = x.forward, dx = std::move(x.sink)](auto& back, auto&& dy) mutable {
    const auto gradient = detail::chain_from_input(function, kept.value, dy.value);
    dx.give(back, dy.then(gradient, std::move(kept)));
  };
  return detail::defer(ctx, x.extents, x.forward.then(function.value(x.forward.value)), {tracked}, std::move(backward));
}

/// The lazy form of `ops::scale`.
template <context C, operand X>
auto scale(C& ctx, X input, double factor, double offset = 0) {
  auto&& x = detail::as_formula(ctx, std::move(input));
  const auto tracked = x.sink.gradient;
  return detail::defer(
      ctx, x.extents, x.forward.then(factor * x.forward.value + offset), {tracked},
      [factor, dx = std::move(x.sink)](auto& back, auto&& dy) mutable { dx.give(back, dy.then(factor * dy.value)); });
}

/// The lazy form of `ops::add`. The gradient of `left` may take over the output's memory, so put a skip connection
/// there.
template <context C, operand Left, operand Right>
auto add(C& ctx, Left left, Right right) {
  return detail::defer_add(ctx, std::move(left), std::move(right), detail::unweighted{});
}

/// The lazy form of `ops::add`, with a factor on `right`.
template <context C, operand Left, operand Right>
auto add(C& ctx, Left left, Right right, double factor) {
  return detail::defer_add(ctx, std::move(left), std::move(right), detail::times{factor});
}

}  // namespace lazy

/// Applies an `activation` to each element.
/// \param function Such as `fn::relu{}`.
/// \param x Any shape. It may be overwritten if it is the last handle.
/// \returns The shape of `x`.
template <activation F, backend B, std::size_t Rank>
tensor<B, Rank> map(pass<B> auto& ctx, F function, tensor<B, Rank> x) {
  auto y = ctx.evaluate_over(x, function.value(each(x)));
  ctx.record(y, {x.gradient}, [function, y = y.matrix(), dx = x.gradient](auto& back, auto dy) {
    back.give(dx, function.chain_from_output(each(y), each(dy)), dy);
  });
  return y;
}

/// Applies a `differentiable` function to each element.
///
/// \code
/// struct cube {
///   static auto value(auto x) { return x * x * x; }
///   static auto chain(auto x, auto dy) { return 3 * x * x * dy; }
/// };
/// const auto y = ops::map(ctx, cube{}, x);
/// \endcode
///
/// \param function Such as `fn::gelu{}`.
/// \param x Any shape. It is never overwritten, because the backward pass reads it.
/// \returns The shape of `x`.
template <differentiable F, backend B, std::size_t Rank>
tensor<B, Rank> map(pass<B> auto& ctx, F function, const tensor<B, Rank>& x) {
  return lazy::evaluate(ctx, lazy::map(ctx, function, x));
}

// clang-format off
/// Computes `max(x, 0)` for each element, as `torch.relu`. `x`, of any shape, may be overwritten if it is the last
/// handle.
auto relu(context auto& ctx, auto x) { return map(ctx, fn::relu{}, std::move(x)); }
/// Computes `1 / (1 + exp(-x))` for each element, as `torch.sigmoid`. `x`, of any shape, may be overwritten if it is
/// the last handle.
auto sigmoid(context auto& ctx, auto x) { return map(ctx, fn::sigmoid{}, std::move(x)); }
/// Computes the hyperbolic tangent for each element, as `torch.tanh`. `x`, of any shape, may be overwritten if it is
/// the last handle.
auto tanh(context auto& ctx, auto x) { return map(ctx, fn::tanh{}, std::move(x)); }
/// Computes the exponential for each element, as `torch.exp`. `x`, of any shape, may be overwritten if it is the last
/// handle.
auto exp(context auto& ctx, auto x) { return map(ctx, fn::exp{}, std::move(x)); }
/// Computes the square root for each element, as `torch.sqrt`. `x`, of any shape, may be overwritten if it is the last
/// handle.
auto sqrt(context auto& ctx, auto x) { return map(ctx, fn::sqrt{}, std::move(x)); }
/// Computes the exact GELU for each element, as `F.gelu`. `x`, of any shape, is never overwritten.
auto gelu(context auto& ctx, const auto& x) { return map(ctx, fn::gelu{}, x); }
/// Computes `log(1 + exp(x))` for each element, as `F.softplus`. `x`, of any shape, is never overwritten.
auto softplus(context auto& ctx, const auto& x) { return map(ctx, fn::softplus{}, x); }
/// Computes the natural logarithm for each element, as `torch.log`. `x`, of any shape, is never overwritten.
auto log(context auto& ctx, const auto& x) { return map(ctx, fn::log{}, x); }
/// Computes the absolute value for each element, as `torch.abs`. `x`, of any shape, is never overwritten.
auto abs(context auto& ctx, const auto& x) { return map(ctx, fn::abs{}, x); }
/// Computes `x * x` for each element, as `torch.square`. `x`, of any shape, is never overwritten.
auto square(context auto& ctx, const auto& x) { return map(ctx, fn::square{}, x); }
// clang-format on

/// Computes `factor * x + offset` for each element.
/// \param x Any shape. It may be overwritten if it is the last handle.
/// \param factor The number to multiply by.
/// \param offset The number to add afterwards.
/// \returns The shape of `x`.
template <backend B, std::size_t Rank>
tensor<B, Rank> scale(pass<B> auto& ctx, tensor<B, Rank> x, double factor, double offset = 0) {
  return lazy::evaluate(ctx, lazy::scale(ctx, std::move(x), factor, offset));
}

/// Computes `a + factor * b` for each element, as `torch.add(a, b, alpha=factor)` but with no broadcasting.
///
/// To add the output of a temporal layer to its input, use `residual`, which also works in step-by-step scoring.
/// \param a Any shape. It may be overwritten if it is the last handle.
/// \param b The shape of `a`.
/// \param factor The number to multiply `b` by.
/// \returns The shape of `a`.
template <backend B, std::size_t Rank>
tensor<B, Rank> add(pass<B> auto& ctx, tensor<B, Rank> a, const tensor<B, Rank>& b, double factor = 1) {
  return lazy::evaluate(ctx, lazy::add(ctx, std::move(a), b, factor));
}

/// Computes `a - b` for each element, with no broadcasting.
/// \param a Any shape. It may be overwritten if it is the last handle.
/// \param b The shape of `a`.
/// \returns The shape of `a`.
template <backend B, std::size_t Rank>
tensor<B, Rank> subtract(pass<B> auto& ctx, tensor<B, Rank> a, const tensor<B, Rank>& b) {
  return add(ctx, std::move(a), b, -1);
}

/// Computes `a * b` for each element, with no broadcasting. Neither input is overwritten.
/// \param a Any shape.
/// \param b The shape of `a`.
/// \returns The shape of `a`.
template <backend B, std::size_t Rank>
tensor<B, Rank> multiply(pass<B> auto& ctx, const tensor<B, Rank>& a, const tensor<B, Rank>& b) {
  require(a.shape() == b.shape(), "multiply: the shapes ", a.shape(), " and ", b.shape(), " differ");
  auto y = ctx.evaluate(a.shape(), each(a) * each(b));
  ctx.record(y, {a.gradient, b.gradient}, [a, b](auto& back, auto dy) {
    back.give(a.gradient, each(dy) * each(b));
    back.give(b.gradient, each(dy) * each(a));
  });
  return y;
}

/// Computes `y[i, j] = a[i] - b[j]`, as NumPy's `subtract.outer`.
/// \param a `[m]`.
/// \param b `[n]`.
/// \returns `[m, n]`.
template <backend B>
tensor<B, 2> pairwise_difference(pass<B> auto& ctx, const tensor<B, 1>& a, const tensor<B, 1>& b) {
  auto y = ctx.evaluate(shape{a.size(), b.size()}, formula::per_row(a.data()) - formula::per_column(b.data()));
  ctx.record(y, {a.gradient, b.gradient}, [da = a.gradient, db = b.gradient](auto& back, auto dy) {
    back.give(da, back.sum_rows(dy.shape(), each(dy)));
    back.give(db, back.sum_columns(dy.shape(), -each(dy)));
  });
  return y;
}

}  // namespace anomlet::ops

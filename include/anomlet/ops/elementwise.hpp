#pragma once

#include <anomlet/autograd.hpp>
#include <numbers>

namespace anomlet {

/// A function whose slope follows from its output `y`, so a layer can fuse it and keep no copy of its input.
template <class F>
concept activation = requires(const F function, formula::constant x) {
  { function.value(x) } -> formula::expression;
  { function.chain_from_output(x, x) } -> formula::expression;
};

/// A function whose slope needs its input `x`.
template <class F>
concept differentiable = requires(const F function, formula::constant x) {
  { function.value(x) } -> formula::expression;
  { function.chain(x, x) } -> formula::expression;
};

/// Element-wise functions. Each `chain` turns the gradient of the output into that of the input.
namespace fn {

struct identity {
  static auto value(auto x) { return x; }
  static auto chain_from_output(auto, auto dy) { return dy; }
};
struct relu {
  static auto value(auto x) { return at_least(x, 0); }
  static auto chain_from_output(auto y, auto dy) { return where(y > 0, dy, 0); }
};
struct sigmoid {
  static auto value(auto x) { return 1 / (1 + formula::exp(-x)); }
  static auto chain_from_output(auto y, auto dy) { return dy * y * (1 - y); }
};
struct tanh {
  static auto value(auto x) { return 2 * sigmoid::value(2 * x) - 1; }
  static auto chain_from_output(auto y, auto dy) { return dy * (1 - y * y); }
};

struct exp {
  static auto value(auto x) { return formula::exp(x); }
  static auto chain_from_output(auto y, auto dy) { return dy * y; }
};
struct sqrt {
  static auto value(auto x) { return formula::sqrt(x); }
  static auto chain_from_output(auto y, auto dy) { return dy / (2 * y); }
};
struct log {
  static auto value(auto x) { return formula::log(x); }
  static auto chain(auto x, auto dy) { return dy / x; }
};
struct abs {
  static auto value(auto x) { return formula::abs(x); }
  static auto chain(auto x, auto dy) { return where(x > 0, dy, where(x < 0, -dy, 0)); }
};
struct square {
  static auto value(auto x) { return formula::square(x); }
  static auto chain(auto x, auto dy) { return 2 * x * dy; }
};

/// The square root of the size, with the sign kept.
struct signed_root {
  static auto value(auto x) { return where(x < 0, -1, 1) * formula::sqrt(formula::abs(x)); }
  static auto chain_from_output(auto y, auto dy) { return dy / (2 * at_least(formula::abs(y), 1e-6)); }
};

/// log(1 + exp(x)), which cannot overflow.
struct softplus {
  static auto value(auto x) { return at_least(x, 0) + formula::log(1 + formula::exp(-formula::abs(x))); }
  static auto chain(auto x, auto dy) { return dy * sigmoid::value(x); }
};

/// x times the normal distribution function of x, exactly rather than by tanh.
struct gelu {
  static auto distribution(auto x) { return 0.5 + 0.5 * formula::erf(x * (1 / std::numbers::sqrt2)); }
  static auto value(auto x) { return x * distribution(x); }
  static auto chain(auto x, auto dy) {
    constexpr double peak = std::numbers::inv_sqrtpi / std::numbers::sqrt2;
    return dy * (distribution(x) + peak * x * formula::exp(-0.5 * formula::square(x)));
  }
};

}  // namespace fn

/// Differentiable operations. One that takes a tensor by value writes over it when given the only handle.
namespace ops {

/// Turns, in place, the gradient of an activation's output `y` into that of its input.
template <activation F, backend B>
void undo_activation(training<B>& ctx, const F& function, const tensor<B, 2>& y, const tensor<B, 2>& dy) {
  if constexpr (!std::same_as<F, fn::identity>) {
    assign(ctx.device(), dy.writable(), function.chain_from_output(each(y), each(dy)));
  }
}

/// What `undo_activation` needs of `y`.
template <activation F, backend B, std::size_t Rank>
tensor<B, 2> keep_for(const tensor<B, Rank>& y) {
  return std::same_as<F, fn::identity> ? tensor<B, 2>{} : y.matrix();
}

template <activation F, backend B, std::size_t Rank>
tensor<B, Rank> map(pass<B> auto& ctx, F function, tensor<B, Rank> x) {
  auto y = ctx.evaluate_over(x, function.value(each(x)));
  ctx.record(y, {x.gradient}, [function, y = keep_for<F>(y), dx = x.gradient](auto& back, auto dy) {
    undo_activation(back, function, y, dy);
    back.give(dx, dy);
  });
  return y;
}

template <differentiable F, backend B, std::size_t Rank>
tensor<B, Rank> map(pass<B> auto& ctx, F function, const tensor<B, Rank>& x) {
  auto y = ctx.evaluate(x.shape(), function.value(each(x)));
  ctx.record(y, {x.gradient}, [function, x](auto& back, auto dy) {
    back.give(x.gradient, back.evaluate_over(dy, function.chain(each(x), each(dy))));
  });
  return y;
}

// clang-format off
auto relu(context auto& ctx, auto x) { return map(ctx, fn::relu{}, std::move(x)); }
auto sigmoid(context auto& ctx, auto x) { return map(ctx, fn::sigmoid{}, std::move(x)); }
auto tanh(context auto& ctx, auto x) { return map(ctx, fn::tanh{}, std::move(x)); }
auto exp(context auto& ctx, auto x) { return map(ctx, fn::exp{}, std::move(x)); }
auto sqrt(context auto& ctx, auto x) { return map(ctx, fn::sqrt{}, std::move(x)); }
auto gelu(context auto& ctx, const auto& x) { return map(ctx, fn::gelu{}, x); }
auto softplus(context auto& ctx, const auto& x) { return map(ctx, fn::softplus{}, x); }
auto log(context auto& ctx, const auto& x) { return map(ctx, fn::log{}, x); }
auto abs(context auto& ctx, const auto& x) { return map(ctx, fn::abs{}, x); }
auto square(context auto& ctx, const auto& x) { return map(ctx, fn::square{}, x); }
// clang-format on

/// factor * x + offset
template <backend B, std::size_t Rank>
tensor<B, Rank> scale(pass<B> auto& ctx, tensor<B, Rank> x, double factor, double offset = 0) {
  auto y = ctx.evaluate_over(x, factor * each(x) + offset);
  ctx.record(y, {x.gradient}, [factor, dx = x.gradient](auto& back, auto dy) {
    back.give(dx, back.evaluate_over(dy, factor * each(dy)));
  });
  return y;
}

/// a + factor * b
template <backend B, std::size_t Rank>
tensor<B, Rank> add(pass<B> auto& ctx, tensor<B, Rank> a, const tensor<B, Rank>& b, double factor = 1) {
  require(a.shape() == b.shape(), "add: the shapes ", a.shape(), " and ", b.shape(), " differ");
  auto y = ctx.evaluate_over(a, each(a) + factor * each(b));
  ctx.record(y, {a.gradient, b.gradient}, [factor, da = a.gradient, db = b.gradient](auto& back, auto dy) {
    back.give(db, factor * each(dy));
    back.give(da, dy);
  });
  return y;
}

template <backend B, std::size_t Rank>
tensor<B, Rank> subtract(pass<B> auto& ctx, tensor<B, Rank> a, const tensor<B, Rank>& b) {
  return add(ctx, std::move(a), b, -1);
}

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

/// y[i, j] = a[i] - b[j]
template <backend B>
tensor<B, 2> pairwise_difference(pass<B> auto& ctx, const tensor<B, 1>& a, const tensor<B, 1>& b) {
  auto y = ctx.evaluate(shape{a.size(), b.size()}, formula::per_row(a.data()) - formula::per_column(b.data()));
  ctx.record(y, {a.gradient, b.gradient}, [da = a.gradient, db = b.gradient](auto& back, auto dy) {
    back.give(da, back.sum_rows(dy.shape(), each(dy)));
    back.give(db, back.sum_columns(dy.shape(), -each(dy)));
  });
  return y;
}

}  // namespace ops
}  // namespace anomlet

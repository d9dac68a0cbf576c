#pragma once

#include <anomlet/ops/lazy.hpp>

namespace anomlet::ops {

namespace detail {

/// The formula that is 0 with probability `rate`, and otherwise `1 / (1 - rate)`. At a rate of 0 it draws nothing.
template <class T>
struct dropout_mask : formula::node {
  formula::noise noise;
  T rate;
  T kept;
  template <class At>
  ANOMLET_KERNEL auto operator()(const At& at) const {
    using V = typename At::value;
    return rate > 0 ? math::select(noise(at) < V(rate), V(T{0}), V(kept)) : V(kept);
  }
};

/// Checks a dropout rate, and returns the one that applies in this context.
template <context C>
double dropout_rate(const C& ctx, double rate) {
  require(rate >= 0 && rate < 1, "dropout: the rate is ", rate, "; it must be at least 0 and below 1");
  if constexpr (C::is_training) return ctx.frozen() ? 0 : rate;
  return 0;
}

}  // namespace detail

namespace lazy {

/// The lazy form of `ops::dropout`. The mask is never stored: the backward pass draws it again.
template <context C, operand X>
auto dropout(C& ctx, X input, double rate) {
  using T = typename C::scalar;
  rate = detail::dropout_rate(ctx, rate);
  if constexpr (C::is_training) {
    auto&& x = detail::as_formula(ctx, std::move(input));
    const auto tracked = x.sink.gradient;
    const detail::dropout_mask<T> mask{
        {}, rate > 0 ? ctx.noise() : formula::noise{}, static_cast<T>(rate), static_cast<T>(1 / (1 - rate))};
    return detail::defer(
        ctx, x.extents, x.forward.then(x.forward.value * mask), {tracked},
        [mask, dx = std::move(x.sink)](auto& back, auto&& dy) mutable { dx.give(back, dy.then(dy.value * mask)); });
  } else {
    return input;
  }
}

}  // namespace lazy

/// Zeroes each element with probability `rate` and divides the others by `1 - rate`, as `F.dropout`.
///
/// In inference, in a frozen context and at a rate of 0, it returns `x` itself.
/// \param x Any shape. It may be overwritten if it is the last handle.
/// \param rate At least 0 and below 1.
/// \returns The shape of `x`.
template <backend B, std::size_t Rank, pass<B> C>
tensor<B, Rank> dropout(C& ctx, tensor<B, Rank> x, double rate) {
  if (detail::dropout_rate(ctx, rate) == 0) return x;
  return lazy::evaluate(ctx, lazy::dropout(ctx, std::move(x), rate));
}

}  // namespace anomlet::ops

#pragma once

#include <anomlet/nn.hpp>
#include <anomlet/ops.hpp>

namespace extending {

using namespace anomlet;

/// x / (1 + |x|)
struct softsign {
  static auto value(auto x) { return x / (1 + formula::abs(x)); }
  static auto chain(auto x, auto dy) { return dy / formula::square(1 + formula::abs(x)); }
};

/// x less its mean over the last axis.
template <backend B, std::size_t Rank>
tensor<B, Rank> centre(pass<B> auto& ctx, const tensor<B, Rank>& x) {
  const auto less_mean = [](auto& on, const auto& of) {
    const auto mean = on.sum_rows(of.shape(), each(of) / of.cols());
    return on.evaluate(of.shape(), each(of) - formula::per_row(mean.data()));
  };
  auto y = less_mean(ctx, x);
  // The map is its own transpose, so its gradient is the same map.
  ctx.record(y, {x.gradient},
             [less_mean, dx = x.gradient](auto& back, auto dy) { back.give(dx, less_mean(back, dy)); });
  return y;
}

/// y = x + x * softsign(gate(centre(x))) over [..., width].
template <backend B>
struct self_gate {
  nn::linear<B> gate;

  self_gate(nn::initialiser& init, index_t width) : gate(init, width, width) {}

  template <std::size_t Rank>
  tensor<B, Rank> operator()(pass<B> auto& ctx, const tensor<B, Rank>& x) const {
    const auto openings = ops::map(ctx, softsign{}, gate(ctx, centre(ctx, x)));
    return ops::add(ctx, ops::multiply(ctx, x, openings), x);
  }

  void visit(auto member) { member("gate", gate); }
};

}  // namespace extending

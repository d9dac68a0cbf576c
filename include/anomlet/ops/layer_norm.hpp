#pragma once

#include <anomlet/autograd.hpp>

namespace anomlet::ops {

/// y = (x - mean) / sqrt(variance + epsilon) * gain + shift, with the statistics of each row of x[..., width].
template <backend B, std::size_t Rank>
  requires(Rank > 0)
tensor<B, Rank> layer_norm(pass<B> auto& ctx, const tensor<B, Rank>& x, const tensor<B, 2>& gain,
                           const tensor<B, 2>& shift, double epsilon = 1e-5) {
  using formula::per_column;
  using formula::per_row;
  require(gain.shape() == shape{1, x.cols()} && shift.shape() == gain.shape(), "layer_norm: the input ", x.shape(),
          " should be ", gain.cols(), " wide");
  const double share = 1 / static_cast<double>(x.cols());
  const auto mean = ctx.sum_rows(x.shape(), each(x) * share);
  const auto centred = each(x) - per_row(mean.data());
  const auto squares = ctx.sum_rows(x.shape(), formula::square(centred));
  const auto inverse_deviation = ctx.evaluate_over(squares, 1 / formula::sqrt(each(squares) * share + epsilon));
  const auto normalised = centred * per_row(inverse_deviation.data());
  auto y = ctx.evaluate(x.shape(), normalised * per_column(gain.data()) + per_column(shift.data()));

  // `normalised` reads x, mean and inverse_deviation, so the closure keeps them.
  ctx.record(y, {x.gradient, gain.gradient, shift.gradient},
             [x, mean, inverse_deviation, normalised, gain, share, dshift = shift.gradient](auto& back, auto dy) {
               back.give(dshift, back.sum_columns(dy.shape(), each(dy)));
               back.give(gain.gradient, back.sum_columns(dy.shape(), each(dy) * normalised));
               if (!x.gradient) return;
               const auto scaled = each(dy) * per_column(gain.data());
               const auto total = back.sum_rows(dy.shape(), scaled);
               const auto slope = back.sum_rows(dy.shape(), scaled * normalised);
               const auto explained = (per_row(total.data()) + normalised * per_row(slope.data())) * share;
               back.give(x.gradient, back.evaluate_over(dy, (scaled - explained) * per_row(inverse_deviation.data())));
             });
  return y;
}

}  // namespace anomlet::ops

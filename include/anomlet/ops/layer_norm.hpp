#pragma once

#include <anomlet/ops/lazy.hpp>

namespace anomlet::ops {

namespace detail {

/// Layer norm, with an output of type `Element`.
template <class Element, backend B, std::size_t Rank, pass<B> C>
tensor<B, Rank, Element> layer_norm_as(C& ctx, const tensor<B, Rank>& x, const tensor<B, 2>& gain,
                                       const tensor<B, 2>& shift, double epsilon) {
  using formula::per_column;
  using formula::per_row;
  require(gain.shape() == shape{1, x.cols()} && shift.shape() == gain.shape(), "layer_norm: the input ", x.shape(),
          " should be ", gain.cols(), " wide");
  const double share = 1 / static_cast<double>(x.cols());
  const auto mean = ctx.empty(shape{x.rows()});
  const auto inverse_deviation = ctx.empty(mean.shape());
  auto y = ctx.template empty_of<Element>(x.shape());
  const auto centred = each(x) - per_row(mean.data());
  const auto normalised = centred * per_row(inverse_deviation.data());
  auto* const squares = inverse_deviation.writable().data;
  by_rows(ctx.device(), x.rows(), x.cols(), sum_into(mean.writable().data, each(x) * share),
          sum_into(squares, formula::square(centred)),
          update(squares, 1 / formula::sqrt(per_column(squares) * share + epsilon)),
          write(y.writable(), normalised * per_column(gain.data()) + per_column(shift.data())));

  // `normalised` reads x, mean and inverse_deviation, so the closure keeps them.
  ctx.record(y, {x.gradient, gain.gradient, shift.gradient},
             [x, mean, inverse_deviation, normalised, gain, share, dshift = shift.gradient](auto& back, auto dy) {
               const auto to_shift = back.empty(gain.shape());
               const auto to_gain = back.empty(gain.shape());
               const auto scaled = each(dy) * per_column(gain.data());
               const auto total = back.empty(mean.shape());
               const auto slope = back.empty(mean.shape());
               const auto explained = (per_row(total.data()) + normalised * per_row(slope.data())) * share;
               using destination = typename training<B>::destination;
               const auto [dx, accumulate] =
                   x.gradient ? back.grad_buffer(x.gradient, dy) : destination{dy.writable(), false};
               const auto to_x = (scaled - explained) * per_row(inverse_deviation.data());
               by_rows(back.device(), dy.rows(), dy.cols(), sum_columns_into(to_shift.writable().data, each(dy)),
                       sum_columns_into(to_gain.writable().data, each(dy) * normalised),
                       sum_into(total.writable().data, scaled), sum_into(slope.writable().data, scaled * normalised),
                       formula::write(dx, to_x, accumulate));
               back.give(dshift, to_shift);
               back.give(gain.gradient, to_gain);
             });
  return y;
}

}  // namespace detail

/// Computes `(x - mean) / sqrt(variance + epsilon) * gain + shift`, with the mean and biased variance of each row, as
/// `F.layer_norm` over the last axis.
/// \param x `[..., width]`.
/// \param gain `[1, width]`, PyTorch's `weight`.
/// \param shift `[1, width]`, PyTorch's `bias`.
/// \param epsilon Added to the variance before its square root is taken.
/// \returns The shape of `x`.
template <backend B, std::size_t Rank>
  requires(Rank > 0)
tensor<B, Rank> layer_norm(pass<B> auto& ctx, const tensor<B, Rank>& x, const tensor<B, 2>& gain,
                           const tensor<B, 2>& shift, double epsilon = 1e-5) {
  return detail::layer_norm_as<typename B::scalar>(ctx, x, gain, shift, epsilon);
}

/// As `layer_norm`, for an output that only `linear` reads. It is written as `factor_t`; see `lazy::as_factor`.
template <backend B, std::size_t Rank, pass<B> C>
  requires(Rank > 0)
tensor<B, Rank, factor_t<B>> layer_norm_as_factor(C& ctx, const tensor<B, Rank>& x, const tensor<B, 2>& gain,
                                                  const tensor<B, 2>& shift, double epsilon = 1e-5) {
  return detail::layer_norm_as<factor_t<B>>(ctx, x, gain, shift, epsilon);
}

}  // namespace anomlet::ops

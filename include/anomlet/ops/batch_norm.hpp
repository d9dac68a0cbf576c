#pragma once

#include <anomlet/ops/lazy.hpp>

namespace anomlet::ops {

/// The settings of `batch_norm`, with PyTorch's defaults.
struct batch_norm_options {
  double momentum = 0.1;  ///< The weight of each batch in the running statistics.
  double epsilon = 1e-5;  ///< Added to the variance before its square root is taken.
};

namespace detail {

/// Finds the mean and inverse deviation of each column of the formula `x`, and moves the running statistics.
///
/// One pass sums the values and their squares, both measured from the mean of the first 32nd of the rows. That lies
/// within sqrt(32) deviations of the true mean, whatever the data, so little cancels.
template <backend B, formula::expression F>
void measure_batch(training<B>& ctx, shape<2> extents, const F& x, view<typename B::scalar> mean,
                   view<typename B::scalar> inverse_deviation, parameter<B>& running_mean,
                   parameter<B>& running_variance, batch_norm_options options) {
  using formula::each;
  const auto [rows, cols] = extents.extents;
  const auto count = static_cast<double>(rows);
  const index_t sample = rows <= 1024 ? rows : ceil_div(rows, 32);
  ctx.device().sum_columns(mean.data, sample, cols, x * (1 / static_cast<double>(sample)));

  const auto sums = ctx.empty(shape{2, cols});
  const auto offset = sums.writable().row_range(0, 1);
  const auto squares = sums.writable().row_range(1, 1);
  const auto centred = x - formula::per_column(mean.data);
  by_rows(ctx.device(), rows, cols, sum_columns_into(offset.data, centred * (1 / count)),
          sum_columns_into(squares.data, formula::square(centred) * (1 / count)));

  const auto variance = at_least(each(squares) - formula::square(each(offset)), 0);
  const auto follow = [&](parameter<B>& running, auto batch) {
    const auto values = running.modify();
    return formula::write(values, (1 - options.momentum) * each(values) + options.momentum * batch);
  };
  by_rows(ctx.device(), 1, cols, formula::write(mean, each(mean) + each(offset)),
          formula::write(inverse_deviation, 1 / formula::sqrt(variance + options.epsilon)),
          follow(running_mean, each(mean)), follow(running_variance, count / (count - 1) * variance));
}

}  // namespace detail

namespace lazy {

/// The lazy form of `ops::batch_norm`. The statistics are measured at once.
template <backend B, pass<B> C, operand X>
auto batch_norm(C& ctx, X input, const tensor<B, 2>& gain, const tensor<B, 2>& shift, parameter<B>& running_mean,
                parameter<B>& running_variance, batch_norm_options options = {}) {
  using formula::per_column;
  auto&& x = detail::as_formula(ctx, std::move(input));
  const shape channels{1, x.extents.cols()};
  require(gain.shape() == channels && shift.shape() == channels && running_mean.size() == channels[1] &&
              running_variance.size() == channels[1],
          "batch_norm: the input ", x.extents, " should be ", gain.cols(), " wide");
  const auto mean = C::is_training ? ctx.empty(channels) : running_mean.values();
  const auto inverse_deviation = ctx.empty(channels);
  if constexpr (C::is_training) {
    require(!ctx.frozen(), "batch_norm: a frozen context would change the running statistics");
    require(x.extents.rows() > 1, "batch_norm: training needs more than one value a channel, but the input is ",
            x.extents);
    detail::measure_batch(ctx, x.forward.extents, x.forward.value, mean.writable(), inverse_deviation.writable(),
                          running_mean, running_variance, options);
  } else {
    assign(ctx.device(), inverse_deviation.writable(),
           1 / formula::sqrt(each(running_variance.values()) + options.epsilon));
  }
  const auto normalised = (x.forward.value - per_column(mean.data())) * per_column(inverse_deviation.data());
  const auto value = normalised * per_column(gain.data()) + per_column(shift.data());

  // `normalised` reads the input, mean and inverse_deviation, so the closure keeps them.
  const auto tracked = ctx.first_tracked({x.sink.gradient, gain.gradient, shift.gradient});
  auto backward = [kept = x.forward, mean, inverse_deviation, normalised, gain, dshift = shift.gradient,
                   dx = std::move(x.sink)](auto& back, auto&& dy) mutable {
    const auto [rows, cols] = dy.extents.extents;
    const auto total = back.empty(gain.shape());
    const auto slope = back.empty(gain.shape());
    by_rows(back.device(), rows, cols, formula::sum_columns_into(total.writable().data, dy.value),
            formula::sum_columns_into(slope.writable().data, dy.value * normalised));
    const auto explained =
        (per_column(total.data()) + normalised * per_column(slope.data())) * (1 / static_cast<double>(rows));
    dx.give(back, dy.then((dy.value - explained) * per_column(gain.data()) * per_column(inverse_deviation.data()),
                          std::move(kept)));
    back.give(gain.gradient, slope);
    back.give(dshift, total);
  };
  return detail::defer(ctx, x.extents, x.forward.then(value, std::array{mean, inverse_deviation, gain, shift}),
                       {tracked}, std::move(backward));
}

}  // namespace lazy

/// Computes `(x - mean) / sqrt(variance + epsilon) * gain + shift` for each channel, as `F.batch_norm` but with the
/// channels last.
///
/// Training uses the mean and the biased variance of all the rows of `x`, and moves the running statistics toward that
/// mean and the unbiased variance. Inference uses the running statistics, and does not change them.
/// \param x `[..., channels]`. In inference it may be overwritten if it is the last handle; in training it never is.
/// \param gain `[1, channels]`, PyTorch's `weight`.
/// \param shift `[1, channels]`, PyTorch's `bias`.
/// \param running_mean `[channels]`.
/// \param running_variance `[channels]`.
/// \param options The momentum and epsilon.
/// \returns The shape of `x`.
/// \throws error in training, if `x` has fewer than two rows or the context is frozen.
template <backend B, std::size_t Rank, pass<B> C>
tensor<B, Rank> batch_norm(C& ctx, tensor<B, Rank> x, const tensor<B, 2>& gain, const tensor<B, 2>& shift,
                           parameter<B>& running_mean, parameter<B>& running_variance,
                           batch_norm_options options = {}) {
  return lazy::evaluate(ctx, lazy::batch_norm(ctx, std::move(x), gain, shift, running_mean, running_variance, options));
}

}  // namespace anomlet::ops

#pragma once

#include <anomlet/ops/elementwise.hpp>
#include <anomlet/ops/reduce.hpp>
#include <numbers>

/// Latent variables with uncertainty, as in a variational autoencoder.
namespace anomlet::latent {

/// Independent normal variables, each with its own mean and log-variance.
///
/// `sample` and `kl_divergence` count a log-variance above 40 as 40, so that losses and gradients stay finite in
/// float32.
template <backend B, std::size_t Rank>
struct gaussian {
  tensor<B, Rank> mean;          ///< Of any shape.
  tensor<B, Rank> log_variance;  ///< The natural logarithm of the variance, of the same shape.
};

namespace detail {

/// `exp(power * min(x, 40))`. The bound keeps losses and their squares within float32. Above it the gradient is that at
/// 40 and not zero, so that it still pulls x back down.
struct bounded_exp {
  double power;
  [[nodiscard]] auto value(auto x) const { return formula::exp(power * at_most(x, 40)); }
  [[nodiscard]] auto chain_from_output(auto y, auto dy) const { return power * y * dy; }
};

}  // namespace detail

/// Draws a sample that gradients can pass through (the reparameterisation trick; PyTorch's `Normal.rsample`).
///
/// In training it is `mean + noise * epsilon * exp(log_variance / 2)`, for a standard normal epsilon from the context's
/// random numbers. In inference it is the mean.
///
/// \param distribution The means and log-variances.
/// \param noise A factor on the deviation; 0 turns sampling off.
/// \returns A tensor of the mean's shape.
template <backend B, std::size_t Rank, pass<B> C>
tensor<B, Rank> sample(C& ctx, const gaussian<B, Rank>& distribution, double noise = 1) {
  if constexpr (C::is_training) {
    if (noise != 0) {
      // Box-Muller. The root's argument can round to just below zero.
      const auto radius = formula::sqrt(at_least(-2 * formula::log(1 - ctx.noise()), 0));
      const auto epsilon = noise * radius * formula::cos(2 * std::numbers::pi * ctx.noise());
      const auto& [mean, log_variance] = distribution;
      require(mean.shape() == log_variance.shape(), "sample: the mean is ", mean.shape(), " but the log-variance ",
              log_variance.shape());
      const detail::bounded_exp deviation{0.5};
      const auto offsets = ctx.empty(mean.shape());
      auto y = ctx.evaluate(mean.shape(),
                            storing(offsets.writable(), deviation.value(each(log_variance)) * epsilon) + each(mean));
      ctx.record(y, {mean.gradient, log_variance.gradient},
                 [deviation, offsets, d_mean = mean.gradient, d_log = log_variance.gradient](auto& back, auto dy) {
                   // The offsets are proportional to the deviation, so its rule holds for them too.
                   back.give(d_log, deviation.chain_from_output(each(offsets), each(dy)));
                   back.give(d_mean, dy);
                 });
      return y;
    }
  }
  return distribution.mean;
}

/// Says how `kl_divergence` reduces over time.
///
/// Required: `double operator()(index_t length) const`, the factor on the mean over all axes, given the length of the
/// time axis.
///
/// `mean_over_time` and `sum_over_time` model it.
template <class R>
concept kl_reduction = requires(const R reduction, index_t length) {
  { reduction(length) } -> std::convertible_to<double>;
};

/// Takes the mean over every axis, as in UR-DMU's paper.
struct mean_over_time {
  /// Returns 1.
  constexpr double operator()(index_t) const { return 1; }
};

/// Takes the sum over time and the mean over the other axes, as in UR-DMU's released code.
struct sum_over_time {
  /// Returns `length`.
  constexpr double operator()(index_t length) const { return static_cast<double>(length); }
};

/// The Kullback-Leibler divergence from the standard normal: `(mean^2 + variance - log_variance - 1) / 2`, reduced to
/// one number.
///
/// \param distribution Means and log-variances of shape `[..., time, width]`.
/// \param reduction Whether time is averaged or summed. The other axes are averaged.
/// \throws error if the two shapes differ.
template <backend B, std::size_t Rank, kl_reduction Reduction = mean_over_time>
  requires(Rank >= 2)
tensor<B, 0> kl_divergence(pass<B> auto& ctx, const gaussian<B, Rank>& distribution, Reduction reduction = {}) {
  require(distribution.mean.shape() == distribution.log_variance.shape(), "kl_divergence: the mean is ",
          distribution.mean.shape(), " but the log-variance ", distribution.log_variance.shape());
  const auto variance = detail::bounded_exp{1}.value(each(distribution.log_variance));
  const double factor =
      reduction(distribution.mean.extent(Rank - 2)) / (2 * static_cast<double>(distribution.mean.size()));
  const auto twice =
      ctx.sum_rows(distribution.mean.shape(), formula::square(each(distribution.mean)) +
                                                  (variance - 1 - at_most(each(distribution.log_variance), 40)));
  auto total = ops::sum<0>(ctx, ops::flatten(ctx, twice.detached()), factor);
  ctx.record(total, {distribution.mean.gradient, distribution.log_variance.gradient},
             [distribution, variance, factor](auto& back, auto dy) {
               const auto slope = factor * formula::scalar(dy.data());
               back.give(distribution.mean.gradient, 2 * each(distribution.mean) * slope);
               back.give(distribution.log_variance.gradient, (variance - 1) * slope);
             });
  return total;
}

}  // namespace anomlet::latent

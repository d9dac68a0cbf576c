#pragma once

#include <anomlet/ops/elementwise.hpp>
#include <anomlet/ops/reduce.hpp>
#include <numbers>

namespace anomlet::latent {

/// Independent normal variables, each with its own mean and log-variance.
template <backend B, std::size_t Rank>
struct gaussian {
  tensor<B, Rank> mean;
  tensor<B, Rank> log_variance;
};

namespace detail {

/// exp(power * x), with x taken as 40 where it is larger. Losses and their squares then stay within float32, and the
/// slope there still pulls x back down.
struct bounded_exp {
  double power;
  [[nodiscard]] auto value(auto x) const { return formula::exp(power * at_most(x, 40)); }
  [[nodiscard]] auto chain_from_output(auto y, auto dy) const { return power * y * dy; }
};

}  // namespace detail

/// In training, mean + noise * epsilon * deviation for a standard normal epsilon, with gradients to both the mean and
/// the log-variance. In inference, the mean.
template <backend B, std::size_t Rank, pass<B> C>
tensor<B, Rank> sample(C& ctx, const gaussian<B, Rank>& from, double noise = 1) {
  if constexpr (C::is_training) {
    if (noise != 0) {
      // Box-Muller. The root's argument can round to just below zero.
      const auto radius = formula::sqrt(at_least(-2 * formula::log(1 - ctx.noise()), 0));
      const auto epsilon =
          ctx.evaluate(from.mean.shape(), noise * radius * formula::cos(2 * std::numbers::pi * ctx.noise()));
      return ops::add(ctx, ops::multiply(ctx, ops::map(ctx, detail::bounded_exp{0.5}, from.log_variance), epsilon),
                      from.mean);
    }
  }
  return from.mean;
}

/// Gives the factor on the mean divergence of [..., time, width], from the length.
template <class R>
concept kl_reduction = requires(const R reduction, index_t length) {
  { reduction(length) } -> std::convertible_to<double>;
};

/// The mean over every axis, as in UR-DMU's paper.
struct mean_over_time {
  constexpr double operator()(index_t) const { return 1; }
};

/// The sum over time and the mean over the rest, as in the released code.
struct sum_over_time {
  constexpr double operator()(index_t length) const { return static_cast<double>(length); }
};

/// The Kullback-Leibler divergence from the standard normal: (mean^2 + variance - log variance - 1) / 2, reduced.
template <backend B, std::size_t Rank, kl_reduction Reduction = mean_over_time>
  requires(Rank >= 2)
tensor<B, 0> kl_divergence(pass<B> auto& ctx, const gaussian<B, Rank>& of, Reduction reduction = {}) {
  require(of.mean.shape() == of.log_variance.shape(), "kl_divergence: the mean is ", of.mean.shape(),
          " but the log-variance ", of.log_variance.shape());
  const auto variance = detail::bounded_exp{1}.value(each(of.log_variance));
  auto twice = ctx.sum_rows(of.mean.shape(),
                            formula::square(each(of.mean)) + (variance - 1 - at_most(each(of.log_variance), 40)));
  ctx.record(twice, {of.mean.gradient, of.log_variance.gradient}, [of, variance](auto& back, auto dy) {
    const auto by_row = back.reshaped(dy, shape{dy.size()});
    back.give(of.mean.gradient, 2 * each(of.mean) * formula::per_row(by_row.data()));
    back.give(of.log_variance.gradient, (variance - 1) * formula::per_row(by_row.data()));
  });
  return ops::scale(ctx, ops::mean_all(ctx, twice),
                    reduction(of.mean.extent(Rank - 2)) / (2 * static_cast<double>(of.mean.cols())));
}

}  // namespace anomlet::latent

#pragma once

#include <anomlet/nn/initialiser.hpp>
#include <anomlet/ops/standardise.hpp>

namespace anomlet::nn {

/// (x - mean) * factor over [..., channels], by statistics that are set once and saved with the weights.
template <backend B>
struct standardise {
  parameter<B> mean;
  parameter<B> factor;

  explicit standardise(index_t channels)
      : mean(filled<B>(channels, 0, parameter<B>::role::statistic)),
        factor(filled<B>(channels, 1, parameter<B>::role::statistic)) {}

  template <std::size_t Rank>
  tensor<B, Rank> operator()(pass<B> auto& ctx, const tensor<B, Rank>& x) const {
    return ops::standardise(ctx, x, mean.values(), factor.values());
  }

  void visit(auto member) {
    member("mean", mean);
    member("factor", factor);
  }
};

}  // namespace anomlet::nn

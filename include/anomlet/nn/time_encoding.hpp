#pragma once

#include <anomlet/nn/initialiser.hpp>
#include <anomlet/ops/periodic.hpp>

namespace anomlet::nn {

/// cos(w t + b), from times[rows] to [rows, width]. The rates w start from 1 to 1e-9, evenly in the exponent.
template <backend B>
struct time_encoding {
  using role = typename parameter<B>::role;
  parameter<B> rate;
  parameter<B> offset;

  /// With `role::statistic` the rates stay as they start.
  explicit time_encoding(index_t width, role rates = role::learned)
      : rate({width, 1}, rates), offset(filled<B>(width, 0)) {
    std::vector<typename B::scalar> values;
    for (index_t i = 0; i < width; ++i) {
      const double exponent = -9.0 * static_cast<double>(i) / static_cast<double>(std::max<index_t>(width - 1, 1));
      values.push_back(static_cast<float>(std::pow(10.0, exponent)));
    }
    rate.write_stored(values);
  }

  tensor<B, 2> operator()(pass<B> auto& ctx, std::span<const double> times) const {
    return ops::cosine_encoding(ctx, times, ctx.use(rate), ctx.use(offset));
  }

  void visit(auto member) {
    member("weight", rate);
    member("bias", offset);
  }
};

}  // namespace anomlet::nn

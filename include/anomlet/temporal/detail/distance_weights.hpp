#pragma once

#include <anomlet/ops/distance_mix.hpp>

namespace anomlet::temporal::detail {

/// Local attention with its policies reduced to values. It keeps the table of weights on the device.
template <backend B>
class distance_weights {
  using T = typename B::scalar;

 public:
  /// `geometric` says that each weight is a fixed multiple of the one before, so that a recursion can apply them.
  distance_weights(const auto& decay, bool geometric, ops::window reach, ops::weights_sum_to_one sums)
      : window_(reach), sums_(sums) {
    const index_t radius = decay.radius();
    require(radius >= 0 && radius <= 1 << 23, "local_attention: the decay's radius is ", radius,
            "; it must be from 0 to 2^23");
    // The weight at each distance, and then the running sum of those from distance 1 on.
    std::vector<T> table(static_cast<std::size_t>(2 * (radius + 1)));
    double sum = 0;
    for (index_t distance = 0; distance <= radius; ++distance) {
      const double weight = decay(distance);
      require(std::isfinite(weight) && (distance == 0 ? weight > 0 : weight >= 0),
              "local_attention: the weight at distance ", distance, " is ", weight,
              "; weights must be finite, none negative, and the first above 0");
      sum += distance > 0 ? weight : 0;
      table[static_cast<std::size_t>(distance)] = static_cast<T>(weight);
      table[static_cast<std::size_t>(radius + 1 + distance)] = static_cast<T>(sum);
    }
    table_.reserve(table.size());
    table_.write(table);
    profile_ = {table_.data(), table_.data() + radius + 1, radius, geometric ? table[1] : T{0}};
  }

  [[nodiscard]] ops::window window() const { return window_; }

  template <std::size_t Rank, gemm_element<B> Element>
  tensor<B, Rank> operator()(pass<B> auto& ctx, const tensor<B, Rank, Element>& x) const {
    return ops::distance_mix(ctx, x, profile_, sums_, window_);
  }

 private:
  ops::window window_;
  ops::weights_sum_to_one sums_;
  buffer<B, T> table_;
  ops::distance_profile<T> profile_{};
};

}  // namespace anomlet::temporal::detail

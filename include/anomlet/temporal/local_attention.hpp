#pragma once

#include <anomlet/ops/distance_mix.hpp>
#include <anomlet/temporal/look_ahead.hpp>
#include <numbers>

namespace anomlet::temporal {

/// Gives the weight at each distance from 0 to `radius()`, beyond which it is zero. It runs once, on the host.
template <class D>
concept distance_decay = requires(const D decay, index_t distance) {
  { decay(distance) } -> std::convertible_to<double>;
  { decay.radius() } -> std::convertible_to<index_t>;
};

/// exp(-distance / scale). It runs as a recursion, so its cost does not depend on the scale.
struct exponential {
  double scale = std::numbers::e;

  double operator()(index_t distance) const { return std::exp(-static_cast<double>(distance) / scale); }
  [[nodiscard]] index_t radius() const {
    require(scale >= 0.1 && scale <= 1e5, "exponential: the scale is ", scale, "; it must be from 0.1 to 100000");
    return 16 + static_cast<index_t>(40 * scale);  // from there on, the weights are below a double's rounding
  }
};

template <class N>
concept normalisation = std::same_as<decltype(N::sums), const ops::weights_sum_to_one>;

/// Each output is a weighted mean of the inputs, as in UR-DMU's paper.
struct by_row {
  static constexpr auto sums = ops::weights_sum_to_one::by_row;
};

/// Each input is shared out in full, as in the released code. Outputs near the ends then shrink or grow.
struct by_column {
  static constexpr auto sums = ops::weights_sum_to_one::by_column;
};

/// Attention whose weights depend on distance alone: y[i] = sum over j of decay(|i - j|) x[j], normalised, over
/// [..., time, width]. It has no parameters. Exponential decay costs O(time); any other O(time * radius).
template <backend B, distance_decay Decay = exponential, normalisation Norm = by_row, look_ahead Ahead = full>
class local_attention {
  using T = typename B::scalar;

 public:
  explicit local_attention(Decay decay = {}, Ahead ahead = {}, ops::weights_sum_to_one sums = Norm::sums)
      : window_(ahead.window()), sums_(sums) {
    const index_t radius = decay.radius();
    require(radius >= 0 && radius <= 1 << 23, "local_attention: the decay's radius is ", radius,
            "; it must be from 0 to 2^23");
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
    profile_ = {table_.data(), table_.data() + radius + 1, radius, std::same_as<Decay, exponential> ? table[1] : T{0}};
  }

  [[nodiscard]] ops::window window() const { return window_; }

  template <std::size_t Rank>
  tensor<B, Rank> operator()(pass<B> auto& ctx, const tensor<B, Rank>& x) const {
    return ops::distance_mix(ctx, x, profile_, sums_, window_);
  }

 private:
  ops::window window_;
  ops::weights_sum_to_one sums_;
  buffer<B, T> table_;
  ops::distance_profile<T> profile_{};
};

}  // namespace anomlet::temporal

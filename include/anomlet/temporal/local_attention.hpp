#pragma once

#include <anomlet/ops/distance_mix.hpp>
#include <anomlet/temporal/detail/distance_weights.hpp>
#include <anomlet/temporal/look_ahead.hpp>
#include <numbers>

/// Blocks that mix information along time.
///
/// Their input is `[..., time, width]`, for any length from 1. They take no lengths of padded sequences, so padding is
/// read like any other step.
namespace anomlet::temporal {

/// Says how the weight of `local_attention` falls with distance. It is tabulated once, on the host.
///
/// Required:
/// - `double operator()(index_t distance) const`: the weight, finite and not negative, and above 0 at distance 0.
/// - `index_t radius() const`: the largest distance that has a weight, from 0 to 2^23.
///
/// `exponential` models it.
///
/// \code
/// struct triangle {
///   double operator()(index_t distance) const { return static_cast<double>(5 - distance); }
///   index_t radius() const { return 4; }
/// };
/// \endcode
template <class D>
concept distance_decay = requires(const D decay, index_t distance) {
  { decay(distance) } -> std::convertible_to<double>;
  { decay.radius() } -> std::convertible_to<index_t>;
};

/// The decay `exp(-distance / scale)`. It is applied by a recursion, so its cost does not depend on the scale.
struct exponential {
  double scale = std::numbers::e;  ///< In steps, from 0.1 to 100000. The default is that of UR-DMU's released code.

  /// The weight at `distance`.
  double operator()(index_t distance) const { return std::exp(-static_cast<double>(distance) / scale); }

  /// The distance beyond which the weights are too small to change a sum of doubles.
  /// \throws error if the scale is out of range.
  [[nodiscard]] index_t radius() const {
    require(scale >= 0.1 && scale <= 1e5, "exponential: the scale is ", scale, "; it must be from 0.1 to 100000");
    return 16 + static_cast<index_t>(40 * scale);
  }
};

/// Says along which axis the matrix of local weights sums to one.
///
/// Required: `static constexpr ops::weights_sum_to_one sums`.
///
/// `by_row` and `by_column` model it.
template <class N>
concept normalisation = std::same_as<decltype(N::sums), const ops::weights_sum_to_one>;

/// Each output is a weighted mean of the inputs, as in UR-DMU's paper.
struct by_row {
  static constexpr auto sums = ops::weights_sum_to_one::by_row;  ///< What `ops::distance_mix` is told.
};

/// Each input is shared out in full among the outputs, as in UR-DMU's released code. Outputs near the ends then shrink
/// or grow. The weights depend on where the sequence ends, so it cannot be scored step by step.
struct by_column {
  static constexpr auto sums = ops::weights_sum_to_one::by_column;  ///< What `ops::distance_mix` is told.
};

/// Attention whose weights depend on distance alone: `y[i] = sum over j of A[i, j] x[j]`, where `A[i, j]` is
/// `decay(|i - j|)` within the window, normalised. It has no parameters, and also serves to smooth scores.
///
/// `A` is never formed. Exponential decay costs O(time); any other decay, and a limited side of the window, cost
/// O(time * radius).
///
/// \tparam Decay How the weights fall with distance.
/// \tparam Norm Whether the rows or the columns of `A` sum to one.
/// \tparam Ahead Which steps each step may read.
///
/// \code
/// const temporal::local_attention<B, temporal::exponential, temporal::by_row, temporal::causal> smooth({.scale = 4});
/// const tensor<B, 3> y = smooth(ctx, x);
/// \endcode
template <backend B, distance_decay Decay = exponential, normalisation Norm = by_row, look_ahead Ahead = full>
class local_attention {
 public:
  /// Tabulates the weights.
  /// \param decay The weight at each distance.
  /// \param ahead The window.
  /// \throws error if the radius or a weight is out of range; see `distance_decay`.
  explicit local_attention(Decay decay = {}, Ahead ahead = {})
      : weights_(decay, std::same_as<Decay, exponential>, ahead.window(), Norm::sums) {}

  /// The steps that each step reads.
  [[nodiscard]] ops::window window() const { return weights_.window(); }

  /// Maps `x[..., time, width]` to the same shape. In training, this object must outlive the backward pass.
  /// \throws needs_whole_sequence if it is run step by step with `by_column`.
  template <std::size_t Rank, gemm_element<B> Element>
  tensor<B, Rank> operator()(pass<B> auto& ctx, const tensor<B, Rank, Element>& x) const {
    return weights_(ctx, x);
  }

 private:
  detail::distance_weights<B> weights_;
};

}  // namespace anomlet::temporal

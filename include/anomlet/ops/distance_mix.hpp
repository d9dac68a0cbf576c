#pragma once

#include <anomlet/autograd/custom_op.hpp>
#include <anomlet/ops/detail/dense_mix.hpp>
#include <anomlet/ops/distance_profile.hpp>
#include <anomlet/ops/history_window.hpp>

namespace anomlet::ops {

/// How `distance_mix` normalises its matrix of weights.
enum class weights_sum_to_one : std::uint8_t {
  by_row,     ///< Each output is a weighted mean of the inputs.
  by_column,  ///< Each input is shared out in full among the outputs.
};

/// Mixes along time with weights that depend only on distance: `y = A x`, where `A[i, j]` is the normalised weight at
/// distance `abs(i - j)` inside the window, and 0 outside it.
///
/// Time and memory are linear in the length. An unlimited side of an exponential profile is computed by a recursion;
/// any other side is a direct sum over its distances. `A` is formed only up to `backend_tuning::dense_mix_length`.
/// \param x `[..., time, width]`, not empty, of scalars or factors.
/// \param profile The weights. Their memory must outlive the backward pass, and they get no gradient.
/// \param scaling Whether the rows or the columns of `A` sum to one.
/// \param reach The inputs that each output may see. By default it sees them all.
/// \returns The shape of `x`.
/// \throws needs_whole_sequence in step-by-step scoring, if either side of `reach` is unlimited or `scaling` is
///   `by_column`.
template <backend B, std::size_t Rank, pass<B> C, gemm_element<B> Element>
  requires(Rank >= 2)
tensor<B, Rank> distance_mix(C& ctx, const tensor<B, Rank, Element>& x, distance_profile<typename B::scalar> profile,
                             weights_sum_to_one scaling, window reach = {}) {
  using T = typename B::scalar;
  require(x.size() > 0, "distance_mix: the input ", x.shape(), " is empty");
  require(reach.ahead >= 0 && reach.behind >= 0, "distance_mix: a window cannot be negative");
  const bool by_column = scaling == weights_sum_to_one::by_column;
  if constexpr (!C::is_training) {
    if (ctx.history()) {
      if (by_column) throw needs_whole_sequence("weights that sum to one by column depend on the sequence's end");
      const history_window<B> seen(ctx, detail::converted<T>(ctx, x.matrix()), reach);
      const auto weights = ctx.empty(seen.present().shape());
      ctx.device().for_each(
          x.rows(), 1, detail::window_weights<T>{weights.writable(), seen.present().values(), profile, reach.behind});
      return ctx.reshaped(seen.mix(ctx, weights, x.cols()), x.shape());
    }
  }
  const index_t length = x.extent(Rank - 2);
  detail::inverse_weight_sums<T> normaliser{nullptr, profile, by_column ? reach.mirrored() : reach, length};
  if constexpr (B::tuning.dense_mix_length > 0) {
    // A few channels, such as a column of scores, would gain nothing for the rounding of a product.
    if (length <= B::tuning.dense_mix_length && x.cols() >= 16)
      return detail::mix_by_product(ctx, x, normaliser, reach, by_column);
  }

  const auto factors = ctx.empty(shape{length});
  normaliser.out = factors.writable().data;
  ctx.device().for_each(length, 1, normaliser);
  auto y =
      detail::mix_by_distance(ctx, detail::converted<T>(ctx, x), length, profile, reach, factors.data(), by_column);
  ctx.record(y, {x.gradient}, [=, dx = x.gradient](auto& back, auto dy) {
    back.give(dx, detail::mix_by_distance(back, dy, length, profile, reach.mirrored(), factors.data(), !by_column));
  });
  return y;
}

}  // namespace anomlet::ops

#pragma once

#include <anomlet/ops/detail/attention_map.hpp>
#include <anomlet/ops/history_window.hpp>
#include <anomlet/ops/reduce.hpp>
#include <anomlet/ops/window.hpp>
#include <limits>

namespace anomlet::ops {

/// Computes multi-head self-attention, `softmax(Q Kᵀ / sqrt(width / heads)) V` for each head, as
/// `F.scaled_dot_product_attention` with no dropout.
///
/// It works on tiles, even for the backward pass, so memory is linear in the length. On a GPU, `[time, time]` maps that
/// together fit in one tile are computed at once, and kept for the backward pass.
///
/// \code
/// const auto qkv = ops::linear(ctx, x, ctx.use(to_qkv));                  // [batch, time, 3 * width]
/// const auto y = ops::attention(ctx, qkv, 4, {.behind = 31, .ahead = 0});  // [batch, time, width]
/// \endcode
///
/// \param qkv `[..., time, 3 * width]`: the queries, keys and values side by side, each with its heads side by side.
/// \param heads The number of heads, which must divide `width`.
/// \param reach The keys that each query may see. By default it sees them all.
/// \returns `[..., time, width]`, with the heads side by side.
/// \throws needs_whole_sequence in step-by-step scoring, if either side of `reach` is unlimited.
template <backend B, std::size_t Rank, pass<B> C>
  requires(Rank >= 2)
tensor<B, Rank> attention(C& ctx, const tensor<B, Rank>& qkv, index_t heads, window reach = {}) {
  using T = typename B::scalar;
  using formula::per_row;
  const detail::attention_tile layout = detail::attention_layout("attention", qkv, heads, reach);
  if constexpr (!C::is_training) {
    if (ctx.history()) {
      const history_window<B> seen(ctx, qkv.matrix(), reach);
      const auto scores = seen.products(ctx, heads, layout.scale());
      const detail::repeated_rows<T> present{{}, seen.present().values(), heads};
      const auto shares = softmax(ctx, ctx.evaluate_over(scores, where(present > 0, each(scores), -1e30)));
      return ctx.reshaped(seen.mix(ctx, shares, layout.width), qkv.shape().with(Rank - 1, layout.width));
    }
  }
  if constexpr (B::tuning.retain_attention) {
    if (qkv.rows() * heads * layout.length <= B::tuning.attention_tile)
      return detail::attend_with_whole_maps(ctx, qkv, layout);
  }

  const index_t sequences = qkv.shape().span(0, Rank - 2);
  auto y = ctx.empty(qkv.shape().with(Rank - 1, layout.width));
  // Each row's largest score and sum of exponentials, in the order of the tiles.
  const auto peaks = ctx.empty(shape{qkv.rows() * heads});
  const auto sums = ctx.empty(peaks.shape());

  layout.for_each(sequences, B::tuning.attention_tile, [&](const detail::attention_tile& tile) {
    const auto weights = tile.scores(ctx, qkv.values());
    T* const peak = peaks.writable().data + tile.rows_before;
    T* const sum = sums.writable().data + tile.rows_before;
    const auto exponentials = formula::exp(each(weights) - per_row(peak));
    const auto weigh = [&](auto scores, auto shares) {
      by_rows(ctx.device(), weights.rows(), tile.keys, max_into(peak, scores),
              sum_into(sum, storing(weights.writable(), shares)));
    };
    if (tile.has_mask()) {
      weigh(tile.masked(each(weights), -std::numeric_limits<double>::infinity()), tile.masked(exponentials, 0));
    } else {
      weigh(each(weights), exponentials);
    }
    tile.mix_values(ctx, weights, qkv.values(), y.writable());
    ctx.device().for_each(weights.rows(), tile.head_width, detail::divide_rows<T>{tile.at_queries(y.writable()), sum});
  });

  ctx.record(y, {qkv.gradient}, [=, y = y.matrix()](auto& back, auto dy) {
    const view<T> dqkv = back.zeroed_grad_buffer(qkv.gradient);
    layout.for_each(sequences, B::tuning.attention_tile, [&](const detail::attention_tile& tile) {
      const auto weights = tile.scores(back, qkv.values());
      const auto exponentials = formula::exp(each(weights) - per_row(peaks.data() + tile.rows_before));
      assign(back.device(), weights.writable(), tile.masked(exponentials / per_row(sums.data() + tile.rows_before), 0));
      const auto d_out = tile.at_queries(dy.values());
      const auto expected = back.sum_rows(
          shape{weights.rows(), tile.head_width},
          detail::band_elements<T>{{}, d_out} * detail::band_elements<T>{{}, tile.at_queries(y.values())});
      const auto d_scores = tile.compare(back, d_out, tile.at_keys(qkv.values(), 2), 1);
      assign(back.device(), d_scores.writable(),
             each(weights) * (each(d_scores) - per_row(expected.data())) * tile.scale());

      tile.add_gradients(back, weights, d_scores, qkv.values(), dy.values(), dqkv);
    });
  });
  return y;
}

}  // namespace anomlet::ops

#pragma once

#include <anomlet/ops/detail/attention_tile.hpp>
#include <limits>

namespace anomlet::ops::detail {

/// Computes `ops::attention` a tile at a time. The backward pass computes each tile's scores again.
template <backend B, std::size_t Rank, pass<B> C>
tensor<B, Rank> attend_in_tiles(C& ctx, const tensor<B, Rank>& qkv, const attention_tile& layout) {
  using T = typename B::scalar;
  using formula::per_row;
  const index_t heads = layout.width / layout.head_width;
  const index_t sequences = qkv.shape().span(0, Rank - 2);
  auto y = ctx.empty(qkv.shape().with(Rank - 1, layout.width));
  // Each row's largest score and sum of exponentials, in the order of the tiles.
  const auto peaks = ctx.empty(shape{qkv.rows() * heads});
  const auto sums = ctx.empty(peaks.shape());

  layout.for_each(sequences, B::tuning.attention_tile, [&](const attention_tile& tile) {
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
    ctx.device().for_each(weights.rows(), tile.head_width, divide_rows<T>{tile.at_queries(y.writable()), sum});
  });

  ctx.record(y, {qkv.gradient}, [=, y = y.matrix()](auto& back, auto dy) {
    const view<T> dqkv = back.zeroed_grad_buffer(qkv.gradient);
    layout.for_each(sequences, B::tuning.attention_tile, [&](const attention_tile& tile) {
      const auto weights = tile.scores(back, qkv.values());
      const auto exponentials = formula::exp(each(weights) - per_row(peaks.data() + tile.rows_before));
      assign(back.device(), weights.writable(), tile.masked(exponentials / per_row(sums.data() + tile.rows_before), 0));
      const auto d_out = tile.at_queries(dy.values());
      const auto expected =
          back.sum_rows(shape{weights.rows(), tile.head_width},
                        band_elements<T>{{}, d_out} * band_elements<T>{{}, tile.at_queries(y.values())});
      const auto d_scores = tile.compare(back, d_out, tile.at_keys(qkv.values(), 2), 1);
      assign(back.device(), d_scores.writable(),
             each(weights) * (each(d_scores) - per_row(expected.data())) * tile.scale());

      tile.add_gradients(back, weights, d_scores, qkv.values(), dy.values(), dqkv);
    });
  });
  return y;
}

}  // namespace anomlet::ops::detail

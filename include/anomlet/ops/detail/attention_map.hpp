#pragma once

#include <anomlet/ops/detail/attention_tile.hpp>
#include <anomlet/ops/detail/softmax.hpp>
#include <anomlet/ops/lazy.hpp>
#include <limits>

// Attention that holds the maps of all its sequences and heads at once, and keeps them for the backward pass.
namespace anomlet::ops::detail {

/// A product for each head of each sequence. A batch has one stride, so it runs over the sequences or over the heads,
/// whichever are more, and there is a call of `gemm` for each of the others.
struct head_products {
  index_t sequences, heads, length, head_width;

  [[nodiscard]] index_t calls() const { return std::min(sequences, heads); }
  [[nodiscard]] index_t batch() const { return std::max(sequences, heads); }

  /// One call's matrices of `[length, head_width]` in `x[sequences * length, heads * head_width]`.
  template <class T>
  [[nodiscard]] batched_matrix<T> heads_of(view<T> x, index_t call) const {
    const index_t sequence = length * x.stride;
    return heads <= sequences ? batched_matrix<T>{x.data + call * head_width, x.stride, sequence}
                              : batched_matrix<T>{x.data + call * sequence, x.stride, head_width};
  }
  /// One call's maps of `[length, length]`.
  template <class T>
  [[nodiscard]] batched_matrix<T> maps_of(view<T> maps, index_t call) const {
    return maps.row_range(call * batch() * length, batch() * length).stack(length);
  }

  /// Returns the maps `factor * a b'`.
  template <backend B, class Factor>
  [[nodiscard]] tensor<B, 2> compare(workspace<B>& ctx, view<Factor> a, view<Factor> b, double factor) const {
    auto maps = ctx.empty(shape{sequences * heads * length, length}, round_up(length, 8) - length);
    for (index_t call = 0; call < calls(); ++call) {
      ctx.device().gemm({length, length, head_width, batch(), factor}, heads_of(a, call), heads_of(b, call).transpose(),
                        maps_of(maps.writable(), call));
    }
    return maps;
  }

  struct mixing {
    bool transpose_maps = false;
    double factor = 1;
    bool accumulate = false;
  };
  /// Writes `factor * maps x` to `out`.
  template <backend B, class Factor, class Out>
  void mix(B& device, view<Factor> maps, view<Factor> x, view<Out> out, mixing how) const {
    for (index_t call = 0; call < calls(); ++call) {
      const auto weights = maps_of(maps, call);
      device.gemm({length, head_width, length, batch(), how.factor, how.accumulate},
                  how.transpose_maps ? weights.transpose() : weights, heads_of(x, call), heads_of(out, call));
    }
  }
};

/// Room for a function of `maps` as factors: the maps themselves, if they have that type.
template <backend B>
tensor<B, 2, factor_t<B>> factors_over(workspace<B>& ctx, const tensor<B, 2>& maps) {
  if constexpr (std::same_as<factor_t<B>, typename B::scalar>) {
    return maps;
  } else {
    return ctx.template empty_of<factor_t<B>>(maps.shape());
  }
}

/// Computes `ops::attention` with one pass over the maps forward, and one back.
template <backend B, std::size_t Rank, class Element, pass<B> C>
tensor<B, Rank, Element> attend_with_whole_maps(C& ctx, const tensor<B, Rank, Element>& input, attention_tile layout) {
  const head_products products{input.shape().span(0, Rank - 2), layout.width / layout.head_width, layout.length,
                               layout.head_width};
  const auto part = [width = layout.width](auto matrix, index_t which) {
    return matrix.column_range(which * width, width);
  };
  const auto qkv = lazy::as_factor(ctx, input);
  layout.queries = layout.length;

  const auto scores = products.compare(ctx, part(qkv.values(), 0), part(qkv.values(), 1), layout.scale());
  const auto shares = factors_over(ctx, scores);
  softmax_rows(ctx, layout.masked(each(scores), -std::numeric_limits<double>::infinity()), shares.writable());
  auto y = ctx.template empty_of<Element>(input.shape().with(Rank - 1, layout.width));
  products.mix(ctx.device(), shares.values(), part(qkv.values(), 2), y.writable(), {});

  ctx.record_product(
      y, {qkv.gradient}, [products, part, qkv, shares, scale = layout.scale()](auto& back, const auto& gradient) {
        const auto dy = lazy::as_factor(back, gradient);
        const auto d_shares = products.compare(back, dy.values(), part(qkv.values(), 2), 1);
        const auto d_scores = factors_over(back, d_shares);
        softmax_backward(back, shares.values(), d_shares.values(), d_scores.writable());
        back.write_gradient(qkv.gradient, [&](auto dqkv, bool accumulate) {
          products.mix(back.device(), d_scores.values(), part(qkv.values(), 1), part(dqkv, 0),
                       {false, scale, accumulate});
          products.mix(back.device(), d_scores.values(), part(qkv.values(), 0), part(dqkv, 1),
                       {true, scale, accumulate});
          products.mix(back.device(), shares.values(), dy.values(), part(dqkv, 2), {true, 1, accumulate});
        });
      });
  return y;
}

}  // namespace anomlet::ops::detail

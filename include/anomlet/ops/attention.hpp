#pragma once

#include <anomlet/ops/detail/attention_in_tiles.hpp>
#include <anomlet/ops/detail/attention_map.hpp>
#include <anomlet/ops/history_window.hpp>
#include <anomlet/ops/reduce.hpp>
#include <anomlet/ops/window.hpp>

namespace anomlet::ops {

namespace detail {

/// Computes one step of `ops::attention`, from the context's history.
template <backend B, std::size_t Rank>
tensor<B, Rank> attend_to_history(inference<B>& ctx, const tensor<B, Rank>& qkv, const attention_tile& layout) {
  const index_t heads = layout.width / layout.head_width;
  const history_window<B> seen(ctx, qkv.matrix(), layout.reach);
  const auto scores = seen.products(ctx, heads, layout.scale());
  const repeated_rows<typename B::scalar> present{{}, seen.present().values(), heads};
  const auto shares = softmax(ctx, ctx.evaluate_over(scores, where(present > 0, each(scores), -1e30)));
  return ctx.reshaped(seen.mix(ctx, shares, layout.width), qkv.shape().with(Rank - 1, layout.width));
}

}  // namespace detail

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
///   If it holds factors (see `linear_as_factor`), so does the result.
/// \param heads The number of heads, which must divide `width`.
/// \param reach The keys that each query may see. By default it sees them all.
/// \returns `[..., time, width]`, with the heads side by side.
/// \throws needs_whole_sequence in step-by-step scoring, if either side of `reach` is unlimited.
template <backend B, std::size_t Rank, pass<B> C, gemm_element<B> Element>
  requires(Rank >= 2)
tensor<B, Rank, Element> attention(C& ctx, const tensor<B, Rank, Element>& qkv, index_t heads, window reach = {}) {
  const detail::attention_tile layout = detail::attention_layout("attention", qkv, heads, reach);
  const auto scalars = [&] { return detail::converted<typename B::scalar>(ctx, qkv); };
  if constexpr (!C::is_training) {
    if (ctx.history()) return detail::converted<Element>(ctx, detail::attend_to_history(ctx, scalars(), layout));
  }
  if constexpr (B::tuning.retain_attention) {
    if (qkv.rows() * heads * layout.length <= B::tuning.attention_tile)
      return detail::attend_with_whole_maps(ctx, qkv, layout);
  }
  return detail::converted<Element>(ctx, detail::attend_in_tiles(ctx, scalars(), layout));
}

}  // namespace anomlet::ops

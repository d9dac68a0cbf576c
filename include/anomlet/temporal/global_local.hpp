#pragma once

#include <anomlet/nn/detail/fold.hpp>
#include <anomlet/nn/feed_forward.hpp>
#include <anomlet/nn/layer_norm.hpp>
#include <anomlet/ops/attention.hpp>
#include <anomlet/ops/branches.hpp>
#include <anomlet/ops/layout.hpp>
#include <anomlet/temporal/local_attention.hpp>

namespace anomlet::temporal {

/// UR-DMU's multi-head attention, which joins attention by content with attention by distance.
///
/// `to_qkv` gives each head a query Q, a key K, a value V and a local value L. The head's output is
/// `[softmax(Q Kᵀ / sqrt(width / heads)) V, local(L)]`, and `to_out` mixes the heads.
///
/// \tparam Local A `local_attention`. Its window limits the softmax attention too.
template <backend B, class Local = local_attention<B>>
struct global_local_attention {
  nn::linear<B> to_qkv;  ///< From `width` to `4 * width`, with no bias: Q, K, V and L side by side.
  nn::linear<B> to_out;  ///< From `2 * width` to `width`.
  Local local;           ///< The attention by distance.
  index_t heads;         ///< The number of heads.

  /// Makes the block with fresh parameters.
  /// \param width The width of the input and of the output.
  /// \param head_count The number of heads.
  /// \param by_distance The local attention.
  /// \throws error if the heads do not divide the width.
  global_local_attention(nn::initialiser& init, index_t width, index_t head_count, Local by_distance = Local{})
      : to_qkv(init, width, 4 * width, nn::with_bias::no),
        to_out(init, 2 * width, width),
        local(std::move(by_distance)),
        heads(head_count) {
    require(heads > 0 && width % heads == 0, "global_local_attention: a width of ", width, " does not divide into ",
            heads, " heads");
  }

  /// Maps `x[..., time, width]` to the same shape.
  template <std::size_t Rank>
  tensor<B, Rank> operator()(pass<B> auto& ctx, const tensor<B, Rank>& x) const {
    return ops::lazy::evaluate(ctx, defer(ctx, ops::lazy::as_factor(ctx, x)));
  }

  /// The lazy form of the call operator; see `ops::lazy`.
  template <pass<B> C, std::size_t Rank, gemm_element<B> Element>
  auto defer(C& ctx, const tensor<B, Rank, Element>& x) const {
    const auto in = ctx.use(to_qkv.weight);
    const auto out = ctx.use(to_out.weight);
    const index_t width = in.rows();
    // The rows of `out` go head by head: those for its softmax attention, then those for its local attention.
    const auto out_rows = [&](index_t part) {
      const index_t per_head = width / heads * width;
      return ops::reshape(
          ctx, ops::slice<1>(ctx, ops::reshape(ctx, out, shape{heads, 2 * per_head}), part * per_head, per_head),
          shape{width, width});
    };
    const auto qkv = ctx.cached({in}, [&] { return ops::slice<1>(ctx, in, 0, 3 * width); });
    const auto global_out = ctx.cached({out}, [&] { return out_rows(0); });
    const auto to_local = [&] { return ops::slice<1>(ctx, in, 3 * width, width); };
    const auto local_out = [&] { return out_rows(1); };

    auto [by_content, by_distance] = ops::abreast(
        ctx,
        [&] {
          return ops::lazy::linear(ctx, ops::attention(ctx, ops::linear_as_factor(ctx, x, qkv), heads, local.window()),
                                   global_out, ctx.use(to_out.bias));
        },
        // Local attention treats every channel alike, so it commutes with `to_out`. Its two projections can
        // therefore both come first, and fold into one.
        [&] { return local(ctx, nn::detail::linear_twice(ctx, x, {in, out}, to_local, local_out)); });
    return ops::lazy::store_gradient(ctx, ops::lazy::add(ctx, std::move(by_distance), std::move(by_content)));
  }

  /// Lists the parameters; see `nn::module_of`.
  void visit(auto member) {
    member("to_qkv", to_qkv);
    member("to_out", to_out);
  }
};

/// A pre-norm transformer layer around `global_local_attention`: `h = x + dropout(attend(norm(x)))`, and then
/// `y = h + dropout(feed(norm(h)))`.
///
/// \tparam Local A `local_attention`. Its window limits the softmax attention too.
template <backend B, class Local = local_attention<B>>
struct global_local_layer {
  nn::layer_norm<B> attention_norm;         ///< Before the attention.
  global_local_attention<B, Local> attend;  ///< Mixes the steps.
  nn::layer_norm<B> feed_norm;              ///< Before the feed-forward block.
  nn::feed_forward<B> feed;                 ///< Its hidden layer is `width` wide too.
  nn::dropout drop;                         ///< On the output of each of the two branches.

  /// Makes the layer with fresh parameters.
  /// \param width The width of the input and of the output.
  /// \param heads The number of heads.
  /// \param dropout_rate The rate after each branch, and inside the feed-forward block.
  /// \param by_distance The local attention.
  /// \throws error if the heads do not divide the width.
  global_local_layer(nn::initialiser& init, index_t width, index_t heads, double dropout_rate = 0,
                     Local by_distance = Local{})
      : attention_norm(width),
        attend(init, width, heads, std::move(by_distance)),
        feed_norm(width),
        feed(init, width, width, dropout_rate),
        drop{dropout_rate} {}

  /// Maps `x[..., time, width]` to the same shape.
  template <std::size_t Rank>
  tensor<B, Rank> operator()(pass<B> auto& ctx, tensor<B, Rank> x) const {
    x = ops::residual(ctx, x, [&] { return drop.defer(ctx, attend.defer(ctx, attention_norm.as_factor(ctx, x))); });
    return ops::residual(ctx, x, [&] { return drop.defer(ctx, feed.defer(ctx, feed_norm.as_factor(ctx, x))); });
  }

  /// Lists the parameters; see `nn::module_of`.
  void visit(auto member) {
    member("attention_norm", attention_norm);
    member("attend", attend);
    member("feed_norm", feed_norm);
    member("feed", feed);
  }
};

}  // namespace anomlet::temporal

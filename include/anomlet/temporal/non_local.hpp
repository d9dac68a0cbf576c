#pragma once

#include <anomlet/nn/batch_norm.hpp>
#include <anomlet/nn/convolution.hpp>
#include <anomlet/ops/branches.hpp>
#include <anomlet/ops/layout.hpp>
#include <anomlet/ops/linear_attention.hpp>
#include <anomlet/ops/matmul.hpp>

namespace anomlet::temporal {

/// The choices on which the paper and the released code of RTFM's `non_local` block differ.
///
/// Required, as `static constexpr` members:
/// - `index_t narrowing`: queries, keys and values are `width / narrowing` wide, and at least 1.
/// - `bool divide_by_length`: whether `Q Kᵀ` is divided by the number of steps.
/// - `bool batch_normed`: whether a batch norm follows the output projection.
///
/// `unscaled` and `length_normalised` model it.
template <class S>
concept non_local_style = requires {
  { S::narrowing } -> std::convertible_to<index_t>;
  { S::divide_by_length } -> std::convertible_to<bool>;
  { S::batch_normed } -> std::convertible_to<bool>;
};

/// The non-local block of RTFM's paper.
struct unscaled {
  static constexpr index_t narrowing = 1;          ///< Queries, keys and values keep the width.
  static constexpr bool divide_by_length = false;  ///< The products are used as they are.
  static constexpr bool batch_normed = false;      ///< No batch norm follows.
};

/// The non-local block of RTFM's released code. Its batch norm's gain starts at zero, so it starts as the identity.
struct length_normalised {
  static constexpr index_t narrowing = 2;         ///< Queries, keys and values have half the width.
  static constexpr bool divide_by_length = true;  ///< The sum over steps becomes a mean.
  static constexpr bool batch_normed = true;      ///< A batch norm follows the projection.
};

/// Self-attention with no softmax, as in non-local networks (Wang et al., 2018): `y = x + project(Q Kᵀ V)`.
///
/// Without a softmax, a long sequence can be computed as `Q (Kᵀ V)`, so the cost is linear in its length.
///
/// \tparam Style `length_normalised` or `unscaled`.
template <backend B, non_local_style Style = length_normalised>
struct non_local {
  /// A linear layer, stored as a 1-tap convolution.
  using pointwise = nn::convolution<B, 1>;
  /// The same, followed by batch norm if the style has one.
  using projection = std::conditional_t<Style::batch_normed, nn::normalised<B, pointwise>, pointwise>;
  pointwise query;     ///< Gives Q.
  pointwise key;       ///< Gives K.
  pointwise value;     ///< Gives V.
  projection project;  ///< Back to `width`.

  /// The steps that each step attends to. It applies only if its look-ahead is limited, and the size of the window
  /// (`behind + 1 + ahead`) then stands in for the length.
  ops::window reach;

  /// Makes the block with fresh parameters, attending to the whole sequence.
  /// \param width The width of the input and of the output.
  non_local(nn::initialiser& init, index_t width)
      : query(init, width, inner(width)),
        key(init, width, inner(width)),
        value(init, width, inner(width)),
        project(make_projection(init, width)) {}

  /// Maps `x[..., time, width]` to the same shape.
  /// \throws needs_whole_sequence if it is run step by step without a limited look-ahead.
  template <std::size_t Rank>
    requires(Rank >= 2)
  tensor<B, Rank> operator()(pass<B> auto& ctx, const tensor<B, Rank>& x) const {
    return ops::lazy::evaluate(ctx, defer(ctx, x));
  }

  /// The lazy form of the call operator; see `ops::lazy`.
  template <pass<B> C, ops::lazy::operand X>
  auto defer(C& ctx, X input) const {
    const auto x = ops::lazy::evaluate(ctx, std::move(input));
    return ops::lazy::residual(ctx, x, [&] {
      const auto factors = ops::lazy::as_factor(ctx, x);
      const auto apply = [&](const pointwise& layer) {
        return ops::linear(ctx, factors, ctx.use(layer.weight), ctx.use(layer.bias));
      };
      const auto q = apply(query);
      const auto k = apply(key);
      const auto v = apply(value);
      return project.defer(ctx, reach.limited() ? ops::linear_attention(ctx, ops::concatenate(ctx, std::array{q, k, v}),
                                                                        reach, scale(reach.behind + 1 + reach.ahead))
                                                : attend_to_all(ctx, q, k, v));
    });
  }
  /// Says that the block is `nn::deferring`.
  using deferring_type = non_local;

  /// Lists the parameters; see `nn::module_of`.
  void visit(auto member) {
    member("query", query);
    member("key", key);
    member("value", value);
    member("project", project);
  }

 private:
  static double scale(index_t length) { return Style::divide_by_length ? 1 / static_cast<double>(length) : 1; }

  /// `Q Kᵀ V` over the whole sequence, in whichever order is cheaper.
  template <std::size_t Rank>
  static tensor<B, Rank> attend_to_all(pass<B> auto& ctx, const tensor<B, Rank>& q, const tensor<B, Rank>& k,
                                       const tensor<B, Rank>& v) {
    if (ops::history_of(ctx)) throw needs_whole_sequence("non_local looks at the whole sequence");
    const index_t length = q.extent(Rank - 2);
    if (length > q.cols())
      return ops::matmul(ctx, q, ops::matmul(ctx, k, v, {.transpose_left = true, .scale = scale(length)}));
    return ops::matmul(ctx, ops::matmul(ctx, q, k, {.transpose_right = true, .scale = scale(length)}), v);
  }

  static index_t inner(index_t width) { return std::max<index_t>(1, width / Style::narrowing); }

  static projection make_projection(nn::initialiser& init, index_t width) {
    if constexpr (Style::batch_normed) {
      return {{init, inner(width), width}, nn::batch_norm<B>(width, 0)};
    } else {
      return {init, inner(width), width};
    }
  }
};

}  // namespace anomlet::temporal

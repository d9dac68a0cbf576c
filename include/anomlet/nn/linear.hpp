#pragma once

#include <anomlet/nn/detail/fold.hpp>
#include <anomlet/nn/factored.hpp>
#include <anomlet/nn/initialiser.hpp>
#include <anomlet/ops/linear.hpp>

namespace anomlet::nn {

/// Whether a layer has a bias.
enum class with_bias : bool {
  no,   ///< It has none, as with `bias=False` in PyTorch.
  yes,  ///< It learns one.
};

/// A fully connected layer over the last axis, `y = F(x W + b)`: PyTorch's `Linear`, followed by an activation.
///
/// \tparam F The activation, such as `fn::relu`. It is applied in the same pass as the bias.
///
/// \code
/// nn::initialiser init(seed);
/// const nn::linear<B, fn::relu> layer(init, 2048, 512);
/// const tensor<B, 3> y = layer(ctx, x);  // [batch, time, 2048] -> [batch, time, 512]
/// \endcode
template <backend B, activation F = fn::identity>
struct linear {
  parameter<B> weight;  ///< `[out, in]` in files, as in PyTorch.
  parameter<B> bias;    ///< `[out]`, or empty.

  /// Makes the layer with fresh parameters.
  /// \param in The width of the input.
  /// \param out The width of the output.
  /// \param biased Whether it has a bias.
  linear(initialiser& init, index_t in, index_t out, with_bias biased = with_bias::yes)
      : weight(init.weight<B>({out, in})), bias(biased == with_bias::yes ? init.bias<B>(out, in) : parameter<B>{}) {}

  /// Maps `x[..., in]` to `[..., out]`.
  /// \throws error if `x` is not `in` wide.
  template <std::size_t Rank, gemm_element<B> Element>
  tensor<B, Rank> operator()(pass<B> auto& ctx, const tensor<B, Rank, Element>& x) const {
    return ops::linear(ctx, x, ctx.use(weight), ctx.use(bias), F{});
  }

  /// The lazy form of that call; see `ops::lazy`. The activation is left to the chain's one pass.
  template <pass<B> C, std::size_t Rank, gemm_element<B> Element>
  auto defer(C& ctx, const tensor<B, Rank, Element>& x) const {
    auto y = ops::lazy::linear(ctx, x, ctx.use(weight), ctx.use(bias));
    if constexpr (std::same_as<F, fn::identity>) {
      return y;
    } else {
      return ops::lazy::map(ctx, F{}, std::move(y));
    }
  }

  /// Applies the layer to matrices side by side, without concatenating them.
  /// \param inputs Each is `[rows, its width]`, and the widths add up to `in`.
  /// \returns `[rows, out]`.
  template <std::size_t Count>
  tensor<B, 2> operator()(pass<B> auto& ctx, const std::array<tensor<B, 2>, Count>& inputs) const {
    return ops::linear(ctx, inputs, ctx.use(weight), ctx.use(bias), F{});
  }

  /// Maps a factored `x[..., in]` to `[..., out]`, by folding the weight into `x.right`.
  template <std::size_t Rank>
  tensor<B, Rank> operator()(pass<B> auto& ctx, const factored<B, Rank>& x) const {
    const factored<B, Rank> y = fold(ctx, x);
    return ops::linear(ctx, y.left, y.right, y.bias, F{});
  }

  /// Maps `x[..., in]`, which comes from `nn::parts` or from adding `factored` values, to `[..., out]`.
  template <std::size_t Rank, std::size_t Count>
  tensor<B, Rank> operator()(pass<B> auto& ctx, const factored_sum<B, Rank, Count>& x) const {
    return detail::folded_linear(ctx, x, ctx.use(weight), ctx.use(bias), F{});
  }

  /// Applies the layer to a factored `x[..., in]` and leaves the result factored, so that the next layer can be folded
  /// in too. The cost does not depend on the size of `x.left`. Only a layer with no activation can do this.
  /// \returns `[..., out]`, with the same `left`.
  template <std::size_t Rank>
    requires std::same_as<F, fn::identity>
  factored<B, Rank> lazy(pass<B> auto& ctx, const factored<B, Rank>& x) const {
    return fold(ctx, x);
  }

  /// Lists the parameters; see `nn::module_of`.
  void visit(auto member) {
    member("weight", weight);
    member("bias", bias);
  }

 private:
  /// `x W + b`, still factored.
  template <std::size_t Rank>
  factored<B, Rank> fold(pass<B> auto& ctx, const factored<B, Rank>& x) const {
    const auto w = ctx.use(weight);
    require(x.right.cols() == w.rows(), "linear: the input is ", x.right.cols(), " wide, and should be ", w.rows());
    return {x.left, detail::fold(ctx, x.right, w), detail::fold_biases(ctx, nn::parts(x), w, ctx.use(bias))};
  }
};

}  // namespace anomlet::nn

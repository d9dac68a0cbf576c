#pragma once

#include <anomlet/nn/linear.hpp>
#include <anomlet/ops/convolution.hpp>

namespace anomlet::nn {

/// A convolution along time that keeps the length, followed by an activation.
///
/// With 3 taps and dilation d, `y[t] = F(x[t - d] W0 + x[t] W1 + x[t + d] W2 + b)`, where x is zero beyond both ends.
/// This is PyTorch's `Conv1d` with `padding="same"`, except that the channels are the last axis. With 1 tap it is a
/// linear layer whose weight has the shape of a `Conv1d`'s.
///
/// \tparam Taps The kernel size, 1 or 3.
/// \tparam F The activation, such as `fn::relu`.
///
/// \code
/// nn::convolution<B, 3, fn::relu> conv(init, 2048, 512, nn::with_bias::yes, 4);  // dilation 4
/// conv.taps = ops::alignment::causal;     // reads steps t - 8, t - 4 and t
/// const tensor<B, 3> y = conv(ctx, x);    // [batch, time, 2048] -> [batch, time, 512]
/// \endcode
template <backend B, index_t Taps, activation F = fn::identity>
  requires(Taps == 1 || Taps == 3)
struct convolution {
  parameter<B> weight;                            ///< `[out, in, Taps]` in files, as in PyTorch.
  parameter<B> bias;                              ///< `[out]`, or empty.
  index_t dilation;                               ///< The distance between taps, in steps.
  ops::alignment taps = ops::alignment::centred;  ///< Whether the taps lie around step t, or end at it.

  /// Makes a centred convolution with fresh parameters.
  /// \param in The width of the input.
  /// \param out The width of the output.
  /// \param biased Whether it has a bias.
  /// \param spacing The dilation, at least 1. It has no effect with 1 tap.
  convolution(initialiser& init, index_t in, index_t out, with_bias biased = with_bias::yes, index_t spacing = 1)
      : weight(init.weight<B>({out, in, Taps})),
        bias(biased == with_bias::yes ? init.bias<B>(out, in * Taps) : parameter<B>{}),
        dilation(spacing) {}

  /// Makes the convolution causal if centred taps would look further ahead than `reach` allows, and centred otherwise.
  /// \returns `reach`, less the look-ahead that this layer now uses.
  ops::window limit_look_ahead(ops::window reach) {
    const bool fits = Taps == 1 || reach.ahead >= dilation;
    taps = fits ? ops::alignment::centred : ops::alignment::causal;
    reach.take(fits && Taps > 1 ? dilation : 0);
    return reach;
  }

  /// Maps `x[..., time, in]` to `[..., time, out]`.
  /// \throws error if `x` is not `in` wide.
  template <std::size_t Rank>
  tensor<B, Rank> operator()(pass<B> auto& ctx, const tensor<B, Rank>& x) const {
    return ops::lazy::evaluate(ctx, defer(ctx, x));
  }

  /// The lazy form of the call operator; see `ops::lazy`.
  template <pass<B> C, ops::lazy::operand X>
  auto defer(C& ctx, X x) const {
    if constexpr (Taps == 1) {
      return ops::lazy::linear(ctx, ops::lazy::as_factor(ctx, std::move(x)), ctx.use(weight), ctx.use(bias), F{});
    } else {
      return ops::lazy::convolve3(ctx, std::move(x), ctx.use(weight), ctx.use(bias), dilation, F{}, taps);
    }
  }
  /// Says that the block is `nn::deferring`.
  using deferring_type = convolution;

  /// Lists the parameters; see `nn::module_of`.
  void visit(auto member) {
    member("weight", weight);
    member("bias", bias);
  }
};

}  // namespace anomlet::nn

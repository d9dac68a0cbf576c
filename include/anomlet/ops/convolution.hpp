#pragma once

#include <anomlet/ops/detail/convolution_training.hpp>
#include <anomlet/ops/elementwise.hpp>
#include <anomlet/ops/history_window.hpp>
#include <anomlet/ops/linear.hpp>

namespace anomlet::ops {

/// Where the three taps of a convolution lie, for the output at time `t`.
enum class alignment : bool {
  centred,  ///< At `t - dilation`, `t` and `t + dilation`.
  causal,   ///< At `t - 2 * dilation`, `t - dilation` and `t`.
};

namespace lazy {

/// The lazy form of `ops::convolve3`. The convolution is computed at once. On a back end that retains its transforms,
/// they evaluate a deferred input, and the gradient that reaches the output, with no pass of their own.
template <activation F = fn::identity, backend B, pass<B> C, operand X>
auto convolve3(C& ctx, X input, const tensor<B, 2>& filter, const tensor<B, 2>& bias, index_t dilation = 1,
               F activate = {}, alignment taps = alignment::centred) {
  const shape in = input.shape();
  constexpr std::size_t rank = std::tuple_size_v<decltype(in.extents)>;
  require(3 * in.cols() == filter.rows(), "convolve3: the input ", in, " should be ", filter.rows() / 3, " wide");
  require(in.size() > 0, "convolve3: the input ", in, " is empty");
  require(dilation > 0, "convolve3: the dilation is ", dilation, "; it must be positive");
  require(!bias || bias.shape() == shape{1, filter.cols()}, "convolve3: the bias ", bias.shape(),
          " does not fit the filter ", filter.shape());
  const shape out = in.with(rank - 1, filter.cols());
  const index_t length = in[rank - 2];
  const index_t lead = taps == alignment::causal ? 2 : 1;
  if constexpr (!C::is_training) {
    if (ctx.history()) {
      const history_window<B> seen(ctx, input.matrix(), {.behind = lead * dilation, .ahead = (2 - lead) * dilation});
      return detail::unflatten_rows(ops::linear(ctx, seen.taps(ctx, 3, dilation), filter, bias, activate), out);
    }
    if (dilation >= length) {  // the other taps see only zeros
      const linear_term<B> only_tap{input.matrix(), filter, lead * in.cols()};
      return detail::unflatten_rows(ops::linear(ctx, std::array{only_tap}, bias, activate), out);
    }
  }

  const detail::convolution_shape sizes{in.span(0, rank - 2), length, std::min(dilation, length), lead};
  auto y = ctx.empty(shape{out.rows(), out.cols()});
  const detail::optional_bias<typename B::scalar> offsets{{}, bias.data()};
  const auto finish = [&](index_t first) { return activate.value(formula::result{} + offsets.from(first)); };
  if constexpr (C::is_training) {
    auto&& x = detail::as_deferred(ctx, std::move(input));
    const auto tracked = ctx.first_tracked({x.sink.gradient, filter.gradient, bias.gradient});
    detail::training_convolution<B> work(ctx, sizes, std::move(x.forward), filter, y.writable(), finish);
    auto backward = [work = std::move(work), activate, y = detail::saved_output<F>(y), db = bias.gradient,
                     dx = std::move(x.sink)](auto& back, auto dy) mutable {
      work.backward(back, detail::through_activation(activate, std::move(y), std::move(dy)), db, dx);
    };
    return detail::defer(ctx, out, detail::bind_matrix(std::move(y)), {tracked}, std::move(backward));
  } else {
    detail::run_cheapest_scheme<8>(
        ctx, sizes, [&](const auto& scheme) { scheme.forward(ctx, input.values(), filter, y.writable(), finish); });
    return detail::unflatten_rows(y, out);
  }
}

}  // namespace lazy

/// Convolves along time with three taps, as `F.conv1d` with a kernel size of 3 but with the channels last.
///
/// With centred taps and dilation d, `y[t] = activate(x[t - d] W0 + x[t] W1 + x[t + d] W2 + bias)`. Times beyond either
/// end count as zeros, so the length does not change. Large inputs use Winograd's algorithm, which needs fewer products
/// but rounds more than the plain sum. In step-by-step scoring, centred taps make the output d steps late.
/// \param x `[..., time, in]`, not empty.
/// \param filter `[3 * in, out]`: W0 above W1 above W2. This is what `ctx.use` gives for a parameter `[out, in, 3]`.
/// \param bias `[1, out]`, or an empty tensor for none.
/// \param dilation The number of steps from one tap to the next, at least 1.
/// \param activate An `activation`, applied in the same pass.
/// \param taps Centred or causal.
/// \returns `[..., time, out]`.
template <activation F = fn::identity, backend B, std::size_t Rank, pass<B> C>
  requires(Rank >= 2)
tensor<B, Rank> convolve3(C& ctx, const tensor<B, Rank>& x, const tensor<B, 2>& filter, const tensor<B, 2>& bias,
                          index_t dilation = 1, F activate = {}, alignment taps = alignment::centred) {
  return lazy::evaluate(ctx, lazy::convolve3(ctx, x, filter, bias, dilation, activate, taps));
}

}  // namespace anomlet::ops

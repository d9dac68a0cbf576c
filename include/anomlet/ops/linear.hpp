#pragma once

#include <anomlet/ops/detail/linear.hpp>
#include <anomlet/ops/elementwise.hpp>

namespace anomlet::ops {

/// One of the products that `linear` adds up: an input times some consecutive rows of a weight matrix.
template <backend B>
struct linear_term {
  tensor<B, 2> x;         ///< The input, `[rows, in]`.
  tensor<B, 2> weight;    ///< The weights, `[at least first_row + in, out]`.
  index_t first_row = 0;  ///< The first of the `in` rows of `weight` that `x` is multiplied by.
};

namespace lazy {

/// The lazy form of `ops::linear`. The product is computed at once. What is deferred is the backward pass, which
/// applies the activation's slope while it evaluates the gradient that reaches it.
template <activation F = fn::identity, backend B, std::size_t Rank, gemm_element<B> Element, pass<B> C>
  requires(Rank > 0)
auto linear(C& ctx, const tensor<B, Rank, Element>& x, const tensor<B, 2>& weight, const tensor<B, 2>& bias = {},
            F activate = {}) {
  return detail::defer_linear<typename B::scalar>(ctx, x.shape(), detail::only_term(ctx, x, weight), bias, activate);
}

}  // namespace lazy

/// Computes `activate(the sum of several products + bias)`, adding each product directly into the output.
/// \param terms The products, which must agree in `rows` and `out`. None of their tensors is overwritten.
/// \param bias `[1, out]`, or an empty tensor for none.
/// \param activate An `activation`, applied in the same pass as the bias.
/// \returns `[rows, out]`.
template <activation F = fn::identity, backend B, std::size_t Count, pass<B> C>
  requires(Count > 0)
tensor<B, 2> linear(C& ctx, std::array<linear_term<B>, Count> terms, const tensor<B, 2>& bias = {}, F activate = {}) {
  const shape<2> like = terms[0].x.shape();
  std::array<decltype(detail::make_weighted_input(ctx, terms[0].x, terms[0].weight, 0)), Count> inputs;
  for (std::size_t i = 0; i < Count; ++i)
    inputs[i] = detail::make_weighted_input(ctx, terms[i].x, terms[i].weight, terms[i].first_row);
  return lazy::evaluate(ctx, detail::defer_linear<typename B::scalar>(ctx, like, std::move(inputs), bias, activate));
}

/// Computes `linear` of the concatenation of `parts`, without making it. The backward pass skips any part that needs no
/// gradient.
/// \param parts Each is `[rows, its width]`, and the widths add up to `in`.
/// \param weight `[in, out]`.
/// \param bias `[1, out]`, or an empty tensor for none.
/// \param activate An `activation`, applied in the same pass as the bias.
/// \returns `[rows, out]`.
template <activation F = fn::identity, backend B, std::size_t Count>
tensor<B, 2> linear(pass<B> auto& ctx, const std::array<tensor<B, 2>, Count>& parts, const tensor<B, 2>& weight,
                    const tensor<B, 2>& bias = {}, F activate = {}) {
  std::array<linear_term<B>, Count> terms;
  index_t width = 0;
  for (std::size_t i = 0; i < Count; ++i) terms[i] = {parts[i], weight, std::exchange(width, width + parts[i].cols())};
  require(width == weight.rows(), "linear: the inputs are ", width, " wide in all, and should be ", weight.rows());
  return linear(ctx, std::move(terms), bias, activate);
}

/// Computes `activate(x weight + bias)` over the last axis, as `F.linear` but with the weight transposed.
///
/// \code
/// const auto y = ops::linear(ctx, x, ctx.use(weight), ctx.use(bias), fn::relu{});
/// \endcode
///
/// \param x `[..., in]`. It may hold factors; see `lazy::as_factor`.
/// \param weight `[in, out]`. This is what `ctx.use` gives for a parameter `[out, in]`.
/// \param bias `[1, out]`, or an empty tensor for none.
/// \param activate An `activation`, applied in the same pass as the bias.
/// \returns `[..., out]`.
template <activation F = fn::identity, backend B, std::size_t Rank, gemm_element<B> Element>
  requires(Rank > 0)
tensor<B, Rank> linear(pass<B> auto& ctx, const tensor<B, Rank, Element>& x, const tensor<B, 2>& weight,
                       const tensor<B, 2>& bias = {}, F activate = {}) {
  return lazy::evaluate(ctx, lazy::linear(ctx, x, weight, bias, activate));
}

/// Computes `x weight`, for an output that only products read. It is written as `factor_t`; see `lazy::as_factor`.
/// \param x `[..., in]`, of scalars or factors.
/// \param weight `[in, out]`.
/// \returns `[..., out]`.
template <backend B, std::size_t Rank, gemm_element<B> Element, pass<B> C>
  requires(Rank > 0)
tensor<B, Rank, factor_t<B>> linear_as_factor(C& ctx, const tensor<B, Rank, Element>& x, const tensor<B, 2>& weight) {
  return lazy::as_factor(ctx, detail::defer_linear<factor_t<B>>(ctx, x.shape(), detail::only_term(ctx, x, weight),
                                                                tensor<B, 2>{}, fn::identity{}));
}

}  // namespace anomlet::ops

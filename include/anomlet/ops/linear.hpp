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

  /// Those rows of `weight`, as a constant `[in, out]`.
  [[nodiscard]] tensor<B, 2> detached_weight() const {
    return weight.detached_alias(shape{x.cols(), weight.cols()}, weight.stride(), first_row * weight.stride());
  }
};

/// Computes `activate(the sum of several products + bias)`, adding each product directly into the output.
/// \param terms The products, which must agree in `rows` and `out`. None of their tensors is overwritten.
/// \param bias `[1, out]`, or an empty tensor for none.
/// \param activate An `activation`, applied in the same pass as the bias.
/// \returns `[rows, out]`.
template <activation F = fn::identity, backend B, std::size_t Count, pass<B> C>
  requires(Count > 0)
tensor<B, 2> linear(C& ctx, std::array<linear_term<B>, Count> terms, const tensor<B, 2>& bias = {}, F activate = {}) {
  auto y = ctx.empty(shape{terms[0].x.rows(), terms[0].weight.cols()});
  require(!bias || bias.shape() == shape{1, y.cols()}, "linear: the bias ", bias.shape(), " does not fit the weight ",
          terms[0].weight.shape());
  for (const linear_term<B>& term : terms) detail::add_term(ctx, term, y.writable(), &term != terms.data());
  if (bias) {
    assign(ctx.device(), y.writable(), activate.value(each(y) + formula::per_column(bias.data())));
  } else if constexpr (!std::same_as<F, fn::identity>) {
    assign(ctx.device(), y.writable(), activate.value(each(y)));
  }

  [&]<std::size_t... I>(std::index_sequence<I...>) {
    ctx.record(y, {terms[I].x.gradient..., terms[I].weight.gradient..., bias.gradient},
               [terms, activate, y = detail::saved_output<F>(y), db = bias.gradient](auto& back, auto dy) mutable {
                 detail::activation_backward(back, activate, std::exchange(y, {}), dy);
                 if (db) back.give(db, back.sum_columns(dy.shape(), each(dy)));
                 for (linear_term<B>& term : terms) detail::linear_backward(back, std::move(term), dy);
               });
  }(std::make_index_sequence<Count>{});
  return y;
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
/// \param x `[..., in]`.
/// \param weight `[in, out]`. This is what `ctx.use` gives for a parameter `[out, in]`.
/// \param bias `[1, out]`, or an empty tensor for none.
/// \param activate An `activation`, applied in the same pass as the bias.
/// \returns `[..., out]`.
template <activation F = fn::identity, backend B, std::size_t Rank>
  requires(Rank > 0)
tensor<B, Rank> linear(pass<B> auto& ctx, const tensor<B, Rank>& x, const tensor<B, 2>& weight,
                       const tensor<B, 2>& bias = {}, F activate = {}) {
  require(x.cols() == weight.rows(), "linear: the input ", x.shape(), " should be ", weight.rows(), " wide");
  const auto y = linear(ctx, std::array{linear_term<B>{x.matrix(), weight}}, bias, activate);
  return detail::unflatten_rows(y, x.shape());
}

}  // namespace anomlet::ops

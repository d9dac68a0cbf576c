#pragma once

#include <anomlet/nn/factored.hpp>

// Weight folding: (x A) B = x (A B), where A and B come from parameters alone. An inference context keeps A B until one
// of those parameters changes, and a training context computes it on the tape at every step.
namespace anomlet::nn::detail {

/// `a b`, using as many rows of `b`, from `first_row` on, as `a` has columns.
template <backend B>
tensor<B, 2> times_rows(pass<B> auto& ctx, const tensor<B, 2>& a, const tensor<B, 2>& b, index_t first_row) {
  return ops::linear(ctx, std::array{ops::linear_term<B>{a, b, first_row}});
}

/// Stands for the rows of `weight` from `first_row` on among the sources of `ctx.cached`, which tells sources apart by
/// their addresses.
template <backend B>
tensor<B, 2> source_at(const tensor<B, 2>& weight, index_t first_row) {
  auto row = weight.detached_alias(shape{1, weight.cols()}, weight.stride(), first_row * weight.stride());
  row.version = weight.version;
  return row;
}

/// `times_rows(right, weight, first_row)`, cached.
template <backend B>
tensor<B, 2> fold(pass<B> auto& ctx, const tensor<B, 2>& right, const tensor<B, 2>& weight, index_t first_row = 0) {
  return ctx.cached({right, source_at(weight, first_row)}, [&] { return times_rows(ctx, right, weight, first_row); });
}

/// What a layer of this weight and bias makes of the biases of `x`: `[1, out]`, or empty if there are none at all.
template <backend B, std::size_t Rank, std::size_t Count>
tensor<B, 2> fold_biases(pass<B> auto& ctx, const factored_sum<B, Rank, Count>& x, const tensor<B, 2>& weight,
                         const tensor<B, 2>& bias) {
  if (std::ranges::none_of(x.terms, [](const auto& term) { return static_cast<bool>(term.value.bias); })) return bias;
  const auto make = [&] {
    tensor<B, 2> sum;
    for (const auto& term : x.terms) {
      if (!term.value.bias) continue;
      auto product = times_rows(ctx, term.value.bias, weight, term.first_column);
      sum = sum ? ops::add(ctx, std::move(sum), product) : std::move(product);
    }
    return bias ? ops::add(ctx, bias, sum) : sum;
  };
  // An empty tensor has no version and would turn the cache off, so the weight stands in for an absent bias.
  const auto or_weight = [&](const tensor<B, 2>& source) { return source ? source : weight; };
  return std::apply(
      [&](const auto&... term) {
        return ctx.cached({or_weight(bias), or_weight(term.value.bias)..., source_at(weight, term.first_column)...},
                          make);
      },
      x.terms);
}

/// `activate(x weight + bias)`, with the right factor of each term folded into the weight.
template <activation F, backend B, std::size_t Rank, std::size_t Count>
tensor<B, Rank> folded_linear(pass<B> auto& ctx, const factored_sum<B, Rank, Count>& x, const tensor<B, 2>& weight,
                              const tensor<B, 2>& bias, F activate) {
  require(x.width == weight.rows(), "linear: the input is ", x.width, " wide, and should be ", weight.rows());
  std::array<ops::linear_term<B>, Count> products;
  for (std::size_t i = 0; i < Count; ++i) {
    const auto& [value, first_column] = x.terms[i];
    if (value.right) {
      require(value.left.cols() == value.right.rows(), "linear: the factors ", value.left.shape(), " and ",
              value.right.shape(), " do not fit each other");
      products[i] = {value.left.matrix(), fold(ctx, value.right, weight, first_column)};
    } else {
      products[i] = {value.left.matrix(), weight, first_column};
    }
  }
  const auto y = ops::linear(ctx, std::move(products), fold_biases(ctx, x, weight, bias), activate);
  return ctx.reshaped(y, x.terms[0].value.left.shape().with(Rank - 1, weight.cols()));
}

/// `x first() second()`, for two square matrices that are made from the parameters `sources`. They are folded into one
/// unless, in training, `x` has too few rows to repay that.
template <backend B, std::size_t Rank, gemm_element<B> Element>
tensor<B, Rank, factor_t<B>> linear_twice(pass<B> auto& ctx, const tensor<B, Rank, Element>& x,
                                          std::initializer_list<tensor<B, 2>> sources, const auto& first,
                                          const auto& second) {
  if (!pays_to_fold(ctx, x.rows(), x.cols()))
    return ops::linear_as_factor(ctx, ops::linear_as_factor(ctx, x, first()), second());
  return ops::linear_as_factor(ctx, x, ctx.cached(sources, [&] { return times_rows(ctx, first(), second(), 0); }));
}

}  // namespace anomlet::nn::detail

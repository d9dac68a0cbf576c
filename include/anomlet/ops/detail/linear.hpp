#pragma once

#include <anomlet/ops/functions.hpp>
#include <anomlet/ops/lazy.hpp>

namespace anomlet::ops::detail {

/// An input times the rows of a weight matrix that start at `first_row`. `X` and `W` are their element types.
template <backend B, class X, class W>
struct weighted_input {
  tensor<B, 2, X> x;
  tensor<B, 2, W> weight;
  index_t first_row = 0;

  [[nodiscard]] tensor<B, 2, W> weight_rows() const {
    return weight.detached_alias(shape{x.cols(), weight.cols()}, weight.stride(), first_row * weight.stride());
  }
};

/// Training multiplies by each operand twice, so it converts both to factors once. Inference has its weights packed.
template <context C, backend B, class X>
auto make_weighted_input(C& ctx, const tensor<B, 2, X>& x, const tensor<B, 2>& weight, index_t first_row) {
  if constexpr (C::is_training) {
    return weighted_input<B, factor_t<B>, factor_t<B>>{lazy::as_factor(ctx, x), lazy::as_factor(ctx, weight),
                                                       first_row};
  } else {
    return weighted_input<B, X, typename B::scalar>{x, weight, first_row};
  }
}

/// The terms of a layer that has one input.
template <context C, backend B, std::size_t Rank, class X>
auto only_term(C& ctx, const tensor<B, Rank, X>& x, const tensor<B, 2>& weight) {
  require(x.cols() == weight.rows(), "linear: the input ", x.shape(), " should be ", weight.rows(), " wide");
  return std::array{make_weighted_input(ctx, x.matrix(), weight, 0)};
}

/// Writes one product to `y`, or adds it.
template <context C, backend B, class X, class W, class Out, class... Epilogue>
void add_product(C& ctx, const weighted_input<B, X, W>& term, view<Out> y, bool accumulate, Epilogue... epilogue) {
  require(
      term.x.rows() == y.rows && term.weight.cols() == y.cols && term.first_row + term.x.cols() <= term.weight.rows(),
      "linear: the input ", term.x.shape(), " does not fit the weight ", term.weight.shape(), " from row ",
      term.first_row);
  if (accumulate && term.x.cols() == 0) return;
  auto weight = term.weight_rows();
  ctx.multiply_by_weights(
      {.m = y.rows, .n = y.cols, .k = term.x.cols(), .accumulate = accumulate}, term.x.values().stack(),
      {weight.data(), term.weight.version}, [&] { return weight; }, y.stack(), epilogue...);
}

/// Adds to the gradients of one product's weight and input. `db`, if it is set, is the gradient of a bias.
template <backend B, class Factor>
void linear_backward(training<B>& ctx, weighted_input<B, Factor, Factor> term, const tensor<B, 2, Factor>& dy,
                     grad_ref<B> db) {
  const auto weight = term.weight_rows();
  const grad_ref<B> input = term.x.gradient;
  const auto sums = db ? ctx.empty(shape{1, dy.cols()}) : tensor<B, 2>{};
  const auto weight_gradient = [&](auto... epilogue) {
    using destination = typename training<B>::destination;
    const auto [dw, accumulate] = weight.rows() == term.weight.rows()
                                      ? ctx.grad_buffer(term.weight.gradient)
                                      : destination{ctx.zeroed_grad_buffer(term.weight.gradient), true};
    ctx.device().gemm({.m = weight.rows(), .n = weight.cols(), .k = dy.rows(), .accumulate = accumulate},
                      term.x.values().stack().transpose(), dy.values().stack(),
                      dw.row_range(term.first_row, weight.rows()).stack(), epilogue...);
  };
  if (db && !(epilogue_backend<B> && term.weight.gradient))
    ctx.device().sum_columns(sums.writable().data, dy.rows(), dy.cols(), formula::each(dy.values()));
  if (term.weight.gradient) {
    if constexpr (epilogue_backend<B>) {
      weight_gradient(gemm_epilogue<typename B::scalar>{.right_sums = sums.writable().data});
    } else {
      weight_gradient();
    }
  }
  ctx.give(db, sums);

  term.x = {};  // its memory can now hold its gradient
  ctx.write_gradient(input, [&](auto dx, bool accumulate) {
    ctx.device().gemm({.m = dy.rows(), .n = weight.rows(), .k = weight.cols(), .accumulate = accumulate},
                      dy.values().stack(), weight.values().stack().transpose(), dx.stack());
  });
}

/// The output that `through_activation` needs. The identity needs none, so its memory is not kept.
template <activation F, backend B, class Element>
tensor<B, 2> saved_output(const tensor<B, 2, Element>& y) {
  if constexpr (std::same_as<F, fn::identity>) {
    return {};
  } else {
    return y;
  }
}

/// Turns the gradient of an activation's output `y` into that of its input.
template <activation F, backend B, moved Bound>
auto through_activation(const F& function, tensor<B, 2>&& y, Bound&& dy) {
  if constexpr (std::same_as<F, fn::identity>) {
    return std::forward<Bound>(dy);
  } else {
    const auto slope = function.chain_from_output(each(y), dy.value);
    return dy.then(slope, std::move(y));
  }
}

/// Computes `activate(the sum of the products + bias)` at once, and defers its backward pass. `like` gives the leading
/// axes of the result, and `Out` its type, which must be the scalar if there is an activation.
template <class Out, context C, std::size_t Rank, class Term, std::size_t Count, backend B, activation F>
auto defer_linear(C& ctx, shape<Rank> like, std::array<Term, Count> terms, const tensor<B, 2>& bias, F activate) {
  constexpr bool is_identity = std::same_as<F, fn::identity>;
  constexpr bool product_adds_bias = is_identity && epilogue_backend<B>;
  auto y = ctx.template empty_of<Out>(shape{terms[0].x.rows(), terms[0].weight.cols()});
  require(!bias || bias.shape() == shape{1, y.cols()}, "linear: the bias ", bias.shape(), " does not fit the weight ",
          terms[0].weight.shape());
  grad_ref<B> tracked = bias.gradient;
  for (const Term& term : terms) {
    const bool is_first = &term == terms.data();
    tracked = ctx.first_tracked({tracked, term.x.gradient, term.weight.gradient});
    if constexpr (product_adds_bias) {
      add_product(ctx, term, y.writable(), !is_first,
                  gemm_epilogue<typename B::scalar>{.bias = is_first ? bias.data() : nullptr});
    } else {
      add_product(ctx, term, y.writable(), !is_first);
    }
  }
  if constexpr (!product_adds_bias) {
    if (bias) assign(ctx.device(), y.writable(), activate.value(each(y) + formula::per_column(bias.data())));
  }
  if constexpr (!is_identity) {
    if (!bias) assign(ctx.device(), y.writable(), activate.value(each(y)));
  }

  auto backward = [terms = std::move(terms), activate, y = saved_output<F>(y), db = bias.gradient](auto& back,
                                                                                                   auto dy) mutable {
    const auto errors = store<factor_t<B>>(back, through_activation(activate, std::move(y), std::move(dy)));
    for (Term& term : terms) linear_backward(back, std::move(term), errors, std::exchange(db, {}));
  };
  const shape extents = like.with(Rank - 1, y.cols());
  return defer<is_identity>(ctx, extents, bind_matrix(std::move(y)), {tracked}, std::move(backward));
}

}  // namespace anomlet::ops::detail

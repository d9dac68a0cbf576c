#pragma once

#include <anomlet/autograd/custom_op.hpp>

namespace anomlet::ops::detail {

/// Writes the softmax of each row of the formula `x` to `y`. The formula may read `y` element by element.
template <backend B, formula::expression F, class Element>
void softmax_rows(workspace<B>& ctx, const F& x, view<Element> y) {
  using formula::per_row;
  const auto largest = ctx.empty(shape{y.rows});
  const auto sums = ctx.empty(largest.shape());
  const auto exponentials = formula::exp_nonpositive(x - per_row(largest.data()));
  const auto run = [&](auto to_sum, auto to_scale) {
    by_rows(ctx.device(), y.rows, y.cols, max_into(largest.writable().data, x), sum_into(sums.writable().data, to_sum),
            update(sums.writable().data, 1 / formula::per_column(sums.data())),
            write(y, to_scale * per_row(sums.data())));
  };
  if constexpr (std::same_as<Element, typename B::scalar>) {
    run(storing(y, exponentials), formula::each(y));
  } else {
    run(exponentials, exponentials);  // storing them would round twice
  }
}

/// Writes to `dx` the gradient of a softmax's input, given its output `y` and the gradient of that. `dx` may be `dy`.
template <backend B, class Element>
void softmax_backward(workspace<B>& ctx, view<const Element> y, view<const typename B::scalar> dy, view<Element> dx) {
  using formula::each;
  const auto expected = ctx.empty(shape{y.rows});
  by_rows(ctx.device(), y.rows, y.cols, sum_into(expected.writable().data, each(dy) * each(y)),
          write(dx, each(y) * (each(dy) - formula::per_row(expected.data()))));
}

}  // namespace anomlet::ops::detail

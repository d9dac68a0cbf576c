#pragma once

#include <anomlet/ops/elementwise.hpp>

namespace anomlet::ops {

/// y = activate(x W + b) over the last axis. `weight` is [in, out]; `bias` is [1, out] or empty.
template <activation F = fn::identity, backend B, std::size_t Rank>
  requires(Rank > 0)
tensor<B, Rank> linear(pass<B> auto& ctx, const tensor<B, Rank>& x, const tensor<B, 2>& weight,
                       const tensor<B, 2>& bias = {}, F activate = {}) {
  require(x.cols() == weight.rows(), "linear: the input ", x.shape(), " should be ", weight.rows(), " wide");
  require(!bias || bias.shape() == shape{1, weight.cols()}, "linear: the bias ", bias.shape(),
          " does not fit the weight ", weight.shape());
  const product sizes{.rows = x.rows(), .cols = weight.cols(), .depth = x.cols()};
  auto y = ctx.empty(x.shape().with(Rank - 1, sizes.cols));
  ctx.multiply_by_weights(
      sizes, x.values().stack(), {weight.data(), weight.version}, [&] { return weight; }, y.writable().stack());
  if (bias) {
    assign(ctx.device(), y.writable(), activate.value(each(y) + formula::per_column(bias.data())));
  } else if constexpr (!std::same_as<F, fn::identity>) {
    assign(ctx.device(), y.writable(), activate.value(each(y)));
  }

  ctx.record(
      y, {x.gradient, weight.gradient, bias.gradient},
      [=, x = x.matrix(), y = keep_for<F>(y), input = x.gradient, db = bias.gradient](auto& back, auto dy) mutable {
        undo_activation(back, activate, std::exchange(y, {}), dy);
        if (db) back.give(db, back.sum_columns(dy.shape(), each(dy)));
        if (weight.gradient) {
          const auto [dw, started] = back.open(weight.gradient);
          back.device().gemm({.rows = sizes.depth, .cols = sizes.cols, .depth = sizes.rows, .accumulate = started},
                             x.values().stack().transpose(), dy.values().stack(), dw.stack());
        }
        x = {};  // its memory can now hold its gradient
        if (input) {
          const auto [dx, started] = back.open(input);
          back.device().gemm({.rows = sizes.rows, .cols = sizes.depth, .depth = sizes.cols, .accumulate = started},
                             dy.values().stack(), weight.values().stack().transpose(), dx.stack());
        }
      });
  return y;
}

struct matmul_options {
  bool transpose_left = false;
  bool transpose_right = false;
  double scale = 1;
};

/// scale * a b over the last two axes, for each entry of the axes before them.
template <backend B, std::size_t Rank>
  requires(Rank >= 2)
tensor<B, Rank> matmul(pass<B> auto& ctx, const tensor<B, Rank>& a, const tensor<B, Rank>& b,
                       matmul_options options = {}) {
  constexpr std::size_t rows_axis = Rank - 2;
  constexpr std::size_t cols_axis = Rank - 1;
  const product sizes{.rows = a.extent(options.transpose_left ? cols_axis : rows_axis),
                      .cols = b.extent(options.transpose_right ? rows_axis : cols_axis),
                      .depth = a.extent(options.transpose_left ? rows_axis : cols_axis),
                      .batch = a.shape().span(0, rows_axis),
                      .scale = options.scale};
  const auto resized = [](auto extents, index_t rows, index_t cols) {
    return extents.with(rows_axis, rows).with(cols_axis, cols);
  };
  require(resized(a.shape(), 0, 0) == resized(b.shape(), 0, 0) &&
              sizes.depth == b.extent(options.transpose_right ? cols_axis : rows_axis),
          "matmul: ", a.shape(), " and ", b.shape(), " do not fit");
  const auto factor = [](const tensor<B, Rank>& x, bool transposed) {
    const auto stack = x.values().stack(x.extent(rows_axis));
    return transposed ? stack.transpose() : stack;
  };
  const auto left = factor(a, options.transpose_left);
  const auto right = factor(b, options.transpose_right);
  auto y = ctx.empty(resized(a.shape(), sizes.rows, sizes.cols));
  ctx.device().gemm(sizes, left, right, y.writable().stack(sizes.rows));

  ctx.record(y, {a.gradient, b.gradient}, [=](auto& back, auto dy) {
    // Adds p q to the gradient of a factor; one that is stored transposed gets q' p'.
    const auto add_product = [&](const tensor<B, Rank>& x, bool transposed, auto p, auto q, index_t depth) {
      if (!x.gradient) return;
      const auto [dx, started] = back.open(x.gradient);
      back.device().gemm({x.extent(rows_axis), x.cols(), depth, sizes.batch, sizes.scale, started},
                         transposed ? q.transpose() : p, transposed ? p.transpose() : q, dx.stack(x.extent(rows_axis)));
    };
    add_product(a, left.transposed, dy.values().stack(sizes.rows), right.transpose(), sizes.cols);
    add_product(b, right.transposed, left.transpose(), dy.values().stack(sizes.rows), sizes.rows);
  });
  return y;
}

}  // namespace anomlet::ops

#pragma once

#include <anomlet/ops/lazy.hpp>

namespace anomlet::ops::detail {

/// Says where the matrices of a batched product lie within one tensor: each starts `rows_apart` rows below and
/// `cols_apart` columns to the right of the one before.
struct stacking {
  index_t rows_apart;
  index_t cols_apart;
  bool transposed = false;

  template <class T>
  batched_matrix<T> operator()(view<T> matrix) const {
    return {matrix.data, matrix.stride, rows_apart * matrix.stride + cols_apart, transposed};
  }
};

/// A differentiable batched product. `in_a`, `in_b` and `in_y` locate the matrices within the operands and within the
/// result, whose shape is `extents`.
template <backend B, std::size_t Rank>
tensor<B, Rank> multiply_stacks(pass<B> auto& ctx, const gemm_shape& sizes, const tensor<B, Rank>& left, stacking in_a,
                                const tensor<B, Rank>& right, stacking in_b, shape<Rank> extents, stacking in_y) {
  auto y = ctx.empty(extents);
  const auto a = lazy::as_factor(ctx, left);
  const auto b = lazy::as_factor(ctx, right);
  ctx.device().gemm(sizes, in_a(a.values()), in_b(b.values()), in_y(y.writable()));
  ctx.record_product(y, {a.gradient, b.gradient}, [=](auto& back, const auto& gradient) {
    const auto dy = lazy::as_factor(back, gradient);
    // Adds p q to the gradient of a factor; one that is stored transposed gets q' p'.
    const auto add_product = [&](grad_ref<B> to, stacking within, auto p, auto q, index_t rows, index_t cols,
                                 index_t depth) {
      const bool transposed = std::exchange(within.transposed, false);
      back.write_gradient(to, [&](auto dx, bool accumulate) {
        back.device().gemm(
            {transposed ? cols : rows, transposed ? rows : cols, depth, sizes.batch, sizes.alpha, accumulate},
            transposed ? q.transpose() : p, transposed ? p.transpose() : q, within(dx));
      });
    };
    add_product(a.gradient, in_a, in_y(dy.values()), in_b(b.values()).transpose(), sizes.m, sizes.k, sizes.n);
    add_product(b.gradient, in_b, in_a(a.values()).transpose(), in_y(dy.values()), sizes.k, sizes.n, sizes.m);
  });
  return y;
}

}  // namespace anomlet::ops::detail

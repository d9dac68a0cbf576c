#pragma once

#include <anomlet/ops/detail/distance_mix.hpp>
#include <anomlet/ops/lazy.hpp>

// `distance_mix` as a matrix product. For a short sequence, tensor cores do it in the time that it takes to read it.
namespace anomlet::ops::detail {

/// The kernel that writes the mixing matrix, one element for each row of its launch.
template <class T, class Factor>
struct mixing_matrix {
  view<Factor> out;
  inverse_weight_sums<T> normaliser;
  window reach;
  bool by_column;
  ANOMLET_KERNEL void operator()(const auto& at) const {
    const index_t row = at.row / out.cols;
    const index_t col = at.row % out.cols;
    const index_t distance = col < row ? row - col : col - row;
    const bool inside = distance <= (col < row ? reach.behind : reach.ahead) && distance <= normaliser.profile.radius;
    out[row][col] = static_cast<Factor>(
        inside ? normaliser.profile.weights[distance] * normaliser.of(by_column ? col : row) : T{0});
  }
};

template <backend B, std::size_t Rank, class Element, pass<B> C, class T>
tensor<B, Rank> mix_by_product(C& ctx, const tensor<B, Rank, Element>& x, inverse_weight_sums<T> normaliser,
                               window reach, bool by_column) {
  const index_t length = normaliser.length;
  const auto weights = ctx.template empty_of<factor_t<B>>(shape{length, length});
  ctx.device().for_each(length * length, 1,
                        mixing_matrix<T, factor_t<B>>{weights.writable(), normaliser, reach, by_column});
  const gemm_shape sizes{.m = length, .n = x.cols(), .k = length, .batch = x.rows() / length};
  auto y = ctx.empty(x.shape());
  ctx.device().gemm(sizes, weights.values().stack(), x.values().stack(length), y.writable().stack(length));
  ctx.record_product(y, {x.gradient}, [weights, sizes, dx = x.gradient](auto& back, const auto& dy) {
    back.write_gradient(dx, [&](auto sum, bool accumulate) {
      back.device().gemm({sizes.m, sizes.n, sizes.k, sizes.batch, 1, accumulate}, weights.values().stack().transpose(),
                         dy.values().stack(sizes.m), sum.stack(sizes.m));
    });
  });
  return y;
}

}  // namespace anomlet::ops::detail

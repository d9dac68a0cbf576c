#pragma once

#include <anomlet/ops/reduce.hpp>

namespace anomlet::mil::detail {

/// Averages `x[bags, crops, n]` over its crops. With one crop the result shares the memory of `x`, and costs nothing.
template <backend B, pass<B> C>
tensor<B, 2> mean_over_crops(C& ctx, const tensor<B, 3>& x) {
  return x.extent(1) == 1 ? ops::reshape(ctx, x, x.shape().without(1)) : ops::mean<1>(ctx, x);
}

}  // namespace anomlet::mil::detail

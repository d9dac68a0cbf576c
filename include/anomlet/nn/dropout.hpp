#pragma once

#include <anomlet/ops/dropout.hpp>

namespace anomlet::nn {

/// See `ops::dropout`.
struct dropout {
  double rate = 0.5;

  template <backend B, std::size_t Rank>
  tensor<B, Rank> operator()(pass<B> auto& ctx, tensor<B, Rank> x) const {
    return ops::dropout(ctx, std::move(x), rate);
  }
};

}  // namespace anomlet::nn

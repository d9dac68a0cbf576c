#pragma once

#include <anomlet/ops/reduce.hpp>

// Margins between feature vectors[pairs, width].
namespace anomlet::losses {

/// The mean of max(0, margin - (larger - smaller)).
template <backend B>
tensor<B, 0> paired_hinge(pass<B> auto& ctx, tensor<B, 1> larger, const tensor<B, 1>& smaller, double margin) {
  return ops::mean_all(ctx,
                       ops::relu(ctx, ops::scale(ctx, ops::subtract(ctx, std::move(larger), smaller), -1, margin)));
}

/// PyTorch's `triplet_margin_loss`: the negative should be `margin` further from the anchor than the positive is.
template <backend B>
tensor<B, 0> triplet(pass<B> auto& ctx, const tensor<B, 2>& anchor, const tensor<B, 2>& positive,
                     const tensor<B, 2>& negative, double margin = 1) {
  const auto distance = [&](const tensor<B, 2>& other) {
    return ops::norm(ctx, ops::scale(ctx, ops::subtract(ctx, anchor, other), 1, 1e-6));
  };
  const auto near = distance(positive);
  return paired_hinge(ctx, distance(negative), near, margin);
}

/// Gives the size of each row.
template <class F, class C>
concept distance_form = requires(const F form, C& ctx, const tensor<typename C::backend_type, 2>& vectors) {
  { form(ctx, vectors) } -> std::same_as<tensor<typename C::backend_type, 1>>;
};

/// As in UR-DMU's released code.
struct plain_norm {
  auto operator()(context auto& ctx, const auto& vectors) const { return ops::norm(ctx, vectors); }
};

/// As in its paper.
struct squared_norm {
  auto operator()(context auto& ctx, const auto& vectors) const { return ops::sum_of(ctx, fn::square{}, vectors); }
};

/// Each abnormal vector should be `margin` larger than its normal one.
template <backend B, pass<B> C, distance_form<C> Form = plain_norm>
tensor<B, 0> distance_margin(C& ctx, const tensor<B, 2>& abnormal, const tensor<B, 2>& normal, double margin,
                             Form size = {}) {
  const auto smaller = size(ctx, normal);
  return paired_hinge(ctx, size(ctx, abnormal), smaller, margin);
}

}  // namespace anomlet::losses

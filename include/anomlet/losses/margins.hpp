#pragma once

#include <anomlet/ops/reduce.hpp>

namespace anomlet::losses {

/// The mean of `max(0, margin - (larger - smaller))`: PyTorch's `margin_ranking_loss` with a target of 1.
///
/// \param larger `[pairs]`, the values that should be larger.
/// \param smaller `[pairs]`, the values that should be smaller.
/// \param margin The gap beyond which a pair costs nothing.
template <backend B>
tensor<B, 0> paired_hinge(pass<B> auto& ctx, tensor<B, 1> larger, const tensor<B, 1>& smaller, double margin) {
  namespace lazy = ops::lazy;
  auto shortfall = lazy::scale(ctx, lazy::add(ctx, std::move(larger), smaller, -1), -1, margin);
  return lazy::mean(ctx, lazy::map(ctx, fn::relu{}, std::move(shortfall)));
}

/// The mean of `max(0, margin + |anchor - positive| - |anchor - negative|)`: PyTorch's `triplet_margin_loss`. As there,
/// the distances are Euclidean, and 1e-6 is added to each element of a difference.
///
/// \param anchor `[pairs, width]`.
/// \param positive `[pairs, width]`, vectors that should be near their anchors.
/// \param negative `[pairs, width]`, vectors that should be far from them.
/// \param margin How much further away the negative should be.
template <backend B>
tensor<B, 0> triplet(pass<B> auto& ctx, const tensor<B, 2>& anchor, const tensor<B, 2>& positive,
                     const tensor<B, 2>& negative, double margin = 1) {
  const auto distance = [&](const tensor<B, 2>& other) {
    return ops::lazy::norm(ctx, ops::lazy::scale(ctx, ops::lazy::add(ctx, anchor, other, -1), 1, 1e-6));
  };
  const auto near = distance(positive);
  return paired_hinge(ctx, distance(negative), near, margin);
}

/// Says how `distance_margin` measures the size of a vector, under a context of type `C`.
///
/// Required: `tensor<B, 1> operator()(C& ctx, const tensor<B, 2>& vectors) const`, from `[pairs, width]` to `[pairs]`.
///
/// `plain_norm` and `squared_norm` model it.
template <class F, class C>
concept distance_form = requires(const F form, C& ctx, const tensor<typename C::backend_type, 2>& vectors) {
  { form(ctx, vectors) } -> std::same_as<tensor<typename C::backend_type, 1>>;
};

/// The Euclidean norm, as in UR-DMU's released code.
struct plain_norm {
  /// Returns the norm of each row.
  auto operator()(context auto& ctx, const auto& vectors) const { return ops::norm(ctx, vectors); }
};

/// The square of the Euclidean norm, as in UR-DMU's paper.
struct squared_norm {
  /// Returns the squared norm of each row.
  auto operator()(context auto& ctx, const auto& vectors) const { return ops::sum_of(ctx, fn::square{}, vectors); }
};

/// UR-DMU's magnitude distance loss: the mean of `max(0, margin - (form(abnormal) - form(normal)))` over pairs of
/// vectors.
///
/// \param abnormal `[pairs, width]`, the vectors that should be larger.
/// \param normal `[pairs, width]`, the vectors that should be smaller.
/// \param margin The gap beyond which a pair costs nothing.
/// \param form The measure of size.
template <backend B, pass<B> C, distance_form<C> Form = plain_norm>
tensor<B, 0> distance_margin(C& ctx, const tensor<B, 2>& abnormal, const tensor<B, 2>& normal, double margin,
                             Form form = {}) {
  const auto smaller = form(ctx, normal);
  return paired_hinge(ctx, form(ctx, abnormal), smaller, margin);
}

}  // namespace anomlet::losses

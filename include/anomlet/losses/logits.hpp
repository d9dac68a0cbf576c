#pragma once

#include <anomlet/ops/elementwise.hpp>
#include <anomlet/ops/reduce.hpp>

// Losses on logits that have a label each, as events do.
namespace anomlet::losses {

/// The mean of w y softplus(-x) + (1 - y) softplus(x) over logits x and labels y of 0 or 1: PyTorch's
/// `binary_cross_entropy_with_logits` with `pos_weight` w. Each of `weights`, if given, scales its own term.
template <backend B>
tensor<B, 0> weighted_bce(pass<B> auto& ctx, const tensor<B, 1>& logits, const tensor<B, 1>& labels,
                          double positive_weight = 1, const tensor<B, 1>& weights = {}) {
  require(labels.shape() == logits.shape(), "weighted_bce: ", labels.size(), " labels for ", logits.size(), " logits");
  require(!weights || weights.shape() == logits.shape(), "weighted_bce: ", weights.size(), " weights for ",
          logits.size(), " logits");
  const auto sign = 1 - 2 * each(labels);
  const auto by_class = 1 + (positive_weight - 1) * each(labels);
  auto terms = ctx.evaluate(logits.shape(), fn::softplus::value(each(logits) * sign) * by_class);
  // `sign` and `by_class` read the labels, so the closure keeps them.
  ctx.record(terms, {logits.gradient}, [logits, labels, sign, by_class](auto& back, auto dy) {
    back.give(logits.gradient,
              back.evaluate_over(dy, fn::softplus::chain(each(logits) * sign, each(dy) * by_class) * sign));
  });
  return ops::mean_all(ctx, weights ? ops::multiply(ctx, terms, weights) : terms);
}

/// The mean of softplus(negative - positive) over every pair, or zero if there is none.
template <backend B>
tensor<B, 0> pairwise_logistic(pass<B> auto& ctx, const tensor<B, 1>& positives, const tensor<B, 1>& negatives) {
  if (positives.size() * negatives.size() == 0) return ctx.evaluate(shape<0>{}, 0);
  const auto sums = ops::sum_of(ctx, fn::softplus{}, ops::pairwise_difference(ctx, negatives, positives));
  return ops::sum<0>(ctx, sums, 1 / static_cast<double>(positives.size() * negatives.size()));
}

}  // namespace anomlet::losses

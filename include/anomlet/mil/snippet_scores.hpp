#pragma once

#include <anomlet/mil/detail/crops.hpp>
#include <anomlet/ops/layout.hpp>

namespace anomlet::mil {

/// Turns the output of a scoring head into one score for each snippet, by averaging over the crops:
/// `y.squeeze(-1).mean(1)` in PyTorch.
///
/// \param y `[bags, crops, time, 1]`, the score of each crop of each snippet.
/// \returns `[bags, time]`.
/// \throws error if the last axis of `y` is not 1.
///
/// \code
/// nn::mlp<B, fn::sigmoid> head(init, {features, 512, 1});
/// const tensor<B, 2> scores = mil::snippet_scores(ctx, head(ctx, x));
/// \endcode
template <backend B>
tensor<B, 2> snippet_scores(pass<B> auto& ctx, const tensor<B, 4>& y) {
  require(y.cols() == 1, "snippet_scores: it takes [bags, crops, time, 1], but got ", y.shape());
  return detail::mean_over_crops(ctx, ops::reshape(ctx, y, y.shape().without(3)));
}

}  // namespace anomlet::mil

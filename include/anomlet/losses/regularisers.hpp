#pragma once

#include <anomlet/ops/ragged.hpp>
#include <anomlet/ops/reduce.hpp>

// Priors on the scores[bags, time] of abnormal bags: anomalies last a while, and are rare.
namespace anomlet::losses {

template <class F, class C>
concept score_penalty = requires(const F form, C& ctx, const tensor<typename C::backend_type, 2>& scores,
                                 const positions<typename C::backend_type, 1>& lengths) {
  { form(ctx, scores, lengths) } -> std::same_as<tensor<typename C::backend_type, 0>>;
};

/// The sum over time of (s[t + 1] - s[t])^2, averaged over bags, as in RTFM's paper.
struct smooth_within_bags {
  template <backend B>
  tensor<B, 0> operator()(pass<B> auto& ctx, const tensor<B, 2>& scores, const positions<B, 1>& lengths = {}) const {
    const index_t pairs = scores.cols() - 1;
    const auto steps = ops::subtract(ctx, ops::slice<1>(ctx, scores, 1, pairs), ops::slice<1>(ctx, scores, 0, pairs));
    return ops::mean<0>(ctx, ops::sum<1>(ctx, ops::square(ctx, ops::mask_padding(ctx, steps, lengths, 1))));
  }
};

/// The same sum over all bags joined end to end, as in the released code.
struct smooth_across_bags {
  template <backend B>
  tensor<B, 0> operator()(pass<B> auto& ctx, const tensor<B, 2>& scores, const positions<B, 1>& lengths = {}) const {
    require(!lengths, "smooth_across_bags: padded bags cannot be joined; use smooth_within_bags");
    return smooth_within_bags{}(ctx, ops::reshape(ctx, scores, shape{1, scores.size()}));
  }
};

/// The sum over time of |s[t]|, averaged over bags, as in RTFM's paper.
struct sparse_l1 {
  template <backend B>
  tensor<B, 0> operator()(pass<B> auto& ctx, const tensor<B, 2>& scores, const positions<B, 1>& lengths = {}) const {
    return ops::mean<0>(ctx, ops::sum<1>(ctx, ops::abs(ctx, ops::mask_padding(ctx, scores, lengths))));
  }
};

/// The Euclidean norm of all the scores, as in the released code.
struct sparse_l2 {
  template <backend B>
  tensor<B, 0> operator()(pass<B> auto& ctx, const tensor<B, 2>& scores, const positions<B, 1>& lengths = {}) const {
    return ops::norm(ctx, ops::flatten(ctx, ops::mask_padding(ctx, scores, lengths)));
  }
};

template <backend B, pass<B> C, score_penalty<C> Form = smooth_within_bags>
tensor<B, 0> smoothness(C& ctx, const tensor<B, 2>& scores, const positions<B, 1>& lengths = {}, Form form = {}) {
  return form(ctx, scores, lengths);
}

template <backend B, pass<B> C, score_penalty<C> Form = sparse_l1>
tensor<B, 0> sparsity(C& ctx, const tensor<B, 2>& scores, const positions<B, 1>& lengths = {}, Form form = {}) {
  return form(ctx, scores, lengths);
}

}  // namespace anomlet::losses

#pragma once

#include <anomlet/mil/selection.hpp>

namespace anomlet::losses {

/// -log p for the abnormal bags of p[bags, ...] and -log(1 - p) for the normal ones, element by element.
/// As in PyTorch, each logarithm stops at -100, so a saturated score costs a finite amount.
template <backend B, std::size_t Rank>
  requires(Rank > 0)
tensor<B, Rank> cross_entropies(pass<B> auto& ctx, const tensor<B, Rank>& p, mil::classes labels) {
  labels.check(p.extent(0));
  const auto bags = ops::reshape(ctx, p, shape{p.extent(0), p.shape().span(1, Rank)});
  const auto is_normal = formula::row_index{} < labels.normal;
  const auto score = each(bags);
  auto y = ctx.evaluate(bags.shape(), -at_least(formula::log(where(is_normal, 1 - score, score)), -100));
  ctx.record(y, {bags.gradient}, [bags, is_normal, score](auto& back, auto dy) {
    back.give(bags.gradient, each(dy) * where(is_normal, score, score - 1) / at_least(score * (1 - score), 1e-12));
  });
  return ops::reshape(ctx, y, p.shape());
}

/// The mean binary cross-entropy of p[bags, ...] against its bags' labels.
template <backend B, std::size_t Rank>
tensor<B, 0> bce(pass<B> auto& ctx, const tensor<B, Rank>& p, mil::classes labels) {
  return ops::mean_all(ctx, cross_entropies(ctx, p, labels));
}

/// Gives the [bags] cross-entropies of a selection.
template <class F, class C>
concept bce_form =
    requires(const F form, C& ctx, const mil::selected<typename C::backend_type>& top, mil::classes labels) {
      { form(ctx, top, labels) } -> std::same_as<tensor<typename C::backend_type, 1>>;
    };

/// The cross-entropy of the selected snippets' mean score, as in RTFM's released code.
struct of_mean_score {
  template <backend B>
  tensor<B, 1> operator()(pass<B> auto& ctx, const mil::selected<B>& top, mil::classes labels) const {
    return cross_entropies(ctx, top.mean(ctx, top.scores(ctx)), labels);
  }
};

/// The mean of each selected snippet's cross-entropy, as in RTFM's paper.
struct of_each_score {
  template <backend B>
  tensor<B, 1> operator()(pass<B> auto& ctx, const mil::selected<B>& top, mil::classes labels) const {
    return top.mean(ctx, cross_entropies(ctx, top.scores(ctx), labels));
  }
};

/// Trains each bag's selected snippets toward its label; the mean over bags.
template <backend B, pass<B> C, bce_form<C> Form = of_mean_score>
tensor<B, 0> top_k_bce(C& ctx, const mil::selected<B>& top, mil::classes labels, Form form = {}) {
  return ops::mean_all(ctx, form(ctx, top, labels));
}

}  // namespace anomlet::losses

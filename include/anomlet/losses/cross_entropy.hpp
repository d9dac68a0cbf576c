#pragma once

#include <anomlet/mil/selection.hpp>

namespace anomlet::losses {

namespace detail {

/// The cross-entropy of a row of probabilities, of which the first `normal` have the label 0 and the rest 1.
struct cross_entropy {
  index_t normal;
  [[nodiscard]] auto is_normal() const { return formula::column_index{} < normal; }
  [[nodiscard]] auto value(auto p) const { return -at_least(formula::log(where(is_normal(), 1 - p, p)), -100); }
  [[nodiscard]] auto chain(auto p, auto dy) const {
    return dy * where(is_normal(), p, p - 1) / at_least(p * (1 - p), 1e-12);
  }
};

/// The cross-entropies of `p`, flattened, as a lazy operation.
template <backend B, std::size_t Rank, pass<B> C>
auto flat_cross_entropies(C& ctx, const tensor<B, Rank>& p, mil::classes labels) {
  labels.check(p.extent(0));
  const index_t normal = labels.normal * p.shape().span(1, Rank);
  require(normal <= index_t{1} << std::numeric_limits<float>::digits, "bce: the normal bags have ", normal,
          " scores; the limit is 2^24");
  return ops::lazy::map(ctx, cross_entropy{normal}, ops::flatten(ctx, p));
}

}  // namespace detail

/// The binary cross-entropy of each probability against the label of its bag: `-log(p)` in an abnormal bag, and
/// `-log(1 - p)` in a normal one. It is PyTorch's `binary_cross_entropy` with `reduction="none"`. As there, a logarithm
/// stops at -100, so that a saturated score costs a finite amount.
///
/// \param p `[bags, ...]`, probabilities of being abnormal, from 0 to 1.
/// \param labels How many of the bags are normal and abnormal.
/// \returns A tensor of the shape of `p`.
/// \throws error if the labels are for another number of bags.
template <backend B, std::size_t Rank>
  requires(Rank > 0)
tensor<B, Rank> cross_entropies(pass<B> auto& ctx, const tensor<B, Rank>& p, mil::classes labels) {
  return ops::reshape(ctx, ops::lazy::evaluate(ctx, detail::flat_cross_entropies(ctx, p, labels)), p.shape());
}

/// The mean of `cross_entropies`: PyTorch's `binary_cross_entropy`, with a label for each bag.
///
/// \param p `[bags, ...]`, probabilities of being abnormal, from 0 to 1.
/// \param labels How many of the bags are normal and abnormal.
/// \throws error if the labels are for another number of bags.
///
/// \code
/// const auto loss = losses::bce(ctx, mil::top_mean(ctx, scores, mil::fixed{3}), batch.labels);
/// \endcode
template <backend B, std::size_t Rank>
tensor<B, 0> bce(pass<B> auto& ctx, const tensor<B, Rank>& p, mil::classes labels) {
  return ops::lazy::mean(ctx, detail::flat_cross_entropies(ctx, p, labels));
}

/// Says how `top_k_bce` makes one cross-entropy for each bag from its selected snippets, under a context of type `C`.
///
/// Required: `tensor<B, 1> operator()(C& ctx, const mil::selected<B>& top, mil::classes labels) const`, which returns
/// `[bags]`.
///
/// `of_mean_score` and `of_each_score` model it.
template <class F, class C>
concept bce_form =
    requires(const F form, C& ctx, const mil::selected<typename C::backend_type>& top, mil::classes labels) {
      { form(ctx, top, labels) } -> std::same_as<tensor<typename C::backend_type, 1>>;
    };

/// Takes the cross-entropy of the selected snippets' mean score, as in RTFM's released code.
struct of_mean_score {
  /// Returns the loss of each bag, `[bags]`.
  template <backend B>
  tensor<B, 1> operator()(pass<B> auto& ctx, const mil::selected<B>& top, mil::classes labels) const {
    return cross_entropies(ctx, top.mean_at(ctx, top.all.scores), labels);
  }
};

/// Takes the mean of the selected snippets' cross-entropies, as in RTFM's paper.
struct of_each_score {
  /// Returns the loss of each bag, `[bags]`.
  template <backend B>
  tensor<B, 1> operator()(pass<B> auto& ctx, const mil::selected<B>& top, mil::classes labels) const {
    return top.mean(ctx, cross_entropies(ctx, top.scores(ctx), labels));
  }
};

/// Trains the scores of each bag's selected snippets toward its label, by cross-entropy. The result is the mean over
/// bags.
///
/// \param top The selected snippets. Their scores are probabilities.
/// \param labels How many of the bags are normal and abnormal.
/// \param form Whether the mean over a bag's snippets comes before or after the cross-entropy.
/// \throws error if the labels are for another number of bags.
template <backend B, pass<B> C, bce_form<C> Form = of_mean_score>
tensor<B, 0> top_k_bce(C& ctx, const mil::selected<B>& top, mil::classes labels, Form form = {}) {
  return ops::mean_all(ctx, form(ctx, top, labels));
}

}  // namespace anomlet::losses

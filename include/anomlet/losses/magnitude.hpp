#pragma once

#include <anomlet/losses/ranking.hpp>

namespace anomlet::losses {

/// A formula for `feature_magnitude`, under a context of type `C`.
///
/// Required: `tensor<B, 0> operator()(C& ctx, const mil::selected<B>& top, mil::classes labels) const`.
///
/// `hinge` and `pull_to_margin` model it.
template <class F, class C>
concept magnitude_form =
    requires(const F form, C& ctx, const mil::selected<typename C::backend_type>& top, mil::classes labels) {
      { form(ctx, top, labels) } -> std::same_as<tensor<typename C::backend_type, 0>>;
    };

/// The magnitude loss of RTFM's paper: the mean of `max(0, margin - (g_abnormal - g_normal))` over all pairs of an
/// abnormal and a normal bag, where g is the mean of the norms of a bag's selected features.
struct hinge {
  double margin = 100;  ///< How much larger g should be for an abnormal bag.

  /// Returns the loss.
  template <backend B>
  tensor<B, 0> operator()(pass<B> auto& ctx, const mil::selected<B>& top, mil::classes labels) const {
    const auto norms = ops::mean<1>(ctx, ops::norm(ctx, top.features(ctx)));
    return pairwise_hinge(ctx, top.mean(ctx, norms), labels, margin);
  }
};

/// The magnitude loss of RTFM's released code: the mean of `(|margin - n_abnormal| + n_normal)^2`, where n is the norm
/// of the mean of a bag's selected features. It pairs the i-th abnormal bag with the i-th normal one, crop by crop.
struct pull_to_margin {
  double margin = 100;  ///< What n should be for an abnormal bag. A normal bag's is pulled to 0.

  /// Returns the loss.
  /// \throws error unless there are as many normal as abnormal bags.
  template <backend B>
  tensor<B, 0> operator()(pass<B> auto& ctx, const mil::selected<B>& top, mil::classes labels) const {
    require(labels.normal == labels.abnormal, "pull_to_margin: it pairs bags, but got ", labels.normal, " normal and ",
            labels.abnormal, " abnormal ones");
    const auto norms = ops::norm(ctx, top.mean_at(ctx, top.all.features));
    auto miss = ops::abs(ctx, ops::scale(ctx, labels.abnormal_part(ctx, norms), -1, margin));
    return ops::mean_all(ctx, ops::square(ctx, ops::add(ctx, std::move(miss), labels.normal_part(ctx, norms))));
  }
};

/// RTFM's feature magnitude loss, which makes the selected features of abnormal bags longer than those of normal bags.
///
/// \param top The selected snippets, usually ranked by `mil::by_magnitude`.
/// \param labels How many of the bags are normal and abnormal.
/// \param form The formula, with its margin.
/// \throws error unless there are bags of both classes.
///
/// \code
/// const auto loss = losses::feature_magnitude(ctx, top, batch.labels, losses::hinge{.margin = 100});
/// \endcode
template <backend B, pass<B> C, magnitude_form<C> Form = hinge>
tensor<B, 0> feature_magnitude(C& ctx, const mil::selected<B>& top, mil::classes labels, Form form = {}) {
  labels.require_both("feature_magnitude");
  return form(ctx, top, labels);
}

}  // namespace anomlet::losses

#pragma once

#include <anomlet/losses/ranking.hpp>

namespace anomlet::losses {

template <class F, class C>
concept magnitude_form =
    requires(const F form, C& ctx, const mil::selected<typename C::backend_type>& top, mil::classes labels) {
      { form(ctx, top, labels) } -> std::same_as<tensor<typename C::backend_type, 0>>;
    };

/// RTFM's paper: max(0, margin - (g+ - g-)) over all pairs of bags, where g is the mean of the selected features'
/// norms.
struct hinge {
  double margin = 100;

  template <backend B>
  tensor<B, 0> operator()(pass<B> auto& ctx, const mil::selected<B>& top, mil::classes labels) const {
    const auto norms = ops::mean<1>(ctx, ops::norm(ctx, top.features(ctx)));
    return pairwise_hinge(ctx, top.mean(ctx, norms), labels, margin);
  }
};

/// RTFM's released code: (|margin - n+| + n-)^2, where n is the norm of the selected features' mean. It pairs the
/// i-th abnormal bag with the i-th normal one, crop by crop.
struct pull_to_margin {
  double margin = 100;

  template <backend B>
  tensor<B, 0> operator()(pass<B> auto& ctx, const mil::selected<B>& top, mil::classes labels) const {
    require(labels.normal == labels.abnormal, "pull_to_margin: it pairs bags, but got ", labels.normal, " normal and ",
            labels.abnormal, " abnormal ones");
    const auto norms = ops::norm(ctx, top.mean_at(ctx, top.all.features));
    auto miss = ops::abs(ctx, ops::scale(ctx, labels.abnormal_part(ctx, norms), -1, margin));
    return ops::mean_all(ctx, ops::square(ctx, ops::add(ctx, std::move(miss), labels.normal_part(ctx, norms))));
  }
};

/// Drives the selected features of abnormal bags to be longer than those of normal bags.
template <backend B, pass<B> C, magnitude_form<C> Form = hinge>
tensor<B, 0> feature_magnitude(C& ctx, const mil::selected<B>& top, mil::classes labels, Form form = {}) {
  labels.require_both("feature_magnitude");
  return form(ctx, top, labels);
}

}  // namespace anomlet::losses

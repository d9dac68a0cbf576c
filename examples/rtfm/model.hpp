#pragma once

#include <anomlet/losses.hpp>
#include <anomlet/mil.hpp>
#include <anomlet/nn.hpp>
#include <anomlet/temporal.hpp>
#include <anomlet/train/runner.hpp>

/// RTFM (Tian et al., ICCV 2021): the snippets with the longest features stand for their video.
namespace rtfm {

using namespace anomlet;

/// The equations as printed.
struct paper {
  using local = temporal::pyramid;
  using global = temporal::attention<temporal::unscaled>;
  using fusion = temporal::concatenated;
  using classification = losses::of_each_score;
  using magnitude = losses::hinge;
  using smoothness = losses::smooth_within_bags;
  using sparsity = losses::sparse_l1;
  static constexpr bool learns_magnitudes = true;
  static constexpr bool drops_candidates = false;
};

/// The authors' code, quirks included.
struct released : paper {
  using global = temporal::attention<temporal::length_normalised>;
  using fusion = temporal::convolved;
  using classification = losses::of_mean_score;
  using magnitude = losses::pull_to_margin;
  using smoothness = losses::smooth_across_bags;
  using sparsity = losses::sparse_l2;
  static constexpr bool drops_candidates = true;
};

/// The paper's ablations. A branch that is off is a 1x1 convolution, and top-score MIL stands in for magnitudes.
template <bool Pyramid, bool Attention, bool Magnitudes>
struct ablation : paper {
  using local = std::conditional_t<Pyramid, paper::local, temporal::pointwise>;
  using global = std::conditional_t<Attention, paper::global, temporal::pointwise>;
  static constexpr bool learns_magnitudes = Magnitudes;
};

template <backend B, class Recipe = released>
struct model {
  static constexpr nn::scheme starts_as = nn::scheme::xavier;

  temporal::multi_scale<B, typename Recipe::local, typename Recipe::global, typename Recipe::fusion> encode;
  nn::dropout drop;
  nn::mlp<B, fn::sigmoid> classify;
  mil::top_k<mil::by_magnitude> select;
  train::settings with;

  model(nn::initialiser& init, const train::settings& settings)
      : encode(init, settings.whole("features"), settings.reach()),
        drop{settings.number("dropout")},
        classify(init, {settings.whole("features"), settings.whole("hidden1"), settings.whole("hidden2"), 1},
                 drop.rate),
        select{.k = {settings.whole("k")}, .candidate_dropout = Recipe::drops_candidates ? drop.rate : 0},
        with(settings) {}

  /// x is [videos, crops, time, width].
  mil::scored<B> forward(pass<B> auto& ctx, const tensor<B, 4>& x) const {
    const auto features = drop(ctx, encode(ctx, x));
    const auto crop_scores = ops::reshape(ctx, classify(ctx, features), x.shape().without(3));
    return {features, ops::mean<1>(ctx, crop_scores)};
  }

  tensor<B, 2> score(inference<B>& ctx, const tensor<B, 4>& x) const { return forward(ctx, x).scores; }

  losses::terms<B> loss(training<B>& ctx, const mil::batch<B>& bags) const {
    const auto out = forward(ctx, bags.features);
    losses::terms<B> terms;
    if constexpr (Recipe::learns_magnitudes) {
      const auto top = select(ctx, out, bags.lengths);
      const typename Recipe::magnitude form{with.number("margin")};
      terms.add({"classification", 1, losses::top_k_bce(ctx, top, bags.labels, typename Recipe::classification{})});
      terms.add({"magnitude", with.number("magnitude-weight"), losses::feature_magnitude(ctx, top, bags.labels, form)});
    } else {
      terms.add({"ranking", 1, losses::top_score_ranking(ctx, out.scores, bags.labels, bags.lengths)});
    }
    const auto abnormal = bags.labels.abnormal_part(ctx, out.scores);
    const auto lengths = bags.labels.abnormal_part(bags.lengths);
    terms.add({"smoothness", with.number("smoothness-weight"),
               losses::smoothness(ctx, abnormal, lengths, typename Recipe::smoothness{})});
    terms.add({"sparsity", with.number("sparsity-weight"),
               losses::sparsity(ctx, abnormal, lengths, typename Recipe::sparsity{})});
    return terms;
  }

  void explain(inference<B>& ctx, const tensor<B, 4>& x, train::tracer trace) const {
    const auto out = forward(ctx, x);
    const auto magnitudes = select.by(ctx, out);
    trace("score", out.scores);
    trace("magnitude", magnitudes);
    if (Recipe::learns_magnitudes) trace("rank", magnitudes);
  }

  [[nodiscard]] index_t selected_count(index_t length) const {
    return Recipe::learns_magnitudes ? select.k(length) : 1;
  }

  void visit(auto member) {
    member("encode", encode);
    member("classify", classify);
  }
};

}  // namespace rtfm

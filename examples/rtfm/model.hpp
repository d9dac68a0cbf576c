#pragma once

#include <anomlet/losses.hpp>
#include <anomlet/mil.hpp>
#include <anomlet/nn.hpp>
#include <anomlet/temporal.hpp>

/// RTFM (Tian et al., ICCV 2021): the snippets with the longest features stand for their video.
namespace rtfm {

using namespace anomlet;

/// A recipe chooses a policy wherever the paper and the authors' code differ. This one is the equations as printed.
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

/// The sizes and loss weights, for every recipe. Tensors go by the names that `authors_names` gives them in files.
struct options {
  index_t features = 0;
  index_t k = 3;
  index_t hidden1 = 512;
  index_t hidden2 = 128;
  double dropout = 0;
  double margin = 100;
  double magnitude_weight = 1e-4;
  double smoothness_weight = 8e-4;
  double sparsity_weight = 8e-3;
  ops::window reach{};

  void visit(auto option) {
    option("features", features, {.inferred_from = {"fc1.weight", 1}});
    option("k", k, {.help = "snippets selected from each video", .min = 1});
    option("hidden1", hidden1,
           {.help = "width of the classifier's first layer", .min = 1, .inferred_from = {"fc1.weight", 0}});
    option("hidden2", hidden2, {.help = "width of its second", .min = 1, .inferred_from = {"fc2.weight", 0}});
    option("dropout", dropout, {.help = "dropout rate", .max = 0.999, .training_only = true});
    option("margin", margin, {.help = "margin of the magnitude loss", .training_only = true});
    option("magnitude-weight", magnitude_weight, {.help = "weight of the magnitude loss", .training_only = true});
    option("smoothness-weight", smoothness_weight, {.help = "weight of the smoothness term", .training_only = true});
    option("sparsity-weight", sparsity_weight, {.help = "weight of the sparsity term", .training_only = true});
    option("reach", reach);
  }
};

/// A multi-scale temporal network, then a classifier of each snippet. `Recipe` is one of the structs of policies above.
template <backend B, class Recipe = released>
struct model {
  using options = rtfm::options;
  static constexpr nn::scheme starts_as = nn::scheme::xavier;

  options config;
  temporal::multi_scale<B, typename Recipe::local, typename Recipe::global, typename Recipe::fusion> encode;
  nn::dropout drop;
  nn::mlp<B, fn::sigmoid> head;
  mil::top_k<mil::by_magnitude> select;

  model(nn::initialiser& init, const options& o)
      : config(o),
        encode(init, o.features, o.reach),
        drop{o.dropout},
        head(init, {o.features, o.hidden1, o.hidden2, 1}, o.dropout),
        select{.k = {o.k}, .candidate_dropout = Recipe::drops_candidates ? o.dropout : 0} {}

  /// Gives each snippet's encoded features and its score, from x[videos, crops, time, features].
  mil::scored<B> forward(pass<B> auto& ctx, const tensor<B, 4>& x) const {
    const auto features = ops::lazy::evaluate(ctx, drop.defer(ctx, encode.defer(ctx, x)));  // in one pass
    return {features, mil::snippet_scores(ctx, head(ctx, features))};
  }

  tensor<B, 2> score(inference<B>& ctx, const tensor<B, 4>& x) const { return forward(ctx, x).scores; }

  losses::terms<B> loss(training<B>& ctx, const mil::batch<B>& bags) const {
    const auto out = forward(ctx, bags.features);
    losses::terms<B> terms;
    if constexpr (Recipe::learns_magnitudes) {
      const auto top = select(ctx, out, bags.lengths);
      const typename Recipe::magnitude form{config.margin};
      terms.add({"classification", 1, losses::top_k_bce(ctx, top, bags.labels, typename Recipe::classification{})});
      terms.add({"magnitude", config.magnitude_weight, losses::feature_magnitude(ctx, top, bags.labels, form)});
    } else {
      terms.add({"ranking", 1, losses::top_score_ranking(ctx, out.scores, bags.labels, bags.lengths)});
    }
    const auto abnormal = bags.labels.abnormal_part(ctx, out.scores);
    const auto lengths = bags.labels.abnormal_part(bags.lengths);
    terms.add({"smoothness", config.smoothness_weight,
               losses::smoothness(ctx, abnormal, lengths, typename Recipe::smoothness{})});
    terms.add(
        {"sparsity", config.sparsity_weight, losses::sparsity(ctx, abnormal, lengths, typename Recipe::sparsity{})});
    return terms;
  }

  /// Reports the traces that `score --details` writes. "rank" is what snippets are selected by.
  void explain(inference<B>& ctx, const tensor<B, 4>& x, auto trace) const {
    const auto out = forward(ctx, x);
    const auto magnitudes = select.by(ctx, out);
    trace("score", out.scores);
    trace("magnitude", magnitudes);
    if (Recipe::learns_magnitudes) trace("rank", magnitudes);
  }

  /// How many snippets stand for a video, in validation and in `score --details`.
  [[nodiscard]] index_t selected_count(index_t length) const {
    return Recipe::learns_magnitudes ? select.k(length) : 1;
  }

  void visit(auto member) {
    member("encode", encode);
    member("classify", head);
  }
};

}  // namespace rtfm

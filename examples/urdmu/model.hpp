#pragma once

#include <anomlet/latent.hpp>
#include <anomlet/losses.hpp>
#include <anomlet/memory.hpp>
#include <anomlet/mil.hpp>
#include <anomlet/nn.hpp>
#include <anomlet/temporal.hpp>

/// UR-DMU (Zhou, Yu and Yang, AAAI 2023): snippets are compared with memories of normal and abnormal video, and normal
/// ones are modelled as Gaussian.
namespace urdmu {

using namespace anomlet;

/// A recipe chooses a policy wherever the paper and the authors' code differ. This one is the equations as printed.
struct paper {
  using local_weights = temporal::by_row;
  using banks = memory::dual;
  using kl_reduction = latent::mean_over_time;
  using distance = losses::squared_norm;
  static constexpr bool has_latent = true;
};

/// The authors' code.
struct released : paper {
  using local_weights = temporal::by_column;
  using kl_reduction = latent::sum_over_time;
  using distance = losses::plain_norm;
};

/// The released code with the paper's margin.
struct squared_margin : released {
  using distance = losses::squared_norm;
};

/// The paper's ablations, over the released code.
template <memory::bank_choice Banks, bool Latent = true>
struct ablation : released {
  using banks = Banks;
  static constexpr bool has_latent = Latent;
};

/// The sizes and loss weights, for every recipe. Tensors go by the names that `authors_names` gives them in files.
struct options {
  index_t features = 0;
  index_t width = 512;
  index_t slots = 60;
  index_t hidden = 128;
  index_t layers = 2;
  index_t heads = 4;
  double dropout = 0;
  double noise = 1;
  double margin = 100;
  double memory_weight = 0.1;
  double triplet_weight = 0.1;
  double kl_weight = 1e-3;
  double distance_weight = 1e-4;
  ops::window reach{};

  void visit(auto option) {
    option("features", features, {.inferred_from = {"embedding.conv_1.0.weight", 1}});
    option("width", width, {.help = "of the encoder", .min = 1, .inferred_from = {"embedding.conv_1.0.weight", 0}});
    option("slots", slots, {.help = "in each memory", .min = 1, .inferred_from = {"Amemory.memory_block", 0}});
    option("hidden", hidden,
           {.help = "width of the classifier", .min = 1, .inferred_from = {"cls_head.mlp.0.weight", 0}});
    option("layers", layers, {.help = "of attention", .max = 16});
    option("heads", heads, {.help = "in each layer", .min = 1});
    option("dropout", dropout, {.help = "dropout rate", .max = 0.999, .training_only = true});
    option("noise", noise, {.help = "scales the latent's sampled noise", .training_only = true});
    option("margin", margin, {.help = "margin of the distance loss", .training_only = true});
    option("memory-weight", memory_weight, {.help = "weight of the match losses", .training_only = true});
    option("triplet-weight", triplet_weight, {.help = "weight of the triplet loss", .training_only = true});
    option("kl-weight", kl_weight, {.help = "weight of the KL divergence", .training_only = true});
    option("distance-weight", distance_weight, {.help = "weight of the distance loss", .training_only = true});
    option("reach", reach);
  }
};

/// Selects the top `length / 16 + 1` snippets. The memories use the same rule over their slots.
inline constexpr mil::top_k<mil::by_score, mil::from_length> top{};

/// The encoder and a classifier, with no memory: the first row of the paper's ablations, and the full model's base.
template <backend B, class Recipe = released>
struct encoder_only {
  using options = urdmu::options;

  temporal::global_local_encoder<B, typename Recipe::local_weights> encode;
  nn::mlp<B, fn::sigmoid> head;

  /// The head takes `head_inputs` vectors of the encoder's width, side by side.
  encoder_only(nn::initialiser& init, const options& o, index_t head_inputs = 1)
      : encode(init, {o.features, o.width, o.layers, o.heads, o.dropout, o.reach}),
        head(init, {head_inputs * o.width, o.hidden, 1}) {}

  tensor<B, 2> score(pass<B> auto& ctx, const tensor<B, 4>& features) const {
    return mil::snippet_scores(ctx, head(ctx, encode(ctx, features)));
  }

  /// The mean of a video's top scores should agree with its label.
  static losses::term<B> classification(training<B>& ctx, const tensor<B, 2>& scores, const mil::batch<B>& bags) {
    require(!bags.lengths, "UR-DMU's attention sees padding, so its bags must be equally long");
    return {"classification", 1, losses::bce(ctx, mil::top_mean(ctx, scores, top.k), bags.labels)};
  }
  losses::terms<B> loss(training<B>& ctx, const mil::batch<B>& bags) const {
    return {classification(ctx, score(ctx, bags.features), bags)};
  }

  /// How many snippets stand for a video, in validation and in `score --details`.
  static index_t selected_count(index_t length) { return top.k(length); }

  void visit(auto member) {
    member("encode", encode);
    member("classify", head);
  }
};

/// The full model. What each memory recalls is mapped to a latent vector, and the head sees the sum of those latents
/// beside the encoded snippet.
template <backend B, class Recipe = released>
struct model : encoder_only<B, Recipe> {
  using base = encoder_only<B, Recipe>;
  using banks = anomlet::memory::banks<B, typename Recipe::banks>;

  options config;
  banks memory;
  nn::linear<B> to_mean;
  nn::linear<B> to_log_variance;

  model(nn::initialiser& init, const options& o)
      : base(init, o, 2),
        config(o),
        memory(init, o.slots, o.width),
        to_mean(init, o.width, o.width),
        to_log_variance(init, o.width, o.width) {}

  /// Scores the encoded snippets x in training, where the normal latent has been sampled.
  tensor<B, 2> score_latents(training<B>& ctx, const tensor<B, 4>& x, tensor<B, 4> latents,
                             const tensor<B, 4>& abnormal_latent) const {
    const auto classify = [&](auto latent) {
      return mil::snippet_scores(ctx, this->head(ctx, ops::lazy::concatenate(ctx, x, std::move(latent))));
    };
    if constexpr (banks::count == 2) {
      return classify(ops::lazy::add(ctx, std::move(latents), abnormal_latent));
    } else {
      return classify(std::move(latents));
    }
  }

  /// The same with no sampling. The latents then stay factored, so `to_mean` and the head's first layer are applied
  /// once to the slots, and not to every snippet.
  tensor<B, 2> score_recalls(inference<B>& ctx, const tensor<B, 4>& x, const typename banks::recalls& recalled) const {
    const auto latents = std::apply([&](const auto&... recall) { return (to_mean.lazy(ctx, recall) + ...); }, recalled);
    return mil::snippet_scores(ctx, this->head(ctx, nn::parts(x, latents)));
  }

  tensor<B, 2> score(inference<B>& ctx, const tensor<B, 4>& features) const {
    const auto x = this->encode(ctx, features);
    return score_recalls(ctx, x, memory(ctx, x));
  }

  losses::terms<B> loss(training<B>& ctx, const mil::batch<B>& bags) const {
    const mil::classes labels = bags.labels;
    const auto x = this->encode(ctx, bags.features);
    const auto recalled = memory(ctx, x);
    const auto match = memory.match(ctx, recalled);
    const auto most_normal = top.pick_by_crop(ctx, match.normal);
    const auto most_abnormal = top.pick_by_crop(ctx, match.abnormal);

    auto normal_latent = to_mean(ctx, recalled.front());
    const auto abnormal_latent = banks::count == 2 ? to_mean(ctx, recalled.back()) : normal_latent;
    latent::gaussian<B, 4> normal_prior;  // the distribution of what normal videos recall from the normal bank
    if constexpr (Recipe::has_latent) {
      const nn::factored<B, 4> of_normal_videos{labels.normal_part(ctx, recalled.front().left), recalled.front().right};
      normal_prior = {labels.normal_part(ctx, normal_latent), to_log_variance(ctx, of_normal_videos)};
      const auto sampled = latent::sample(ctx, normal_prior, config.noise);
      normal_latent = labels.join(ctx, sampled, labels.abnormal_part(ctx, normal_latent));
    }

    losses::terms<B> terms{
        base::classification(ctx, score_latents(ctx, x, normal_latent, abnormal_latent), bags),
        {"memory", config.memory_weight, losses::memory_match(ctx, match, labels, top.k)},
        {"triplet", config.triplet_weight, losses::memory_triplet(ctx, x, most_normal, most_abnormal, labels)}};
    if constexpr (Recipe::has_latent) {
      const auto normal = labels.normal_part(ctx, most_normal.mean_at(ctx, normal_latent));
      const auto abnormal = labels.abnormal_part(ctx, most_abnormal.mean_at(ctx, abnormal_latent));
      terms.add({"kl", config.kl_weight, latent::kl_divergence(ctx, normal_prior, typename Recipe::kl_reduction{})});
      terms.add({"distance", config.distance_weight,
                 losses::distance_margin(ctx, abnormal, normal, config.margin, typename Recipe::distance{})});
    }
    return terms;
  }

  /// Reports the traces that `score --details` writes.
  void explain(inference<B>& ctx, const tensor<B, 4>& features, auto trace) const {
    const auto x = this->encode(ctx, features);
    const auto recalled = memory(ctx, x);
    const auto match = memory.match(ctx, recalled);
    trace("score", score_recalls(ctx, x, recalled));
    trace("normal_match", ops::mean<1>(ctx, match.normal));
    trace("abnormal_match", ops::mean<1>(ctx, match.abnormal));
    for (std::size_t i = 0; i < banks::count; ++i)
      trace(message(banks::bank_name(i), "_slots"), ops::mean<1>(ctx, recalled[i].left));
  }

  void visit(auto member) {
    base::visit(member);
    member("remember", memory);
    member("to_mean", to_mean);
    if (Recipe::has_latent) member("to_log_variance", to_log_variance);
  }
};

}  // namespace urdmu

#pragma once

#include <anomlet/latent.hpp>
#include <anomlet/losses.hpp>
#include <anomlet/memory.hpp>
#include <anomlet/mil.hpp>
#include <anomlet/nn.hpp>
#include <anomlet/stream/attention.hpp>
#include <anomlet/temporal.hpp>

#include "updates.hpp"

// Every public block, on x[bags, time, width]. benchmarks/peers/blocks.py has the same in PyTorch.
namespace bench {

inline mil::classes halves(index_t bags) { return {bags / 2, bags / 2}; }
inline index_t heads_for(index_t width) { return width % 4 == 0 ? 4 : 1; }

auto with_one_crop(context auto& ctx, const auto& x) {
  return ops::reshape(ctx, x, shape{x.extent(0), 1, x.extent(1), x.extent(2)});
}

/// A bag's scores are all of its values, so that the losses on scores have as much to do as the other blocks.
auto as_scores(context auto& ctx, const auto& x) {
  return ops::sigmoid(ctx, ops::reshape(ctx, x, shape{x.extent(0), x.extent(1) * x.extent(2)}));
}

template <backend B>
mil::selected<B> largest_three(pass<B> auto& ctx, const tensor<B, 3>& x) {
  return mil::top_k{mil::by_magnitude{}, mil::fixed{3}}(ctx, mil::scored<B>{with_one_crop(ctx, x), {}});
}

template <backend B>
struct by_distance : temporal::local_attention<B, temporal::exponential, temporal::by_column> {
  by_distance() : temporal::local_attention<B, temporal::exponential, temporal::by_column>(temporal::exponential{}) {}
  void visit(auto) {}
};

/// The first eighth are positive.
template <backend B>
struct labelled : no_block {
  buffer<B, float> labels;

  explicit labelled(index_t count) : labels(static_cast<std::size_t>(count)) {
    std::vector<float> values(labels.size());
    std::fill_n(values.begin(), count / 8, 1.F);
    labels.write(values);
  }
};

template <backend B>
struct timed {
  nn::time_encoding<B> time;
  std::vector<double> ages;

  explicit timed(shape<3> of) : time(of[2]) {
    for (index_t row = 0; row < of.rows(); ++row) ages.push_back(static_cast<double>(row % 97));
  }
  void visit(auto member) { member("time", time); }
};

/// Each bag is a node, with its times as its neighbours.
template <backend B>
struct attending : timed<B> {
  stream::graph_attention<B> attend;
  std::vector<position_t> starts;

  attending(nn::initialiser& init, shape<3> of) : timed<B>(of), attend(init, of[2], 0) {
    for (index_t bag = 0; bag <= of[0]; ++bag) starts.push_back(static_cast<position_t>(bag * of[1]));
  }
  void visit(auto member) {
    timed<B>::visit(member);
    member("attend", attend);
  }
};

template <backend B>
suite all_blocks() {
  suite made;
  using count = double (*)(double rows, double time, double width);
  const auto add = [&](const char* name, count multiply_adds, auto build, auto call) {
    made.push_back(case_of<B>(name, multiply_adds, build, call));
  };
  const auto layer = [&](const char* name, count multiply_adds, auto build) {
    add(
        name, multiply_adds, [build](auto& init, shape<3> of) { return build(init, of[2]); },
        [](auto& ctx, const auto& block, const auto& x) { return block(ctx, x); });
  };
  const count light = [](double, double, double) { return 0.0; };
  const auto nothing = [](auto&, shape<3>) { return no_block{}; };
  const auto function = [&](const char* name, auto call) {
    add(name, light, nothing, [call](auto& ctx, no_block, const auto& x) { return call(ctx, x); });
  };
  const auto rows = [](auto& ctx, const auto& x) { return ops::reshape(ctx, x, shape{x.rows(), x.cols()}); };

  layer(
      "linear", [](double n, double, double d) { return n * d * d; },
      [](auto& init, index_t d) { return nn::linear<B, fn::relu>(init, d, d); });
  layer(
      "convolution", [](double n, double, double d) { return 3 * n * d * d; },
      [](auto& init, index_t d) { return nn::convolution<B, 3, fn::relu>(init, d, d); });
  layer(
      "mlp", [](double n, double, double d) { return n * (128 * d + 128 * 32 + 32); },
      [](auto& init, index_t d) { return nn::mlp<B, fn::sigmoid>(init, {d, 128, 32, 1}); });
  layer(
      "feed_forward", [](double n, double, double d) { return 2 * n * d * d; },
      [](auto& init, index_t d) { return nn::feed_forward<B>(init, d, d); });
  layer("batch_norm", light, [](auto&, index_t d) { return nn::batch_norm<B>(d); });
  layer("layer_norm", light, [](auto&, index_t d) { return nn::layer_norm<B>(d); });
  layer("standardise", light, [](auto&, index_t d) { return nn::standardise<B>(d); });
  function("dropout", [](auto& ctx, const auto& x) { return ops::dropout(ctx, x, 0.5); });
  function("gelu", [](auto& ctx, const auto& x) { return ops::gelu(ctx, x); });
  function("sigmoid", [](auto& ctx, const auto& x) { return ops::sigmoid(ctx, x); });
  function("softmax", [](auto& ctx, const auto& x) { return ops::softmax(ctx, x); });

  layer(
      "dilated_pyramid", [](double n, double, double d) { return 9 * n * d * d / 4; },
      [](auto& init, index_t d) { return temporal::dilated_pyramid<B, 1, 2, 4>(init, d, d / 4); });
  layer(
      "non_local", [](double n, double t, double d) { return n * d * (2 * d + t); },
      [](auto& init, index_t d) { return temporal::non_local<B>(init, d); });
  layer(
      "multi_scale", [](double n, double, double d) { return 5.625 * n * d * d; },
      [](auto& init, index_t d) { return temporal::multi_scale<B>(init, d); });
  layer("local_attention", light, [](auto&, index_t) { return by_distance<B>(); });
  layer(
      "global_local_layer", [](double n, double t, double d) { return n * d * (8 * d + 3 * t); },
      [](auto& init, index_t d) { return temporal::global_local_layer<B>(init, d, heads_for(d)); });
  layer(
      "global_local_encoder", [](double n, double t, double d) { return n * d * (19 * d + 6 * t); },
      [](auto& init, index_t d) {
        return temporal::global_local_encoder<B>(init, {.features = d, .width = d, .heads = heads_for(d)});
      });

  function("top_k", [](auto& ctx, const auto& x) { return largest_three(ctx, x).features(ctx); });
  function("top_mean", [](auto& ctx, const auto& x) { return mil::top_mean(ctx, x, mil::from_length{}); });
  add(
      "memory_unit", [](double n, double, double d) { return 120 * n * d; },
      [](auto& init, shape<3> of) { return memory::unit<B>(init, 60, of[2]); },
      [](auto& ctx, const auto& unit, const auto& x) { return unit(ctx, x).expand(ctx); });
  const auto banks = [](auto& init, shape<3> of) { return memory::banks<B>(init, 60, of[2]); };
  add(
      "memory_match", [](double n, double, double d) { return 120 * n * d; }, banks,
      [](auto& ctx, const auto& both, const auto& x) {
        return losses::memory_match(ctx, both.match(ctx, both(ctx, with_one_crop(ctx, x))), halves(x.extent(0)),
                                    mil::from_length{});
      });
  function("sample", [](auto& ctx, const auto& x) { return latent::sample(ctx, latent::gaussian<B, 3>{x, x}); });
  add("kl_divergence", light, nothing, [](auto& ctx, no_block, const auto& mean, const auto& log_variance) {
    return latent::kl_divergence(ctx, latent::gaussian<B, 3>{mean, log_variance});
  });

  function("top_k_bce", [](auto& ctx, const auto& x) {
    return losses::top_k_bce(ctx,
                             mil::top_k{mil::by_score{}, mil::fixed{3}}(ctx, mil::scored<B>{{}, as_scores(ctx, x)}),
                             halves(x.extent(0)));
  });
  function("feature_magnitude", [](auto& ctx, const auto& x) {
    return losses::feature_magnitude(ctx, largest_three(ctx, x), halves(x.extent(0)), losses::pull_to_margin{});
  });
  function("top_score_ranking", [](auto& ctx, const auto& x) {
    return losses::top_score_ranking(ctx, as_scores(ctx, x), halves(x.extent(0)));
  });
  function("smoothness", [](auto& ctx, const auto& x) { return losses::smoothness(ctx, as_scores(ctx, x)); });
  function("sparsity", [](auto& ctx, const auto& x) { return losses::sparsity(ctx, as_scores(ctx, x)); });
  function("memory_triplet", [](auto& ctx, const auto& x) {
    const auto features = with_one_crop(ctx, x);
    const auto pick = [&](index_t channel) {
      return mil::top_k{mil::by_score{}, mil::from_length{}}.pick_by_crop(
          ctx, ctx.reshaped(ops::slice<3>(ctx, features.detached(), channel, 1), features.shape().without(3)));
    };
    const auto first = pick(0);
    return losses::memory_triplet(ctx, features, first, pick(1), halves(x.extent(0)));
  });
  add("distance_margin", light, nothing, [rows](auto& ctx, no_block, const auto& abnormal, const auto& normal) {
    const auto larger = rows(ctx, abnormal);
    return losses::distance_margin(ctx, larger, rows(ctx, normal), 100);
  });
  add(
      "weighted_bce", light, [](auto&, shape<3> of) { return labelled<B>(of.size()); },
      [](auto& ctx, const auto& block, const auto& x) {
        return losses::weighted_bce(ctx, ops::flatten(ctx, x), borrow<B>(block.labels.data(), shape{x.size()}), 7);
      });
  function("pairwise_logistic", [](auto& ctx, const auto& x) {
    const auto all = ops::flatten(ctx, x);
    const auto positives = ops::slice<0>(ctx, all, 0, x.cols());
    return losses::pairwise_logistic(ctx, positives, ops::slice<0>(ctx, all, x.cols(), x.rows()));
  });

  add(
      "gru_cell", [](double n, double, double d) { return 6 * n * d * d; },
      [](auto& init, shape<3> of) { return nn::gru_cell<B>(init, of[2], of[2]); },
      [rows](auto& ctx, const auto& cell, const auto& x) {
        const auto all = rows(ctx, x);
        return cell(ctx, all, all);
      });
  add(
      "merge_layer", [](double n, double, double d) { return 2 * n * d * d; },
      [](auto& init, shape<3> of) { return stream::merge_layer<B>(init, of[2], of[2], of[2], 1); },
      [rows](auto& ctx, const auto& merge, const auto& x) {
        const auto all = rows(ctx, x);
        return merge(ctx, all, all);
      });
  const auto graph = [](auto& init, shape<3> of) { return attending<B>(init, of); };
  add(
      "time_encoding", light, [](auto&, shape<3> of) { return timed<B>(of); },
      [](auto& ctx, const auto& block, const auto&) { return block.time(ctx, block.ages); });
  add(
      "graph_attention", [](double n, double t, double d) { return d * d * (8 * n + 12 * n / t); }, graph,
      [rows](auto& ctx, const auto& block, const auto& x) {
        const auto own =
            ops::slice<1>(ctx, ops::reshape(ctx, x, shape{x.extent(0), x.extent(1) * x.cols()}), 0, x.cols());
        return block.attend(ctx,
                            stream::neighbourhoods<B>{
                                own, {}, {ctx, block.starts}, rows(ctx, x), ctx.empty(shape{x.rows(), 0}), block.ages},
                            block.time);
      });
  made.push_back(update_case<B>("adam", update_rule::adam));
  made.push_back(update_case<B>("clip_gradient_norm", update_rule::clip));
  made.push_back(update_case<B>("average", update_rule::average));
  return made;
}

}  // namespace bench

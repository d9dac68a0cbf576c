#pragma once

#include <anomlet/losses.hpp>
#include <anomlet/nn.hpp>
#include <anomlet/train/runner.hpp>

namespace minimal {

using namespace anomlet;

template <backend B>
struct detector {
  static constexpr nn::scheme starts_as = nn::scheme::pytorch;
  static constexpr index_t k = 3;
  nn::mlp<B, fn::sigmoid> net;

  detector(nn::initialiser& init, const train::settings& with)
      : net(init, {with.whole("features"), 256, 1}, with.number("dropout")) {}

  /// From x[videos, crops, time, width] to a score for each snippet.
  tensor<B, 2> score(pass<B> auto& ctx, const tensor<B, 4>& x) const {
    return ops::mean<1>(ctx, ops::reshape(ctx, net(ctx, x), x.shape().without(3)));
  }

  /// A video's three highest scores should agree with its label.
  losses::terms<B> loss(training<B>& ctx, const mil::batch<B>& bags) const {
    const auto top = mil::top_mean(ctx, score(ctx, bags.features), mil::fixed{k});
    return {{"top_3", 1, losses::bce(ctx, top, bags.labels)}};
  }

  /// For validation and `score --details`.
  static index_t selected_count(index_t /*length*/) { return k; }

  void visit(auto member) { member("net", net); }
};

template <backend B>
train::family family() {
  const train::settings with{{"steps", 200},         {"roots", 1},     {"standardise", 1}, {"even-channels", 1},
                             {"input-dropout", 0.5}, {"dropout", 0.5}, {"average", 100},   {"smooth", 1}};
  return {.name = "minimal",
          .summary = "The smallest good detector: two layers, trained on each video's top three scores",
          .recipes = {train::make_recipe<B, detector<B>>("default", "chosen on held-out videos", with)},
          .options = {},
          .features = {"net.0.weight", 1}};
}

}  // namespace minimal

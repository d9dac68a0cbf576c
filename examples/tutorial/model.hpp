#pragma once

#include <anomlet/losses.hpp>
#include <anomlet/nn.hpp>
#include <anomlet/train/runner.hpp>

/// The code of docs/tutorial.md.
namespace tutorial {

using namespace anomlet;

/// Selects the k snippets that score highest together with their neighbours, so that a lone spike loses to a burst.
struct bursts {
  index_t k = 3;

  template <backend B>
  mil::selected<B> operator()(pass<B> auto& ctx, const mil::scored<B>& snippets, const positions<B, 1>& lengths) const {
    const shape extents = snippets.scores.shape();
    const auto column =
        ops::reshape(ctx, ops::mask_padding(ctx, snippets.scores, lengths), shape{extents[0], extents[1], 1});
    const auto with_neighbours = ops::convolve3(ctx, column, ctx.evaluate(shape{3, 1}, 1), {});
    return {mil::top_k{mil::by_score{}, mil::fixed{k}}.pick(ctx, ops::reshape(ctx, with_neighbours, extents), lengths),
            snippets};
  }
};

/// The selected scores of an abnormal bag should be 1, and every score of a normal bag 0.
template <backend B>
tensor<B, 0> squared_error(training<B>& ctx, const mil::selected<B>& top, mil::classes labels) {
  const auto missed = ops::scale(ctx, labels.abnormal_part(ctx, top.mean(ctx, top.scores(ctx))), -1, 1);
  const auto raised = labels.normal_part(ctx, top.all.scores);
  return ops::add(ctx, ops::mean_all(ctx, ops::square(ctx, missed)), ops::mean_all(ctx, ops::square(ctx, raised)));
}

template <backend B, mil::selector<training<B>> Selector>
struct detector {
  static constexpr nn::scheme starts_as = nn::scheme::pytorch;
  nn::mlp<B, fn::sigmoid> classify;

  detector(nn::initialiser& init, const train::settings& with)
      : classify(init, {with.whole("features"), 64, 1}, with.number("dropout")) {}

  /// From [videos, crops, time, width] to [videos, time].
  tensor<B, 2> score(pass<B> auto& ctx, const tensor<B, 4>& x) const {
    return ops::mean<1>(ctx, ops::reshape(ctx, classify(ctx, x), x.shape().without(3)));
  }

  losses::terms<B> loss(training<B>& ctx, const mil::batch<B>& bags) const {
    const auto top = Selector{}(ctx, mil::scored<B>{bags.features, score(ctx, bags.features)}, bags.lengths);
    return {{"squared_error", 1, squared_error(ctx, top, bags.labels)}};
  }

  void visit(auto member) { member("classify", classify); }
};

template <backend B>
train::family family() {
  return {.name = "tutorial",
          .summary = "A two-layer detector with a selector and a loss of its own",
          .recipes = {train::make_recipe<B, detector<B, bursts>>("bursts", "our selector", {{"steps", 300}}),
                      train::make_recipe<B, detector<B, mil::top_k<>>>("top-1", "the library's", {{"steps", 300}})},
          .options = {},
          .features = {"classify.0.weight", 1}};
}

}  // namespace tutorial

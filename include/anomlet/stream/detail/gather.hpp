#pragma once

#include <anomlet/stream/detail/plan.hpp>
#include <anomlet/stream/network.hpp>

// Turns the row numbers in a plan into the tensors that a memory network takes.
namespace anomlet::stream::detail {

/// Views of the two tables whose rows a plan names.
template <backend B>
struct tables {
  tensor<B, 2> memory;    // [rows, width]
  tensor<B, 2> features;  // [rows, feature_width]
};

/// Uploads the row numbers and times of all the levels at once, for as long as the result lives.
template <backend B>
[[nodiscard]] anomlet::detail::preload<B> preload_levels(workspace<B>& ctx, std::span<const write_level> levels) {
  return {ctx, [&](const auto& add) {
            for (const write_level& level : levels)
              add(level.out, level.own, level.elapsed, level.starts, level.partners, level.features);
          }};
}

/// The input of `update` for one level of writes. A write with several messages gets their mean.
template <backend B>
messages<B> gather_messages(pass<B> auto& ctx, const tables<B>& from, const write_level& level) {
  messages<B> gathered{ops::pick_rows(ctx, from.memory, level.own), ops::pick_rows(ctx, from.memory, level.partners),
                       ops::pick_rows(ctx, from.features, level.features), level.elapsed};
  if (level.partners.size() > level.own.size()) {
    const ops::segments<B> by_node(ctx, level.starts);
    gathered.partner = ops::segment_mean(ctx, by_node, gathered.partner);
    gathered.features = ops::segment_mean(ctx, by_node, gathered.features);
  }
  return gathered;
}

/// Embeds the queries of `scores`, and returns a logit for each of its pairs, as [pairs, 1].
template <backend B, memory_network<B> Net>
tensor<B, 2> pair_logits(pass<B> auto& ctx, const Net& net, const tables<B>& from, const score_list& scores) {
  const anomlet::detail::preload<B> uploaded(ctx, [&](const auto& add) {
    add(scores.own, scores.elapsed, scores.starts, scores.neighbours, scores.features, scores.ages, scores.sources,
        scores.targets);
  });
  const auto embedded = net.embed(
      ctx, neighbourhoods<B>{ops::pick_rows(ctx, from.memory, scores.own), scores.elapsed,
                             ops::segments<B>(ctx, scores.starts), ops::pick_rows(ctx, from.memory, scores.neighbours),
                             ops::pick_rows(ctx, from.features, scores.features), scores.ages});
  const auto sources = ops::pick_rows(ctx, embedded, scores.sources);
  return net.head(ctx, sources, ops::pick_rows(ctx, embedded, scores.targets));
}

}  // namespace anomlet::stream::detail

#pragma once

#include "model.hpp"

namespace urdmu {

inline constexpr int most_layers = 16;

/// From the blocks' names for their parameters to the authors', so that checkpoints move both ways.
inline nn::renames authors_names() {
  nn::renames names{{"encode.embed", "embedding.conv_1.0"},
                    {"remember.normal.slots", "Nmemory.memory_block"},
                    {"remember.abnormal.slots", "Amemory.memory_block"},
                    {"to_mean", "encoder_mu.0"},
                    {"to_log_variance", "encoder_var.0"},
                    {"classify.0", "cls_head.mlp.0"},
                    {"classify.1", "cls_head.mlp.2"}};
  const nn::renames within_layer{{"attention_norm", "0.norm"},       {"attend.to_qkv", "0.fn.to_qkv"},
                                 {"attend.to_out", "0.fn.to_out.0"}, {"feed_norm", "1.norm"},
                                 {"feed.expand", "1.fn.net.0"},      {"feed.contract", "1.fn.net.3"}};
  for (int layer = 0; layer < most_layers; ++layer) {
    for (const auto& [ours, theirs] : within_layer)
      names.emplace_back(message("encode.", layer, '.', ours), message("selfatt.layers.", layer, '.', theirs));
  }
  return names;
}

template <backend B, class Model>
train::recipe recipe(const char* name, const char* summary, const train::settings& changes = {}) {
  train::settings with{{"steps", 3000}, {"batch", 64},          {"segments", 200}, {"crops-as-bags", 1},
                       {"lr", 1e-4},    {"weight-decay", 5e-5}, {"dropout", 0.5}};
  with.update(changes);
  return train::make_recipe<B, Model>(name, summary, with);
}

/// What the `urdmu` program offers. Only the recipes listed here are compiled.
template <backend B>
train::family family() {
  using train::scope;
  return {
      .name = "urdmu",
      .summary = "UR-DMU: anomaly scores for video snippets, from memories of normal and abnormal video",
      .recipes = {recipe<B, model<B, released>>("released", "the authors' code"),
                  recipe<B, model<B, paper>>("paper", "the equations as printed"),
                  recipe<B, encoder_only<B>>("encoder", "the temporal encoder alone"),
                  recipe<B, model<B, ablation<memory::dual, false>>>("dual-memory", "encoder + both memories"),
                  recipe<B, model<B, ablation<memory::normal_only>>>("normal-memory", "no abnormal memory"),
                  recipe<B, model<B, ablation<memory::abnormal_only>>>("abnormal-memory", "no normal memory"),
                  recipe<B, model<B, released>>("no-distance", "no distance loss", {{"distance-weight", 0}})},
      .options = {{"width", 512, train::a_size, "of the encoder", scope::model, {"embedding.conv_1.0.weight", 0}},
                  {"slots", 60, train::a_size, "in each memory", scope::model, {"Amemory.memory_block", 0}},
                  {"hidden", 128, train::a_size, "width of the classifier", scope::model, {"cls_head.mlp.0.weight", 0}},
                  {"layers", 2, {0, most_layers, true}, "of attention", scope::model},
                  {"heads", 4, train::a_size, "in each layer", scope::model},
                  {"margin", 100, train::an_amount, "margin of the distance loss"},
                  {"memory-weight", 0.1, train::an_amount, "weight of the match losses"},
                  {"triplet-weight", 0.1, train::an_amount, "weight of the triplet loss"},
                  {"kl-weight", 1e-3, train::an_amount, "weight of the KL divergence"},
                  {"distance-weight", 1e-4, train::an_amount, "weight of the distance loss"}},
      .features = {"embedding.conv_1.0.weight", 1},
      .renames = authors_names()};
}

}  // namespace urdmu

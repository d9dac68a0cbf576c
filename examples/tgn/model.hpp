#pragma once

#include <anomlet/nn.hpp>
#include <anomlet/stream.hpp>

namespace tgn {

using namespace anomlet;

struct options {
  index_t width = 172;
  index_t feature_width = 0;
  index_t heads = 2;
  double dropout = 0.1;
  bool fixed_time = false;
};

/// TGN (Rossi et al., 2020), with one attention layer and the identity as its message function.
template <backend B>
struct network {
  index_t width;
  index_t feature_width;
  nn::time_encoding<B> time;
  nn::gru_cell<B> remember;
  stream::graph_attention<B> attend;
  stream::merge_layer<B> judge;

  network(nn::initialiser& init, const options& with)
      : width(with.width),
        feature_width(with.feature_width),
        time(width, with.fixed_time ? parameter<B>::role::statistic : parameter<B>::role::learned),
        remember(init, 3 * width + feature_width, width),
        attend(init, width, feature_width, with.heads, with.dropout),
        judge(init, width, width, width, 1) {}

  tensor<B, 2> update(pass<B> auto& ctx, const stream::messages<B>& mail) const {
    return remember(ctx, std::array{mail.own, mail.partner, mail.features, time(ctx, mail.elapsed)}, mail.own);
  }

  tensor<B, 2> embed(pass<B> auto& ctx, const stream::neighbourhoods<B>& nodes) const {
    return attend(ctx, nodes, time);
  }

  tensor<B, 2> head(pass<B> auto& ctx, const tensor<B, 2>& source, const tensor<B, 2>& target) const {
    return judge(ctx, source, target);
  }

  /// The names are the authors'.
  void visit(auto member) {
    member("time_encoder.w", time);
    member("memory_updater.memory_updater", remember);
    member("embedding_module.attention_models.0", attend);
    member("affinity_score", judge);
  }
};

}  // namespace tgn

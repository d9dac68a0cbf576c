#pragma once

#include <anomlet/nn/dropout.hpp>
#include <anomlet/nn/linear.hpp>
#include <string>

namespace anomlet::nn {

/// Hidden layers, each with `Hidden` and dropout after it, then an output layer with `Output` after it.
template <backend B, activation Output = fn::identity, activation Hidden = fn::relu>
struct mlp {
  std::vector<linear<B, Hidden>> hidden;
  linear<B, Output> output;
  dropout drop;

  /// `widths` runs from the input's to the output's.
  mlp(initialiser& init, const std::vector<index_t>& widths, double dropout_rate = 0)
      : hidden(hidden_layers(init, widths)), output(init, widths.end()[-2], widths.back()), drop{dropout_rate} {}

  template <std::size_t Rank>
  tensor<B, Rank> operator()(pass<B> auto& ctx, tensor<B, Rank> x) const {
    for (const auto& layer : hidden) x = drop(ctx, layer(ctx, x));
    return output(ctx, x);
  }

  void visit(auto member) {
    for (std::size_t i = 0; i < hidden.size(); ++i) member(std::to_string(i), hidden[i]);
    member(std::to_string(hidden.size()), output);
  }

 private:
  static std::vector<linear<B, Hidden>> hidden_layers(initialiser& init, const std::vector<index_t>& widths) {
    require(widths.size() >= 2, "mlp: it needs an input and an output width, but got ", widths.size(), " widths");
    std::vector<linear<B, Hidden>> layers;
    for (std::size_t i = 0; i + 2 < widths.size(); ++i) layers.emplace_back(init, widths[i], widths[i + 1]);
    return layers;
  }
};

}  // namespace anomlet::nn

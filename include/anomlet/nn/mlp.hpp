#pragma once

#include <anomlet/nn/dropout.hpp>
#include <anomlet/nn/linear.hpp>
#include <string>

namespace anomlet::nn {

/// A multi-layer perceptron: linear layers in sequence, with an activation and dropout after each but the last.
///
/// \tparam Output The activation after the last layer.
/// \tparam Hidden The activation after each of the others.
///
/// \code
/// const nn::mlp<B, fn::sigmoid> head(init, {2048, 512, 128, 1}, 0.5);
/// const tensor<B, 4> probabilities = head(ctx, x);  // [..., 2048] -> [..., 1]
/// \endcode
template <backend B, activation Output = fn::identity, activation Hidden = fn::relu>
struct mlp {
  std::vector<linear<B, Hidden>> hidden;  ///< All the layers but the last. There may be none.
  linear<B, Output> output;               ///< The last layer.
  dropout drop;                           ///< Follows each hidden layer.

  /// Makes the layers with fresh parameters.
  /// \param widths `{in, hidden..., out}`.
  /// \param dropout_rate The probability of dropping a hidden value in training.
  /// \throws error if there are fewer than two widths.
  mlp(initialiser& init, const std::vector<index_t>& widths, double dropout_rate = 0)
      : hidden(hidden_layers(init, widths)), output(init, widths.end()[-2], widths.back()), drop{dropout_rate} {}

  /// Maps `x[..., in]` to `[..., out]`.
  template <std::size_t Rank>
  tensor<B, Rank> operator()(pass<B> auto& ctx, tensor<B, Rank> x) const {
    return from_layer(ctx, 0, std::move(x));
  }

  /// Maps the output of a lazy operation, `x[..., in]`, to `[..., out]`; see `ops::lazy`.
  template <pass<B> C, std::size_t Rank, class Forward, class Sink>
  tensor<B, Rank> operator()(C& ctx, ops::lazy::deferred<B, Rank, Forward, Sink> x) const {
    return from_layer(ctx, 0, ops::lazy::as_factor(ctx, std::move(x)));
  }

  /// Maps a factored `x[..., in]` to `[..., out]`. The first layer is folded into it.
  template <std::size_t Rank>
  tensor<B, Rank> operator()(pass<B> auto& ctx, const factored<B, Rank>& x) const {
    return (*this)(ctx, nn::parts(x));
  }

  /// Maps `x[..., in]`, which comes from `nn::parts` or from adding `factored` values, to `[..., out]`. The first layer
  /// is folded into it.
  template <std::size_t Rank, std::size_t Count>
  tensor<B, Rank> operator()(pass<B> auto& ctx, const factored_sum<B, Rank, Count>& x) const {
    return hidden.empty() ? output(ctx, x) : from_layer(ctx, 1, drop(ctx, hidden.front()(ctx, x)));
  }

  /// Lists the layers as "0", "1" and so on; see `nn::module_of`.
  void visit(auto member) {
    for (std::size_t i = 0; i < hidden.size(); ++i) member(std::to_string(i), hidden[i]);
    member(std::to_string(hidden.size()), output);
  }

 private:
  /// Runs the hidden layers from number `first` on, and then the output layer.
  template <std::size_t Rank, class Element>
  tensor<B, Rank> from_layer(pass<B> auto& ctx, std::size_t first, tensor<B, Rank, Element> x) const {
    auto input = ops::lazy::as_factor(ctx, std::exchange(x, {}));
    for (std::size_t i = first; i < hidden.size(); ++i) input = through(ctx, hidden[i], input);
    return output(ctx, input);
  }

  /// One hidden layer and its dropout. Only the next layer reads the result.
  template <pass<B> C, std::size_t Rank>
  tensor<B, Rank, factor_t<B>> through(C& ctx, const linear<B, Hidden>& layer,
                                       const tensor<B, Rank, factor_t<B>>& x) const {
    if constexpr (C::is_training) {
      if (drop.rate != 0) return ops::lazy::as_factor(ctx, drop.defer(ctx, layer.defer(ctx, x)));
    }
    return ops::lazy::as_factor(ctx, drop(ctx, layer(ctx, x)));
  }

  static std::vector<linear<B, Hidden>> hidden_layers(initialiser& init, const std::vector<index_t>& widths) {
    require(widths.size() >= 2, "mlp: it needs an input and an output width, but got ", widths.size(), " widths");
    std::vector<linear<B, Hidden>> layers;
    for (std::size_t i = 0; i + 2 < widths.size(); ++i) layers.emplace_back(init, widths[i], widths[i + 1]);
    return layers;
  }
};

}  // namespace anomlet::nn

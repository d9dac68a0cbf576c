#pragma once

#include <anomlet/nn/initialiser.hpp>
#include <anomlet/ops/gru.hpp>
#include <anomlet/ops/linear.hpp>

namespace anomlet::nn {

/// PyTorch's `GRUCell`: the next state[rows, width], given input[rows, in]. See `ops::gru_gates`.
template <backend B>
struct gru_cell {
  parameter<B> input_weight;
  parameter<B> state_weight;
  parameter<B> input_bias;
  parameter<B> state_bias;

  gru_cell(initialiser& init, index_t in, index_t width)
      : input_weight(init.uniform<B>({3 * width, in}, bound(width))),
        state_weight(init.uniform<B>({3 * width, width}, bound(width))),
        input_bias(init.uniform<B>({3 * width}, bound(width))),
        state_bias(init.uniform<B>({3 * width}, bound(width))) {}

  /// `input` is a tensor, or an array of its parts.
  tensor<B, 2> operator()(pass<B> auto& ctx, const auto& input, const tensor<B, 2>& state) const {
    const auto from_input = ops::linear(ctx, input, ctx.use(input_weight), ctx.use(input_bias));
    return ops::gru_gates(ctx, from_input, ops::linear(ctx, state, ctx.use(state_weight), ctx.use(state_bias)), state);
  }

  void visit(auto member) {
    member("weight_ih", input_weight);
    member("weight_hh", state_weight);
    member("bias_ih", input_bias);
    member("bias_hh", state_bias);
  }

 private:
  static double bound(index_t width) { return 1 / std::sqrt(static_cast<double>(width)); }
};

}  // namespace anomlet::nn

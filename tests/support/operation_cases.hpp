#pragma once

#include <anomlet/latent.hpp>
#include <anomlet/losses.hpp>
#include <anomlet/nn.hpp>
#include <anomlet/ops.hpp>
#include <anomlet/temporal.hpp>

#include "support/numbers.hpp"

// One small use of every differentiable operation, loss and block.
namespace test {

using namespace anomlet;

struct triangle {
  double operator()(index_t distance) const { return 4 - static_cast<double>(distance); }
  static index_t radius() { return 3; }
};

/// A move of one input along a random direction.
struct nudge {
  int input = -1;
  std::uint64_t direction = 0;
  double distance = 0;
};

struct case_result {
  std::vector<double> output;
  double loss = 0;  // a fixed random mix of the output
  std::map<int, std::vector<double>> gradients;
};

/// Hands a case its inputs, and takes its output.
template <backend B>
class case_run {
  using T = typename B::scalar;

 public:
  explicit case_run(nudge change) : change_(change) {}
  training<B> ctx;
  nn::initialiser init{3};

  template <std::size_t Rank>
  tensor<B, Rank> in(int number, shape<Rank> extents, double low = -1, double high = 1) {
    std::vector<T> values = random_values<T>(extents.size(), static_cast<std::uint64_t>(number), low, high);
    const std::vector<double> direction = random_values(extents.size(), change_.direction);
    for (std::size_t i = 0; number == change_.input && i < values.size(); ++i)
      values[i] += static_cast<T>(change_.distance * direction[i]);
    auto x = ctx.watch(ctx.upload(values, extents));
    readers_[number] = [this, x] { return ctx.gradient(x).read(); };
    return x;
  }
  tensor<B, 2> scores() { return in(0, shape{4, 7}, 0.125, 0.875); }
  ops::segments<B> segments() { return {ctx, std::array{0, 3, 3, 4, 6}}; }
  positions<B, 1> lengths() { return mil::lengths(ctx, std::vector<position_t>{7, 2, 5, 1}, 7); }
  mil::selected<B> top() {
    return mil::top_k{mil::by_magnitude{}, mil::fixed{3}}(ctx, mil::scored<B>{in(1, shape{4, 2, 7, 5}), scores()},
                                                          lengths());
  }

  template <std::size_t Rank>
  void out(const tensor<B, Rank>& y) {
    const auto loss = ops::sum_all(ctx, ops::multiply(ctx, y, ctx.upload(random_values<T>(y.size(), 99), y.shape())));
    const std::vector<T> values = y.read();
    result = {{values.begin(), values.end()}, loss.item(), {}};
    ctx.backward(loss);
    for (const auto& [number, read] : readers_) {
      const std::vector<T> gradient = read();
      result.gradients[number].assign(gradient.begin(), gradient.end());
    }
  }

  case_result result;

 private:
  nudge change_;
  std::map<int, std::function<std::vector<T>()>> readers_;
};

template <backend B>
std::map<std::string, void (*)(case_run<B>&)> operation_cases() {
  using run = case_run<B>;
  static constexpr mil::classes labels{2, 2};
  static constexpr auto matmul = [](run& c, bool left, bool right) {
    c.out(ops::matmul(c.ctx, c.in(0, left ? shape{2, 5, 3} : shape{2, 3, 5}),
                      c.in(1, right ? shape{2, 4, 5} : shape{2, 5, 4}), {left, right, 0.5}));
  };
  static constexpr auto convolve = [](run& c, shape<3> extents, index_t dilation) {
    c.out(ops::convolve3(c.ctx, c.in(0, extents), c.in(1, shape{3 * extents[2], 14}), c.in(2, shape{1, 14}), dilation,
                         fn::sigmoid{}));
  };
  return {
      {"relu",
       [](run& c) {
         c.out(ops::relu(c.ctx, c.in(0, shape{3, 19})));
       }},
      {"sigmoid",
       [](run& c) {
         c.out(ops::sigmoid(c.ctx, c.in(0, shape{3, 19})));
       }},
      {"exp",
       [](run& c) {
         c.out(ops::exp(c.ctx, c.in(0, shape{3, 19})));
       }},
      {"log", [](run& c) { c.out(ops::log(c.ctx, c.scores())); }},
      {"sqrt", [](run& c) { c.out(ops::sqrt(c.ctx, c.scores())); }},
      {"abs",
       [](run& c) {
         c.out(ops::abs(c.ctx, c.in(0, shape{3, 19})));
       }},
      {"square",
       [](run& c) {
         c.out(ops::square(c.ctx, c.in(0, shape{3, 19})));
       }},
      {"scale",
       [](run& c) {
         c.out(ops::scale(c.ctx, c.in(0, shape{3, 19}), -2, 3));
       }},
      {"add",
       [](run& c) {
         c.out(ops::add(c.ctx, c.in(0, shape{3, 19}), c.in(1, shape{3, 19}), 0.25));
       }},
      {"multiply",
       [](run& c) {
         c.out(ops::multiply(c.ctx, c.in(0, shape{3, 19}), c.in(1, shape{3, 19})));
       }},
      {"one_tensor_used_many_times",
       [](run& c) {
         const auto x = ops::sigmoid(c.ctx, c.in(0, shape{5, 5}));
         c.out(ops::relu(
             c.ctx, ops::add(c.ctx, ops::matmul(c.ctx, x, x), ops::subtract(c.ctx, ops::multiply(c.ctx, x, x), x))));
       }},
      {"pairwise_difference",
       [](run& c) { c.out(ops::pairwise_difference(c.ctx, c.in(0, shape{3}), c.in(1, shape{18}))); }},
      {"reshape_of_a_slice",
       [](run& c) {
         c.out(ops::reshape(c.ctx, ops::slice<2>(c.ctx, c.in(0, shape{2, 3, 9}), 2, 4), shape{3, 8}));
       }},
      {"slice_of_bags",
       [](run& c) {
         c.out(ops::slice<0>(c.ctx, c.in(0, shape{4, 3, 9}), 1, 2));
       }},
      {"concatenate",
       [](run& c) {
         const auto x = c.in(0, shape{2, 3, 5});
         const auto sums = ops::sum<2>(c.ctx, c.in(1, shape{2, 3, 4}));
         c.out(ops::concatenate(c.ctx, std::array{x, ops::reshape(c.ctx, sums, shape{2, 3, 1}), x}));
       }},
      {"sum_of_the_first_axis",
       [](run& c) {
         c.out(ops::sum<0>(c.ctx, c.in(0, shape{3, 4, 5})));
       }},
      {"mean_of_a_middle_axis",
       [](run& c) {
         c.out(ops::mean<1>(c.ctx, c.in(0, shape{3, 4, 5})));
       }},
      {"mean_of_the_last_axis",
       [](run& c) {
         c.out(ops::mean<2>(c.ctx, c.in(0, shape{3, 4, 37})));
       }},
      {"norm",
       [](run& c) {
         c.out(ops::norm(c.ctx, c.in(0, shape{3, 4, 21})));
       }},
      {"gather",
       [](run& c) {
         const auto picks = c.ctx.template upload<position_t>(std::vector{4, 4, 0, 2, -1, 9}, shape{2, 3});
         c.out(ops::gather(c.ctx, c.in(0, shape{2, 2, 5, 6}), picks));
       }},
      {"mask_padding", [](run& c) { c.out(ops::mask_padding(c.ctx, c.scores(), c.lengths())); }},
      {"divide_by_length",
       [](run& c) {
         c.out(ops::divide_by_length(c.ctx, c.in(0, shape{4, 2, 3}), c.lengths()));
       }},
      {"linear",
       [](run& c) {
         c.out(
             ops::linear(c.ctx, c.in(0, shape{2, 9, 5}), c.in(1, shape{5, 19}), c.in(2, shape{1, 19}), fn::sigmoid{}));
       }},
      {"linear_without_bias",
       [](run& c) {
         c.out(ops::linear(c.ctx, c.in(0, shape{1100, 2}), c.in(1, shape{2, 1})));
       }},
      {"matmul", [](run& c) { matmul(c, false, false); }},
      {"matmul_left_transposed", [](run& c) { matmul(c, true, false); }},
      {"matmul_right_transposed", [](run& c) { matmul(c, false, true); }},
      {"matmul_both_transposed", [](run& c) { matmul(c, true, true); }},
      {"convolve_directly",
       [](run& c) {
         convolve(c, {2, 5, 3}, 2);
       }},
      {"convolve_one_snippet",
       [](run& c) {
         convolve(c, {2, 1, 3}, 4);
       }},
      {"convolve_in_tiles_of_4",
       [](run& c) {
         convolve(c, {9, 30, 13}, 2);
       }},
      {"convolve_in_tiles_of_8",
       [](run& c) {
         convolve(c, {8, 253, 2}, 4);
       }},
      {"batch_norm",
       [](run& c) {
         nn::batch_norm<B> state(19);
         c.out(ops::batch_norm(c.ctx, c.in(0, shape{3, 25, 19}), c.in(1, shape{1, 19}), c.in(2, shape{1, 19}),
                               state.running_mean, state.running_var));
       }},
      {"dropout",
       [](run& c) {
         c.out(ops::dropout(c.ctx, c.in(0, shape{3, 19}), 0.5));
       }},
      {"top_mean",
       [](run& c) {
         c.out(mil::top_mean(c.ctx, c.in(0, shape{2, 3, 40}), mil::from_length{}));
       }},
      {"bce", [](run& c) { c.out(losses::bce(c.ctx, c.scores(), labels)); }},
      {"bce_of_mean_score", [](run& c) { c.out(losses::top_k_bce(c.ctx, c.top(), labels)); }},
      {"bce_of_each_score", [](run& c) { c.out(losses::top_k_bce(c.ctx, c.top(), labels, losses::of_each_score{})); }},
      {"magnitude_hinge", [](run& c) { c.out(losses::feature_magnitude(c.ctx, c.top(), labels, losses::hinge{0.1})); }},
      {"magnitude_pull",
       [](run& c) { c.out(losses::feature_magnitude(c.ctx, c.top(), labels, losses::pull_to_margin{1})); }},
      {"top_score_ranking", [](run& c) { c.out(losses::top_score_ranking(c.ctx, c.scores(), labels, c.lengths())); }},
      {"smooth_within_bags", [](run& c) { c.out(losses::smoothness(c.ctx, c.scores(), c.lengths())); }},
      {"smooth_across_bags", [](run& c) { c.out(losses::smooth_across_bags{}(c.ctx, c.scores())); }},
      {"sparse_l1", [](run& c) { c.out(losses::sparsity(c.ctx, c.scores(), c.lengths())); }},
      {"sparse_l2", [](run& c) { c.out(losses::sparse_l2{}(c.ctx, c.scores(), c.lengths())); }},
      {"gelu",
       [](run& c) {
         c.out(ops::gelu(c.ctx, c.in(0, shape{3, 19}, -4, 4)));
       }},
      {"softmax",
       [](run& c) {
         c.out(ops::softmax(c.ctx, c.in(0, shape{2, 3, 19})));
       }},
      {"normalise",
       [](run& c) {
         c.out(ops::normalise(c.ctx, c.in(0, shape{3, 19})));
       }},
      {"transpose",
       [](run& c) {
         c.out(ops::transpose(c.ctx, c.in(0, shape{3, 19})));
       }},
      {"layer_norm",
       [](run& c) {
         c.out(ops::layer_norm(c.ctx, c.in(0, shape{2, 3, 19}), c.in(1, shape{1, 19}), c.in(2, shape{1, 19})));
       }},
      {"attention_short",
       [](run& c) {
         c.out(ops::attention(c.ctx, c.in(0, shape{5, 21, 18}), 2));
       }},
      {"attention_in_a_window",
       [](run& c) {
         c.out(ops::attention(c.ctx, c.in(0, shape{2, 210, 9}), 1, {7, 2}));
       }},
      {"local_by_column",
       [](run& c) {
         const temporal::local_attention<B, temporal::exponential, temporal::by_column> local;
         c.out(local(c.ctx, c.in(0, shape{2, 37, 5})));
       }},
      {"local_with_limited_look_ahead",
       [](run& c) {
         const temporal::local_attention<B, temporal::exponential, temporal::by_row, temporal::limited> local({}, {2});
         c.out(local(c.ctx, c.in(0, shape{2, 37, 5})));
       }},
      {"local_banded",
       [](run& c) {
         const temporal::local_attention<B, triangle, temporal::by_column, temporal::causal> local;
         c.out(local(c.ctx, c.in(0, shape{2, 9, 5})));
       }},
      {"global_local_layer",
       [](run& c) {
         c.out(temporal::global_local_layer<B>(c.init, 6, 2, 0.25)(c.ctx, c.in(0, shape{2, 9, 6})));
       }},
      {"memory_with_softmax",
       [](run& c) {
         const memory::unit<B, memory::softmax_read> bank(c.init, 5, 6);
         c.out(bank(c.ctx, c.in(0, shape{2, 9, 6})).expand(c.ctx));
       }},
      {"memory_match",
       [](run& c) {
         c.out(losses::memory_match(
             c.ctx,
             memory::matches<B, memory::dual>{c.in(0, shape{4, 2, 7}, 0.25, 0.75), c.in(1, shape{4, 2, 7}, 0.25, 0.75)},
             labels, mil::fixed{2}));
       }},
      {"triplet",
       [](run& c) {
         c.out(losses::triplet(c.ctx, c.in(0, shape{4, 5}), c.in(1, shape{4, 5}), c.in(2, shape{4, 5})));
       }},
      {"squared_distance",
       [](run& c) {
         c.out(losses::distance_margin(c.ctx, c.in(0, shape{4, 5}), c.in(1, shape{4, 5}), 1, losses::squared_norm{}));
       }},
      {"sample",
       [](run& c) {
         c.out(latent::sample(c.ctx, latent::gaussian<B, 2>{c.in(0, shape{3, 19}), c.in(1, shape{3, 19})}, 0.5));
       }},
      {"kl_divergence",
       [](run& c) {
         c.out(latent::kl_divergence(c.ctx, latent::gaussian<B, 2>{c.in(0, shape{3, 19}), c.in(1, shape{3, 19})}));
       }},
      {"tanh",
       [](run& c) {
         c.out(ops::tanh(c.ctx, c.in(0, shape{3, 19})));
       }},
      {"softplus",
       [](run& c) {
         c.out(ops::softplus(c.ctx, c.in(0, shape{3, 19}, -9, 9)));
       }},
      {"linear_on_parts",
       [](run& c) {
         c.out(ops::linear(c.ctx,
                           std::array{c.in(0, shape{3, 4}), c.ctx.evaluate(shape{3, 2}, 1), c.in(1, shape{3, 5})},
                           c.in(2, shape{11, 19}), c.in(3, shape{1, 19}), fn::tanh{}));
       }},
      {"matmul_by_head",
       [](run& c) {
         c.out(ops::matmul_by_head(c.ctx, c.in(0, shape{5, 6}), c.in(1, shape{6, 7}), 3));
       }},
      {"match_by_head",
       [](run& c) {
         c.out(ops::match_by_head(c.ctx, c.in(0, shape{5, 6}), c.in(1, shape{7, 6}), 2, 0.5));
       }},
      {"convolve3_causal",
       [](run& c) {
         c.out(ops::convolve3(c.ctx, c.in(0, shape{9, 33, 3}), c.in(1, shape{9, 14}), c.in(2, shape{1, 14}), 2,
                              fn::tanh{}, ops::alignment::causal));
       }},
      {"linear_attention",
       [](run& c) {
         c.out(ops::linear_attention(c.ctx, c.in(0, shape{2, 50, 15}), {4, 2}, 0.3));
       }},
      {"standardise",
       [](run& c) {
         c.out(ops::standardise(c.ctx, c.in(0, shape{3, 19}), c.ctx.evaluate(shape{1, 19}, 2),
                                c.ctx.evaluate(shape{1, 19}, formula::column_index{})));
       }},
      {"signed_root",
       [](run& c) {
         c.out(ops::map(c.ctx, fn::signed_root{}, c.in(0, shape{3, 19})));
       }},
      {"project_by_head",
       [](run& c) {
         c.out(ops::project_by_head(c.ctx, c.in(0, shape{5, 6}), c.in(1, shape{3, 8}), 2));
       }},
      {"stack_rows",
       [](run& c) {
         c.out(ops::stack_rows(c.ctx, c.in(0, shape{3, 19}), c.in(1, shape{2, 19})));
       }},
      {"pick_rows",
       [](run& c) {
         c.out(ops::pick_rows(c.ctx, c.in(0, shape{5, 19}), std::array{3, 0, 3, 4, 3, 0}));
       }},
      {"segment_dot",
       [](run& c) {
         c.out(ops::segment_dot(c.ctx, c.segments(), c.in(0, shape{4, 2, 19}), c.in(1, shape{6, 19})));
       }},
      {"segment_mix",
       [](run& c) {
         c.out(ops::segment_mix(c.ctx, c.segments(), c.in(0, shape{6, 3}), c.in(1, shape{6, 19})));
       }},
      {"segment_softmax",
       [](run& c) {
         c.out(ops::segment_softmax(c.ctx, c.segments(), c.in(0, shape{6, 3})));
       }},
      {"segment_mean",
       [](run& c) {
         c.out(ops::segment_mean(c.ctx, c.segments(), c.in(0, shape{6, 19})));
       }},
      {"cosine_encoding",
       [](run& c) {
         c.out(ops::cosine_encoding(c.ctx, std::array{0.0, 1.5, 40.0}, c.in(0, shape{1, 19}), c.in(1, shape{1, 19})));
       }},
      {"gru_cell",
       [](run& c) {
         c.out(nn::gru_cell<B>(c.init, 5, 7)(c.ctx, c.in(0, shape{3, 5}), c.in(1, shape{3, 7})));
       }},
      {"weighted_bce",
       [](run& c) {
         c.out(losses::weighted_bce(c.ctx, c.in(0, shape{4}),
                                    c.ctx.upload(std::vector<typename B::scalar>{1, 0, 0, 1}, shape{4}), 7));
       }},
      {"pairwise_logistic",
       [](run& c) { c.out(losses::pairwise_logistic(c.ctx, c.in(0, shape{3}), c.in(1, shape{5}))); }},
      {"mlp",
       [](run& c) {
         c.out(nn::mlp<B>(c.init, {5, 7, 2}, 0.25)(c.ctx, c.in(0, shape{6, 5})));
       }},
      {"pyramid",
       [](run& c) {
         c.out(temporal::dilated_pyramid<B, 1, 3>(c.init, 5, 2)(c.ctx, c.in(0, shape{2, 9, 5})));
       }},
      {"non_local_short",
       [](run& c) {
         c.out(temporal::non_local<B, temporal::unscaled>(c.init, 6)(c.ctx, c.in(0, shape{2, 3, 6})));
       }},
      {"non_local_long",
       [](run& c) {
         c.out(temporal::non_local<B, temporal::unscaled>(c.init, 6)(c.ctx, c.in(0, shape{2, 11, 6})));
       }},
      {"multi_scale",
       [](run& c) {
         c.out(temporal::multi_scale<B>(c.init, 7)(c.ctx, c.in(0, shape{2, 9, 7})));
       }},
  };
}

template <backend B>
case_result run_case(const std::string& name, nudge change = {}) {
  case_run<B> run(change);
  operation_cases<B>().at(name)(run);
  return run.result;
}

/// `run_case` on the CPU in float64, compiled apart so that a GPU's tests need no Eigen.
case_result run_case_exactly(const std::string& name, nudge change = {});

}  // namespace test

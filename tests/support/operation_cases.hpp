#pragma once

#include <anomlet/latent.hpp>
#include <anomlet/losses.hpp>
#include <anomlet/nn.hpp>
#include <anomlet/ops.hpp>
#include <anomlet/ops/detail/by_head.hpp>
#include <anomlet/temporal.hpp>

#include "support/case_run.hpp"
#include "support/windows.hpp"

// One small use of every differentiable operation, loss and block.
namespace test {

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
  std::map<std::string, void (*)(run&)> cases;
  cases["relu"] = [](run& c) { c.out(ops::relu(c.ctx, c.in(0, shape(3, 19)))); };
  cases["sigmoid"] = [](run& c) { c.out(ops::sigmoid(c.ctx, c.in(0, shape(3, 19)))); };
  cases["exp"] = [](run& c) { c.out(ops::exp(c.ctx, c.in(0, shape(3, 19)))); };
  cases["log"] = [](run& c) { c.out(ops::log(c.ctx, c.scores())); };
  cases["sqrt"] = [](run& c) { c.out(ops::sqrt(c.ctx, c.scores())); };
  cases["abs"] = [](run& c) { c.out(ops::abs(c.ctx, c.in(0, shape(3, 19)))); };
  cases["square"] = [](run& c) { c.out(ops::square(c.ctx, c.in(0, shape(3, 19)))); };
  cases["scale"] = [](run& c) { c.out(ops::scale(c.ctx, c.in(0, shape(3, 19)), -2, 3)); };
  cases["add"] = [](run& c) { c.out(ops::add(c.ctx, c.in(0, shape(3, 19)), c.in(1, shape(3, 19)), 0.25)); };
  cases["multiply"] = [](run& c) { c.out(ops::multiply(c.ctx, c.in(0, shape(3, 19)), c.in(1, shape(3, 19)))); };
  cases["one_tensor_used_many_times"] = [](run& c) {
    const auto x = ops::sigmoid(c.ctx, c.in(0, shape(5, 5)));
    c.out(ops::relu(c.ctx,
                    ops::add(c.ctx, ops::matmul(c.ctx, x, x), ops::subtract(c.ctx, ops::multiply(c.ctx, x, x), x))));
  };
  cases["pairwise_difference"] = [](run& c) {
    c.out(ops::pairwise_difference(c.ctx, c.in(0, shape(3)), c.in(1, shape(18))));
  };
  cases["reshape_of_a_slice"] = [](run& c) {
    c.out(ops::reshape(c.ctx, ops::slice<2>(c.ctx, c.in(0, shape(2, 3, 9)), 2, 4), shape(3, 8)));
  };
  cases["slice_of_bags"] = [](run& c) { c.out(ops::slice<0>(c.ctx, c.in(0, shape(4, 3, 9)), 1, 2)); };
  cases["concatenate"] = [](run& c) {
    const auto x = c.in(0, shape(2, 3, 5));
    const auto sums = ops::sum<2>(c.ctx, c.in(1, shape(2, 3, 4)));
    c.out(ops::concatenate(c.ctx, std::array{x, ops::reshape(c.ctx, sums, shape(2, 3, 1)), x}));
  };
  cases["sum_of_the_first_axis"] = [](run& c) { c.out(ops::sum<0>(c.ctx, c.in(0, shape(3, 4, 5)))); };
  cases["mean_of_a_middle_axis"] = [](run& c) { c.out(ops::mean<1>(c.ctx, c.in(0, shape(3, 4, 5)))); };
  cases["mean_of_the_last_axis"] = [](run& c) { c.out(ops::mean<2>(c.ctx, c.in(0, shape(3, 4, 37)))); };
  cases["norm"] = [](run& c) { c.out(ops::norm(c.ctx, c.in(0, shape(3, 4, 21)))); };
  cases["gather"] = [](run& c) {
    const auto picks = c.ctx.template upload<position_t>(std::vector{4, 4, 0, 2, -1, 9}, shape(2, 3));
    c.out(ops::gather(c.ctx, c.in(0, shape(2, 2, 5, 6)), picks));
  };
  cases["gather_of_values"] = [](run& c) {
    const auto picks = c.ctx.template upload<position_t>(std::vector{4, 4, 0, 2, -1, 9}, shape(2, 3));
    c.out(ops::gather(c.ctx, c.in(0, shape(2, 5)), picks));
  };
  cases["sum_of_squares"] = [](run& c) { c.out(ops::sum_of(c.ctx, fn::square{}, c.in(0, shape(2, 3, 19)))); };
  cases["layer_norm_of_many_rows"] = [](run& c) {
    c.out(ops::layer_norm(c.ctx, c.in(0, shape(150, 131)), c.in(1, shape(1, 131)), c.in(2, shape(1, 131))));
  };
  cases["mask_padding"] = [](run& c) { c.out(ops::mask_padding(c.ctx, c.scores(), c.lengths())); };
  cases["divide_by_length"] = [](run& c) { c.out(ops::divide_by_length(c.ctx, c.in(0, shape(4, 2, 3)), c.lengths())); };
  cases["linear"] = [](run& c) {
    c.out(ops::linear(c.ctx, c.in(0, shape(2, 9, 5)), c.in(1, shape(5, 19)), c.in(2, shape(1, 19)), fn::sigmoid{}));
  };
  cases["linear_without_bias"] = [](run& c) {
    c.out(ops::linear(c.ctx, c.in(0, shape(1100, 2)), c.in(1, shape(2, 1))));
  };
  cases["matmul"] = [](run& c) { matmul(c, false, false); };
  cases["matmul_left_transposed"] = [](run& c) { matmul(c, true, false); };
  cases["matmul_right_transposed"] = [](run& c) { matmul(c, false, true); };
  cases["matmul_both_transposed"] = [](run& c) { matmul(c, true, true); };
  cases["convolve_directly"] = [](run& c) { convolve(c, {2, 5, 3}, 2); };
  cases["convolve_one_step"] = [](run& c) { convolve(c, {2, 1, 3}, 4); };
  cases["convolve_in_tiles_of_4"] = [](run& c) { convolve(c, {9, 30, 13}, 2); };
  cases["convolve_in_tiles_of_8"] = [](run& c) { convolve(c, {8, 253, 2}, 4); };
  cases["batch_norm"] = [](run& c) {
    nn::batch_norm<B> state(19);
    c.out(ops::batch_norm(c.ctx, c.in(0, shape(3, 25, 19)), c.in(1, shape(1, 19)), c.in(2, shape(1, 19)),
                          state.running_mean, state.running_var));
  };
  cases["dropout"] = [](run& c) { c.out(ops::dropout(c.ctx, c.in(0, shape(3, 19)), 0.5)); };
  cases["batch_norm_of_many_rows"] = [](run& c) {
    nn::batch_norm<B> state(3);
    c.out(ops::batch_norm(c.ctx, c.in(0, shape(1100, 3), 4, 6), c.in(1, shape(1, 3)), c.in(2, shape(1, 3)),
                          state.running_mean, state.running_var));
  };
  cases["layer_norm_of_long_rows"] = [](run& c) {
    c.out(ops::layer_norm(c.ctx, c.in(0, shape(3, 1030)), c.in(1, shape(1, 1030)), c.in(2, shape(1, 1030))));
  };
  cases["softmax_of_long_rows"] = [](run& c) { c.out(ops::softmax(c.ctx, c.in(0, shape(2, 515)))); };
  cases["norm_of_long_rows"] = [](run& c) { c.out(ops::norm(c.ctx, c.in(0, shape(2, 515)))); };
  cases["views_of_views"] = [](run& c) {
    const auto x = ops::sigmoid(c.ctx, c.in(0, shape(4, 6)));
    const auto middle = ops::slice<1>(c.ctx, ops::reshape(c.ctx, x, shape(3, 8)), 2, 4);
    const auto top = ops::reshape(c.ctx, ops::slice<0>(c.ctx, x, 1, 2), shape(3, 4));
    const auto both = ops::multiply(c.ctx, ops::flatten(c.ctx, middle), ops::flatten(c.ctx, top));
    // The gradient of x starts as some columns of the concatenation's, which a reshape cannot write into.
    c.out(ops::concatenate(c.ctx, std::array{x, ops::reshape(c.ctx, both, shape(4, 3))}));
  };
  cases["lazy_chain"] = [](run& c) {
    namespace lazy = ops::lazy;
    const auto x = c.in(0, shape(5, 6));
    auto hidden = lazy::map(c.ctx, fn::sigmoid{}, lazy::linear(c.ctx, x, c.in(1, shape(6, 6)), c.in(2, shape(1, 6))));
    auto sum = lazy::add(c.ctx, lazy::scale(c.ctx, x, 3, 1), lazy::dropout(c.ctx, std::move(hidden), 0.25), -2);
    c.out(lazy::norm(c.ctx, lazy::concatenate(c.ctx, std::move(sum), x)));
  };
  cases["gather_mean"] = [](run& c) {
    const auto picks = c.ctx.template upload<position_t>(std::vector{4, 4, 0, 2, -1, 9}, shape(2, 3));
    const auto counts = c.ctx.template upload<position_t>(std::vector{3, 0}, shape(2));
    c.out(ops::gather_mean(c.ctx, c.in(0, shape(2, 2, 5, 6)), picks, counts));
  };
  cases["weighted_terms"] = [](run& c) {
    const auto square = ops::sum_all(c.ctx, ops::square(c.ctx, c.in(0, shape(3))));
    c.out(
        losses::terms<B>{{"a", 2, square}, {"b", -0.5, ops::sum_all(c.ctx, c.in(1, shape(2)))}, {"c", 3, square}}.total(
            c.ctx));
  };
  cases["top_mean"] = [](run& c) { c.out(mil::top_mean(c.ctx, c.in(0, shape(2, 3, 40)), mil::from_length{})); };
  cases["bce"] = [](run& c) { c.out(losses::bce(c.ctx, c.scores(), labels)); };
  cases["bce_of_mean_score"] = [](run& c) { c.out(losses::top_k_bce(c.ctx, c.top(), labels)); };
  cases["bce_of_each_score"] = [](run& c) {
    c.out(losses::top_k_bce(c.ctx, c.top(), labels, losses::of_each_score{}));
  };
  cases["magnitude_hinge"] = [](run& c) {
    c.out(losses::feature_magnitude(c.ctx, c.top(), labels, losses::hinge{0.1}));
  };
  cases["magnitude_pull"] = [](run& c) {
    c.out(losses::feature_magnitude(c.ctx, c.top(), labels, losses::pull_to_margin{1}));
  };
  cases["top_score_ranking"] = [](run& c) { c.out(losses::top_score_ranking(c.ctx, c.scores(), labels, c.lengths())); };
  cases["smooth_within_bags"] = [](run& c) { c.out(losses::smoothness(c.ctx, c.scores(), c.lengths())); };
  cases["smooth_across_bags"] = [](run& c) { c.out(losses::smooth_across_bags{}(c.ctx, c.scores())); };
  cases["sparse_l1"] = [](run& c) { c.out(losses::sparsity(c.ctx, c.scores(), c.lengths())); };
  cases["sparse_l2"] = [](run& c) { c.out(losses::sparse_l2{}(c.ctx, c.scores(), c.lengths())); };
  cases["gelu"] = [](run& c) { c.out(ops::gelu(c.ctx, c.in(0, shape(3, 19), -4, 4))); };
  cases["softmax"] = [](run& c) { c.out(ops::softmax(c.ctx, c.in(0, shape(2, 3, 19)))); };
  cases["normalise"] = [](run& c) { c.out(ops::normalise(c.ctx, c.in(0, shape(3, 19)))); };
  cases["transpose"] = [](run& c) { c.out(ops::transpose(c.ctx, c.in(0, shape(3, 19)))); };
  cases["layer_norm"] = [](run& c) {
    c.out(ops::layer_norm(c.ctx, c.in(0, shape(2, 3, 19)), c.in(1, shape(1, 19)), c.in(2, shape(1, 19))));
  };
  cases["attention_short"] = [](run& c) { c.out(ops::attention(c.ctx, c.in(0, shape(5, 21, 18)), 2)); };
  cases["attention_in_a_window"] = [](run& c) {
    c.out(ops::attention(c.ctx, c.in(0, shape(2, 210, 9)), 1, {.behind = 7, .ahead = 2}));
  };
  cases["local_by_column"] = [](run& c) {
    const temporal::local_attention<B, temporal::exponential, temporal::by_column> local;
    c.out(local(c.ctx, c.in(0, shape(2, 37, 5))));
  };
  cases["local_with_limited_look_ahead"] = [](run& c) {
    const temporal::local_attention<B, temporal::exponential, temporal::by_row, temporal::limited> local({}, {2});
    c.out(local(c.ctx, c.in(0, shape(2, 37, 5))));
  };
  cases["local_banded"] = [](run& c) {
    const temporal::local_attention<B, triangle, temporal::by_column, temporal::causal> local;
    c.out(local(c.ctx, c.in(0, shape(2, 9, 5))));
  };
  cases["global_local_layer"] = [](run& c) {
    c.out(c.with_parameters(temporal::global_local_layer<B>(c.init, 6, 2, 0.25))(c.ctx, c.in(0, shape(2, 9, 6))));
  };
  cases["memory_with_softmax"] = [](run& c) {
    memory::unit<B, memory::softmax_read> bank(c.init, 5, 6);
    c.out(c.with_parameters(bank)(c.ctx, c.in(0, shape(2, 9, 6))).expand(c.ctx));
  };
  cases["memory_match"] = [](run& c) {
    c.out(losses::memory_match(
        c.ctx,
        memory::matches<B, memory::dual>{c.in(0, shape(4, 2, 7), 0.25, 0.75), c.in(1, shape(4, 2, 7), 0.25, 0.75)},
        labels, mil::fixed{2}));
  };
  cases["triplet"] = [](run& c) {
    c.out(losses::triplet(c.ctx, c.in(0, shape(4, 5)), c.in(1, shape(4, 5)), c.in(2, shape(4, 5))));
  };
  cases["squared_distance"] = [](run& c) {
    c.out(losses::distance_margin(c.ctx, c.in(0, shape(4, 5)), c.in(1, shape(4, 5)), 1, losses::squared_norm{}));
  };
  cases["sample"] = [](run& c) {
    c.out(latent::sample(c.ctx, latent::gaussian<B, 2>{c.in(0, shape(3, 19)), c.in(1, shape(3, 19))}, 0.5));
  };
  cases["kl_divergence"] = [](run& c) {
    c.out(latent::kl_divergence(c.ctx, latent::gaussian<B, 2>{c.in(0, shape(3, 19)), c.in(1, shape(3, 19))}));
  };
  cases["tanh"] = [](run& c) { c.out(ops::tanh(c.ctx, c.in(0, shape(3, 19)))); };
  cases["softplus"] = [](run& c) { c.out(ops::softplus(c.ctx, c.in(0, shape(3, 19), -9, 9))); };
  cases["linear_on_parts"] = [](run& c) {
    c.out(ops::linear(c.ctx, std::array{c.in(0, shape(3, 4)), c.ctx.evaluate(shape(3, 2), 1), c.in(1, shape(3, 5))},
                      c.in(2, shape(11, 19)), c.in(3, shape(1, 19)), fn::tanh{}));
  };
  cases["matmul_by_head"] = [](run& c) {
    c.out(ops::detail::matmul_by_head(c.ctx, c.in(0, shape(5, 6)), c.in(1, shape(6, 7)), 3));
  };
  cases["match_by_head"] = [](run& c) {
    c.out(ops::detail::match_by_head(c.ctx, c.in(0, shape(5, 6)), c.in(1, shape(7, 6)), 2, 0.5));
  };
  cases["convolve3_causal"] = [](run& c) {
    c.out(ops::convolve3(c.ctx, c.in(0, shape(9, 33, 3)), c.in(1, shape(9, 14)), c.in(2, shape(1, 14)), 2,
                         fn::sigmoid{}, ops::alignment::causal));
  };
  cases["linear_attention"] = [](run& c) {
    c.out(ops::linear_attention(c.ctx, c.in(0, shape(2, 50, 15)), {.behind = 4, .ahead = 2}, 0.3));
  };
  cases["standardise"] = [](run& c) {
    c.out(ops::standardise(c.ctx, c.in(0, shape(3, 19)), c.ctx.evaluate(shape(1, 19), 2),
                           c.ctx.evaluate(shape(1, 19), formula::column_index{})));
  };
  cases["signed_root"] = [](run& c) { c.out(ops::map(c.ctx, fn::signed_root{}, c.in(0, shape(3, 19)))); };
  cases["project_by_head"] = [](run& c) {
    c.out(ops::detail::project_by_head(c.ctx, c.in(0, shape(5, 6)), c.in(1, shape(3, 8)), 2));
  };
  cases["stack_rows"] = [](run& c) { c.out(ops::stack_rows(c.ctx, c.in(0, shape(3, 19)), c.in(1, shape(2, 19)))); };
  cases["pick_rows"] = [](run& c) {
    c.out(ops::pick_rows(c.ctx, c.in(0, shape(5, 19)), std::array{3, 0, 3, 4, 3, 0}));
  };
  cases["segment_dot"] = [](run& c) {
    c.out(ops::segment_dot(c.ctx, c.segments(), c.in(0, shape(4, 2, 19)), c.in(1, shape(6, 19))));
  };
  cases["segment_mix"] = [](run& c) {
    c.out(ops::segment_mix(c.ctx, c.segments(), c.in(0, shape(6, 3)), c.in(1, shape(6, 19))));
  };
  cases["segment_softmax"] = [](run& c) { c.out(ops::segment_softmax(c.ctx, c.segments(), c.in(0, shape(6, 3)))); };
  cases["segment_mean"] = [](run& c) { c.out(ops::segment_mean(c.ctx, c.segments(), c.in(0, shape(6, 19)))); };
  cases["cosine_encoding"] = [](run& c) {
    c.out(ops::cosine_encoding(c.ctx, std::array{0.0, 1.5, 40.0}, c.in(0, shape(1, 19)), c.in(1, shape(1, 19))));
  };
  cases["gru_cell"] = [](run& c) {
    c.out(c.with_parameters(nn::gru_cell<B>(c.init, 5, 7))(c.ctx, c.in(0, shape(3, 5)), c.in(1, shape(3, 7))));
  };
  cases["weighted_bce"] = [](run& c) {
    c.out(losses::weighted_bce(c.ctx, c.in(0, shape(4)),
                               c.ctx.upload(std::vector<typename B::scalar>{1, 0, 0, 1}, shape(4)), 7));
  };
  cases["pairwise_logistic"] = [](run& c) {
    c.out(losses::pairwise_logistic(c.ctx, c.in(0, shape(3)), c.in(1, shape(5))));
  };
  cases["mlp"] = [](run& c) {
    c.out(c.with_parameters(nn::mlp<B>(c.init, {5, 7, 2}, 0.25))(c.ctx, c.in(0, shape(6, 5))));
  };
  cases["pyramid"] = [](run& c) {
    c.out(c.with_parameters(temporal::dilated_pyramid<B, 1, 3>(c.init, 5, 2))(c.ctx, c.in(0, shape(2, 9, 5))));
  };
  cases["non_local_short"] = [](run& c) {
    c.out(c.with_parameters(temporal::non_local<B, temporal::unscaled>(c.init, 6))(c.ctx, c.in(0, shape(2, 3, 6))));
  };
  cases["non_local_long"] = [](run& c) {
    c.out(c.with_parameters(temporal::non_local<B, temporal::unscaled>(c.init, 6))(c.ctx, c.in(0, shape(2, 11, 6))));
  };
  cases["multi_scale"] = [](run& c) {
    c.out(c.with_parameters(temporal::multi_scale<B>(c.init, 7))(c.ctx, c.in(0, shape(2, 9, 7))));
  };
  return cases;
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

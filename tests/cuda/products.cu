#include <anomlet/ops/matmul.hpp>

#include "support.hpp"

namespace test::products_test {
using gpu_simulator::heuristic_answer;
using gpu_simulator::product_query;

struct cuda_products : gpu_test {};

/// The outputs and gradients of a linear layer and of a batched product, at sizes that align no row.
template <class Backend>
floats layer_results() {
  training<Backend> ctx;
  const auto input = [&](auto extents, std::uint64_t seed) {
    return ctx.watch(ctx.upload(random_values<float>(extents.size(), seed), extents));
  };
  const auto x = input(shape{2, 5, 7}, 1);
  const auto weight = input(shape{7, 7}, 2);
  const auto bias = input(shape{1, 7}, 3);
  const auto hidden = ops::linear(ctx, ops::linear_as_factor(ctx, x, weight), weight, bias);
  const auto y = ops::matmul(ctx, hidden, x, {.transpose_right = true, .scale = 0.5});
  floats all = y.read();
  ctx.backward(y, ctx.evaluate(shape{10, 5}, formula::column_index{}));
  for (const floats& gradient : {ctx.gradient(x).read(), ctx.gradient(weight).read(), ctx.gradient(bias).read()})
    all.insert(all.end(), gradient.begin(), gradient.end());
  return all;
}

/// Checks the results when the heuristic declines what `declined` picks, in each of its two ways.
template <class Backend>
void expect_same_results(bool (*declined)(const product_query&), bool uses_library, double tolerance) {
  const auto usual = [](const product_query&) { return heuristic_answer::algorithm; };
  gpu_simulator::set_heuristic(usual);
  const floats expected = layer_results<Backend>();
  for (const heuristic_answer refusal : {heuristic_answer::not_supported, heuristic_answer::no_result}) {
    int refusals = 0;
    gpu_simulator::set_heuristic([&](const product_query& query) {
      refusals += declined(query) ? 1 : 0;
      return declined(query) ? refusal : heuristic_answer::algorithm;
    });
    floats found;
    EXPECT_EQ(count([&] { found = layer_results<Backend>(); }).products, uses_library ? 9 : 0);
    EXPECT_GT(refusals, 0);
    EXPECT_LE(relative_error(found, expected), tolerance);
  }
  gpu_simulator::set_heuristic(usual);
}

void expect_same_results(bool (*declined)(const product_query&), bool uses_library) {
  expect_same_results<B>(declined, uses_library, 1e-6);
  expect_same_results<anomlet::cuda<precision::bfloat16>>(declined, uses_library, 4e-3);
}

TEST_F(cuda_products, go_without_an_epilogue_that_has_no_algorithm) {
  expect_same_results([](const product_query& query) { return query.epilogue != CUBLASLT_EPILOGUE_DEFAULT; }, true);
}

TEST_F(cuda_products, are_done_on_aligned_copies_if_unaligned_ones_have_no_algorithm) {
  expect_same_results([](const product_query& query) { return query.alignment < 16; }, true);
}

TEST_F(cuda_products, are_done_by_a_kernel_if_nothing_has_an_algorithm) {
  expect_same_results([](const product_query&) { return true; }, false);
}

TEST_F(cuda_products, add_a_bias_and_sum_its_gradient_with_no_other_launch) {
  training<B> ctx;
  const auto x = ctx.evaluate(shape{8, 4}, 1);
  const auto weight = ctx.watch(ctx.evaluate(shape{4, 4}, 2));
  const auto bias = ctx.watch(ctx.evaluate(shape{1, 4}, 3));
  const auto dy = ctx.evaluate(shape{8, 4}, 5);
  tensor<B, 2> y;
  EXPECT_EQ(count([&] { y = ops::linear(ctx, x, weight, bias); }).launches(), 1);
  EXPECT_EQ(y.read(), floats(32, 11));
  EXPECT_EQ(count([&] { ctx.backward(y, dy); }).launches(), 2);  // the other copies dy
  EXPECT_EQ(ctx.gradient(bias).read(), floats(4, 40));
}

}  // namespace test::products_test

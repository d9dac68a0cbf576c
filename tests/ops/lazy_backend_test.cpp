#include <anomlet/nn.hpp>
#include <anomlet/ops.hpp>

#include "support/backend_under_test.hpp"

namespace test::lazy_test {
using namespace anomlet;
namespace lazy = ops::lazy;

TEST(lazy, keeps_temporaries_alive_and_leaves_held_tensors_as_they_were) {
  training<B> ctx;
  const auto held = ctx.watch(tensor_of(ctx, shape{3}, {1, 2, 3}));
  auto chain = lazy::add(ctx, lazy::scale(ctx, held, 2, 1), ops::square(ctx, held));
  const auto other = ctx.evaluate(shape{3}, 100);  // it would take the squares' memory, if that were free
  const auto y = lazy::evaluate(ctx, std::move(chain));
  EXPECT_EQ(y.read(), (std::vector<T>{4, 9, 16}));
  ctx.backward(ops::sum_all(ctx, y));
  EXPECT_EQ(held.read(), (std::vector<T>{1, 2, 3}));
  EXPECT_EQ(ctx.gradient(held).read(), (std::vector<T>{4, 6, 8}));
  EXPECT_EQ(other.read(), std::vector<T>(3, 100));
}

TEST(lazy, refuses_a_chain_from_an_earlier_step) {
  training<B> ctx;
  auto chain = lazy::scale(ctx, ctx.watch(ctx.evaluate(shape{3}, 1)), 2);
  ctx.next_step();
  EXPECT_TRUE(refuses([&] { return lazy::evaluate(ctx, std::move(chain)); }, {"earlier step"}));
}

struct doubled : nn::convolution<B, 1> {
  using nn::convolution<B, 1>::convolution;
  tensor<B, 2> operator()(training<B>& ctx, const tensor<B, 2>& x) const {
    return ops::scale(ctx, nn::convolution<B, 1>::operator()(ctx, x), 2);
  }
};

TEST(lazy, does_not_bypass_a_derived_blocks_own_call_operator) {
  nn::initialiser init(1);
  const doubled layer(init, 4, 3);
  training<B> ctx;
  const auto x = random_tensor(ctx, shape{5, 4}, 1);
  EXPECT_EQ(lazy::evaluate(ctx, nn::defer(ctx, layer, x)).read(), layer(ctx, x).read());
}

TEST(lazy_batch_norm, measures_the_variance_far_from_zero_and_after_a_change_of_level) {
  constexpr index_t rows = 3200;
  std::vector<T> values;
  for (index_t row = 0; row < rows; ++row)
    values.insert(values.end(), {static_cast<T>(4096 + row % 2), static_cast<T>(row < 100 ? 64 : 0)});
  nn::batch_norm<B> layer(2);
  layer.options.momentum = 1;
  training<B> ctx;
  layer(ctx, tensor_of(ctx, shape{rows, 2}, values));
  constexpr double unbiased = rows / (rows - 1.0);
  const std::vector<T> variance = layer.running_var.read();
  EXPECT_NEAR(variance[0], 0.25 * unbiased, 1e-5);
  EXPECT_NEAR(variance[1], 124 * unbiased, 124 * 1e-4);
}

TEST(lazy_linear, keeps_a_nan_through_its_relu) {
  inference<B> ctx;
  const auto x = ctx.evaluate(shape{8, 8}, std::numeric_limits<double>::quiet_NaN());
  const auto y = ops::linear(ctx, x, ctx.evaluate(shape{8, 8}, 1), ctx.evaluate(shape{1, 8}, 1), fn::relu{});
  EXPECT_TRUE(std::ranges::all_of(y.read(), [](T value) { return std::isnan(value); }));
}

}  // namespace test::lazy_test

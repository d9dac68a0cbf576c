#include <anomlet/optim.hpp>
#include <anomlet/optim/average.hpp>

#include "support/backend_under_test.hpp"

#if defined(__CUDACC__)
#include "gpu_simulator/simulator.hpp"
#endif

namespace test::optim_multi_tensor_test {
using namespace anomlet;

/// More parameters than one launch takes, of ragged sizes. Some get no gradient, and some one with gaps between rows.
struct crowd {
  std::vector<parameter<B>> weights;
  std::vector<nn::named_parameter<B>> named;

  crowd() {
    weights.reserve(160);
    for (index_t i = 0; i < 160; ++i) {
      parameter<B>& added = weights.emplace_back(std::vector<index_t>{1 + i % 9, 1 + i % 4});
      added.write_stored(start(i));
      named.push_back({std::to_string(i), &added});
    }
  }

  [[nodiscard]] std::vector<T> start(index_t i) const { return random_values<T>(weights[i].size(), i); }
  static bool has_gradient(index_t i) { return i % 7 != 3; }

  /// Makes each gradient equal to its weights.
  void give_gradients(training<B>& ctx) const {
    for (index_t i = 0; i < std::ssize(weights); ++i) {
      if (!has_gradient(i)) continue;
      const tensor<B, 2> values = ctx.use(weights[i]);
      const tensor<B, 2> gradient = ctx.empty(values.shape(), i % 3);
      assign(ctx.device(), gradient.writable(), each(values));
      ctx.give(values.gradient, gradient);
    }
  }

  /// Checks that each element of `found(i)` is `expected(i, its first value)`.
  void expect(const auto& found, const auto& expected) const {
    for (index_t i = 0; i < std::ssize(weights); ++i) {
      const std::vector<T> before = start(i);
      const std::vector<T> after = found(i).read();
      for (std::size_t j = 0; j < after.size(); ++j) ASSERT_NEAR(after[j], expected(i, before[j]), 1e-5) << i;
    }
  }
  void expect_weights(const auto& expected) const {
    expect([&](index_t i) { return weights[i].values(); }, expected);
  }
};

TEST(many_parameters, each_take_one_step_of_adam) {
  const crowd model;
  training<B> ctx;
  optim::adam<B> optimiser(model.named, {.rate = 0.5, .epsilon = 1});
  model.give_gradients(ctx);
  optimiser.step(ctx);
  model.expect_weights([](index_t i, T w) { return crowd::has_gradient(i) ? w - 0.5 * w / (std::abs(w) + 1) : w; });
}

TEST(many_parameters, are_clipped_by_their_joint_norm) {
  const crowd model;
  training<B> ctx;
  model.give_gradients(ctx);
  double joint = 0;
  for (index_t i = 0; i < std::ssize(model.weights); ++i)
    joint = std::hypot(joint, crowd::has_gradient(i) ? norm(model.start(i)) : 0);
  EXPECT_NEAR(optim::clip_gradient_norm(ctx, model.named, joint / 4).item(), joint, 1e-5 * joint);
  model.expect(
      [&](index_t i) { return crowd::has_gradient(i) ? ctx.gradient(model.weights[i]) : model.weights[i].values(); },
      [](index_t i, T w) { return crowd::has_gradient(i) ? w / 4 : w; });
}

TEST(many_parameters, are_averaged_and_exchanged) {
  crowd model;
  training<B> ctx;
  optim::average<B> average(model.named, 4);
  for (parameter<B>& each : model.weights) assign(ctx.device(), each.modify(), 8);
  average.set_steps(100);
  average.step(ctx.device());
  average.exchange(ctx);
  model.expect_weights([](index_t, T w) { return 0.75 * w + 2; });
  average.exchange(ctx);
  model.expect_weights([](index_t, T) { return 8; });
}

TEST(many_parameters, may_list_tied_weights_twice) {
  parameter<B> tied({5});
  tied.write(std::vector<T>(5, 3));
  training<B> ctx;
  optim::adam<B> optimiser({{"first", &tied}, {"second", &tied}}, {.rate = 0.5, .weight_decay = 1, .epsilon = 1});
  ctx.give(ctx.use(tied).gradient, formula::lift(0));
  optimiser.step(ctx);
  EXPECT_NEAR(tied.read()[4], 2.625 - 0.5 * 2.625 / 3.625, 1e-5);  // one update after the other
}

#if defined(__CUDACC__)
TEST(many_parameters, share_their_launches) {
  crowd model;
  model.weights.resize(60);
  model.named.resize(60);
  training<B> ctx;
  optim::adam<B> optimiser(model.named);
  optim::average<B> average(model.named, 4);
  average.set_steps(0);
  model.give_gradients(ctx);
  EXPECT_EQ(gpu_simulator::count([&] { optim::clip_gradient_norm(ctx, model.named, 1); }).launches(), 4);
  EXPECT_EQ(gpu_simulator::count([&] { optimiser.step(ctx); }).launches(), 2);
  EXPECT_EQ(gpu_simulator::count([&] { average.step(ctx.device()); }).launches(), 1);
}
#endif

}  // namespace test::optim_multi_tensor_test

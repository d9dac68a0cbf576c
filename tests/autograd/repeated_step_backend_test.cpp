#include <anomlet/nn.hpp>
#include <anomlet/ops.hpp>
#include <anomlet/optim.hpp>

#include "support/backend_under_test.hpp"

namespace test::autograd_repeated_step_test {
using namespace anomlet;

TEST(repeated_step, equals_eager_steps_with_fresh_dropout_and_a_live_rate) {
  const auto train = [](bool repeated) {
    nn::initialiser init;
    nn::mlp<B> net(init, {6, 9, 1}, 0.5);
    std::vector<parameter<B>*> changed;
    for (const auto& found : nn::named_parameters<B>(net)) changed.push_back(found.values);
    optim::adam<B> optimiser(nn::named_parameters<B>(net));
    training<B> ctx;
    inference<B> scoring;
    repeated_step<B> repeat(changed);
    const auto x = random_tensor(scoring, shape{20, 6}, 1);
    const auto body = [&] {
      ctx.backward(ops::mean_all(ctx, ops::square(ctx, net(ctx, x))));
      optimiser.step(ctx);
    };
    std::vector<std::vector<T>> scores;
    for (int step = 1; step <= 5; ++step) {
      optimiser.set_rate(0.01 * step);
      repeated ? repeat(ctx, body) : (ctx.next_step(), body());
      scores.push_back(net(scoring, x).read());
    }
    return scores;
  };
  const auto eager = train(false);
  EXPECT_NE(eager[3], eager[4]);
  EXPECT_EQ(train(true), eager);
}

TEST(repeated_step, leaves_alone_a_tensor_that_was_made_after_its_recording) {
  training<B> ctx;
  repeated_step<B> repeat({});
  const auto body = [&] { static_cast<void>(ctx.evaluate(shape{4}, 7)); };
  for (int step = 0; step < 3; ++step) repeat(ctx, body);
  const auto held = ctx.evaluate(shape{4}, 1);
  for (int step = 0; step < 5; ++step) repeat(ctx, body);
  EXPECT_EQ(held.read(), std::vector<T>(4, 1));
}

TEST(repeated_step, runs_a_body_that_uploads_plainly) {
  training<B> ctx;
  repeated_step<B> repeat({});
  const auto total = ctx.evaluate(shape{1}, 0);
  for (int step = 1; step <= 6; ++step) {
    repeat(ctx, [&] {
      assign(ctx.device(), total.writable(), each(total) + 1);
      assign(ctx.device(), total.writable(), each(total) + each(tensor_of(ctx, shape{1}, {static_cast<T>(step)})));
    });
  }
  EXPECT_EQ(total.item(), 6 + 21);
}

}  // namespace test::autograd_repeated_step_test

#include <anomlet/nn.hpp>
#include <anomlet/ops.hpp>
#include <anomlet/optim.hpp>
#include <anomlet/optim/average.hpp>

#include "support/backend_under_test.hpp"

namespace test::autograd_repeated_scoring_test {
using namespace anomlet;

/// Scores through a `repeated_scoring`, and expects the bits of plain launches on another context.
struct repeated_scoring : testing::Test {
  nn::initialiser init;
  nn::mlp<B> net{init, {6, 9, 3}};
  parameter<B> gain = init.uniform<B>({3, 3}, 1);
  inference<B> ctx;
  inference<B> plain;
  anomlet::repeated_scoring<B> repeat;
  int calls = 0;  ///< Of a body's host code, on `ctx`.
  std::uint64_t seed = 0;

  /// It uses packed weights, and a cached matrix that is packed in turn.
  [[nodiscard]] auto model() const {
    return [this](inference<B>& on, const tensor<B, 2>& x) {
      const auto weights = on.use(gain);
      return ops::linear(on, net(on, x), on.cached({weights}, [&] { return ops::square(on, weights); }));
    };
  }

  void score(const auto& body, index_t rows, int times = 1) {
    const auto counted = [&](const tensor<B, 2>& x) { return ++calls, body(ctx, x); };
    for (int time = 0; time < times; ++time, ++seed) {
      const std::vector<T> expected = body(plain, random_tensor(plain, shape{rows, 6}, seed)).read();
      EXPECT_EQ(repeat(ctx, counted, random_tensor(ctx, shape{rows, 6}, seed)).read(), expected) << "call " << seed;
    }
  }

  void expect_replay(const auto& body, index_t rows) {
    const int before = calls;
    score(body, rows);
    EXPECT_EQ(calls - before, recording_backend<B> ? 0 : 1);
  }
  void expect_to_settle(const auto& body, index_t rows) {
    score(body, rows, 7);
    expect_replay(body, rows);
  }
};

TEST_F(repeated_scoring, replays_each_shape_from_its_second_call) {
  expect_to_settle(model(), 5);
  calls = 0;
  for (const index_t rows : {7, 1, 7, 1}) score(model(), rows);
  EXPECT_EQ(calls, 4);
  for (const index_t rows : {5, 7, 1}) expect_replay(model(), rows);
}

TEST_F(repeated_scoring, forgets_the_least_recently_used_shape) {
  repeat = anomlet::repeated_scoring<B>(2);
  expect_to_settle(model(), 1);
  expect_to_settle(model(), 2);
  expect_replay(model(), 1);
  score(model(), 3);
  expect_replay(model(), 1);
  calls = 0;
  score(model(), 2);
  EXPECT_EQ(calls, 1);
}

TEST_F(repeated_scoring, follows_weights_that_are_written_trained_exchanged_or_replaced) {
  optim::adam<B> optimiser(nn::named_parameters<B>(net), {.rate = 0.1});
  optim::average<B> average(nn::named_parameters<B>(net), 10);
  training<B> learning;
  const auto settle = [&] {
    expect_to_settle(model(), 5);
    score(model(), 5, 3);
  };
  settle();
  gain.write(random_values<T>(9, 1));
  settle();
  learning.backward(ops::mean_all(learning, net(learning, random_tensor(learning, shape{4, 6}, 1))));
  optimiser.step(learning);
  settle();
  average.exchange(learning);
  settle();
  parameter<B> spare = init.uniform<B>({3, 3}, 1);
  settle();
  gain = std::move(spare);
  settle();
}

TEST_F(repeated_scoring, leaves_alone_the_tensors_that_the_caller_holds) {
  expect_to_settle(model(), 5);
  const auto body = [&](const tensor<B, 2>& x) { return model()(ctx, x); };
  const auto x = random_tensor(ctx, shape{5, 6}, 1);
  const std::vector<T> expected = body(x).read();
  for (int time = 0; time < 3; ++time) EXPECT_EQ(repeat(ctx, body, x).read(), expected);

  // These fill the gaps that the recording writes to, but for that of its result.
  std::vector<tensor<B, 1>> held(8);
  {
    const auto result = repeat(ctx, body, x);
    for (auto& each : held) each = random_tensor(ctx, shape{9}, 2);
  }
  const auto kept = repeat(ctx, body, x);
  for (int time = 0; time < 3; ++time) static_cast<void>(repeat(ctx, body, random_tensor(ctx, x.shape(), 3)));
  for (const auto& each : held) EXPECT_EQ(each.read(), random_values<T>(9, 2));
  EXPECT_EQ(kept.read(), expected);
}

TEST_F(repeated_scoring, tells_apart_arguments_and_contexts) {
  const auto first = random_tensor(plain, shape{2, 6}, 1);
  const auto second = random_tensor(plain, shape{2, 6}, 2);
  for (int round = 0; round < 2; ++round) {
    inference<B> fresh;
    const auto body = [&](const tensor<B, 2>& x, int factor) { return fresh.evaluate(x.shape(), factor * each(x)); };
    for (int time = 0; time < 12; ++time) {
      const auto& x = time % 2 == 0 ? first : second;
      const int factor = time % 4 / 2 + 2;
      const std::vector<T> found = repeat(fresh, body, x, factor).read();
      EXPECT_EQ(found, body(x, factor).read());
    }
  }
}

TEST_F(repeated_scoring, survives_scratch_memory_that_a_longer_input_outgrows) {
  const auto gram = [](inference<B>& on, const tensor<B, 2>& x) {
    auto out = on.empty(shape{6, 6});
    const auto stack = x.values().stack(x.rows());
    on.multiply_by_repeated({.m = 6, .n = 6, .k = x.rows()}, stack.transpose(), stack, out.writable().stack(6), 0,
                            true);
    return out;
  };
  expect_to_settle(gram, 2);
  expect_to_settle(gram, 600);
  expect_replay(gram, 2);
}

TEST_F(repeated_scoring, runs_a_body_that_needs_the_host_plainly_and_seldom_tries_again) {
  const auto expect_plain = [&](const auto& body) {
    calls = 0;
    score(body, 5, 20);
    EXPECT_GE(calls, 20);
    EXPECT_LE(calls, 25);
  };
  expect_plain([&](inference<B>& on, const tensor<B, 2>& x) {
    return ops::add(on, model()(on, x), random_tensor(on, shape{5, 3}, seed));
  });
  expect_plain([&](inference<B>& on, const tensor<B, 2>& x) {
    return ops::mean_all(on, x).item() > 0 ? model()(on, x) : ops::square(on, x);
  });
  expect_plain([&](inference<B>& on, const tensor<B, 2>& x) {
    const buffer<B, T> own(30);
    assign(on.device(), {own.data(), 5, 6, 6}, each(x));
    return ops::square(on, borrow<B>(own.data(), x.shape()));
  });
  if constexpr (async_backend<B>) {
    inference<B> other;
    expect_plain([&](inference<B>& on, const tensor<B, 2>& x) { return ops::square(on, ops::square(other, x)); });
  }
  expect_to_settle(model(), 5);
}

TEST_F(repeated_scoring, keeps_no_cached_matrix_from_a_recording_that_was_given_up) {
  const auto body = [&](inference<B>& on, const tensor<B, 2>& x) {
    const auto y = seed == 0 ? x : model()(on, x);
    return ops::add(on, y, random_tensor(on, y.shape(), seed));
  };
  score(body, 5, 3);
}

struct repeated_live_scoring : repeated_scoring {
  history_state<B> state{2};
  history_state<B> plain_state{8};
};

TEST_F(repeated_live_scoring, follows_the_steps) {
  const auto body = [](inference<B>& on, const tensor<B, 2>& x) {
    return ops::history_window<B>(on, x, {.behind = 1, .ahead = 1}).taps(on, 3);
  };
  ctx.set_history(&state);
  plain.set_history(&plain_state);
  for (index_t time = 0; time < 16; ++time) {
    if (time == 8) state.reserve(8);
    const std::array<sequence_clock, 2> clocks{{{0, time}, {1, time}}};
    for (auto* each : {&state, &plain_state}) each->start_step(clocks);
    time % 8 < 4 ? score(body, 2) : expect_replay(body, 2);
    EXPECT_EQ(state.lag, 1);
  }
}

}  // namespace test::autograd_repeated_scoring_test

#include <anomlet/autograd/custom_op.hpp>
#include <anomlet/ops/history_window.hpp>
#include <anomlet/ops/layout.hpp>

#include "support/backend_under_test.hpp"
#include "support/expected_values.hpp"

namespace test::autograd_custom_op_test {
using namespace anomlet;

// The examples in the comment of custom_op.hpp.

/// y = x * gain, for x[..., width] and gain[1, width].
template <backend B, std::size_t Rank>
tensor<B, Rank> amplify(pass<B> auto& ctx, const tensor<B, Rank>& x, const tensor<B, 2>& gain) {
  require(gain.shape() == shape{1, x.cols()}, "amplify: ", gain.shape(), " does not fit ", x.shape());
  auto y = ctx.evaluate(x.shape(), each(x) * formula::per_column(gain.data()));
  ctx.record(y, {x.gradient, gain.gradient}, [x, gain](auto& back, auto dy) {
    back.give(x.gradient, each(dy) * formula::per_column(gain.data()));
    if (gain.gradient) back.give(gain.gradient, back.sum_columns(dy.shape(), each(dy) * each(x)));
  });
  return y;
}

/// Row t of each sequence is row `t - steps` of x, or zeros if there is none.
template <class T>
struct shifted : formula::node {
  view<const T> x;
  index_t length, steps;
  template <class At>
  ANOMLET_KERNEL auto operator()(const At& at) const {
    const index_t time = at.row % length - steps;
    return time < 0 || time >= length ? typename At::value(T{0}) : at.load(x[at.row - steps]);
  }
};

/// y[t] = x[t - 1], for x[sequences, time, width].
template <backend B, pass<B> C>
tensor<B, 3> previous(C& ctx, const tensor<B, 3>& x) {
  using term = shifted<typename B::scalar>;
  if constexpr (!C::is_training) {
    if (ctx.history()) {
      const ops::history_window<B> seen(ctx, x.matrix(), {.behind = 1, .ahead = 0});
      return ops::reshape(ctx, seen.taps(ctx, 1), x.shape());  // the oldest entry of each window
    }
  }
  const index_t length = x.extent(1);
  auto y = ctx.evaluate(x.shape(), term{{}, x.values(), length, 1});
  ctx.record(y, {x.gradient},
             [length, dx = x.gradient](auto& back, auto dy) { back.give(dx, term{{}, dy.values(), length, -1}); });
  return y;
}

TEST(custom_op, gives_a_gradient_to_each_input) {
  training<B> ctx;
  const auto x = ctx.watch(tensor_of(ctx, shape{2, 2}, {1, 2, 3, 4}));
  const auto gain = ctx.watch(tensor_of(ctx, shape{1, 2}, {10, -1}));
  const auto y = amplify(ctx, x, gain);
  EXPECT_TRUE(holds_values(y, {10, -2, 30, -4}));
  ctx.backward(y, tensor_of(ctx, shape{2, 2}, {1, 1, 2, 3}));
  EXPECT_TRUE(holds_values(ctx.gradient(x), {10, -1, 20, -3}));
  EXPECT_TRUE(holds_values(ctx.gradient(gain), {7, 14}));
}

TEST(custom_op, along_time_is_the_same_step_by_step) {
  training<B> ctx;
  const auto x = ctx.watch(tensor_of(ctx, shape{2, 3, 1}, {1, 2, 3, 4, 5, 6}));
  const auto y = previous(ctx, x);
  EXPECT_TRUE(holds_values(y, {0, 1, 2, 0, 4, 5}));
  ctx.backward(y, x.detached().matrix());
  EXPECT_TRUE(holds_values(ctx.gradient(x), {2, 3, 0, 5, 6, 0}));

  history_state<B> state(2);
  inference<B> scoring;
  scoring.set_history(&state);
  const auto step = [&](index_t time, const std::vector<T>& values) {
    state.start_step(std::array{sequence_clock{0, time}, sequence_clock{1, time}});
    return previous(scoring, tensor_of(scoring, shape{2, 1, 1}, values));
  };
  EXPECT_TRUE(holds_values(step(0, {1, 4}), {0, 0}));
  EXPECT_TRUE(holds_values(step(1, {2, 5}), {1, 4}));
  EXPECT_TRUE(holds_values(step(2, {3, 6}), {2, 5}));
}

}  // namespace test::autograd_custom_op_test

#include <anomlet/ops.hpp>

#include "support/backend_under_test.hpp"

namespace test::autograd_training_test {
using namespace anomlet;

/// loss = |w|^2 / 2, so the gradient is w.
struct bowl {
  parameter<B> w{{2}};
  bowl() { w.write(std::vector<T>{3, -4}); }
  void descend(training<B>& ctx) const {
    ctx.backward(ops::scale(ctx, ops::sum_all(ctx, ops::square(ctx, ctx.use(w))), 0.5));
  }
};

TEST(tape, adds_up_several_backward_passes_and_refuses_stale_tensors) {
  const bowl model;
  training<B> ctx;
  model.descend(ctx);
  model.descend(ctx);
  EXPECT_EQ(ctx.gradient(model.w).read(), (std::vector<T>{6, -8}));
  const auto loss = ops::sum_all(ctx, ctx.use(model.w));
  ctx.backward(loss);
  EXPECT_TRUE(refuses([&] { ctx.backward(loss); }, {"finished backward pass"}));
  ctx.next_step();
  EXPECT_FALSE(ctx.gradient(model.w));
  EXPECT_TRUE(refuses([&] { ops::square(ctx, loss); }, {"earlier step"}));
  EXPECT_TRUE(refuses([&] { ctx.backward(loss.detached()); }, {"depends on no parameter"}));
}

TEST(gradients, go_through_every_way_to_reshape) {
  const auto slope = [](const auto& same) {
    training<B> ctx;
    const auto x = ctx.watch(ctx.evaluate(shape{2, 3, 4}, 1));
    ctx.backward(ops::add(ctx, ops::sum_all(ctx, x), ops::sum_all(ctx, same(ctx, x))));
    return ctx.gradient(x).read();
  };
  const std::vector<T> two(24, 2);
  EXPECT_EQ(slope([](auto& ctx, const auto& x) { return ctx.reshaped(x, shape{4, 6}); }), two);
  EXPECT_EQ(slope([](auto& ctx, const auto& x) { return ops::reshape(ctx, x, shape{4, 6}); }), two);
  EXPECT_EQ(slope([](auto&, const auto& x) { return x.matrix(); }), two);
  EXPECT_EQ(slope([](auto& ctx, const auto& x) { return ctx.evaluate(shape{6, 4}, each(x.detached()) * 1); }),
            std::vector<T>(24, 1));

  const auto is_refused = [&](const auto& formula_of) {
    return refuses([&] { return slope(formula_of); }, {"no derivative", "ctx.record", "detached()"});
  };
  EXPECT_TRUE(is_refused([](auto& ctx, const auto& x) { return ctx.evaluate(shape{6, 4}, each(x) * 1); }));
  EXPECT_TRUE(is_refused([](auto& ctx, const auto& x) { return ctx.sum_rows(shape{6, 4}, formula::square(each(x))); }));
  EXPECT_TRUE(is_refused([](auto& ctx, const auto& x) { return ctx.sum_columns(shape{6, 4}, each(x)); }));
}

// The base class cannot record, so a reshape through it would lose the gradient.
template <class Context>
concept can_reshape = requires(Context& ctx, tensor<B, 2> x) { ctx.reshaped(x, x.shape()); };
static_assert(can_reshape<training<B>> && can_reshape<inference<B>> && !can_reshape<workspace<B>>);

}  // namespace test::autograd_training_test

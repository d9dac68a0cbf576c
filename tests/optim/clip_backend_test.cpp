#include <anomlet/nn.hpp>
#include <anomlet/ops.hpp>
#include <anomlet/optim.hpp>

#include "support/backend_under_test.hpp"

namespace test::optim_clip_test {
using namespace anomlet;

/// loss = |w|^2 / 2, so the gradient is w.
struct bowl {
  parameter<B> w{{2}};
  bowl() { w.write(std::vector<T>{3, -4}); }
  void descend(training<B>& ctx) const {
    ctx.backward(ops::scale(ctx, ops::sum_all(ctx, ops::square(ctx, ctx.use(w))), 0.5));
  }
  void visit(auto member) { member("w", w); }
};

TEST(clipping, shortens_only_long_gradients) {
  for (const double limit : {1.0, 10.0}) {
    bowl model;
    training<B> ctx;
    model.descend(ctx);
    EXPECT_NEAR(optim::clip_gradient_norm(ctx, nn::named_parameters<B>(model), limit).item(), 5, 1e-5);
    EXPECT_NEAR(norm(ctx.gradient(model.w).read()), std::min(limit, 5.0), 1e-5);
  }
}

TEST(clipping, sums_a_gradient_that_is_larger_than_its_launch) {
  parameter<B> large({731, 731});
  training<B> ctx;
  ctx.give(ctx.use(large).gradient, formula::lift(2));
  EXPECT_NEAR(optim::clip_gradient_norm<B>(ctx, {{"large", &large}}, 1).item(), 2 * 731, 1e-3);
}

}  // namespace test::optim_clip_test

#include <anomlet/ops.hpp>
#include <anomlet/video/detail/look_ahead_check.hpp>

#include "support/backend_under_test.hpp"

namespace test::scorers_test {
using namespace anomlet;
using video::detail::runs_incrementally;

struct careless {
  bool waits;
  tensor<B, 2> score(inference<B>& ctx, const tensor<B, 4>& x) const {
    const auto around = [&] { return ops::convolve3(ctx, x, ctx.evaluate(shape{3, 1}, 1), {}); };
    return ops::reshape(ctx, waits ? ops::residual(ctx, x, around) : ops::add(ctx, around(), x),
                        shape{x.extent(0), x.extent(2)});
  }
};

TEST(live_check, refuses_a_model_whose_paths_fall_out_of_step) {
  EXPECT_TRUE(runs_incrementally<B>(careless{true}, 1));
  EXPECT_FALSE(runs_incrementally<B>(careless{false}, 1));
}

/// Adds the snippet from `lag` earlier by picking rows, which a live session cannot follow.
struct lagged {
  index_t lag;
  tensor<B, 2> score(inference<B>& ctx, const tensor<B, 4>& x) const {
    std::vector<position_t> earlier;
    for (index_t time = 0; time < x.rows(); ++time)
      earlier.push_back(static_cast<position_t>(time < lag ? time : time - lag));
    return ops::reshape(ctx, ops::add(ctx, ops::pick_rows(ctx, x.matrix(), earlier), x.matrix()), shape{1, x.rows()});
  }
};

TEST(live_check, refuses_a_model_that_looks_back_on_its_own) {
  EXPECT_TRUE(runs_incrementally<B>(lagged{0}, 1));
  for (const index_t lag : {2, 8, 100, 500}) EXPECT_FALSE(runs_incrementally<B>(lagged{lag}, 1)) << lag;
}

}  // namespace test::scorers_test

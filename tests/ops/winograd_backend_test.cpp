#include <anomlet/ops.hpp>
#include <numeric>

#include "support/backend_under_test.hpp"

namespace test::winograd_test {
using namespace anomlet;

TEST(winograd_convolution, equals_the_sum_over_taps_for_any_length_and_dilation) {
  training<B> learning;
  inference<B> scoring;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const shape extents{random_size(seed, 0, 1, 5),
                        seed < 10 ? static_cast<index_t>(seed) + 1 : random_size(seed, 1, 1, 150),
                        random_size(seed, 2, 1, 20)};
    const index_t outputs = seed == 39 ? 300 : random_size(seed, 3, 1, 30);
    const index_t dilation = random_size(seed, 4, 1, 7);
    const auto x = random_values(extents.size(), 1);
    const auto w = random_values(3 * extents[2] * outputs, 2);
    std::vector<double> expected;
    for (index_t row = 0; row < extents.rows(); ++row) {
      for (index_t out = 0; out < outputs; ++out) {
        double& sum = expected.emplace_back();
        for (index_t k = 0; k < 3 * extents[2]; ++k) {
          const index_t shift = (k / extents[2] - 1) * dilation;
          const index_t time = row % extents[1] + shift;
          if (time >= 0 && time < extents[1])
            sum += x[(row + shift) * extents[2] + k % extents[2]] * w[k * outputs + out];
        }
      }
    }
    const auto error = [&](auto& ctx) {
      const auto filter = random_tensor(ctx, shape{3 * extents[2], outputs}, 2);
      return relative_error(ops::convolve3(ctx, random_tensor(ctx, extents, 1), filter, {}, dilation).read(), expected);
    };
    EXPECT_LE(error(learning), within.product) << extents << " dilation " << dilation;
    EXPECT_LE(error(scoring), within.product) << extents << " dilation " << dilation;
  }
}

// A convolution is linear in each argument, so each gradient's product with its argument is that of y with dy.
TEST(winograd_convolution, has_gradients_that_are_its_adjoints) {
  training<B> ctx;
  const auto dot = [](const auto& a, const auto& b) {
    const std::vector<T> left = a.read();
    return std::inner_product(left.begin(), left.end(), b.read().begin(), 0.0);
  };
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    ctx.next_step();
    const shape extents{random_size(seed, 0, 1, 3), random_size(seed, 1, 1, 150), 5};
    const auto x = ctx.watch(random_tensor(ctx, extents, 1));
    const auto filter = ctx.watch(random_tensor(ctx, shape{15, 6}, 2));
    const auto taps = seed % 2 == 0 ? ops::alignment::centred : ops::alignment::causal;
    const auto y = ops::convolve3(ctx, x, filter, {}, random_size(seed, 2, 1, 7), fn::identity{}, taps);
    ctx.backward(y, y.matrix().detached());
    const double expected = dot(y, y);
    EXPECT_NEAR(dot(ctx.gradient(x), x), expected, within.product * expected) << extents;
    EXPECT_NEAR(dot(ctx.gradient(filter), filter), expected, within.product * expected) << extents;
  }
}

}  // namespace test::winograd_test

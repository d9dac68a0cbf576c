#include <anomlet/ops.hpp>

#include "support/backend_under_test.hpp"

// The methods that a GPU prefers, against the usual ones. Float64 shows errors that rounded products would hide. On a
// GPU, only a long sequence would otherwise reach attention in tiles.
#if defined(ANOMLET_TEST_CHECKING) || defined(__CUDACC__)
namespace test::retained_test {
using namespace anomlet;

template <class Driver>
Driver driver_of(const portable::device<Driver>&);

/// The back end under test, with the other method for everything.
struct other_driver : decltype(driver_of(std::declval<B>())) {
  static constexpr bool retains = !B::tuning.retain_attention;
  static constexpr backend_tuning tuning{.band_width = 12,
                                         .training_run = 100,
                                         .inference_run = 20,
                                         .attention_tile = retains ? 1 << 20 : 200,
                                         .exact_products = B::tuning.exact_products,
                                         .retain_transforms = retains,
                                         .retain_attention = retains,
                                         .dense_mix_length = retains ? 100 : 0};
};

/// The output of `apply` on inputs of these shapes, followed by every gradient. Each input is used twice, so that its
/// gradient is both written and added to.
template <class Backend>
std::vector<T> results(shape<3> extents, shape<2> weights, const auto& apply) {
  training<Backend> ctx;
  const auto x = ctx.watch(random_tensor(ctx, extents, 1));
  const auto w = ctx.watch(random_tensor(ctx, weights, 2));
  const auto bias = ctx.watch(random_tensor(ctx, shape{1, weights[1]}, 3));
  const auto y = ops::add(ctx, apply(ctx, x, w, bias), apply(ctx, x, w, bias));
  std::vector<T> all = y.read();
  ctx.backward(y, random_tensor(ctx, shape{y.rows(), y.cols()}, 4));
  for (const auto& gradient : {ctx.gradient(x).read(), ctx.gradient(w).read(), ctx.gradient(bias).read()})
    all.insert(all.end(), gradient.begin(), gradient.end());
  return all;
}

double disagreement(shape<3> extents, shape<2> weights, const auto& apply) {
  return relative_error(results<portable::device<other_driver>>(extents, weights, apply),
                        results<B>(extents, weights, apply));
}

ops::window random_window(std::uint64_t seed) {
  return seed % 3 == 0 ? ops::window{}
                       : ops::window{.behind = random_size(seed, 5, 0, 9), .ahead = random_size(seed, 6, 0, 4)};
}

TEST(retained, attention_agrees_for_more_heads_or_more_sequences) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const index_t heads = random_size(seed, 2, 1, 4);
    const shape extents{random_size(seed, 0, 1, 4), random_size(seed, 1, 1, 20),
                        3 * heads * random_size(seed, 3, 1, 3)};
    const auto attend = [&](auto& ctx, const auto& x, const auto&, const auto&) {
      return ops::attention(ctx, x, heads, random_window(seed));
    };
    EXPECT_LE(disagreement(extents, {1, 1}, attend), 10 * within.product) << extents << " heads " << heads;
  }
}

#if !defined(__CUDACC__)
TEST(retained, convolutions_agree_for_any_length_dilation_and_alignment) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const shape extents{random_size(seed, 0, 1, 6), random_size(seed, 1, 1, seed < 12 ? 6 : 70),
                        random_size(seed, 2, 1, 5)};
    const index_t dilation = random_size(seed, 3, 1, 5);
    const auto taps = seed % 2 == 0 ? ops::alignment::centred : ops::alignment::causal;
    const auto convolve = [&](auto& ctx, const auto& x, const auto& w, const auto& bias) {
      auto both = ops::lazy::concatenate(ctx, ops::lazy::scale(ctx, x, 2, 1), x);
      auto y = ops::lazy::convolve3(ctx, std::move(both), w, bias, dilation, fn::sigmoid{}, taps);
      return ops::lazy::evaluate(ctx, ops::lazy::dropout(ctx, std::move(y), 0.25));
    };
    EXPECT_LE(disagreement(extents, {6 * extents[2], 3}, convolve), within.product)
        << extents << " dilation " << dilation;
  }
}

TEST(retained, mixing_by_a_product_agrees_with_the_recursion) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const shape extents{random_size(seed, 0, 1, 3), random_size(seed, 1, 1, 40), 17};
    std::vector<T> weights{1};
    std::vector<T> cumulative{0};
    while (weights.size() <= 60) cumulative.push_back(cumulative.back() + weights.emplace_back(weights.back() / 2));
    weights.insert(weights.end(), cumulative.begin(), cumulative.end());
    buffer<B, T> tables(weights.size());
    tables.write(weights);
    const ops::distance_profile<T> profile{tables.data(), tables.data() + 61, 60, 0.5};
    const auto scaling = seed % 2 == 0 ? ops::weights_sum_to_one::by_row : ops::weights_sum_to_one::by_column;
    const auto mix = [&](auto& ctx, const auto& x, const auto&, const auto&) {
      return ops::distance_mix(ctx, x, profile, scaling, random_window(seed));
    };
    EXPECT_LE(disagreement(extents, {1, 1}, mix), within.product) << extents;
  }
}
#endif

}  // namespace test::retained_test
#endif

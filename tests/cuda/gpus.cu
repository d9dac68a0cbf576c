// A device keeps to its GPU. The simulator reports memory or a handle that is used on the wrong one.
#include "support.hpp"

namespace test::gpus_test {
using anomlet::detail::gpu::current_gpu;
using anomlet::detail::gpu::gpu_holding;
using anomlet::detail::gpu::gpu_scope;

TEST(cuda_backend, says_when_there_is_no_gpu) {
  if (gpu_count() > 0) GTEST_SKIP() << "there is a GPU";
  EXPECT_TRUE(refuses([] { B{}; }, {"CUDA could not find a GPU"}));
}

struct two_gpus : testing::Test {
  void SetUp() override {
    if (gpu_count() < 2) GTEST_SKIP() << "there is no second GPU";
  }
};

/// Uses every kind of memory that a context allocates for itself, from a thread whose current GPU is 0.
template <class Backend>
void expect_all_on_gpu_1(Backend device) {
  auto weights = made_on(device, [] { return parameter<Backend>({1, 1}); });
  weights.write(floats{3});
  inference<Backend> scoring(fork_device(device));
  training<Backend> learning(std::move(device));
  constexpr index_t rows = 2000;  // enough for a column sum to need scratch memory
  const auto x = scoring.upload(floats(rows, 1), shape{rows, 1});
  EXPECT_EQ(gpu_holding(x.data()), 1);
  for (int use = 0; use < 2; ++use) {  // the second packs the weights
    const auto y = ops::linear(scoring, x, scoring.use(weights));
    EXPECT_EQ(scoring.sum_columns(y.shape(), each(y)).item(), 3 * rows);
  }
  learning.device().replay(learning.device().record([&] { learning.next_step(); }));
  EXPECT_EQ(weights.read(), floats{3});
  EXPECT_EQ(current_gpu(), 0);
}

TEST_F(two_gpus, a_device_keeps_to_the_gpu_that_was_current_when_it_was_made) {
  const gpu_scope second(1);
  B device;
  on_fresh_thread([&] {
    EXPECT_NE(B().stream(), device.stream());
    expect_all_on_gpu_1(std::move(device));
    EXPECT_EQ(current_gpu(), 0);
  });
}

TEST_F(two_gpus, a_device_keeps_to_the_gpu_of_the_callers_stream) {
  const gpu_scope second(1);
  const callers_stream stream;
  on_fresh_thread([&] { expect_all_on_gpu_1(anomlet::cuda<precision::bfloat16>(stream)); });
}

}  // namespace test::gpus_test

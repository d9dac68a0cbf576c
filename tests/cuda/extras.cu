// What only the CUDA back end has. The first two tests need no GPU.
#include <anomlet/backend/cpu/memory.hpp>
#include <anomlet/backend/cuda.hpp>
#include <anomlet/metrics/device.hpp>
#include <anomlet/ops/linear.hpp>

#include "support/numbers.hpp"

namespace test {
using namespace anomlet;
using B = anomlet::cuda<>;

bool has_gpu() { return !refuses(anomlet::detail::gpu::require_device, {}); }

#define NEEDS_GPU()                                                                     \
  ASSERT_TRUE(has_gpu() || !std::getenv("ANOMLET_REQUIRE_GPU")) << "a GPU is required"; \
  if (!has_gpu()) GTEST_SKIP() << "there is no GPU"

const std::vector<std::uint8_t> labels{1, 0, 0, 0, 1, 0};
const std::vector<float> tied{0.7F, 0.7F, 0.7F, 0.7F, -0.0F, 0.0F};

void expect_known_areas(const metrics::areas& found) {
  EXPECT_DOUBLE_EQ(found.roc_auc, 0.375);
  EXPECT_DOUBLE_EQ(found.average_precision, 7.0 / 24);
  EXPECT_DOUBLE_EQ(found.pr_auc_trapezoid, 11.0 / 24);
}

TEST(device_areas, are_right_under_thrusts_host_policy) {
  const auto areas = [](const std::vector<float>& scores) {
    return metrics::detail::areas_on(thrust::host, labels.data(), scores.data(), scores.size());
  };
  expect_known_areas(areas(tied));
  EXPECT_TRUE(refuses([&] { areas({1, NAN}); }, {"NaN"}));
  EXPECT_TRUE(refuses([&] { areas({1}); }, {"one class"}));
}

TEST(cuda_backend, says_when_there_is_no_gpu) {
  if (has_gpu()) GTEST_SKIP() << "there is a GPU";
  EXPECT_TRUE(refuses([] { B{}; }, {"CUDA could not find a GPU"}));
}

TEST(cuda_backend, works_on_the_callers_stream_and_memory) {
  NEEDS_GPU();
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  buffer<B, std::uint8_t> device_labels(6);
  const buffer<B, float> features(6);
  device_labels.write(labels);
  {
    inference<B> ctx{B(stream)};
    ASSERT_EQ(cudaMemcpyAsync(features.data(), tied.data(), 6 * sizeof(float), cudaMemcpyHostToDevice, stream),
              cudaSuccess);
    const auto scores = ops::linear(ctx, borrow<B>(features.data(), shape{6, 1}), ctx.evaluate(shape{1, 1}, 2));
    expect_known_areas(metrics::device_areas(device_labels.data(), scores.data(), 6, stream));
  }
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}

TEST(cuda_backend, reports_too_little_memory_and_goes_on_working) {
  NEEDS_GPU();
  inference<B> ctx;
  EXPECT_TRUE(refuses([&] { return ctx.empty(shape{1 << 20, 1 << 20}); }, {"out of memory"}));
  EXPECT_EQ(ctx.evaluate(shape{1}, 3).item(), 3);
}

}  // namespace test

#include <anomlet/metrics/device.hpp>

#include "support.hpp"

namespace test::device_areas_test {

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

struct device_areas_on_a_gpu : gpu_test {};

/// The samples on the current GPU, with scores whose computation is still queued.
struct queued_samples {
  buffer<B, std::uint8_t> on_device{labels.size()};
  inference<B> ctx;
  tensor<B, 2> scores;

  explicit queued_samples(B device) : ctx(std::move(device)) {
    on_device.write(labels);
    scores = copy_of(ctx, ctx.upload(tied, shape{1, tied.size()}));
  }
  [[nodiscard]] metrics::areas areas(cudaStream_t stream) const {
    return metrics::device_areas(on_device.data(), scores.data(), labels.size(), stream);
  }
};

TEST_F(device_areas_on_a_gpu, follow_the_work_of_the_callers_stream_and_of_the_shared_one) {
  const callers_stream stream;
  expect_known_areas(queued_samples(B(stream)).areas(stream));
  expect_known_areas(queued_samples(B()).areas(stream));
  expect_known_areas(queued_samples(B()).areas(nullptr));
}

TEST_F(device_areas_on_a_gpu, keep_to_the_last_gpu_from_a_fresh_thread) {
  const anomlet::detail::gpu::gpu_scope last(gpu_count() - 1);
  const callers_stream stream;
  const queued_samples samples{B()};
  on_fresh_thread([&] {
    expect_known_areas(samples.areas(stream));
    expect_known_areas(samples.areas(nullptr));
  });
}

TEST_F(device_areas_on_a_gpu, never_wait_for_the_whole_gpu) {
  const callers_stream stream;
  const queued_samples samples{B(stream)};
  EXPECT_EQ(count([&] { expect_known_areas(samples.areas(stream)); }).device_waits, 0);
}

}  // namespace test::device_areas_test

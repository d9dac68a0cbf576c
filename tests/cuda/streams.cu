// What puts the work of two devices in order. The simulator runs work as late as it may, and reports any race.
#include "support.hpp"

namespace test::streams_test {

struct cuda_streams : gpu_test {};

TEST_F(cuda_streams, scoring_follows_training_with_no_wait_even_on_another_thread) {
  parameter<B> weights = zeros(3);
  training<B> learning;
  inference<B> scoring;
  for (const float step : {1.F, 2.F}) {
    fill(learning.device(), weights, step);
    EXPECT_EQ(copy_of(scoring, weights.values()).read(), floats(3, step));
    fill(learning.device(), weights, -step);
    on_fresh_thread([&] {
      inference<B> other;
      EXPECT_EQ(other.device().stream(), learning.device().stream());
      EXPECT_EQ(copy_of(other, weights.values()).read(), floats(3, -step));
    });
  }
}

TEST_F(cuda_streams, a_device_works_behind_what_is_on_the_callers_stream) {
  const callers_stream stream;
  inference<B> ctx{B(stream)};
  EXPECT_EQ(ctx.device().stream(), stream);
  const floats values{1, 2};
  const buffer<B, float> features(2);
  ASSERT_EQ(cudaMemcpyAsync(features.data(), values.data(), 2 * sizeof(float), cudaMemcpyHostToDevice, stream),
            cudaSuccess);
  EXPECT_EQ(ops::linear(ctx, borrow<B>(features.data(), shape{2, 1}), ctx.evaluate(shape{1, 1}, 2)).read(),
            (floats{2, 4}));
}

TEST_F(cuda_streams, a_new_device_starts_behind_the_others) {
  parameter<B> weights = zeros(3);
  B learning;
  fill(learning, weights, 1);
  const callers_stream stream;
  inference<B> scoring{B(stream)};
  EXPECT_EQ(copy_of(scoring, weights.values()).read(), floats(3, 1));
}

TEST_F(cuda_streams, an_upload_is_a_barrier_across_the_shared_and_the_callers_streams) {
  parameter<B> weights = zeros(3);
  const callers_stream stream;
  inference<B> shared;
  inference<B> own{B(stream)};
  for (const float step : {1.F, 2.F}) {
    fill(shared.device(), weights, step);
    const auto x = own.upload(floats(3, 10), shape{1, 3});
    EXPECT_EQ(own.evaluate(x.shape(), each(x) + each(weights.values())).read(), floats(3, 10 + step));
    EXPECT_EQ(copy_of(own, shared.upload(floats(3, step), shape{1, 3})).read(), floats(3, step));
    const auto y = own.upload(floats(3, -step), shape{1, 3});
    EXPECT_EQ(copy_of(shared, y).read(), floats(3, -step));
  }
}

TEST_F(cuda_streams, a_result_is_read_from_the_stream_that_computed_it) {
  const callers_stream stream;
  inference<B> shared;
  inference<B> own{B(stream)};
  EXPECT_EQ(ops::scale(own, shared.upload(floats{1, 2}, shape{2}), 2).read(), (floats{2, 4}));
}

TEST_F(cuda_streams, an_upload_does_not_overwrite_what_another_stream_still_reads) {
  const callers_stream stream;
  inference<B> shared;
  inference<B> own{B(stream)};
  const auto first = copy_of(shared, own.upload(floats{1}, shape{1, 1}));
  const auto second = own.upload(floats{2}, shape{1, 1});  // in the memory that the first gave back
  EXPECT_EQ(second.item(), 2);
  EXPECT_EQ(first.item(), 1);
}

TEST_F(cuda_streams, no_upload_or_read_waits_for_a_fork) {
  gpu_simulator::take_counts();  // only the simulator is sure to leave work undone until it is waited for
  inference<B> shared;
  inference<B> forked(fork_device(shared.device()));
  const buffer<B::staging, float> result(1);
  *result.data() = 0;
  const auto pending = forked.evaluate(shape{1}, 1);
  download_async(forked.device(), result.data(), pending.data(), sizeof(float));
  EXPECT_EQ(shared.upload(floats{2}, shape{1}).item(), 2);
  EXPECT_EQ(*result.data(), 0);
  synchronize(forked.device());
  EXPECT_EQ(*result.data(), 1);
}

}  // namespace test::streams_test

#include <numeric>

#include "support.hpp"

namespace test::copies_test {

struct cuda_copies : gpu_test {};

TEST_F(cuda_copies, with_no_context_wait_for_the_stream_of_every_device) {
  const callers_stream stream;
  B shared;
  B own(stream);
  B forked = fork_device(shared);
  parameter<B> weights = zeros(3);
  float value = 0;
  for (B* device : {&shared, &own, &forked}) {
    fill(*device, weights, ++value);
    EXPECT_EQ(weights.read(), floats(3, value));
    fill(*device, weights, ++value);
    EXPECT_EQ(borrow<B>(weights.values().data(), shape{2, 1}, 2).read(), floats(2, value));
    fill(*device, weights, -1);
    weights.write(floats(3, ++value));
    synchronize(*device);
    EXPECT_EQ(weights.read(), floats(3, value));
  }
}

TEST_F(cuda_copies, a_tensor_outlives_its_context_and_the_callers_stream) {
  tensor<B, 1> kept;
  {
    const callers_stream stream;
    inference<B> ctx{B(stream)};
    kept = ctx.evaluate(shape{2}, 5);
  }
  EXPECT_EQ(kept.read(), floats(2, 5));
}

TEST_F(cuda_copies, an_uploads_source_is_free_on_return_even_if_it_is_pinned) {
  inference<B> ctx;
  const buffer<B::staging, float> pinned(1);
  *pinned.data() = 1;
  const auto x = ctx.to_device(pinned.data(), shape{1});
  *pinned.data() = 2;
  EXPECT_EQ(x.item(), 1);
}

TEST_F(cuda_copies, uploads_that_go_round_the_staging_ring_all_arrive) {
  inference<B> ctx;
  std::vector<std::pair<floats, tensor<B, 1>>> uploads;
  for (const index_t size : {3, 400'001, 400'002, 2'300'000, 5}) {
    floats values(static_cast<std::size_t>(size));
    std::iota(values.begin(), values.end(), static_cast<float>(size));
    uploads.emplace_back(values, ctx.upload(values, shape{size}));
  }
  for (const auto& [values, copy] : uploads) EXPECT_TRUE(copy.read() == values) << values.size();
}

TEST_F(cuda_copies, an_upload_never_waits_and_a_strided_read_is_one_copy) {
  const callers_stream stream;
  inference<B> ctx{B(stream)};
  const inference<B> other;
  const floats values{1, 2, 3, 4, 5, 6};
  static_cast<void>(ctx.upload(values, shape{3, 2}));  // the first allocates
  tensor<B, 2> x;

  const auto uploading = count([&] { x = ctx.upload(values, shape{3, 2}); });
  EXPECT_EQ(uploading.uploads, 1);
  EXPECT_EQ(uploading.waits() + uploading.allocations, 0);

  for (const auto& column : {x.detached_alias(shape{3, 1}, 2, 1), borrow<B>(x.data() + 1, shape{3, 1}, 2)}) {
    const auto reading = count([&] { EXPECT_EQ(column.read(), (floats{2, 4, 6})); });
    EXPECT_EQ(reading.downloads, 1);
    EXPECT_EQ(reading.stream_waits, 1);
    EXPECT_EQ(reading.device_waits, 0);
  }
}

}  // namespace test::copies_test

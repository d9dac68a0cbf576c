#include <anomlet/core/async.hpp>

#include "support/backend_under_test.hpp"

namespace test::core_async_test {
using namespace anomlet;

TEST(async_copies, feed_one_device_from_another_through_one_staging_array) {
  inference<B> ctx;
  B copier = fork_device(ctx.device());
  const buffer<B::staging, T> staged(2);
  const auto batch = ctx.empty(shape{1});
  const auto total = ctx.evaluate(shape{1}, 0);
  device_event<B> uploaded;
  for (const T value : {T{1}, T{10}, T{100}}) {
    uploaded.synchronize();
    staged.data()[0] = value;
    wait_for(copier, ctx.device());
    upload_async(copier, batch.writable().data, staged.data(), sizeof(T));
    uploaded.record(copier);
    uploaded.wait(ctx.device());
    assign(ctx.device(), total.writable(), each(total) + each(batch));
  }
  download_async(ctx.device(), staged.data() + 1, total.data(), sizeof(T));
  synchronize(ctx.device());
  EXPECT_EQ(staged.data()[1], 111);
}

TEST(fork_device, starts_behind_its_parents_work) {
  inference<B> parent;
  const auto x = parent.evaluate(shape{1}, 7);
  inference<B> forked(fork_device(parent.device()));
  EXPECT_EQ(forked.evaluate(x.shape(), each(x)).item(), 7);
}

}  // namespace test::core_async_test

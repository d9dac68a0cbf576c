#include "support.hpp"

namespace test::memory_test {

struct cuda_memory : gpu_test {};

TEST_F(cuda_memory, too_little_is_reported_and_the_device_goes_on_working) {
  inference<B> ctx;
  EXPECT_TRUE(refuses([&] { return ctx.empty(shape{1 << 20, 1 << 20}); }, {"out of memory"}));
  EXPECT_EQ(ctx.evaluate(shape{1}, 3).item(), 3);
}

/// Sets the environment variable for one test, and then puts it back.
struct separate_allocations : gpu_test {
  static constexpr const char* variable = "ANOMLET_SEPARATE_ALLOCATIONS";
  std::string before = std::getenv(variable) ? std::getenv(variable) : "";
  separate_allocations() { setenv(variable, "1", 1); }
  ~separate_allocations() override { setenv(variable, before.c_str(), 1); }
};

TEST_F(separate_allocations, let_a_step_be_recorded_and_replayed) {
  parameter<B> total = zeros(3);
  training<B> ctx;
  repeated_step<B> repeat({&total});
  for (int step = 0; step < 4; ++step) {
    repeat(ctx, [&] {
      const auto kept = copy_of(ctx, copy_of(ctx, total.values()));
      const auto one = ctx.evaluate(shape{1, 3 + step}, 1);  // a new size, so the recording allocates
      assign(ctx.device(), total.modify(), each(kept) + each(one));
    });
  }
  EXPECT_EQ(total.read(), floats(3, 4));
}

TEST_F(separate_allocations, expose_an_overrun_of_one_element) {
  inference<B> ctx;
  EXPECT_EQ(count([&] { static_cast<void>(ctx.empty(shape{3})); }).allocations, 1);
  EXPECT_EQ(count([&] { static_cast<void>(ctx.empty(shape{3})); }).allocations, 0);
  const auto x = ctx.empty(shape{2});
  assign(ctx.device(), x.detached_alias(shape{3}, 3).writable(), 0);
  const auto faults = gpu_simulator::take_faults();
  ASSERT_FALSE(faults.empty());
  EXPECT_EQ(faults.front().kind, gpu_simulator::fault_kind::address);
}

}  // namespace test::memory_test

// Planted bugs in the use of memory.
#include <cmath>

#include "planted.hpp"

namespace test {
namespace {

TEST(memory, an_overrun_is_found) {
  const device_array<float> values(33);
  expect_only_the_bug(fault_kind::address,
                      [&](bool bug) { launch(1, bug ? 34 : 33, increment{values.data, values.data}); });
  expect_only_the_bug(fault_kind::address, [&](bool bug) { cudaMemset(values.data + (bug ? 1 : 0), 0, 33 * 4); });
}

TEST(memory, a_use_after_free_is_found) {
  expect_only_the_bug(fault_kind::address, [](bool bug) {
    float* const freed = device_array<float>(1).data;
    const device_array<float> live(1);
    launch(1, 1, increment{live.data, bug ? freed : live.data});
  });
}

struct write_shared {
  __device__ void operator()(unsigned thread) const {
    extern __shared__ volatile float dynamic[];
    dynamic[thread] = 1;
  }
};

TEST(memory, an_overrun_of_shared_memory_is_found) {
  expect_only_the_bug(fault_kind::address, [](bool bug) { launch(1, 8, write_shared{}, nullptr, bug ? 28 : 32); });
}

struct write_four {
  float* to;
  __device__ void operator()(unsigned) const { *reinterpret_cast<float4*>(to) = {1, 2, 3, 4}; }
};

TEST(memory, a_misaligned_vector_is_found) {
  const device_array<float> values(8);
  expect_only_the_bug(fault_kind::alignment, [&](bool bug) { launch(1, 1, write_four{values.data + (bug ? 2 : 4)}); });
}

TEST(memory, a_host_pointer_is_found_unless_it_is_pinned) {
  const device_array<float> values(1);
  float pageable = 0;
  float* pinned = nullptr;
  cudaMallocHost(&pinned, sizeof(float));
  *pinned = 2;
  expect_only_the_bug(fault_kind::host_pointer,
                      [&](bool bug) { launch(1, 1, increment{values.data, bug ? &pageable : pinned}); });
  EXPECT_EQ(values.read()[0], 3);
  expect_only_the_bug(fault_kind::host_pointer, [&](bool bug) {
    cudaMemcpy(values.data, pinned, 4, bug ? cudaMemcpyDeviceToDevice : cudaMemcpyHostToDevice);
  });
  cudaFreeHost(pinned);
}

TEST(memory, the_host_cannot_read_device_memory) {
  const device_array<int> values(1);
  EXPECT_DEATH(std::exit(*static_cast<volatile int*>(values.data) * 0), "");
}

TEST(memory, is_nan_until_written_and_after_poison) {
  EXPECT_TRUE(std::isnan(device_array<float>(1).read()[0]));
  const device_array values(std::vector<float>{1, 2});
  EXPECT_EQ(gpu_simulator::count([&] { gpu_simulator::poison(values.data, 4, nullptr); }).launches(), 0);
  EXPECT_TRUE(std::isnan(values.read()[0]));
  EXPECT_EQ(values.read()[1], 2);
}

TEST(memory, runs_out_at_its_capacity) {
  gpu_simulator::set_free_memory(100);
  EXPECT_NE(device_array<char>(100).data, nullptr);
  EXPECT_EQ(device_array<char>(101).data, nullptr);
  EXPECT_EQ(cudaGetLastError(), cudaErrorMemoryAllocation);
}

TEST(memory, belongs_to_one_gpu_as_streams_do) {
  const device_array<float> first(1);
  const stream of_first;
  cudaSetDevice(1);
  const device_array<float> second(1);
  const stream of_second;
  expect_only_the_bug(fault_kind::wrong_gpu,
                      [&](bool bug) { launch(1, 1, increment{second.data, bug ? first.data : second.data}); });
  expect_only_the_bug(fault_kind::wrong_gpu,
                      [&](bool bug) { launch(1, 1, increment{second.data, second.data}, bug ? of_first : of_second); });
  cudaSetDevice(0);
}

TEST(memory, a_fault_that_is_not_taken_fails_the_program) {
  const auto overrun = [] {
    launch(1, 1, increment{nullptr, nullptr});
    std::exit(0);
  };
  EXPECT_EXIT(overrun(), testing::ExitedWithCode(1), "outside every allocation in call<increment>");
}

/// Each row adds the same offsets, which count once.
struct add_offsets {
  float* to;
  const float* from;
  const float* offsets;
  __device__ void operator()(unsigned thread) const {
    const unsigned col = blockIdx.y * blockDim.x + thread;
    to[blockIdx.x * 1024 + col] = from[blockIdx.x * 1024 + col] + offsets[col];
  }
};

TEST(memory, sampling_estimates_the_distinct_bytes_of_a_launch) {
  const device_array<float> to(5000 * 1024), from(5000 * 1024), offsets(1024);
  gpu_simulator::set_execution(gpu_simulator::execution::sampled);
  launch({5000, 4}, 256, add_offsets{to.data, from.data, offsets.data});
  gpu_simulator::set_execution(gpu_simulator::execution::checked);
  const auto samples = gpu_simulator::take_samples();
  ASSERT_EQ(samples.size(), 1);
  EXPECT_NEAR(samples[0].bytes / (10001 * 4096), 1, 0.001);
}

}  // namespace
}  // namespace test

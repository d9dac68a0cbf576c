// Planted bugs in the use of streams, copies and captures.
#include <functional>
#include <thread>

#include "planted.hpp"

namespace test {
namespace {

struct streams : testing::Test {
  void queue(float* to, const float* from, cudaStream_t on) { launch(1, 1, increment{to, from}, on); }

  /// Captures `work` on the first stream, and launches the graph twice if that went well.
  cudaError_t replay(const std::function<void()>& work, cudaStreamCaptureMode mode = cudaStreamCaptureModeThreadLocal) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t runnable = nullptr;
    cudaStreamBeginCapture(first, mode);
    work();
    if (const cudaError_t status = cudaStreamEndCapture(first, &graph)) return status;
    cudaGraphInstantiate(&runnable, graph);
    cudaGraphLaunch(runnable, first);
    cudaGraphLaunch(runnable, first);
    cudaGraphDestroy(graph);
    return cudaGraphExecDestroy(runnable);
  }

  const device_array<float> a{std::vector{0.0F}}, b{std::vector{0.0F}};
  const stream first, second;
};

TEST_F(streams, a_read_after_a_write_needs_an_event) {
  expect_only_the_bug(fault_kind::stream_race, [&](bool bug) {
    queue(a.data, a.data, first);
    if (!bug) second.follow(first);
    queue(b.data, a.data, second);
  });
}

TEST_F(streams, a_write_must_follow_every_reader) {
  const stream third;
  const device_array<float> c(1);
  expect_only_the_bug(fault_kind::stream_race, [&](bool bug) {
    queue(b.data, a.data, first);
    queue(c.data, a.data, third);
    if (!bug) cudaStreamSynchronize(first);
    second.follow(third);
    cudaMemsetAsync(a.data, 0, 4, second);
  });
}

TEST_F(streams, a_queued_free_must_follow_every_use) {
  expect_only_the_bug(fault_kind::stream_race, [&](bool bug) {
    float* memory = nullptr;
    cudaMallocAsync(&memory, 4, first);
    queue(memory, a.data, first);
    cudaFreeAsync(memory, bug ? second : first);
  });
}

TEST_F(streams, a_wait_that_comes_too_late_hides_no_race) {
  expect_only_the_bug(fault_kind::stream_race, [&](bool bug) {
    queue(a.data, a.data, first);
    if (!bug) cudaStreamSynchronize(first);
    queue(a.data, a.data, second);
    cudaStreamSynchronize(first);
  });
}

TEST_F(streams, only_blocking_ones_take_turns_with_the_legacy_stream) {
  expect_only_the_bug(fault_kind::stream_race, [&](bool bug) {
    const stream other(bug ? cudaStreamNonBlocking : cudaStreamDefault);
    queue(a.data, a.data, other);
    queue(a.data, a.data, nullptr);
    queue(a.data, a.data, other);
  });
}

TEST_F(streams, a_blocking_upload_may_return_before_it_lands) {
  expect_only_the_bug(fault_kind::stream_race, [&](bool bug) {
    const float one = 1;
    cudaMemcpy(a.data, &one, 4, cudaMemcpyHostToDevice);
    if (!bug) cudaStreamSynchronize(nullptr);
    queue(b.data, a.data, first);
  });
}

TEST_F(streams, pinned_memory_is_used_when_the_copy_runs_and_pageable_memory_at_once) {
  float pageable = 1;
  float* pinned = nullptr;
  cudaMallocHost(&pinned, 8);
  pinned[0] = pinned[1] = 1;
  const auto counted = gpu_simulator::count([&] {
    cudaMemcpyAsync(a.data, &pageable, 4, cudaMemcpyHostToDevice, first);
    cudaMemcpyAsync(b.data, pinned, 4, cudaMemcpyHostToDevice, first);
    pinned[0] = pageable = 2;
    cudaMemcpyAsync(&pageable, a.data, 4, cudaMemcpyDeviceToHost, first);
    cudaMemcpyAsync(pinned + 1, b.data, 4, cudaMemcpyDeviceToHost, first);
  });
  EXPECT_EQ(pageable, 1);
  EXPECT_EQ(cudaStreamQuery(first), cudaErrorNotReady);
  EXPECT_EQ(pinned[1], 1);
  EXPECT_EQ(cudaStreamQuery(first), cudaSuccess);
  EXPECT_EQ(pinned[1], 2);
  EXPECT_EQ(counted.uploaded_bytes, 8);
  EXPECT_EQ(counted.downloads, 2);
  EXPECT_EQ(counted.waits(), 1);
  cudaFreeHost(pinned);
}

TEST_F(streams, a_graph_runs_at_each_launch_and_not_when_captured) {
  const auto counted = gpu_simulator::count([&] { replay([&] { queue(a.data, a.data, first); }); });
  EXPECT_EQ(a.read()[0], 2);
  EXPECT_EQ(counted.kernels, 2);
  EXPECT_EQ(counted.graph_launches, 2);
  EXPECT_EQ(counted.direct_launches, 0);
}

TEST_F(streams, a_forbidden_call_spoils_a_capture) {
  float pageable = 0;
  void* memory = nullptr;
  for (const std::function<void()>& forbidden : std::vector<std::function<void()>>{
           [&] { cudaMalloc(&memory, 4); }, [&] { cudaFree(b.data); }, [&] { cudaStreamSynchronize(first); },
           [&] { cudaMemcpyAsync(a.data, &pageable, 4, cudaMemcpyHostToDevice, first); }, [&] { first.follow(second); },
           [&] { std::thread(cudaDeviceSynchronize).join(); }}) {
    expect_only_the_bug(fault_kind::capture, [&](bool bug) {
      EXPECT_EQ(replay([&] { bug ? forbidden() : void(); }), bug ? cudaErrorStreamCaptureInvalidated : cudaSuccess);
    });
  }
}

TEST_F(streams, a_global_capture_binds_other_threads_too) {
  expect_only_the_bug(fault_kind::capture, [&](bool bug) {
    replay([] { std::thread([] { device_array<float>(1); }).join(); },
           bug ? cudaStreamCaptureModeGlobal : cudaStreamCaptureModeThreadLocal);
  });
}

TEST_F(streams, the_branches_of_a_graph_must_join_and_must_not_race) {
  const auto fork = [&](float* side_result, bool joins) {
    replay([&] {
      second.follow(first);
      queue(a.data, a.data, first);
      queue(side_result, side_result, second);
      if (joins) first.follow(second);
    });
  };
  expect_only_the_bug(fault_kind::capture, [&](bool bug) { fork(b.data, !bug); });
  expect_only_the_bug(fault_kind::stream_race, [&](bool bug) { fork(bug ? a.data : b.data, true); });
}

}  // namespace
}  // namespace test

// Graph capture, ours or the host program's, beside other work.
#include "support.hpp"

namespace test::capture_test {

struct cuda_capture : gpu_test {};

/// All that a session does, from its first allocation to its last free.
void run_a_session() {
  parameter<B> weights({1, 1});
  weights.write(floats{3});
  inference<B> shared;
  inference<B> forked(fork_device(shared.device()));
  for (inference<B>* ctx : {&shared, &forked})
    EXPECT_EQ(ops::linear(*ctx, ctx->upload(floats{1, 2}, shape{2, 1}), ctx->use(weights)).read(), (floats{3, 6}));
  EXPECT_EQ(weights.read(), floats{3});
}

void add_one(B& device, parameter<B>& total) { assign(device, total.modify(), each(total.values()) + 1); }

TEST_F(cuda_capture, ours_neither_takes_nor_suffers_from_another_threads_work) {
  const callers_stream stream;
  B shared;
  B own(stream);
  for (B* device : {&shared, &own}) {
    parameter<B> total = zeros(1);
    add_one(*device, total);
    const B::recording step = device->record([&] {
      add_one(*device, total);
      on_fresh_thread([&] {
        EXPECT_EQ(total.read(), floats{1});
        run_a_session();
      });
      add_one(*device, total);
    });
    device->replay(step);
    device->replay(step);
    EXPECT_EQ(total.read(), floats{5});
  }
}

TEST_F(cuda_capture, the_host_programs_in_global_mode_takes_our_work_on_its_stream_and_no_other) {
  const callers_stream stream;
  B device(stream);
  parameter<B> total = zeros(1);
  ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  on_fresh_thread(run_a_session);
  add_one(device, total);
  cudaGraph_t graph = nullptr;
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  cudaGraphExec_t runnable = nullptr;
  ASSERT_EQ(cudaGraphInstantiateWithFlags(&runnable, graph, 0), cudaSuccess);
  const B::recording step(runnable);
  EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
  EXPECT_EQ(total.read(), floats{0});
  device.replay(step);
  EXPECT_EQ(total.read(), floats{1});
}

TEST_F(cuda_capture, takes_the_callers_own_work_in_the_step) {
  const callers_stream stream;
  B shared;
  B own(stream);
  for (B* device : {&shared, &own}) {
    parameter<B> total = zeros(1);
    const B::recording clear = device->record([&] {
      const cudaStream_t on = device == &own ? stream : device->stream();
      EXPECT_EQ(cudaMemsetAsync(total.modify().data, 0, sizeof(float), on), cudaSuccess);
    });
    add_one(*device, total);
    device->replay(clear);
    EXPECT_EQ(total.read(), floats{0});
  }
}

TEST_F(cuda_capture, repeats_copies_of_staging_memory) {
  B device;
  parameter<B> total = zeros(1);
  const buffer<B::staging, float> staged(1);
  const B::recording step = device.record([&] {
    upload_async(device, total.modify().data, staged.data(), sizeof(float));
    add_one(device, total);
    download_async(device, staged.data(), total.values().data(), sizeof(float));
  });
  for (const float value : {10.F, 20.F}) {
    *staged.data() = value;
    device.replay(step);
    synchronize(device);
    EXPECT_EQ(*staged.data(), value + 1);
  }
}

TEST_F(cuda_capture, refuses_what_a_replay_could_not_repeat_and_goes_on_working) {
  inference<B> ctx;
  parameter<B> weights = zeros(1);
  const auto x = ctx.evaluate(shape{1}, 1);
  const auto is_refused = [&](const auto& step) {
    return refuses([&] { return ctx.device().record(step); }, {"a recorded step cannot"});
  };
  EXPECT_TRUE(is_refused([&] { return ctx.upload(floats{1}, shape{1}); }));
  EXPECT_TRUE(is_refused([&] { return x.item(); }));
  EXPECT_TRUE(is_refused([&] { weights.write(floats{1}); }));
  EXPECT_TRUE(is_refused([&] { synchronize(ctx.device()); }));
  EXPECT_EQ(ctx.upload(floats{2}, shape{1}).item(), 2);
  EXPECT_EQ(weights.read(), floats{0});
}

}  // namespace test::capture_test

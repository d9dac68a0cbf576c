#pragma once

#include <anomlet/autograd.hpp>
#include <anomlet/backend/cuda.hpp>
#include <anomlet/ops/elementwise.hpp>
#include <anomlet/ops/linear.hpp>
#include <future>

#include "gpu_simulator/simulator.hpp"
#include "support/numbers.hpp"

namespace test {
using namespace anomlet;
using B = anomlet::cuda<>;
using floats = std::vector<float>;
using gpu_simulator::count;

inline int gpu_count() {
  int gpus = 0;
  return cudaGetDeviceCount(&gpus) == cudaSuccess ? gpus : 0;
}

struct gpu_test : testing::Test {
  void SetUp() override {
    ASSERT_TRUE(gpu_count() > 0 || !std::getenv("ANOMLET_REQUIRE_GPU")) << "a GPU is required";
    if (gpu_count() == 0) GTEST_SKIP() << "there is no GPU";
  }
};

/// A stream of the host program's, on the current GPU.
class callers_stream {
 public:
  operator cudaStream_t() const { return stream_.get(); }

 private:
  anomlet::detail::gpu::stream_owner stream_ = anomlet::detail::gpu::make_stream();
};

/// Runs `work` to its end on a new thread, whose current GPU is 0, and passes on what it throws.
void on_fresh_thread(const auto& work) { std::async(std::launch::async, work).get(); }

/// Queues `values = value`, as a training step changes a weight.
inline void fill(B& device, parameter<B>& values, float value) { assign(device, values.modify(), value); }

/// A parameter of `size` zeros.
inline parameter<B> zeros(index_t size) {
  parameter<B> made({size});
  made.write(floats(static_cast<std::size_t>(size)));
  return made;
}

/// Queues a copy of a tensor, as scoring reads a weight.
inline tensor<B, 2> copy_of(workspace<B>& ctx, const tensor<B, 2>& x) { return ctx.evaluate(x.shape(), each(x)); }

}  // namespace test

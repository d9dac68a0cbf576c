#pragma once

#include <anomlet/backend/cuda/detail/runtime.hpp>

namespace anomlet::detail::gpu {

/// Where a device's work goes: a stream on one GPU, or a graph while one is being recorded.
class queue : public device_memory {
 public:
  using recording = owner<cudaGraphExec_t, cudaGraphExecDestroy>;

  /// Works on a stream of its own, on the current GPU.
  queue() {
    require_device();
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "create a stream");
    own_stream_.reset(stream_);
  }
  /// Works on the caller's stream, behind whatever is already queued there.
  explicit queue(cudaStream_t stream) : stream_(stream) {}

  [[nodiscard]] cudaStream_t stream() const { return stream_; }

  /// Calls `work(stream)`, which may queue kernels and library calls on that stream.
  void enqueue(const auto& work) { work(stream_); }

  /// Captures, as a CUDA graph, the work that `launch` queues, without running it.
  recording record(const auto& launch) {
    check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeThreadLocal), "start a graph");
    cudaGraph_t graph = nullptr;
    try {
      launch();
    } catch (...) {
      if (cudaStreamEndCapture(stream_, &graph) == cudaSuccess) cudaGraphDestroy(graph);
      cudaGetLastError();
      throw;
    }
    check(cudaStreamEndCapture(stream_, &graph), "finish a graph");
    const owner<cudaGraph_t, cudaGraphDestroy> owned(graph);
    cudaGraphExec_t runnable = nullptr;
    check(cudaGraphInstantiateWithFlags(&runnable, graph, 0), "prepare a graph");
    return recording(runnable);
  }
  void replay(const recording& graph) { check(cudaGraphLaunch(graph.get(), stream_), "launch a graph"); }

 private:
  cudaStream_t stream_ = nullptr;
  owner<cudaStream_t, cudaStreamDestroy> own_stream_;
};

}  // namespace anomlet::detail::gpu

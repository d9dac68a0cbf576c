#pragma once

#include <cuda_runtime.h>

#include <anomlet/core/error.hpp>
#include <memory>
#include <type_traits>

namespace anomlet::detail::gpu {

/// Throws if a CUDA call failed. `action` completes the sentence "CUDA could not ...".
inline void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // clears the error, so that a later launch is not blamed for it
  fail("CUDA could not ", action, ": ", cudaGetErrorString(status));
}

template <auto Destroy>
struct destroyer {
  void operator()(auto handle) const { Destroy(handle); }
};

/// Owns a CUDA or cuBLASLt handle, and calls `Destroy` on it.
template <class Handle, auto Destroy>
using owner = std::unique_ptr<std::remove_pointer_t<Handle>, destroyer<Destroy>>;

inline void require_device() {
  int count = 0;
  check(cudaGetDeviceCount(&count), "find a GPU");
  require(count > 0, "CUDA could not find a GPU");
}

inline int current_gpu() {
  int gpu = 0;
  check(cudaGetDevice(&gpu), "find a GPU");
  return gpu;
}

/// Makes a GPU the calling thread's current one, until the end of the scope.
///
/// It also sets the thread's capture mode. By default, a call such as `cudaMalloc` or `cudaStreamSynchronize` fails
/// while any other thread captures a graph in the global mode, and spoils that capture too.
class [[nodiscard]] gpu_scope {
 public:
  explicit gpu_scope(int gpu, cudaStreamCaptureMode mode = cudaStreamCaptureModeThreadLocal) noexcept
      : gpu_(gpu), other_mode_(mode) {
    // These fail only if CUDA is unusable, which the next checked call reports. Destructors need a scope too.
    cudaGetDevice(&previous_gpu_);
    if (previous_gpu_ != gpu_) cudaSetDevice(gpu_);
    cudaThreadExchangeStreamCaptureMode(&other_mode_);
  }
  gpu_scope(const gpu_scope&) = delete;
  gpu_scope& operator=(const gpu_scope&) = delete;
  ~gpu_scope() {
    cudaThreadExchangeStreamCaptureMode(&other_mode_);
    if (previous_gpu_ != gpu_) cudaSetDevice(previous_gpu_);
  }

 private:
  int gpu_;
  int previous_gpu_ = gpu_;
  cudaStreamCaptureMode other_mode_;
};

/// The GPU that holds some memory, or the current one if none does.
inline int gpu_holding(const void* memory) noexcept {
  cudaPointerAttributes found{};
  if (cudaPointerGetAttributes(&found, memory) != cudaSuccess || found.type == cudaMemoryTypeUnregistered) {
    found.device = 0;
    cudaGetDevice(&found.device);
  }
  return found.device;
}

/// A point in a stream's work. It is made on the GPU that is current when it is first recorded, and stays there.
class event {
 public:
  void record(cudaStream_t stream) { check(try_record(stream), "record an event"); }
  [[nodiscard]] cudaError_t try_record(cudaStream_t stream) {
    if (!handle_) {
      gpu_ = current_gpu();
      cudaEvent_t made = nullptr;
      check(cudaEventCreateWithFlags(&made, cudaEventDisableTiming), "create an event");
      handle_.reset(made);
    }
    return cudaEventRecord(handle_.get(), stream);
  }

  /// Holds back the later work of `stream` until the point is reached. The host does not wait.
  void hold(cudaStream_t stream) const {
    if (handle_) check(cudaStreamWaitEvent(stream, handle_.get(), 0), "order two streams");
  }
  /// Blocks the host until the point is reached.
  void synchronize() const {
    if (!handle_) return;
    const gpu_scope scope(gpu_);
    check(cudaEventSynchronize(handle_.get()), "finish its work");
  }

 private:
  int gpu_ = 0;
  owner<cudaEvent_t, cudaEventDestroy> handle_;
};

/// The GPU to which a stream belongs.
inline int gpu_running(cudaStream_t stream) {
#if CUDART_VERSION >= 12080
  int gpu = 0;
  check(cudaStreamGetDevice(stream, &gpu), "find a stream's GPU");
  return gpu;
#else
  // There is no call that tells, but only an event of the same GPU can be recorded on a stream.
  int count = 0;
  check(cudaGetDeviceCount(&count), "find a GPU");
  for (int tried = 0, gpu = current_gpu(); tried < count; ++tried, gpu = (gpu + 1) % count) {
    const gpu_scope scope(gpu);
    if (event().try_record(stream) == cudaSuccess) return gpu;
    cudaGetLastError();
  }
  fail("CUDA could not find a stream's GPU");
#endif
}

}  // namespace anomlet::detail::gpu

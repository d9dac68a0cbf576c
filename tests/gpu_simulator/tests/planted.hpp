#pragma once

#include <cuda_runtime.h>
#include <gtest/gtest.h>

#include <set>
#include <vector>

#include "gpu_simulator/simulator.hpp"

namespace test {

using gpu_simulator::fault_kind;

/// Runs `program(false)`, which must have no fault, and `program(true)`, which must have only faults of one kind.
void expect_only_the_bug(fault_kind expected, const auto& program) {
  program(false);
  for (const auto& found : gpu_simulator::take_faults()) ADD_FAILURE() << "with no bug: " << found.message;
  program(true);
  std::set<fault_kind> kinds;
  for (const auto& found : gpu_simulator::take_faults()) kinds.insert(found.kind);
  EXPECT_EQ(kinds, std::set{expected});
  cudaGetLastError();
}

template <class T>
class device_array {
 public:
  explicit device_array(std::size_t size) : size_(size) { cudaMalloc(&data, size * sizeof(T)); }
  explicit device_array(const std::vector<T>& values) : device_array(values.size()) {
    cudaMemcpy(data, values.data(), size_ * sizeof(T), cudaMemcpyHostToDevice);
    cudaDeviceSynchronize();
  }
  device_array(const device_array&) = delete;
  ~device_array() { cudaFree(data); }

  [[nodiscard]] std::vector<T> read() const {
    std::vector<T> values(size_);
    cudaDeviceSynchronize();
    cudaMemcpy(values.data(), data, size_ * sizeof(T), cudaMemcpyDeviceToHost);
    return values;
  }

  T* data = nullptr;

 private:
  std::size_t size_;
};

struct stream {
  explicit stream(unsigned flags = cudaStreamNonBlocking) { cudaStreamCreateWithFlags(&handle, flags); }
  stream(const stream&) = delete;
  ~stream() { cudaStreamDestroy(handle); }
  operator cudaStream_t() const { return handle; }

  /// Holds back this stream's later work until what `other` has now is done.
  void follow(cudaStream_t other) const {
    cudaEvent_t reached = nullptr;
    cudaEventCreate(&reached);
    cudaEventRecord(reached, other);
    cudaStreamWaitEvent(handle, reached);
    cudaEventDestroy(reached);
  }

  cudaStream_t handle = nullptr;
};

template <class Body>
__global__ void call(const __grid_constant__ Body body) {
  body(threadIdx.x);
}

/// Launches `body(threadIdx.x)`.
template <class Body>
void launch(dim3 grid, dim3 block, const Body& body, cudaStream_t on = nullptr, std::size_t shared_bytes = 0) {
  call<<<grid, block, shared_bytes, on>>>(body);
}

/// A kernel that sets `to[thread]` to `from[thread] + 1`.
struct increment {
  float* to;
  const float* from;
  __device__ void operator()(unsigned thread) const { to[thread] = from[thread] + 1; }
};

}  // namespace test

#pragma once

#include <anomlet/backend/cuda/detail/memory.hpp>

namespace anomlet::detail::gpu {

/// Temporary memory for Thrust, taken and freed in a stream's order, since `cudaFree` waits for the whole GPU. A GPU
/// with no memory pools gets ordinary memory.
class stream_allocator {
 public:
  using value_type = char;

  /// The stream's GPU must be current for as long as it is used.
  explicit stream_allocator(cudaStream_t stream) : stream_(stream) {
    check(cudaDeviceGetAttribute(&has_pools_, cudaDevAttrMemoryPoolsSupported, current_gpu()), "describe a GPU");
  }

  [[nodiscard]] char* allocate(std::size_t bytes) const {
    if (has_pools_ == 0) return static_cast<char*>(device_memory::allocate(bytes));
    void* memory = nullptr;
    device_memory::check_allocation(cudaMallocAsync(&memory, bytes, stream_), bytes);
    return static_cast<char*>(memory);
  }
  void deallocate(char* memory, std::size_t) const {
    has_pools_ == 0 ? cudaFree(memory) : cudaFreeAsync(memory, stream_);
  }

 private:
  cudaStream_t stream_;
  int has_pools_ = 0;
};

}  // namespace anomlet::detail::gpu

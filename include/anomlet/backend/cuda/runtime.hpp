#pragma once

#include <cuda_runtime.h>

#include <anomlet/core/error.hpp>
#include <memory>
#include <type_traits>

namespace anomlet::cuda_detail {

inline void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // so that a later, sound launch is not blamed for this
  fail("CUDA could not ", action, ": ", cudaGetErrorString(status));
}

template <auto Destroy>
struct destroyer {
  void operator()(auto handle) const { Destroy(handle); }
};

/// Owns a handle of CUDA's or cuBLAS's.
template <class Handle, auto Destroy>
using owner = std::unique_ptr<std::remove_pointer_t<Handle>, destroyer<Destroy>>;

inline void require_device() {
  int count = 0;
  check(cudaGetDeviceCount(&count), "find a GPU");
  require(count > 0, "CUDA could not find a GPU");
}

struct pinned_memory {
  static void* allocate(std::size_t bytes) {
    void* memory = nullptr;
    check(cudaMallocHost(&memory, bytes), "pin host memory");
    return memory;
  }
  static void release(void* memory) { cudaFreeHost(memory); }
};

struct device_memory {
  static void* allocate(std::size_t bytes) {
    require_device();
    void* memory = nullptr;
    const cudaError_t status = cudaMalloc(&memory, bytes);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      fail("the GPU is out of memory: ", bytes >> 20U, " MiB more are needed and ", free_bytes() >> 20U, " are free");
    }
    check(status, "allocate memory");
    return memory;
  }
  static void release(void* memory) { cudaFree(memory); }

  static std::size_t free_bytes() {
    std::size_t available = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&available, &total), "report its free memory");
    return available;
  }

  // Copies wait for every stream. That orders them with the caller's, and reports any kernel that has failed.
  static void upload(void* to, const void* from, std::size_t bytes) {
    check(cudaDeviceSynchronize(), "finish its work");
    check(cudaMemcpy(to, from, bytes, cudaMemcpyHostToDevice), "copy to the GPU");
    check(cudaDeviceSynchronize(), "copy to the GPU");  // a copy from pageable memory returns before it lands
  }
  static void download(void* to, const void* from, std::size_t bytes) {
    check(cudaDeviceSynchronize(), "finish its work");
    check(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost), "copy from the GPU");
  }
};

}  // namespace anomlet::cuda_detail

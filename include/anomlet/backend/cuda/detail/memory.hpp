#pragma once

#include <anomlet/backend/cuda/detail/stream.hpp>

namespace anomlet::detail::gpu {

// Allocating is allowed even in this thread's own capture, since the memory outlasts it. Freeing is not, since the
// graph might point into the memory. CUDA finishes the work in flight before it frees, so keep frees out of loops.

/// Frees that were asked for in this thread's recording. `queue::record` does them afterwards, and then throws.
inline thread_local std::vector<std::pair<void (*)(void*), void*>> postponed_frees;

/// Page-locked host memory, which the GPU copies to and from while the host goes on.
struct pinned_memory {
  static void* allocate(std::size_t bytes) {
    const gpu_scope scope(current_gpu(), cudaStreamCaptureModeRelaxed);
    void* memory = nullptr;
    check(cudaMallocHost(&memory, bytes), "pin host memory");
    return memory;
  }
  static void release(void* memory) {
    if (thread_is_recording) return postponed_frees.push_back({release, memory});
    const gpu_scope scope(gpu_holding(memory));
    cudaFreeHost(memory);
  }
};

/// A GPU's memory, in the form that the `backend` concept and `buffer` ask for. It is allocated on the current GPU;
/// the other functions find the GPU from the address.
struct device_memory {
  static void* allocate(std::size_t bytes) {
    require_device();
    const gpu_scope scope(current_gpu(), cudaStreamCaptureModeRelaxed);
    void* memory = nullptr;
    check_allocation(cudaMalloc(&memory, bytes), bytes);
    return memory;
  }
  static void release(void* memory) {
    if (thread_is_recording) return postponed_frees.push_back({release, memory});
    const gpu_scope scope(gpu_holding(memory));
    cudaFree(memory);
  }

  static std::size_t free_bytes() {
    const gpu_scope scope(current_gpu(), cudaStreamCaptureModeRelaxed);
    std::size_t available = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&available, &total), "report its free memory");
    return available;
  }

  static void upload(void* to, const void* from, std::size_t bytes) {
    if (bytes == 0) return;
    after_all_work(to, [&](const known_stream& stream) {
      check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream.handle()), "copy to the GPU");
      stream.synchronize();
    });
  }
  static void download(void* to, const void* from, std::size_t bytes) {
    const auto width = static_cast<index_t>(bytes);
    if (bytes > 0) download_rows(to, {static_cast<const std::byte*>(from), 1, width, width});
  }
  static void download_rows(void* to, view<const std::byte> from) {
    after_all_work(from.data, [&](const known_stream& stream) { stream.download(to, from); });
  }

  static void check_allocation(cudaError_t status, std::size_t bytes) {
    if (status != cudaErrorMemoryAllocation) return check(status, "allocate memory");
    cudaGetLastError();
    fail("the GPU is out of memory: ", bytes >> 20U, " MiB more are needed and ", free_bytes() >> 20U, " are free");
  }

 private:
  /// Calls `copy` with a stream that is behind every known stream of the GPU that holds `memory`.
  static void after_all_work(const void* memory, const auto& copy) {
    const int gpu = gpu_holding(memory);
    const gpu_scope scope(gpu);
    const std::shared_ptr<known_stream> stream = known_stream::shared(gpu);
    stream->require_not_recording("copy to or from the host");
    stream->follow_all();
    copy(*stream);
  }
};

}  // namespace anomlet::detail::gpu

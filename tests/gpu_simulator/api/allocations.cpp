#include "gpu_simulator/api/streams.hpp"
#include "gpu_simulator/device/memory.hpp"

namespace gpu_simulator {
namespace {

std::size_t free_bytes() {
  return std::max(the<state>().chosen.capacity[this_thread.gpu], the<address_space>().used(this_thread.gpu)) -
         the<address_space>().used(this_thread.gpu);
}

void* allocate(memory_kind kind, std::size_t bytes) {
  forbid_during_capture();
  if (bytes == 0) return nullptr;
  if (kind == memory_kind::device && bytes > free_bytes()) throw cudaErrorMemoryAllocation;
  ++the<state>().counted.allocations;
  return std::bit_cast<void*>(the<address_space>().allocate(kind, this_thread.gpu, bytes).base);
}

allocation& allocation_at(memory_kind kind, const void* pointer) {
  allocation* const memory = the<address_space>().find(address_of(pointer), 1);
  if (memory == nullptr || memory->base != address_of(pointer) || memory->kind != kind) {
    refuse(cudaErrorInvalidValue, fault_kind::address, "the pointer is not one that was allocated");
  }
  return *memory;
}

void release(memory_kind kind, const void* pointer) {
  if (pointer == nullptr) return;
  forbid_during_capture();
  const allocation& memory = allocation_at(kind, pointer);
  synchronise_gpu(memory.gpu);
  the<address_space>().release(memory);
}

}  // namespace

extern "C" {

cudaError_t cudaMalloc(void** made, std::size_t bytes) {
  return runtime_call(__func__, [&] { *made = allocate(memory_kind::device, bytes); });
}

cudaError_t cudaFree(void* pointer) {
  return runtime_call(__func__, [&] { release(memory_kind::device, pointer); });
}

// The memory is usable at once, and on the current GPU. A graph's own allocations are not simulated.
cudaError_t cudaMallocAsync(void** made, std::size_t bytes, cudaStream_t) { return cudaMalloc(made, bytes); }

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t on) {
  return runtime_call(__func__, [&] {
    allocation& memory = allocation_at(memory_kind::device, pointer);
    submit(find_stream(on), {"cudaFreeAsync", &counts::queued_frees, [&memory] {
                               race_detector().write(memory.history, 0, memory.size);  // every use must come before it
                               the<address_space>().release(memory);
                             }});
  });
}

cudaError_t cudaHostAlloc(void** made, std::size_t bytes, unsigned) {
  return runtime_call(__func__, [&] { *made = allocate(memory_kind::pinned, bytes); });
}

cudaError_t cudaMallocHost(void** made, std::size_t bytes) { return cudaHostAlloc(made, bytes, cudaHostAllocDefault); }

cudaError_t cudaFreeHost(void* pointer) {
  return runtime_call(__func__, [&] { release(memory_kind::pinned, pointer); });
}

cudaError_t cudaMemGetInfo(std::size_t* available, std::size_t* total) {
  return runtime_call(__func__, [&] {
    *available = free_bytes();
    *total = the<state>().chosen.capacity[this_thread.gpu];
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* found, const void* pointer) {
  return runtime_call(__func__, [&] {
    *found = {};
    found->device = cudaInvalidDeviceId;
    const allocation* const memory = the<address_space>().find(address_of(pointer), 1);
    if (memory == nullptr) return;
    const bool is_pinned = memory->kind == memory_kind::pinned;
    found->type = is_pinned ? cudaMemoryTypeHost : cudaMemoryTypeDevice;
    found->device = memory->gpu;
    found->devicePointer = const_cast<void*>(pointer);
    found->hostPointer = is_pinned ? found->devicePointer : nullptr;
  });
}

}  // extern "C"
}  // namespace gpu_simulator

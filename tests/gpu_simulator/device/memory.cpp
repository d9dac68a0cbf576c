#include "gpu_simulator/device/memory.hpp"

namespace gpu_simulator {
namespace {
constexpr std::size_t malloc_alignment = 256;  // all that cudaMalloc promises
}

allocation::allocation(memory_kind of_kind, int on_gpu, std::uint64_t first_address, std::size_t bytes)
    : kind(of_kind),
      gpu(on_gpu),
      base(first_address),
      size(bytes),
      history(bytes),
      bytes_(bytes),
      inversion_(kind == memory_kind::device && the<state>().mode == execution::checked ? ~std::uint64_t{0} : 0) {
  if (kind != memory_kind::pinned) return;
  base = address_of(&bytes_[0]);
  if (the<state>().mode == execution::checked) std::memset(&bytes_[0], 0xFF, bytes);
}

void allocation::transfer(void* to, const void* from, std::size_t bytes) const {
  const auto* const first = static_cast<const std::uint8_t*>(from);
  std::transform(first, first + bytes, static_cast<std::uint8_t*>(to),
                 [inversion = inversion_](std::uint8_t byte) { return static_cast<std::uint8_t>(byte ^ inversion); });
}

allocation& address_space::allocate(memory_kind kind, int gpu, std::size_t bytes) {
  auto made = std::make_unique<allocation>(kind, gpu, next_address_, bytes);
  next_address_ +=
      (2 * bytes / malloc_alignment + 256) * malloc_alignment;  // with a gap, so that an overrun meets no neighbour
  if (kind == memory_kind::device) used_[gpu] += bytes;
  const std::uint64_t base = made->base;
  return *(allocations_[base] = std::move(made));
}

void address_space::release(const allocation& memory) {
  if (memory.kind == memory_kind::device) used_[memory.gpu] -= memory.size;
  allocations_.erase(allocations_.find(memory.base));
}

allocation* address_space::find(std::uint64_t address, std::size_t bytes) {
  const auto below = allocations_.lower_bound(address);
  return below != allocations_.end() && below->second->holds(address, bytes) ? below->second.get() : nullptr;
}

allocation& address_space::reach(std::uint64_t address, std::size_t bytes) {
  allocation* const found = find(address, bytes);
  if (found == nullptr) {
    const bool is_near_null = address < (1U << 16U);
    if (space_of(address) == state_space::generic && !is_near_null) {
      throw fault{fault_kind::host_pointer, "an access to host memory that is not pinned"};
    }
    throw fault{fault_kind::address, "an access outside every allocation"};
  }
  if (found->kind == memory_kind::device && found->gpu != the<work_queue>().running_gpu()) {
    throw fault{fault_kind::wrong_gpu, "an access to the memory of another GPU"};
  }
  return *found;
}

}  // namespace gpu_simulator

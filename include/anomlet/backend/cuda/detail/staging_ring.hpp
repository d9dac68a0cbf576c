#pragma once

#include <algorithm>
#include <anomlet/backend/cuda/detail/memory.hpp>
#include <anomlet/core/buffer.hpp>
#include <array>
#include <cstring>

namespace anomlet::detail::gpu {

/// Uploads any host memory through a ring of pinned slabs, so that the source is free on return.
///
/// `cudaMemcpyAsync` alone would not do: it may wait for the stream if the source is pageable, and reads the source
/// later if it is pinned. Here the host waits only when it is a whole ring ahead of the GPU.
class staging_ring {
 public:
  /// Pass the same stream every time.
  void upload(cudaStream_t stream, std::byte* to, std::span<const std::byte> from) {
    std::byte* const slabs = memory_.reserve(emptied_.size() * slab_size);
    while (!from.empty()) {
      if (used_ + std::min(from.size(), slab_size) > slab_size) turn(stream);
      const std::size_t bytes = std::min(from.size(), slab_size);
      std::byte* const staged = slabs + slab_ * slab_size + used_;
      std::memcpy(staged, from.data(), bytes);
      used_ += (bytes + alignment - 1) / alignment * alignment;
      check(cudaMemcpyAsync(to, staged, bytes, cudaMemcpyHostToDevice, stream), "copy to the GPU");
      to += bytes;
      from = from.subspan(bytes);
    }
  }

 private:
  static constexpr std::size_t slab_size = std::size_t{2} << 20U;
  static constexpr std::size_t alignment = 256;

  /// Moves to the next slab, once the GPU has read what it held.
  void turn(cudaStream_t stream) {
    emptied_[slab_].record(stream);
    const std::size_t next = (slab_ + 1) % emptied_.size();
    emptied_[next].synchronize();
    slab_ = next;
    used_ = 0;
  }

  buffer<pinned_memory, std::byte> memory_;
  std::array<event, 4> emptied_;
  std::size_t slab_ = 0;
  std::size_t used_ = 0;  // bytes of the current slab
};

}  // namespace anomlet::detail::gpu

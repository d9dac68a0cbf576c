#pragma once

#include <algorithm>
#include <anomlet/core/backend.hpp>
#include <anomlet/core/buffer.hpp>
#include <list>
#include <utility>

namespace anomlet {

/// Lends blocks of device memory and takes each back when its last lease ends. It hands out the first gap that fits,
/// oldest chunk first, so a repeated step gets the same addresses again and allocates nothing. Not thread-safe.
template <backend B>
class arena {
  struct block {
    std::byte* data = nullptr;
    std::size_t bytes = 0;
    bool starts_chunk = false;
    int leases = 0;
  };
  using place = typename std::list<block>::iterator;

  struct pool {
    std::vector<buffer<B, std::byte>> chunks;
    std::list<block> blocks;  // in address order within a chunk
    std::list<block> spare;   // list nodes to use again
    std::size_t reserved = 0;
    std::size_t lent = 0;
    std::size_t peak = 0;
    bool abandoned = false;

    void absorb_next(place first) {
      const auto next = std::next(first);
      if (next == blocks.end() || next->starts_chunk || next->leases > 0 || first->leases > 0) return;
      first->bytes += next->bytes;
      spare.splice(spare.end(), blocks, next);
    }

    [[gnu::noinline]] void take_back(place returned) {
      lent -= returned->bytes;
      absorb_next(returned);
      if (!returned->starts_chunk) absorb_next(std::prev(returned));
      if (abandoned && lent == 0) delete this;
    }
  };

 public:
  /// A counted claim on a block. It stays valid after its arena is gone.
  class lease {
   public:
    lease() = default;
    lease(const lease& other) : pool_(other.pool_), block_(other.block_) {
      if (pool_) ++block_->leases;
    }
    lease(lease&& other) noexcept : pool_(std::exchange(other.pool_, nullptr)), block_(other.block_) {}
    lease& operator=(lease other) noexcept {
      std::swap(pool_, other.pool_);
      std::swap(block_, other.block_);
      return *this;
    }
    ~lease() {
      if (pool_ && --block_->leases == 0) pool_->take_back(block_);
    }

    [[nodiscard]] void* data() const { return block_->data; }
    [[nodiscard]] bool is_sole() const { return pool_ && block_->leases == 1; }

   private:
    friend arena;
    lease(pool* from, place lent) : pool_(from), block_(lent) { block_->leases = 1; }
    pool* pool_ = nullptr;
    place block_{};
  };

  arena() = default;
  arena(const arena&) = delete;
  arena& operator=(const arena&) = delete;
  ~arena() {
    pool_->abandoned = true;
    if (pool_->lent == 0) delete pool_;
  }

  [[gnu::noinline]] lease borrow(index_t wanted) {
    const auto bytes = static_cast<std::size_t>(round_up(std::max<index_t>(wanted, 1), alignment));
    auto& [chunks, blocks, spare, reserved, lent, peak, abandoned] = *pool_;
    auto gap = std::find_if(blocks.begin(), blocks.end(), [bytes](const block& candidate) {
      return candidate.leases == 0 && candidate.bytes >= bytes;
    });
    if (gap == blocks.end()) {
      // Gaps cannot join across chunks, so each has room for a few more blocks.
      const std::size_t roomy = bytes + std::min(7 * bytes, most_spare);
      const std::size_t chunk = std::max({roomy, reserved / 2 / alignment * alignment, smallest_chunk});
      gap = blocks.insert(gap, {chunks.emplace_back(chunk).data(), chunk, true});
      reserved += chunk;
    }
    if (gap->bytes > bytes) {
      if (spare.empty()) spare.resize(32);
      spare.front() = {gap->data + bytes, gap->bytes - bytes};
      blocks.splice(std::next(gap), spare, spare.begin());
      gap->bytes = bytes;
    }
    lent += bytes;
    peak = std::max(peak, lent);
    return {pool_, gap};
  }

  /// The most bytes that were on loan at one time.
  [[nodiscard]] std::size_t peak_bytes() const { return pool_->peak; }
  [[nodiscard]] std::size_t lent_bytes() const { return pool_->lent; }

 private:
  static constexpr index_t alignment = 256;
  static constexpr std::size_t smallest_chunk = std::size_t{1} << 20U;
  // On a host, room that is never used is never resident either.
  static constexpr std::size_t most_spare = std::size_t{B::host_accessible ? 800 : 128} << 20U;
  pool* pool_ = new pool;
};

}  // namespace anomlet

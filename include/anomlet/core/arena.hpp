#pragma once

#include <algorithm>
#include <anomlet/core/async.hpp>
#include <anomlet/core/buffer.hpp>
#include <anomlet/core/random.hpp>
#include <cstdlib>
#include <list>
#include <string_view>
#include <utility>

namespace anomlet {

/// A caching allocator for a back end's memory, like PyTorch's for CUDA. Each context owns one, for its tensors.
///
/// It lends blocks out of a few large chunks, and takes a block back when the last lease on it ends. A request gets the
/// first gap that fits, oldest chunk first. So a step that repeats the same requests allocates nothing once it is warm,
/// and gets the same addresses each time, which a recorded step relies on. Chunks are freed only when the arena and all
/// its leases are gone.
///
/// With the environment variable `ANOMLET_SEPARATE_ALLOCATIONS=1`, a back end that is not `host_accessible` gets one
/// allocation of the exact size for each block, so that a tool such as compute-sanitizer sees an overrun. A block is
/// then used again only for the same size, which keeps recorded steps valid but takes more memory.
///
/// An arena and its leases must be used by one thread at a time: the lease counts are not atomic.
template <backend B>
class arena {
  /// A stretch of a chunk. It is a gap if it has no leases.
  struct block {
    std::byte* data = nullptr;
    std::size_t bytes = 0;
    bool starts_chunk = false;
    int leases = 0;
  };
  using block_iterator = typename std::list<block>::iterator;

  /// The arena's state. It is on the heap, so that leases can outlive the arena; the last of them deletes it.
  struct pool {
    std::vector<buffer<B, std::byte>> chunks;
    std::list<block> blocks;    // in address order within a chunk
    std::list<block> spare;     // unused list nodes, kept so that splitting a gap does not allocate
    std::size_t reserved = 0;   // bytes in all chunks
    std::size_t lent = 0;       // bytes under lease
    bool abandoned = false;     // the arena has been destroyed
    const B* device = nullptr;  // null once it has been

    /// Joins a block and the next one, if both are gaps in the same chunk.
    void merge_with_next(block_iterator first) {
      const auto next = std::next(first);
      if (next == blocks.end() || next->starts_chunk || next->leases > 0 || first->leases > 0) return;
      first->bytes += next->bytes;
      spare.splice(spare.end(), blocks, next);
    }

    [[gnu::noinline]] void take_back(block_iterator returned) {
      lent -= returned->bytes;
      merge_with_next(returned);
      if (!returned->starts_chunk) merge_with_next(std::prev(returned));
      if (abandoned && lent == 0) delete this;
    }
  };

 public:
  /// Shared ownership of one block, like a `std::shared_ptr`. It stays valid after its arena is destroyed.
  class lease {
   public:
    /// Makes a lease on nothing.
    lease() = default;
    /// Shares the block of `other`.
    lease(const lease& other) : pool_(other.pool_), block_(other.block_) {
      if (pool_) ++block_->leases;
    }
    /// Takes over the block of `other`, which is left empty.
    lease(lease&& other) noexcept : pool_(std::exchange(other.pool_, nullptr)), block_(other.block_) {}
    /// Gives up the current block and takes that of `other`.
    lease& operator=(lease other) noexcept {
      std::swap(pool_, other.pool_);
      std::swap(block_, other.block_);
      return *this;
    }
    /// Returns the block to the arena, if this is its last lease.
    ~lease() {
      if (pool_ && --block_->leases == 0) pool_->take_back(block_);
    }

    /// The block's address in the back end's memory. The lease must not be empty.
    [[nodiscard]] void* data() const { return block_->data; }
    /// Whether this is the only lease on its block, so that the block may be overwritten. False if it is empty.
    [[nodiscard]] bool is_sole() const { return pool_ && block_->leases == 1; }

    /// The device that the arena was made for. Null if there is none, the arena is gone, or the lease is empty.
    [[nodiscard]] const B* device() const { return pool_ ? pool_->device : nullptr; }

   private:
    friend arena;
    lease(pool* from, block_iterator lent) : pool_(from), block_(lent) { block_->leases = 1; }
    pool* pool_ = nullptr;
    block_iterator block_{};
  };

  /// Makes an arena whose chunks come from `B::allocate`, on whichever GPU is current then.
  arena() = default;
  /// Makes an arena whose chunks are on the GPU of `device`, which must outlive it.
  explicit arena(const B& device) { pool_->device = &device; }
  arena(const arena&) = delete;
  arena& operator=(const arena&) = delete;
  ~arena() {
    pool_->abandoned = true;
    pool_->device = nullptr;
    if (pool_->lent == 0) delete pool_;
  }

  /// Lends an uninitialised block. It allocates a new chunk only if no gap is large enough.
  ///
  /// \param size The number of bytes needed. It is rounded up to a multiple of 256.
  /// \throws error If the back end is out of memory.
  [[gnu::noinline]] lease borrow(index_t size) {
    if constexpr (!B::host_accessible) {
      if (separate_) return borrow_whole_chunk(static_cast<std::size_t>(std::max<index_t>(size, 1)));
    }
    const auto bytes = static_cast<std::size_t>(round_up(std::max<index_t>(size, 1), alignment));
    auto& [chunks, blocks, spare, reserved, lent, abandoned, device] = *pool_;
    auto gap = std::find_if(blocks.begin(), blocks.end(), [bytes](const block& candidate) {
      return candidate.leases == 0 && candidate.bytes >= bytes;
    });
    if (gap == blocks.end()) {
      // Gaps cannot merge across chunks, so a new chunk gets room for several blocks of this size.
      const std::size_t roomy = bytes + std::min(7 * bytes, most_spare);
      gap = add_chunk(std::max({roomy, reserved / 2 / alignment * alignment, smallest_chunk}));
    }
    if (gap->bytes > bytes) {
      if (spare.empty()) spare.resize(32);
      spare.front() = {gap->data + bytes, gap->bytes - bytes};
      blocks.splice(std::next(gap), spare, spare.begin());
      gap->bytes = bytes;
    }
    lent += bytes;
    return {pool_, gap};
  }

  /// A hash of which blocks are lent, or 0 if none is. While it is the same, so are the free addresses.
  [[nodiscard]] std::uint64_t fingerprint() const {
    std::uint64_t hash = 0;
    for (const block& each : pool_->blocks) {
      if (each.leases > 0)
        hash = random::fold_in(random::fold_in(hash, reinterpret_cast<std::uintptr_t>(each.data)), each.bytes);
    }
    return hash;
  }

 private:
  static bool wants_separate_allocations() {
    const char* const setting = std::getenv("ANOMLET_SEPARATE_ALLOCATIONS");
    return setting != nullptr && std::string_view(setting) == "1";
  }

  /// Allocates a chunk, and returns the gap that fills it.
  block_iterator add_chunk(std::size_t bytes) {
    const auto allocate = [&] { return pool_->chunks.emplace_back(bytes).data(); };
    std::byte* const data = pool_->device ? made_on(*pool_->device, allocate) : allocate();
    pool_->reserved += bytes;
    return pool_->blocks.insert(pool_->blocks.end(), {data, bytes, true});
  }

  lease borrow_whole_chunk(std::size_t bytes) {
    auto gap = std::ranges::find_if(
        pool_->blocks, [bytes](const block& candidate) { return candidate.leases == 0 && candidate.bytes == bytes; });
    if (gap == pool_->blocks.end()) gap = add_chunk(bytes);
    pool_->lent += bytes;
    return {pool_, gap};
  }

  static constexpr index_t alignment = 256;
  static constexpr std::size_t smallest_chunk = std::size_t{1} << 20U;
  // The cap on a chunk's extra room. A host can afford more, since pages that are never touched take no memory.
  static constexpr std::size_t most_spare = std::size_t{B::host_accessible ? 800 : 128} << 20U;
  bool separate_ = !B::host_accessible && wants_separate_allocations();
  pool* pool_ = new pool;
};

}  // namespace anomlet

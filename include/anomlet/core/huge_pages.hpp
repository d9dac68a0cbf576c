#pragma once

#include <cstddef>
#include <memory>

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace anomlet {

inline constexpr std::size_t huge_page = std::size_t{2} << 20U;

/// For host memory that is about to be filled. Small pages cost a fault each, and overrun the TLB in products.
inline void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#if defined(__linux__)
  if (std::align(huge_page, huge_page, memory, bytes)) madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
#endif
}

}  // namespace anomlet

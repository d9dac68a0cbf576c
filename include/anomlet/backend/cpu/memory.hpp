#pragma once

#include <anomlet/core/error.hpp>
#include <cstdlib>
#include <cstring>

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace anomlet::cpu_detail {

struct host_memory {
  static void* allocate(std::size_t bytes) {
    constexpr std::size_t huge_page = std::size_t{2} << 20U;
    const std::size_t alignment = bytes >= huge_page ? huge_page : 256;
    void* memory = std::aligned_alloc(alignment, (bytes / alignment + 1) * alignment);
    require(memory != nullptr, "out of memory: ", bytes >> 20U, " MiB more are needed");
#if defined(__linux__)
    // Products walk many rows at once, which overruns the TLB with small pages.
    if (bytes >= huge_page) madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
#endif
    return memory;
  }
  static void release(void* memory) { std::free(memory); }
  static void upload(void* to, const void* from, std::size_t bytes) {
    if (bytes > 0) std::memcpy(to, from, bytes);
  }
  static void download(void* to, const void* from, std::size_t bytes) { upload(to, from, bytes); }
};

}  // namespace anomlet::cpu_detail

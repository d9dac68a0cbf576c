#pragma once

#include <anomlet/core/error.hpp>
#include <anomlet/core/huge_pages.hpp>
#include <cstdlib>
#include <cstring>

namespace anomlet::cpu_detail {

struct host_memory {
  static void* allocate(std::size_t bytes) {
    const std::size_t alignment = bytes >= huge_page ? huge_page : 256;
    void* memory = std::aligned_alloc(alignment, (bytes / alignment + 1) * alignment);
    require(memory != nullptr, "out of memory: ", bytes >> 20U, " MiB more are needed");
    prefer_huge_pages(memory, bytes);
    return memory;
  }
  static void release(void* memory) { std::free(memory); }
  static void upload(void* to, const void* from, std::size_t bytes) {
    if (bytes > 0) std::memcpy(to, from, bytes);
  }
  static void download(void* to, const void* from, std::size_t bytes) { upload(to, from, bytes); }
};

}  // namespace anomlet::cpu_detail

#pragma once

#include <sys/mman.h>

#include <cstdlib>
#include <new>

namespace gpu_simulator {

/// An array of zeros. A large one costs only the pages that are used, so gigabytes of device memory are cheap.
template <class T>
class zeroed_array {
 public:
  explicit zeroed_array(std::size_t count) : bytes_(count * sizeof(T)) {
    void* const memory =
        is_mapped() ? mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)
                    : std::calloc(bytes_ + 1, 1);
    if (memory == MAP_FAILED || memory == nullptr) throw std::bad_alloc();
    data_ = static_cast<T*>(memory);
  }
  zeroed_array(const zeroed_array&) = delete;
  zeroed_array& operator=(const zeroed_array&) = delete;
  ~zeroed_array() { is_mapped() ? void(munmap(data_, bytes_)) : std::free(data_); }

  T& operator[](std::size_t index) const { return data_[index]; }

 private:
  [[nodiscard]] bool is_mapped() const { return bytes_ >= std::size_t{512} << 10U; }

  std::size_t bytes_;
  T* data_;
};

}  // namespace gpu_simulator

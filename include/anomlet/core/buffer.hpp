#pragma once

#include <anomlet/core/error.hpp>
#include <memory>
#include <span>
#include <vector>

namespace anomlet {

/// Owns an uninitialised array in the memory of `Memory`, which is a back end or its storage half.
template <class Memory, class T>
class buffer {
 public:
  buffer() = default;
  explicit buffer(std::size_t size) : data_(static_cast<T*>(Memory::allocate(size * sizeof(T)))), size_(size) {}

  [[nodiscard]] T* data() const { return data_.get(); }
  [[nodiscard]] std::size_t size() const { return data_ ? size_ : 0; }

  /// Makes room for `count` elements. Growing discards the contents.
  T* reserve(std::size_t count) {
    if (count > size()) {
      data_.reset();
      *this = buffer(count);
    }
    return data();
  }

  void write(std::span<const T> values) {
    require(values.size() == size(), "buffer: ", values.size(), " values given for ", size(), " places");
    Memory::upload(data(), values.data(), values.size_bytes());
  }

  [[nodiscard]] std::vector<T> read() const {
    std::vector<T> values(size());
    Memory::download(values.data(), data(), size() * sizeof(T));
    return values;
  }

 private:
  struct releaser {
    void operator()(T* memory) const { Memory::release(memory); }
  };
  std::unique_ptr<T, releaser> data_;
  std::size_t size_ = 0;
};

}  // namespace anomlet

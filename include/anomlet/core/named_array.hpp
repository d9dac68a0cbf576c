#pragma once

#include <anomlet/core/config.hpp>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace anomlet {

/// Access to an array on any back end. Arrays move one at a time, so saving or loading holds no second model.
template <class T>
  requires std::is_arithmetic_v<T>
struct named_array {
  std::string name;
  std::vector<index_t> extents;
  std::function<std::vector<T>()> read;
  std::function<void(std::span<const T>)> write;
};

}  // namespace anomlet

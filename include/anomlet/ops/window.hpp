#pragma once

#include <anomlet/core/config.hpp>

namespace anomlet::ops {

/// How many snippets before and after itself a snippet may see.
struct window {
  static constexpr index_t unlimited = index_t{1} << 40U;
  index_t behind = unlimited;
  index_t ahead = unlimited;

  [[nodiscard]] constexpr window mirrored() const { return {ahead, behind}; }
};

}  // namespace anomlet::ops

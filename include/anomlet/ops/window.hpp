#pragma once

#include <anomlet/core/config.hpp>

namespace anomlet::ops {

/// How many snippets before and after itself a snippet may see.
struct window {
  static constexpr index_t unlimited = index_t{1} << 40U;
  index_t behind = unlimited;
  index_t ahead = unlimited;

  [[nodiscard]] constexpr window mirrored() const { return {ahead, behind}; }
  [[nodiscard]] constexpr bool limited() const { return ahead < unlimited; }

  /// Spends some of a limited look-ahead on one layer, and returns that layer's window.
  constexpr window take(index_t wanted) {
    if (!limited()) return *this;
    const index_t given = wanted < ahead ? wanted : ahead;
    ahead -= given;
    return {behind, given};
  }
};

}  // namespace anomlet::ops

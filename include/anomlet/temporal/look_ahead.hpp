#pragma once

#include <anomlet/ops/window.hpp>
#include <concepts>

namespace anomlet::temporal {

/// Says how far from itself a snippet may look.
template <class L>
concept look_ahead = requires(const L policy) {
  { policy.window() } -> std::same_as<ops::window>;
};

struct full {
  static constexpr ops::window window() { return {}; }
};

struct causal {
  static constexpr ops::window window() { return {.ahead = 0}; }
};

struct limited {
  index_t ahead = 0;
  index_t behind = ops::window::unlimited;
  [[nodiscard]] constexpr ops::window window() const { return {behind, ahead}; }
};

}  // namespace anomlet::temporal

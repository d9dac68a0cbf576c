#pragma once

#include <anomlet/backend/cpu/detail/simd.hpp>
#include <array>

// Winograd's inner product makes two terms with one multiplication and two more additions:
//
//     a0 b0 + a1 b1 = (a0 + b1) (a1 + b0) - a0 a1 - b0 b1
//
// The cross terms are summed once for a row of `a` and once for a column of `b`. Where a core has two adders beside its
// two multipliers, all four are busy if two of every three words are paired.
namespace anomlet::detail::host {

/// Which lanes of the packet at word `k` hold the first word of a pair, in a row of `words` words.
template <class T>
ANOMLET_KERNEL auto pair_starts(index_t k, index_t words) {
  static constexpr auto thirds = [] {
    std::array<T, simd<T>::lanes + 2> marks{};
    for (std::size_t i = 0; i < marks.size(); i += 3) marks[i] = 1;
    return marks;
  }();
  const auto has_room = cursor<T, false>{0, k}.columns() < static_cast<T>(words - 2);
  return T{0} < has_room.select(simd<T>::load(&thirds[static_cast<std::size_t>(k % 3)]), T{0});
}

}  // namespace anomlet::detail::host

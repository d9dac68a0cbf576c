#pragma once

#include <anomlet/backend/cpu/detail/gemm/tile.hpp>

namespace anomlet::detail::host {

/// The micro-kernel that makes each term with one floating-point multiply-add.
template <class T>
struct plain_kernel {
  using scalar = T;
  static constexpr kernel_layout layout{
      .rows = 6,
      .width = vector_registers / 8,
      .depth = 2048 / sizeof(T),
      .terms_per_word = 1,
      .notes = 0,
      .fetch_words = vector_registers / 8,  // more would push a sum out of 16 registers
      .task_rows = 768,
      .task_cols = 512};

  template <class Walk>
  ANOMLET_KERNEL static void multiply(Walk& walk) {
    simd<T> sums[Walk::rows][Walk::width];
    walk.for_each_sum([&](index_t row, index_t p) ANOMLET_INLINED { sums[row][p] = T{0}; });
    walk.template advance<1>(walk.words(), [&](index_t row, index_t p) ANOMLET_INLINED {
      sums[row][p] = multiply_add(walk.left(row, 0), walk.right(0, p), sums[row][p]);
    });
    walk.store(walk.alpha(), [&](index_t row, index_t p) ANOMLET_INLINED { return sums[row][p]; });
  }
};

}  // namespace anomlet::detail::host

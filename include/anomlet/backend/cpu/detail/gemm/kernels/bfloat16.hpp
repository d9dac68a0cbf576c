#pragma once

#include <anomlet/backend/cpu/detail/gemm/kernels/words.hpp>

namespace anomlet::detail::host {

/// The `word_dot` of bfloat16 halves into the bits of floats, for any processor.
struct portable_bfloat16 {
  ANOMLET_KERNEL static word_packet dot(word_packet sum, word_packet a, word_packet b) {
    const simd<float> high = multiply_add(as_floats(a & 0xFFFF0000U), as_floats(b & 0xFFFF0000U), as_floats(sum));
    return as_words(multiply_add(as_floats(a << 16U), as_floats(b << 16U), high));
  }
};

#if defined(EIGEN_VECTORIZE_AVX512) && defined(__AVX512BF16__)
/// The same for AVX-512 BF16.
struct native_bfloat16 {
  ANOMLET_KERNEL static word_packet dot(word_packet sum, word_packet a, word_packet b) {
    asm("vdpbf16ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));  // given the intrinsic, g++ keeps some sums in memory
    return sum;
  }
};
#else
using native_bfloat16 = portable_bfloat16;
#endif

/// The micro-kernel for `precision::bfloat16`: float32 sums of terms that are rounded to their upper 16 bits.
template <word_dot Dot>
struct bfloat16_kernel {
  using scalar = float;
  static constexpr kernel_layout layout{.rows = vector_registers == 32 ? 8 : 4,
                                        .width = 2,
                                        .depth = 512,
                                        .terms_per_word = 2,
                                        .notes = 0,
                                        .fetch_words = 4,
                                        .task_rows = 384,
                                        .task_cols = 2048};

  static void convert_panel(float* from, index_t depth, const float*, float* to) {
    constexpr index_t cols = panel_cols<bfloat16_kernel>;
    const index_t words = words_for<bfloat16_kernel>(depth);
    std::fill(from + depth * cols, from + 2 * words * cols, 0.F);
    for (index_t first = 0; first < words * cols; first += lanes * cols) {
      for (index_t i = 0; i < lanes * cols; i += lanes) {
        const float* const low = from + 2 * first + i;
        to_words(packet::load(low), packet::load(low + lanes * cols)).store(to + first + i);
      }
    }
  }

  static void convert_rows(view<const float> from, const float*, float* to) {
    for (index_t row = 0; row < from.rows; ++row, to += row_step<bfloat16_kernel>) {
      const float* const terms = from[row];
      index_t k = 0;
      for (; k + 2 * lanes <= from.cols; k += 2 * lanes)
        to_words(packet::load(terms + k), packet::load(terms + k + lanes)).store(to + k / 2);
      if (k == from.cols) continue;
      float last[2 * lanes] = {};
      std::copy(terms + k, terms + from.cols, last);
      to_words(packet::load(last), packet::load(last + lanes)).store(to + k / 2);
    }
  }

  template <class Walk>
  ANOMLET_KERNEL static void multiply(Walk& walk) {
    word_packet sums[Walk::rows][Walk::width];
    walk.for_each_sum([&](index_t row, index_t p) ANOMLET_INLINED { sums[row][p] = word_packet{}; });
    walk.template advance<1>(walk.words(), [&](index_t row, index_t p) ANOMLET_INLINED {
      sums[row][p] = Dot::dot(sums[row][p], as_words(walk.left(row, 0)), as_words(walk.right(0, p)));
    });
    walk.store(walk.alpha(), [&](index_t row, index_t p) ANOMLET_INLINED { return as_floats(sums[row][p]); });
  }

 private:
  using packet = simd<float>;
  static constexpr index_t lanes = packet::lanes;

  /// Rounds to the nearest, with ties to even, and puts the results in the low and high halves of words.
  ANOMLET_KERNEL static packet to_words(packet low, packet high) {
    const auto rounded = [](packet value) ANOMLET_INLINED {
      const word_packet bits = as_words(value);
      const auto is_nan = reinterpret_cast<word_packet>(value.raw != value.raw);  // rounding could make it a number
      return (bits + 0x7FFFU + (bits >> 16U & 1U)) | is_nan;
    };
    return as_floats(rounded(low) >> 16U | (rounded(high) & 0xFFFF0000U));
  }
};

}  // namespace anomlet::detail::host

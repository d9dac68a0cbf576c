#pragma once

#include <anomlet/backend/cpu/detail/gemm/kernels/words.hpp>

namespace anomlet::detail::host {

#if defined(EIGEN_VECTORIZE_AVX512) ? defined(__AVX512BW__) : defined(__AVX2__)
#define ANOMLET_HAS_PMADDWD

/// The `word_dot` of signed halves for AVX2, and for AVX-512 without VNNI.
struct pmaddwd_int16 {
  ANOMLET_KERNEL static word_packet dot(word_packet sum, word_packet a, word_packet b) {
    // Given intrinsics, g++ puts the additions off, and then has too few registers for the products.
    word_packet products;
    asm("vpmaddwd %3, %2, %1\n\tvpaddd %1, %0, %0" : "+v"(sum), "=&v"(products) : "v"(a), "v"(b));
    return sum;
  }
};

#elif defined(__SSE2__) && !defined(__AVX__)
#define ANOMLET_HAS_PMADDWD

/// The same instruction in an x86-64 build with no tuning flags.
struct pmaddwd_int16 {
  ANOMLET_KERNEL static word_packet dot(word_packet sum, word_packet a, word_packet b) {
    asm("pmaddwd %2, %1\n\tpaddd %1, %0" : "+x"(sum), "+&x"(a) : "x"(b));
    return sum;
  }
};

#endif

}  // namespace anomlet::detail::host

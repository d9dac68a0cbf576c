#pragma once

#include <anomlet/backend/cpu/detail/gemm/kernels/words.hpp>

namespace anomlet::detail::host {

#if defined(EIGEN_VECTORIZE_AVX512) && defined(__AVX512VNNI__)
#define ANOMLET_HAS_VNNI

/// The `word_dot` of signed halves for AVX-512 VNNI. Its sums wrap round, as paired terms need.
struct vnni_int16 {
  ANOMLET_KERNEL static word_packet dot(word_packet sum, word_packet a, word_packet b) {
    // In assembly, the sum stays in its register whatever the compiler's tuning.
    asm("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
    return sum;
  }
};

#endif

}  // namespace anomlet::detail::host

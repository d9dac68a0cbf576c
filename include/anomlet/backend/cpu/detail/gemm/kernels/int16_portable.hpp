#pragma once

#include <anomlet/backend/cpu/detail/gemm/kernels/words.hpp>

namespace anomlet::detail::host {

/// The `word_dot` of signed halves, for any processor. Its sums wrap round.
struct portable_int16 {
  ANOMLET_KERNEL static word_packet dot(word_packet sum, word_packet a, word_packet b) {
    return sum + high(a << 16U) * high(b << 16U) + high(a) * high(b);
  }

 private:
  ANOMLET_KERNEL static word_packet high(word_packet words) {
    return reinterpret_cast<word_packet>(reinterpret_cast<signed_packet>(words) >> 16);
  }
};

}  // namespace anomlet::detail::host

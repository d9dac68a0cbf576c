#pragma once

#if defined(__SSE2__)
#include <xmmintrin.h>
#endif

namespace anomlet::detail::host {

/// While it lives, this thread treats denormal numbers as zero (on x86; elsewhere it does nothing). Weight decay
/// produces many of them, and arithmetic on them is slow.
class flush_denormals {
 public:
  flush_denormals() { set_mode(saved_ | flush_bits); }
  flush_denormals(const flush_denormals&) = delete;
  flush_denormals& operator=(const flush_denormals&) = delete;
  ~flush_denormals() { set_mode(saved_); }

 private:
#if defined(__SSE2__)
  static constexpr unsigned flush_bits = 0x8040;  // flush to zero, and denormals are zero
  static unsigned mode() { return _mm_getcsr(); }
  static void set_mode(unsigned bits) { _mm_setcsr(bits); }
#else
  static constexpr unsigned flush_bits = 0;
  static unsigned mode() { return 0; }
  static void set_mode(unsigned) {}
#endif
  unsigned saved_ = mode();
};

}  // namespace anomlet::detail::host

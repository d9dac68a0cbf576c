// Exits with 0 if paired terms make float32 products faster on this processor: see anomlet-programs.cmake.
#if defined(__AVX512F__)  // the kernel needs 32 vector registers
#include <anomlet/backend/cpu/detail/gemm/choice.hpp>

int main() {
  using namespace anomlet::detail::host;
  return is_faster(method_of<paired_kernel<float>>, method_of<plain_kernel<float>>, {256, 1024, 1024}, 50) ? 0 : 1;
}
#else
int main() { return 1; }
#endif

#pragma once

#include <anomlet/backend/cpu/detail/gemm/driver.hpp>
#include <anomlet/backend/cpu/detail/gemm/kernels/bfloat16.hpp>
#include <anomlet/backend/cpu/detail/gemm/kernels/int16.hpp>
#include <anomlet/backend/cpu/detail/gemm/kernels/int16_avx2.hpp>
#include <anomlet/backend/cpu/detail/gemm/kernels/int16_portable.hpp>
#include <anomlet/backend/cpu/detail/gemm/kernels/int16_vnni.hpp>
#include <anomlet/backend/cpu/detail/gemm/kernels/paired.hpp>
#include <anomlet/backend/cpu/detail/gemm/kernels/plain.hpp>
#include <anomlet/core/backend.hpp>
#include <anomlet/core/precision.hpp>

namespace anomlet::detail::host {

#if defined(EIGEN_VECTORIZE_AVX512) && defined(__SSE4A__) && !defined(ANOMLET_PLAIN_PRODUCTS)  // only AMD has SSE4a
inline constexpr bool pairs_floats = true;
#else
inline constexpr bool pairs_floats = false;
#endif

// The fastest that the compiler's flags allow. All give the same bits.
#if defined(ANOMLET_HAS_VNNI)
using native_int16 = vnni_int16;
#elif defined(ANOMLET_HAS_PMADDWD)
using native_int16 = pmaddwd_int16;
#else
using native_int16 = portable_int16;
#endif

/// A `blocked_gemm` whose micro-kernel is hidden, so that it can be chosen while the program runs.
template <class T>
struct gemm_method {
  index_t scratch_size;
  index_t (*packed_size)(const gemm_shape&);
  void (*pack)(const product<T>&, int threads, T* scratch, T* packed);
  void (*multiply)(const product<T>&, int threads, T* scratch);
};

template <micro_kernel Kernel, class T = typename Kernel::scalar>
inline constexpr gemm_method<T> method_of{
    blocked_gemm<Kernel>::scratch_size,
    [](const gemm_shape& sizes) { return blocked_gemm<Kernel>({sizes, {}, {}, nullptr, {}}).packed_size(); },
    [](const product<T>& work, int threads, T* scratch, T* packed) {
      blocked_gemm<Kernel>(work).pack(threads, scratch, packed);
    },
    [](const product<T>& work, int threads, T* scratch) { blocked_gemm<Kernel>(work).multiply(threads, scratch); }};

template <class T, class Precision>
inline constexpr backend_tuning tuning_at{.band_width = 256,
                                          .training_run = 1536,
                                          .inference_run = 384,
                                          .attention_tile = 1 << 18,
                                          .exact_products = Precision::exact,
                                          .always_pack = !Precision::exact || (pairs_floats && std::same_as<T, float>),
                                          .fine_products = std::same_as<Precision, precision::int16>};

/// All that a precision decides.
template <class T>
struct product_choice {
  const gemm_method<T>* narrow;  // the method that rounds operands to 16 bits, or null if they stay as they are
  const backend_tuning* tuning;
};

template <class T, class Precision>
product_choice<T> products_at() {
  product_choice<T> chosen{nullptr, &tuning_at<T, Precision>};
  if constexpr (std::same_as<Precision, precision::int16>) chosen.narrow = &method_of<int16_kernel<native_int16, false>>;
  if constexpr (std::same_as<Precision, precision::bfloat16>) chosen.narrow = &method_of<bfloat16_kernel<native_bfloat16>>;
  return chosen;
}

template <class T>
product_choice<T> products_named(std::string_view name) {
  if constexpr (std::same_as<T, float>) {
    if (name == precision::int16::name) return products_at<T, precision::int16>();
    if (name == precision::bfloat16::name) return products_at<T, precision::bfloat16>();
  }
  require(name == precision::float32::name, "cpu: there is no precision \"", name,
          "\"; with float, it has float32, int16 and bfloat16");
  return products_at<T, precision::float32>();
}

}  // namespace anomlet::detail::host

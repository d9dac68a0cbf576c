#pragma once

#include <anomlet/backend/cpu/detail/gemm/kernels/bfloat16.hpp>
#include <anomlet/backend/cpu/detail/gemm/kernels/int16.hpp>
#include <anomlet/backend/cpu/detail/gemm/kernels/int16_avx2.hpp>
#include <anomlet/backend/cpu/detail/gemm/kernels/int16_portable.hpp>
#include <anomlet/backend/cpu/detail/gemm/kernels/int16_vnni.hpp>
#include <anomlet/backend/cpu/detail/gemm/kernels/paired.hpp>
#include <anomlet/backend/cpu/detail/gemm/kernels/plain.hpp>
#include <anomlet/backend/cpu/detail/gemm/method.hpp>
#include <anomlet/core/backend.hpp>
#include <anomlet/core/precision.hpp>

// Which method each precision uses on this processor.
namespace anomlet::detail::host {

// Paired floats round differently, so the choice must be the same in every run. CMake times both for a native build;
// otherwise they are used on Zen 5, the one processor on which they are known to gain.
#if !defined(ANOMLET_PLAIN_PRODUCTS) && (defined(ANOMLET_PAIRED_PRODUCTS) || defined(__znver5__))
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

/// Paired or plain int16 terms, whichever this processor does faster. They give the same bits, so it is safe to find
/// out while the program runs.
template <word_dot Dot>
const gemm_method<float>* fastest_int16() {
  const gemm_method<float>& plain = method_of<int16_kernel<Dot, false>>;
  if constexpr (vector_registers == 32 && !std::same_as<Dot, portable_int16>) {
    const gemm_method<float>& paired = method_of<int16_kernel<Dot, true>>;
    static const bool pays = is_faster(paired, plain, {.m = 48, .n = 512, .k = 256}, 8);
    if (pays) return &paired;
  }
  return &plain;
}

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
  if constexpr (std::same_as<Precision, precision::int16>) chosen.narrow = fastest_int16<native_int16>();
  if constexpr (std::same_as<Precision, precision::bfloat16>)
    chosen.narrow = &method_of<bfloat16_kernel<native_bfloat16>>;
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

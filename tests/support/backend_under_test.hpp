#pragma once

// The *_backend_test.cpp files are compiled once for each back end, which the build names in ANOMLET_TEST_BACKEND.
#if defined(__CUDACC__)
#include "support/poisoning_cuda.hpp"
#elif defined(ANOMLET_TEST_CHECKING)
#include "support/checking_backend.hpp"
#else
#include <anomlet/backend/cpu.hpp>
#endif

#include <anomlet/autograd.hpp>

#include "support/numbers.hpp"

namespace test {

// clang-format off
#if defined(__CUDACC__)
using cuda_float32 = poisoning_cuda<anomlet::precision::float32>;
using cuda_tf32 = anomlet::cuda<anomlet::precision::tf32>;  // as users have it; its kernels are float32's
using cuda_bfloat16 = poisoning_cuda<anomlet::precision::bfloat16>;
#elif defined(ANOMLET_TEST_CHECKING)
using checking_double = checking<double, 1>;
using checking_float32 = checking<float, 4>;
#else
using cpu_float32 = anomlet::cpu<float>;
using cpu_double = anomlet::cpu<double>;
#endif
// clang-format on

using B = ANOMLET_TEST_BACKEND;
using T = B::scalar;

/// The error that each precision may have against float64; docs/results/parity.md states the same figures.
struct tolerances {
  double product;   // relative, of one operation; its gradients get ten times that
  double score;     // absolute, of a whole model
  double loss;      // relative, of each term
  double gradient;  // relative, of each of its gradients
};
inline constexpr tolerances within = ANOMLET_TEST_BITS == 53   ? tolerances{1e-12, 1e-11, 1e-9, 1e-9}
                                     : ANOMLET_TEST_BITS == 24 ? tolerances{2e-5, 1e-4, 1e-4, 1e-4}
                                     : ANOMLET_TEST_BITS == 11 ? tolerances{2e-3, 3e-3, 2e-2, 0.1}
                                                               : tolerances{2e-2, 2e-2, 0.1, 0.7};

template <std::size_t Rank>
auto random_tensor(auto& ctx, anomlet::shape<Rank> extents, std::uint64_t seed) {
  return ctx.upload(random_values<T>(extents.size(), seed), extents);
}

template <std::size_t Rank>
auto tensor_of(auto& ctx, anomlet::shape<Rank> extents, const std::vector<T>& values) {
  return ctx.upload(values, extents);
}

}  // namespace test

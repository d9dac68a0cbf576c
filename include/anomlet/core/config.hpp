#pragma once

#include <cstddef>
#include <utility>

// Marks code that runs inside a kernel. Under nvcc it is `__device__` alone: a `__host__ __device__`
// function in a system header that calls an unmarked one compiles, silently, to an empty kernel.
#if defined(__CUDACC__)
#define ANOMLET_KERNEL __device__ __forceinline__
#define ANOMLET_UNROLL _Pragma("unroll")
#else
#define ANOMLET_KERNEL [[gnu::always_inline]] inline
#define ANOMLET_UNROLL _Pragma("GCC unroll 16")
#endif

// For a lambda whose captures must stay in registers.
#define ANOMLET_INLINED __attribute__((always_inline))

namespace anomlet {

using index_t = std::ptrdiff_t;

constexpr index_t ceil_div(index_t value, index_t divisor) { return (value + divisor - 1) / divisor; }
constexpr index_t round_up(index_t value, index_t multiple) { return ceil_div(value, multiple) * multiple; }

}  // namespace anomlet

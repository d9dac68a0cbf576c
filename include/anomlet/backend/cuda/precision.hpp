#pragma once

#include <cublasLt.h>
#include <cuda_bf16.h>

#include <concepts>

/// How the GPU's matrix products treat their factors. Tensors, sums and weights are float32 under all three.
namespace anomlet::precision {

struct float32 {
  using factor = float;
  static constexpr cudaDataType_t factor_type = CUDA_R_32F;
  static constexpr cublasComputeType_t compute = CUBLAS_COMPUTE_32F;
  static constexpr bool exact = true;
};

/// Tensor cores, with 11 significant bits a factor.
struct tf32 : float32 {
  static constexpr cublasComputeType_t compute = CUBLAS_COMPUTE_32F_FAST_TF32;
  static constexpr bool exact = false;
};

/// Tensor cores, with 8 significant bits a factor.
struct bfloat16 : float32 {
  using factor = __nv_bfloat16;
  static constexpr cudaDataType_t factor_type = CUDA_R_16BF;
  static constexpr bool exact = false;
};

template <class P>
concept policy = std::derived_from<P, float32>;

}  // namespace anomlet::precision

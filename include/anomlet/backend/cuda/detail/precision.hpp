#pragma once

#include <cublasLt.h>
#include <cuda_bf16.h>

#include <anomlet/core/precision.hpp>

namespace anomlet::detail::gpu {

/// A precision tag in cuBLASLt's terms: the type in which operands are stored, and the type in which it computes.
template <precision::policy Precision>
struct cublas_types {
  using factor = float;
  static constexpr cudaDataType_t factor_type = CUDA_R_32F;
  static constexpr cublasComputeType_t compute = CUBLAS_COMPUTE_32F;
};

/// Operands stay in float32, and the tensor cores round them.
template <>
struct cublas_types<precision::tf32> : cublas_types<precision::float32> {
  static constexpr cublasComputeType_t compute = CUBLAS_COMPUTE_32F_FAST_TF32;
};

/// Operands are bfloat16: their producers write them so, or else they are copied before the product.
template <>
struct cublas_types<precision::bfloat16> : cublas_types<precision::float32> {
  using factor = __nv_bfloat16;
  static constexpr cudaDataType_t factor_type = CUDA_R_16BF;
};

}  // namespace anomlet::detail::gpu

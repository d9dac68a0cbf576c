#pragma once

#include "gpu_simulator/api/call.hpp"
#include "gpu_simulator/device/product.hpp"

namespace gpu_simulator {

struct blas_handle {
  int gpu;
};

/// What `cublasLtMatmulPreference_t` holds.
struct blas_preference {
  std::array<std::uint32_t, 4> alignment{256, 256, 256, 256};  ///< Promised for A, B, C and D.
  std::uint64_t workspace_bytes = 0;
};

/// Runs the body of a cuBLASLt function. What the runtime refuses within it, such as a stale handle, fails it too.
cublasStatus_t blas_call(const char* name, const auto& body) {
  try {
    return locked_call<cublasStatus_t>(name, body);
  } catch (const cudaError_t&) {
    return CUBLAS_STATUS_EXECUTION_FAILED;
  }
}

inline void require_valid(bool holds, const char* otherwise) {
  if (!holds) refuse(CUBLAS_STATUS_INVALID_VALUE, fault_kind::descriptor, otherwise);
}

}  // namespace gpu_simulator

#pragma once

#include <cublasLt.h>

#include <cstdint>

namespace gpu_simulator {

/// A batch of column-major matrices.
struct matrix_layout {
  cudaDataType_t type;
  std::int64_t rows, cols, leading;
  std::int64_t batch_stride = 0;
  std::int32_t batch = 1;

  [[nodiscard]] std::int64_t element_bytes() const { return type == CUDA_R_16BF ? 2 : 4; }
  bool operator==(const matrix_layout&) const = default;
};

struct matrix {
  matrix_layout layout;
  std::uint64_t address = 0;
};

/// What `cublasLtMatmulDesc_t` holds.
struct product_options {
  cublasComputeType_t compute;
  std::int32_t transpose_a = CUBLAS_OP_N, transpose_b = CUBLAS_OP_N;
  std::uint32_t epilogue = CUBLASLT_EPILOGUE_DEFAULT;
  std::uint64_t bias = 0;
  std::int64_t bias_stride = 0;
  std::int32_t bias_type = -1;  ///< A `cudaDataType_t`, or -1 for that of the result.

  [[nodiscard]] bool adds_bias() const { return (epilogue & CUBLASLT_EPILOGUE_BIAS) != 0; }
  [[nodiscard]] bool writes_bias_gradient() const { return epilogue >= CUBLASLT_EPILOGUE_BGRADA; }
};

/// `d = epilogue(alpha * op(a) * op(b) + beta * c)`
struct product {
  product_options options;
  matrix a, b, c, d;
  float alpha = 1, beta = 0;
  std::uint64_t workspace = 0;
  /// Has a bit for each matrix that is not aligned to 16 bytes. cuBLASLt has other kernels for those, which differ in
  /// their last bits. Here, it is the term at which each sum starts.
  int variant = 0;

  [[nodiscard]] std::int64_t m() const { return d.layout.rows; }
  [[nodiscard]] std::int64_t n() const { return d.layout.cols; }
  [[nodiscard]] std::int64_t k() const { return options.transpose_a == CUBLAS_OP_N ? a.layout.cols : a.layout.rows; }

  /// Computes it as the running operation.
  void run() const;
};

}  // namespace gpu_simulator

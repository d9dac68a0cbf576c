// cuBLASLt's handles and descriptors.
#include "gpu_simulator/api/blas_descriptors.hpp"

#include <cstring>

#include "gpu_simulator/api/streams.hpp"

namespace gpu_simulator {
namespace {

/// The value that a `SetAttribute` function was given.
struct attribute_value {
  const void* bytes;
  std::size_t size;

  void store_in(auto& field) const {
    require_valid(size == sizeof field, "the attribute has another size");
    std::memcpy(&field, bytes, size);
  }
};

template <class T, class Handle>
cublasStatus_t create(const char* name, Handle* made, const auto& make) {
  return blas_call(name, [&] { *made = reinterpret_cast<Handle>(the<handles<T>>().add(make())); });
}

template <class T>
cublasStatus_t destroy(const char* name, const void* handle) {
  return blas_call(name, [&] { the<handles<T>>().remove(handle); });
}

}  // namespace

extern "C" {

const char* cublasLtGetStatusString(cublasStatus_t status) {
  return status == CUBLAS_STATUS_NOT_SUPPORTED ? "the requested functionality is not supported"
                                               : "the simulator refused the call";
}

cublasStatus_t cublasLtCreate(cublasLtHandle_t* made) {
  return create<blas_handle>(__func__, made, [] { return blas_handle{this_thread.gpu}; });
}

/// The manual says that it calls `cudaDeviceSynchronize`.
cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
  return blas_call(__func__, [&] {
    forbid_during_capture();
    synchronise_gpu(the<handles<blas_handle>>()[handle].gpu);
    the<handles<blas_handle>>().remove(handle);
  });
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* made, cudaDataType type, std::uint64_t rows,
                                          std::uint64_t cols, std::int64_t leading) {
  return create<matrix_layout>(__func__, made, [&] {
    if (type != CUDA_R_32F && type != CUDA_R_16BF) unsupported(text("matrices of the data type ", type));
    require_valid(rows > 0 && cols > 0, "the matrix is empty");
    require_valid(leading >= static_cast<std::int64_t>(rows), "the leading dimension is below the number of rows");
    return matrix_layout{type, static_cast<std::int64_t>(rows), static_cast<std::int64_t>(cols), leading};
  });
}

cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t handle) {
  return destroy<matrix_layout>(__func__, handle);
}

cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t handle, cublasLtMatrixLayoutAttribute_t which,
                                                const void* bytes, std::size_t size) {
  return blas_call(__func__, [&] {
    matrix_layout& layout = the<handles<matrix_layout>>()[handle];
    const attribute_value value{bytes, size};
    if (which == CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT) return value.store_in(layout.batch);
    if (which == CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET) return value.store_in(layout.batch_stride);
    unsupported(text("the matrix attribute ", which));
  });
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* made, cublasComputeType_t compute, cudaDataType_t scale) {
  return create<product_options>(__func__, made, [&] {
    if (compute != CUBLAS_COMPUTE_32F && compute != CUBLAS_COMPUTE_32F_FAST_TF32) {
      unsupported(text("the compute type ", compute));
    }
    require_valid(scale == CUDA_R_32F, "alpha and beta must be floats");
    return product_options{compute};
  });
}

cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t handle) {
  return destroy<product_options>(__func__, handle);
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t handle, cublasLtMatmulDescAttributes_t which,
                                              const void* bytes, std::size_t size) {
  return blas_call(__func__, [&] {
    product_options& options = the<handles<product_options>>()[handle];
    const attribute_value value{bytes, size};
    if (which == CUBLASLT_MATMUL_DESC_TRANSA) return value.store_in(options.transpose_a);
    if (which == CUBLASLT_MATMUL_DESC_TRANSB) return value.store_in(options.transpose_b);
    if (which == CUBLASLT_MATMUL_DESC_EPILOGUE) return value.store_in(options.epilogue);
    if (which == CUBLASLT_MATMUL_DESC_BIAS_POINTER) return value.store_in(options.bias);
    if (which == CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE) return value.store_in(options.bias_stride);
    if (which == CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE) return value.store_in(options.bias_type);
    unsupported(text("the product attribute ", which));
  });
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* made) {
  return create<blas_preference>(__func__, made, [] { return blas_preference{}; });
}

cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t handle) {
  return destroy<blas_preference>(__func__, handle);
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t handle,
                                                    cublasLtMatmulPreferenceAttributes_t which, const void* bytes,
                                                    std::size_t size) {
  return blas_call(__func__, [&] {
    blas_preference& preference = the<handles<blas_preference>>()[handle];
    const attribute_value value{bytes, size};
    if (which == CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES) return value.store_in(preference.workspace_bytes);
    if (which < CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES || which > CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES) {
      unsupported(text("the preference ", which));
    }
    std::uint32_t& alignment = preference.alignment[which - CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES];
    value.store_in(alignment);
    require_valid(std::has_single_bit(alignment), "an alignment must be a power of two");
  });
}

}  // extern "C"
}  // namespace gpu_simulator

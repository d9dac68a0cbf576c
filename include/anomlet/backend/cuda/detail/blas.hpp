#pragma once

#include <anomlet/backend/cuda/detail/memory.hpp>
#include <anomlet/backend/cuda/detail/precision.hpp>
#include <anomlet/backend/portable/blas_call.hpp>
#include <anomlet/core/buffer.hpp>
#include <array>
#include <map>

namespace anomlet::detail::gpu {

inline void check(cublasStatus_t status, const char* action) {
  if (status != CUBLAS_STATUS_SUCCESS) fail("cuBLASLt could not ", action, ": ", cublasLtGetStatusString(status));
}

/// The current GPU's handle, which threads may share. It is never destroyed, since `cublasLtDestroy` synchronises the
/// whole GPU, which would spoil another thread's capture.
inline cublasLtHandle_t shared_blas_handle() {
  static std::mutex mutex;
  static auto& handles = *new std::map<int, cublasLtHandle_t>;
  const std::scoped_lock lock(mutex);
  cublasLtHandle_t& handle = handles[current_gpu()];
  if (!handle) check(cublasLtCreate(&handle), "start");
  return handle;
}

/// Strided batched products on cuBLASLt. It looks for an algorithm once for each shape and alignment, and caches it.
template <precision::policy Precision>
class blas_engine {
  using types = cublas_types<Precision>;

 public:
  void multiply(cudaStream_t stream, const portable::blas_call& call, float alpha, const void* a, const void* b,
                float beta, float* c) {
    constexpr index_t factor_size = sizeof(typename types::factor);
    const key wanted{
        call,
        {alignment(a, call.a, factor_size), alignment(b, call.b, factor_size), alignment(c, call.c, sizeof(float))}};
    auto found = plans_.find(wanted);
    if (found == plans_.end()) {
      if (plans_.size() == max_plans) plans_.clear();
      found = plans_.emplace(wanted, make_plan(wanted)).first;
    }
    const plan& use = found->second;
    check(cublasLtMatmul(handle_, use.operation.get(), &alpha, a, use.a.get(), b, use.b.get(), &beta, c, use.c.get(), c,
                         use.c.get(), &use.algorithm, workspace_.data(), workspace_size, stream),
          "multiply");
  }

 private:
  using layout = owner<cublasLtMatrixLayout_t, cublasLtMatrixLayoutDestroy>;
  using key = std::pair<portable::blas_call, std::array<std::uint32_t, 3>>;
  struct plan {
    owner<cublasLtMatmulDesc_t, cublasLtMatmulDescDestroy> operation;
    layout a, b, c;
    cublasLtMatmulAlgo_t algorithm{};
  };
  static constexpr std::uint64_t workspace_size = 32U << 20U;  // what NVIDIA recommends for Hopper
  static constexpr std::size_t max_plans = 4096;               // a cap, since each new sequence length adds shapes

  /// The largest power of two, up to 256, that divides the address of every column.
  static std::uint32_t alignment(const void* data, const portable::blas_matrix& matrix, index_t element_size) {
    const auto bits = reinterpret_cast<std::uintptr_t>(data) | 256U |
                      static_cast<std::uintptr_t>((matrix.leading | matrix.batch_stride) * element_size);
    return static_cast<std::uint32_t>(bits & (~bits + 1));
  }

  static layout describe(const portable::blas_matrix& matrix, cudaDataType_t type, index_t batch) {
    cublasLtMatrixLayout_t made = nullptr;
    check(cublasLtMatrixLayoutCreate(&made, type, matrix.rows, matrix.cols, matrix.leading), "describe a matrix");
    layout owned(made);
    if (batch > 1) {
      set(cublasLtMatrixLayoutSetAttribute, made, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, static_cast<std::int32_t>(batch));
      set(cublasLtMatrixLayoutSetAttribute, made, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
          std::int64_t{matrix.batch_stride});
    }
    return owned;
  }

  static void set(auto setter, auto object, auto attribute, auto value) {
    check(setter(object, attribute, &value, sizeof value), "set an attribute");
  }

  plan make_plan(const key& wanted) const {
    const auto& [call, aligned] = wanted;
    cublasLtMatmulDesc_t operation = nullptr;
    check(cublasLtMatmulDescCreate(&operation, types::compute, CUDA_R_32F), "describe a product");
    plan made{decltype(plan::operation)(operation), describe(call.a, types::factor_type, call.batch),
              describe(call.b, types::factor_type, call.batch), describe(call.c, CUDA_R_32F, call.batch)};
    const auto op = [](const portable::blas_matrix& matrix) -> std::int32_t {
      return matrix.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    };
    set(cublasLtMatmulDescSetAttribute, operation, CUBLASLT_MATMUL_DESC_TRANSA, op(call.a));
    set(cublasLtMatmulDescSetAttribute, operation, CUBLASLT_MATMUL_DESC_TRANSB, op(call.b));

    cublasLtMatmulPreference_t preference = nullptr;
    check(cublasLtMatmulPreferenceCreate(&preference), "describe a search");
    const owner<cublasLtMatmulPreference_t, cublasLtMatmulPreferenceDestroy> owned(preference);
    const auto prefer = [&](auto attribute, auto value) {
      set(cublasLtMatmulPreferenceSetAttribute, preference, attribute, value);
    };
    prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, workspace_size);
    prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, aligned[0]);
    prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, aligned[1]);
    prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, aligned[2]);
    prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, aligned[2]);

    cublasLtMatmulHeuristicResult_t best{};
    int found = 0;
    check(cublasLtMatmulAlgoGetHeuristic(handle_, operation, made.a.get(), made.b.get(), made.c.get(), made.c.get(),
                                         preference, 1, &best, &found),
          "choose an algorithm");
    require(found > 0, "cuBLASLt has no algorithm for a product of ", call.c.cols, " by ", call.c.rows);
    made.algorithm = best.algo;
    return made;
  }

  buffer<device_memory, std::byte> workspace_{workspace_size};
  cublasLtHandle_t handle_ = shared_blas_handle();
  std::map<key, plan> plans_;
};

}  // namespace anomlet::detail::gpu

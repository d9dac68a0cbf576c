#pragma once

#include <algorithm>
#include <anomlet/backend/cuda/detail/memory.hpp>
#include <anomlet/backend/cuda/detail/precision.hpp>
#include <anomlet/backend/portable/blas_call.hpp>
#include <anomlet/core/buffer.hpp>
#include <array>
#include <map>
#include <optional>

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
  /// Queues a product and returns true, or returns false if cuBLASLt has no algorithm for it.
  template <class Out>
    requires std::same_as<Out, float> || std::same_as<Out, typename types::factor>
  bool try_multiply(cudaStream_t stream, const portable::blas_call& call, float alpha, const void* a, const void* b,
                    float beta, Out* c, gemm_epilogue<float> epilogue) {
    constexpr index_t factor_size = sizeof(typename types::factor);
    const float* const vector = epilogue.bias ? epilogue.bias : epilogue.right_sums;
    // Some releases of CUDA 12 are reported to get an epilogue wrong when the result is one row or one column.
    if (vector && std::min(call.c.rows, call.c.cols) == 1) return false;
    const request wanted{call,
                         {alignment(a, call.a, factor_size), alignment(b, call.b, factor_size),
                          alignment(c, call.c, sizeof(Out)), alignment(vector, {}, sizeof(float))},
                         kind_of(epilogue),
                         std::same_as<Out, float> ? CUDA_R_32F : types::factor_type};
    auto found = plans_.find(wanted);
    if (found == plans_.end()) {
      if (plans_.size() == max_plans) plans_.clear();
      found = plans_.emplace(wanted, make_plan(wanted, vector)).first;
    }
    if (!found->second) return false;
    const plan& use = *found->second;
    if (vector) set(cublasLtMatmulDescSetAttribute, use.operation.get(), CUBLASLT_MATMUL_DESC_BIAS_POINTER, vector);
    check(cublasLtMatmul(handle_, use.operation.get(), &alpha, a, use.a.get(), b, use.b.get(), &beta, c, use.c.get(), c,
                         use.c.get(), &use.algorithm, workspace_.data(), workspace_size, stream),
          "multiply");
    return true;
  }

 private:
  using layout = owner<cublasLtMatrixLayout_t, cublasLtMatrixLayoutDestroy>;
  /// All that the choice of an algorithm depends on.
  struct request {
    portable::blas_call call;
    std::array<std::uint32_t, 4> alignments;  // of a, b, c and the epilogue's vector
    cublasLtEpilogue_t epilogue;
    cudaDataType_t result_type;
    auto operator<=>(const request&) const = default;
  };
  struct plan {
    owner<cublasLtMatmulDesc_t, cublasLtMatmulDescDestroy> operation;
    layout a, b, c;
    cublasLtMatmulAlgo_t algorithm{};
  };
  static constexpr std::uint64_t workspace_size = 32U << 20U;  // what NVIDIA recommends for Hopper
  static constexpr std::size_t max_plans = 4096;               // a cap, since each new sequence length adds shapes

  /// Our right operand is cuBLASLt's A. Its ReLU epilogue is not used: nothing promises that it keeps a NaN, and one
  /// that became 0 would turn into a plausible score.
  static cublasLtEpilogue_t kind_of(gemm_epilogue<float> epilogue) {
    if (epilogue.bias) return CUBLASLT_EPILOGUE_BIAS;
    return epilogue.right_sums ? CUBLASLT_EPILOGUE_BGRADA : CUBLASLT_EPILOGUE_DEFAULT;
  }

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

  std::optional<plan> make_plan(const request& wanted, const float* vector) const {
    const auto& [call, aligned, epilogue, result_type] = wanted;
    cublasLtMatmulDesc_t operation = nullptr;
    check(cublasLtMatmulDescCreate(&operation, types::compute, CUDA_R_32F), "describe a product");
    plan made{decltype(plan::operation)(operation), describe(call.a, types::factor_type, call.batch),
              describe(call.b, types::factor_type, call.batch), describe(call.c, result_type, call.batch)};
    const auto op = [](const portable::blas_matrix& matrix) -> std::int32_t {
      return matrix.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    };
    set(cublasLtMatmulDescSetAttribute, operation, CUBLASLT_MATMUL_DESC_TRANSA, op(call.a));
    set(cublasLtMatmulDescSetAttribute, operation, CUBLASLT_MATMUL_DESC_TRANSB, op(call.b));
    if (vector) {  // the search reads the vector's alignment from its address
      set(cublasLtMatmulDescSetAttribute, operation, CUBLASLT_MATMUL_DESC_EPILOGUE,
          static_cast<std::uint32_t>(epilogue));
      set(cublasLtMatmulDescSetAttribute, operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, vector);
    }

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
    const cublasStatus_t status = cublasLtMatmulAlgoGetHeuristic(
        handle_, operation, made.a.get(), made.b.get(), made.c.get(), made.c.get(), preference, 1, &best, &found);
    if (status == CUBLAS_STATUS_NOT_SUPPORTED) return std::nullopt;
    check(status, "choose an algorithm");
    if (found == 0) return std::nullopt;
    made.algorithm = best.algo;
    return made;
  }

  buffer<device_memory, std::byte> workspace_{workspace_size};
  cublasLtHandle_t handle_ = shared_blas_handle();
  std::map<request, std::optional<plan>> plans_;
};

}  // namespace anomlet::detail::gpu

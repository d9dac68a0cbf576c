// cuBLASLt's heuristic and product, and what they check.
#include "gpu_simulator/api/blas_descriptors.hpp"
#include "gpu_simulator/api/streams.hpp"
#include "gpu_simulator/device/memory.hpp"

namespace gpu_simulator {
namespace {

/// What `cublasLtMatmulAlgo_t` holds: the terms on which the heuristic chose it.
struct algorithm {
  blas_preference promised;
  std::uint32_t bias_alignment;  ///< The heuristic takes this from the pointer that the descriptor had.
  std::uint32_t epilogue;
};
static_assert(sizeof(algorithm) <= sizeof(cublasLtMatmulAlgo_t));

/// The largest power of two, up to `most`, that divides `bits`.
std::uint32_t alignment_of(std::uint64_t bits, std::uint32_t most) { return 1U << std::countr_zero(bits | most); }

std::array<const matrix*, 4> matrices(const product& asked) { return {&asked.a, &asked.b, &asked.c, &asked.d}; }

/// For each matrix, the alignment of all its columns, given that of its first element.
std::array<std::uint32_t, 4> column_alignments(const product& asked, const blas_preference& promised) {
  std::array<std::uint32_t, 4> found{};
  for (std::size_t i = 0; i < 4; ++i) {
    const matrix_layout& layout = matrices(asked)[i]->layout;
    found[i] = alignment_of((layout.leading | layout.batch_stride) * layout.element_bytes(), promised.alignment[i]);
  }
  return found;
}

product describe(cublasLtHandle_t handle, cublasLtMatmulDesc_t options, cublasLtMatrixLayout_t a,
                 cublasLtMatrixLayout_t b, cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d) {
  if (the<handles<blas_handle>>()[handle].gpu != this_thread.gpu) {
    refuse(CUBLAS_STATUS_EXECUTION_FAILED, fault_kind::wrong_gpu, "the handle is not of the current GPU");
  }
  const auto& layouts = the<handles<matrix_layout>>();
  const product asked{the<handles<product_options>>()[options], {layouts[a]}, {layouts[b]}, {layouts[c]}, {layouts[d]}};
  const auto has_sizes = [](const matrix& of, std::int32_t transpose, std::int64_t rows, std::int64_t cols) {
    if (transpose == CUBLAS_OP_T) std::swap(rows, cols);
    return (transpose == CUBLAS_OP_N || transpose == CUBLAS_OP_T) && of.layout.rows == rows && of.layout.cols == cols;
  };
  require_valid(has_sizes(asked.a, asked.options.transpose_a, asked.m(), asked.k()) &&
                    has_sizes(asked.b, asked.options.transpose_b, asked.k(), asked.n()) &&
                    has_sizes(asked.c, CUBLAS_OP_N, asked.m(), asked.n()),
                "the sizes of the matrices do not agree");
  for (const matrix* each : matrices(asked)) {
    require_valid(each->layout.batch == asked.d.layout.batch, "the matrices have different batch counts");
  }
  require_valid(asked.d.layout.batch == 1 || asked.d.layout.batch_stride != 0, "the results of the batch overlap");
  return asked;
}

/// Throws `CUBLAS_STATUS_NOT_SUPPORTED` for what cuBLASLt has no kernels for. A program may ask, so that is no fault.
void require_supported(const product& asked) {
  const product_options& options = asked.options;
  const cudaDataType_t result = asked.d.layout.type;
  bool is_supported = asked.a.layout.type == asked.b.layout.type && asked.c.layout.type == result &&
                      (asked.a.layout.type == CUDA_R_16BF || result == CUDA_R_32F) &&
                      (options.bias_type == -1 || options.bias_type == result);
  if (options.epilogue == CUBLASLT_EPILOGUE_BGRADA) {
    is_supported &= options.transpose_a == CUBLAS_OP_N && asked.d.layout.batch == 1;
  } else if (options.epilogue == CUBLASLT_EPILOGUE_BGRADB) {
    is_supported &= options.transpose_b == CUBLAS_OP_T && asked.d.layout.batch == 1;
  } else if (options.epilogue != CUBLASLT_EPILOGUE_DEFAULT && (options.epilogue & ~CUBLASLT_EPILOGUE_RELU_BIAS) != 0) {
    unsupported(text("the epilogue ", options.epilogue));
  }
  if (!is_supported) throw CUBLAS_STATUS_NOT_SUPPORTED;
}

void check_pointers(const product& asked, const algorithm& chosen, std::size_t workspace_bytes) {
  for (std::size_t i = 0; i < 4; ++i) {
    const matrix& each = *matrices(asked)[i];
    require_valid(each.address % each.layout.element_bytes() == 0 && each.address % chosen.promised.alignment[i] == 0,
                  "a matrix is less aligned than was promised");
  }
  require_valid(asked.c.address != asked.d.address || asked.c.layout == asked.d.layout,
                "C and D share memory, with different layouts");
  require_valid(asked.d.address != asked.a.address && asked.d.address != asked.b.address, "D is one of the factors");
  require_valid(chosen.epilogue == asked.options.epilogue, "the algorithm was chosen for another epilogue");
  if (asked.options.adds_bias() || asked.options.writes_bias_gradient()) {
    require_valid(asked.options.bias != 0, "the epilogue has no bias pointer");
    require_valid(asked.options.bias % chosen.bias_alignment == 0, "the bias is less aligned than the heuristic saw");
  }
  require_valid(asked.workspace % 256 == 0, "the workspace is not aligned to 256 bytes");
  require_valid(workspace_bytes >= chosen.promised.workspace_bytes, "the workspace is smaller than was promised");
  require_valid(workspace_bytes == 0 || the<address_space>().find(asked.workspace, workspace_bytes) != nullptr,
                "the workspace is not all allocated");
}

/// What a product with a null algorithm runs.
algorithm default_algorithm(const product& asked) {
  algorithm chosen{{}, 1, asked.options.epilogue};
  for (std::size_t i = 0; i < 4; ++i) chosen.promised.alignment[i] = alignment_of(matrices(asked)[i]->address, 256);
  return chosen;
}

}  // namespace

extern "C" {

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle, cublasLtMatmulDesc_t options,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t preference, int wanted,
                                              cublasLtMatmulHeuristicResult_t* results, int* found) {
  return blas_call(__func__, [&] {
    *found = 0;
    require_valid(wanted > 0, "no algorithm was asked for");
    const product asked = describe(handle, options, a, b, c, d);
    require_supported(asked);
    const algorithm chosen{the<handles<blas_preference>>()[preference], alignment_of(asked.options.bias, 16),
                           asked.options.epilogue};
    if (const auto& decide = the<state>().chosen.heuristic) {
      const heuristic_answer answer = decide({asked.m(), asked.n(), asked.k(), asked.d.layout.batch,
                                              std::ranges::min(column_alignments(asked, chosen.promised)),
                                              asked.options.epilogue, asked.a.layout.type == CUDA_R_16BF});
      if (answer == heuristic_answer::not_supported) throw CUBLAS_STATUS_NOT_SUPPORTED;
      if (answer == heuristic_answer::no_result) return;
    }
    *results = {};
    std::memcpy(&results->algo, &chosen, sizeof chosen);
    results->workspaceSize = chosen.promised.workspace_bytes;
    *found = 1;
  });
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t options, const void* alpha, const void* a,
                              cublasLtMatrixLayout_t a_layout, const void* b, cublasLtMatrixLayout_t b_layout,
                              const void* beta, const void* c, cublasLtMatrixLayout_t c_layout, void* d,
                              cublasLtMatrixLayout_t d_layout, const cublasLtMatmulAlgo_t* given, void* workspace,
                              std::size_t workspace_bytes, cudaStream_t on) {
  return blas_call(__func__, [&] {
    product asked = describe(handle, options, a_layout, b_layout, c_layout, d_layout);
    require_supported(asked);
    asked.a.address = address_of(a);
    asked.b.address = address_of(b);
    asked.c.address = address_of(c);
    asked.d.address = address_of(d);
    asked.workspace = workspace_bytes > 0 ? address_of(workspace) : 0;
    asked.alpha = *static_cast<const float*>(alpha);
    asked.beta = *static_cast<const float*>(beta);

    algorithm chosen = default_algorithm(asked);
    if (given) std::memcpy(static_cast<void*>(&chosen), given, sizeof chosen);
    require_valid(chosen.bias_alignment != 0, "the algorithm is not one that the heuristic gave");
    check_pointers(asked, chosen, workspace_bytes);
    for (const std::uint32_t alignment : column_alignments(asked, chosen.promised)) {
      asked.variant = 2 * asked.variant + (alignment < 16 ? 1 : 0);
    }

    stream& target = find_stream(on);
    if (target.gpu != this_thread.gpu) {
      refuse(CUBLAS_STATUS_EXECUTION_FAILED, fault_kind::wrong_gpu, "the stream is not of the current GPU");
    }
    submit(target, {"a product", &counts::products, [asked] { asked.run(); }});
  });
}

}  // extern "C"
}  // namespace gpu_simulator

// cuBLASLt's results, and planted bugs in its descriptors.
#include <cublasLt.h>

#include "planted.hpp"

namespace test {
namespace {

/// A product of 2 by 2 matrices. A test changes what it is about, and calls `multiply`.
struct products : testing::Test {
  products() { cublasLtCreate(&handle); }
  ~products() override { cublasLtDestroy(handle); }

  static cublasLtMatrixLayout_t layout(int rows, cudaDataType_t type = CUDA_R_32F) {
    cublasLtMatrixLayout_t made = nullptr;
    cublasLtMatrixLayoutCreate(&made, type, rows, 2, rows);
    return made;
  }

  cublasLtMatmulDesc_t options() const {
    cublasLtMatmulDesc_t made = nullptr;
    cublasLtMatmulDescCreate(&made, compute, CUDA_R_32F);
    cublasLtMatmulDescSetAttribute(made, CUBLASLT_MATMUL_DESC_TRANSB, &transpose_b, sizeof transpose_b);
    cublasLtMatmulDescSetAttribute(made, CUBLASLT_MATMUL_DESC_EPILOGUE, &epilogue, sizeof epilogue);
    cublasLtMatmulDescSetAttribute(made, CUBLASLT_MATMUL_DESC_BIAS_POINTER, &bias.data, sizeof bias.data);
    return made;
  }

  cublasStatus_t multiply() {
    cublasLtMatmulPreference_t preference = nullptr;
    cublasLtMatmulPreferenceCreate(&preference);
    cublasLtMatmulHeuristicResult_t best{};
    int found = 0;
    const cublasStatus_t status =
        !asks_heuristic ? CUBLAS_STATUS_SUCCESS
                        : cublasLtMatmulAlgoGetHeuristic(handle, options(), layout(a_rows), layout(2), layout(2),
                                                         layout(2), preference, 1, &best, &found);
    if (status != CUBLAS_STATUS_SUCCESS) return status;
    const float alpha = 1;
    return cublasLtMatmul(handle, options(), &alpha, first_factor, layout(a_rows), b.data, layout(2), &beta, c.data,
                          layout(2), d.data, layout(2), found > 0 ? &best.algo : nullptr, nullptr, 0, nullptr);
  }

  std::vector<float> result() {
    EXPECT_EQ(multiply(), CUBLAS_STATUS_SUCCESS);
    return d.read();
  }

  const device_array<float> a{std::vector<float>{1, 2, 3, 4, 0, 0}}, b{std::vector<float>{1, 0, -1, 1}};
  const device_array<float> c{std::vector<float>{10, 20, 30, 40}}, d{4}, bias{std::vector<float>{-1.5, 1}};
  cublasLtHandle_t handle = nullptr;
  const float* first_factor = a.data;
  int a_rows = 2;
  float beta = 0;
  bool asks_heuristic = true;
  cublasComputeType_t compute = CUBLAS_COMPUTE_32F;
  cublasOperation_t transpose_b = CUBLAS_OP_N;
  cublasLtEpilogue_t epilogue = CUBLASLT_EPILOGUE_DEFAULT;
};

TEST_F(products, add_a_separate_matrix_and_transpose) {
  EXPECT_EQ(result(), (std::vector<float>{1, 2, 2, 2}));
  beta = 2;
  transpose_b = CUBLAS_OP_T;
  EXPECT_EQ(result(), (std::vector<float>{18, 38, 63, 84}));
}

TEST_F(products, have_epilogues) {
  epilogue = CUBLASLT_EPILOGUE_BIAS;
  EXPECT_EQ(result(), (std::vector<float>{-0.5, 3, 0.5, 3}));
  epilogue = CUBLASLT_EPILOGUE_RELU_BIAS;
  EXPECT_EQ(result(), (std::vector<float>{0, 3, 0.5, 3}));
  epilogue = CUBLASLT_EPILOGUE_BGRADA;
  EXPECT_EQ(result(), (std::vector<float>{1, 2, 2, 2}));
  EXPECT_EQ(bias.read(), (std::vector<float>{4, 6}));
  epilogue = CUBLASLT_EPILOGUE_BGRADB;
  EXPECT_EQ(multiply(), CUBLAS_STATUS_NOT_SUPPORTED);
  transpose_b = CUBLAS_OP_T;
  multiply();
  EXPECT_EQ(bias.read(), (std::vector<float>{0, 1}));
}

TEST_F(products, round_their_factors_to_the_nearest_tf32) {
  const device_array fine(std::vector<float>{1 + 0x1p-12F, 1 + 0x3p-12F, 0, 0});
  first_factor = fine.data;
  EXPECT_EQ(result()[0], 1 + 0x1p-12F);
  compute = CUBLAS_COMPUTE_32F_FAST_TF32;
  EXPECT_EQ(result(), (std::vector<float>{1, 1 + 0x1p-10F, -1, -1 - 0x1p-10F}));
}

TEST_F(products, differ_in_their_last_bits_with_the_alignment_of_a_factor) {
  const device_array ones(std::vector<float>(64, 1));
  const device_array both(std::vector<float>{0x1p24F, 1, -0x1p24F, 0x1p24F, 1, -0x1p24F});
  const auto sum = [&](const float* row) {
    cublasLtMatrixLayout_t wide = nullptr, tall = nullptr, single = nullptr;
    cublasLtMatrixLayoutCreate(&wide, CUDA_R_32F, 1, 3, 4);
    cublasLtMatrixLayoutCreate(&tall, CUDA_R_32F, 3, 1, 4);
    cublasLtMatrixLayoutCreate(&single, CUDA_R_32F, 1, 1, 4);
    const float alpha = 1;
    cublasLtMatmul(handle, options(), &alpha, ones.data, wide, row, tall, &beta, d.data, single, d.data, single,
                   nullptr, nullptr, 0, nullptr);
    return d.read()[0];
  };
  EXPECT_NE(sum(both.data), sum(both.data + 3));
}

TEST_F(products, need_no_heuristic_which_a_test_can_make_fail) {
  gpu_simulator::set_heuristic([](const auto&) { return gpu_simulator::heuristic_answer::not_supported; });
  EXPECT_EQ(multiply(), CUBLAS_STATUS_NOT_SUPPORTED);
  asks_heuristic = false;
  EXPECT_EQ(result(), (std::vector<float>{1, 2, 2, 2}));
}

TEST_F(products, sizes_that_disagree_are_found) {
  expect_only_the_bug(fault_kind::descriptor, [&](bool bug) {
    a_rows = bug ? 3 : 2;
    multiply();
  });
}

TEST_F(products, a_broken_promise_of_alignment_is_found) {
  expect_only_the_bug(fault_kind::descriptor, [&](bool bug) {
    first_factor = a.data + (bug ? 1 : 0);
    multiply();
  });
}

TEST_F(products, an_attribute_of_the_wrong_size_is_found) {
  expect_only_the_bug(fault_kind::descriptor, [&](bool bug) {
    const std::int64_t batch = 1;
    cublasLtMatrixLayoutSetAttribute(layout(2), CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &batch, bug ? 8 : 4);
  });
}

TEST_F(products, a_matrix_that_overruns_is_found) {
  const device_array<float> too_small(3);
  expect_only_the_bug(fault_kind::address, [&](bool bug) {
    first_factor = bug ? too_small.data : a.data;
    multiply();
  });
}

TEST_F(products, a_handle_of_another_gpu_is_found) {
  expect_only_the_bug(fault_kind::wrong_gpu, [&](bool bug) {
    cudaSetDevice(bug ? 1 : 0);
    multiply();
    cudaSetDevice(0);
  });
}

}  // namespace
}  // namespace test

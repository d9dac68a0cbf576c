#include "gpu_simulator/simulator.hpp"
#include "support/backend_under_test.hpp"

namespace test::gemm_test {
using namespace anomlet;

/// Multiplies matrices of random sizes, strides and transposes.
void expect_triple_loop(std::uint64_t seeds, index_t longest) {
  inference<B> ctx;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const auto size = [&](std::uint64_t draw) {
      return random_size(seed, draw, draw == 2 ? 0 : 1, seed % 4 == draw ? longest : std::min<index_t>(longest, 70));
    };
    const gemm_shape sizes{size(0), size(1), size(2), random_size(seed, 3, 1, 2), 0.5, seed % 3 == 0};
    struct operand {
      std::vector<T> host;
      tensor<B, 1> device;
      batched_matrix<T> layout;
      [[nodiscard]] batched_matrix<const T> on(const T* data) const {
        return {data, layout.row_stride, layout.batch_stride, layout.transposed};
      }
    };
    const auto make = [&](std::uint64_t draw, index_t rows, index_t cols, bool transposed) {
      if (transposed) std::swap(rows, cols);
      const index_t stride = cols + random_size(seed, draw, 0, 3);
      const std::vector<T> host = random_values<T>(sizes.batch * (rows * stride + 1), seed * 3 + draw);
      const auto device = ctx.upload(host, shape{host.size()});
      return operand{host, device, {device.writable().data, stride, rows * stride + 1, transposed}};
    };
    const operand a = make(4, sizes.m, sizes.k, random_size(seed, 7, 0, 1) == 1);
    const operand b = make(5, sizes.k, sizes.n, random_size(seed, 8, 0, 1) == 1);
    const operand c = make(6, sizes.m, sizes.n, false);
    typename B::packed packed;
    if (random_size(seed, 9, 0, 1) == 1) {
      ctx.device().pack(sizes, b.on(b.device.data()), packed);
      ctx.device().gemm(sizes, a.on(a.device.data()), packed, c.layout);
    } else {
      ctx.device().gemm(sizes, a.on(a.device.data()), b.on(b.device.data()), c.layout);
    }

    std::vector<double> expected(c.host.begin(), c.host.end());
    for (index_t n = 0; n < sizes.batch * sizes.m * sizes.n; ++n) {
      const index_t entry = n / sizes.m / sizes.n;
      const index_t i = n / sizes.n % sizes.m;
      const index_t j = n % sizes.n;
      double& out = expected[c.on(c.host.data()).at(entry, i, j) - c.host.data()];
      if (!sizes.accumulate) out = 0;
      for (index_t k = 0; k < sizes.k; ++k)
        out += 0.5 * *a.on(a.host.data()).at(entry, i, k) * *b.on(b.host.data()).at(entry, k, j);
    }
    EXPECT_LE(relative_error(c.device.read(), expected), within.product) << "seed " << seed;
  }
}

TEST(gemm, equals_the_triple_loop) { expect_triple_loop(48, 1100); }

#if defined(__CUDACC__)
TEST(gemm, equals_the_triple_loop_when_cublas_has_no_algorithm) {
  using gpu_simulator::heuristic_answer;
  for (const std::uint32_t needed : {16U, 512U}) {  // aligned copies meet the first, and nothing the second
    gpu_simulator::set_heuristic([needed](const gpu_simulator::product_query& query) {
      return query.alignment < needed ? heuristic_answer::not_supported : heuristic_answer::algorithm;
    });
    expect_triple_loop(12, 20);
  }
}
#endif

}  // namespace test::gemm_test

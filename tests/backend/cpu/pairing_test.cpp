#include <anomlet/backend/cpu/detail/gemm/kernels/paired.hpp>
#include <anomlet/backend/cpu/detail/gemm/method.hpp>

#include "support/gemm_operands.hpp"

// Paired products are the default only on some processors, so these ask for them directly.
namespace test::pairing_test {
using namespace anomlet;

struct operands : gemm_operands {
  /// The left operand is positive, as after a ReLU.
  explicit operands(const gemm_shape& of) : gemm_operands{of, random_values<float>(of.m * of.k, 1, 0, 1)} {}

  [[nodiscard]] std::vector<float> multiplied(int threads = 1) const {
    std::vector<float> out(sizes.m * sizes.n);
    namespace host = anomlet::detail::host;
    const host::gemm_method<float>& paired = host::method_of<host::paired_kernel<float>>;
    std::vector<float> packed(paired.room_for(sizes));
    std::vector<float> scratch(threads * paired.scratch_size);
    const host::product<float> work{
        sizes, {left.data(), sizes.k}, {right.data(), sizes.n}, packed.data(), {out.data(), sizes.n}};
    paired.pack(work, threads, scratch.data(), packed.data());
    paired.multiply(work, threads, scratch.data());
    return out;
  }

  double worst_error() { return worst_error_of(multiplied()); }
};

constexpr double rounding = 1e-6;

float power_of_ten(std::uint64_t seed, index_t index) {
  return std::pow(10.F, static_cast<float>(random_size(seed, index, -9, 9)));
}

TEST(paired_product, is_exact_to_rounding_at_any_size_and_thread_count) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    operands product(gemm_shape{random_size(seed, 0, 1, seed == 7 ? 300 : 20), random_size(seed, 1, 1, 140),
                                random_size(seed, 2, 48, seed % 5 == 0 ? 1100 : 70)});
    EXPECT_LE(product.worst_error(), rounding) << seed;
    EXPECT_EQ(product.multiplied(1), product.multiplied(3)) << seed;
  }
}

TEST(paired_product, does_not_depend_on_the_units_of_rows_inputs_or_outputs) {
  for (const int which : {1, 2, 4, 7}) {
    operands product(gemm_shape{9, 70, 200});
    const auto unit = [which](int axis, index_t index) { return (which & axis) != 0 ? power_of_ten(axis, index) : 1; };
    for (index_t k = 0; k < product.sizes.k; ++k) {
      for (index_t row = 0; row < product.sizes.m; ++row) product.a(row, k) *= unit(1, row) * unit(2, k);
      for (index_t col = 0; col < product.sizes.n; ++col) product.b(k, col) *= unit(4, col) / unit(2, k);
    }
    EXPECT_LE(product.worst_error(), rounding) << which;
  }
}

TEST(paired_product, keeps_huge_inputs_out_of_the_outputs_that_ignore_them) {
  for (const index_t users : {0, 1, 20, 64, 127}) {
    for (const index_t huge : {1, 12, 24, 25, 60, 99}) {
      operands product(gemm_shape{9, 128, 100});
      for (index_t k = 0; k < huge; ++k) {
        for (index_t row = 1; row < product.sizes.m; ++row) product.a(row, k) *= 1e9F;
        for (index_t col = users; col < product.sizes.n; ++col) product.b(k, col) = 0;
      }
      EXPECT_LE(product.worst_error(), rounding) << users << " use " << huge;
    }
  }
}

TEST(paired_product, keeps_zeros_exact_and_a_nan_in_its_row) {
  operands product(gemm_shape{9, 64, 100});
  for (index_t k = 0; k < product.sizes.k; ++k) product.a(2, k) = product.b(k, 5) = 0;
  const std::vector<float> clean = product.multiplied();
  product.a(4, 99) = std::nanf("");
  const std::vector<float> found = product.multiplied();
  for (index_t i = 0; i < std::ssize(found); ++i) {
    const index_t row = i / product.sizes.n;
    ASSERT_EQ(clean[i] == 0, row == 2 || i % product.sizes.n == 5) << i;
    ASSERT_TRUE(row == 4 ? std::isnan(found[i]) : found[i] == clean[i]) << i;
  }
}

}  // namespace test::pairing_test

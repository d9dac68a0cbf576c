// These are among the back ends' tests so that they are compiled with the machine's own instructions.
#if defined(ANOMLET_TEST_CPU_PRECISIONS)
#include <anomlet/backend/cpu.hpp>
#include <anomlet/nn.hpp>
#include <numeric>

#include "support/gemm_operands.hpp"

namespace test::cpu_precision_test {
using namespace anomlet;
namespace host = anomlet::detail::host;

struct operands : gemm_operands {
  explicit operands(const gemm_shape& of) : gemm_operands{of} {}

  [[nodiscard]] std::vector<float> by(const host::gemm_method<float>& method) const {
    std::vector<float> out(sizes.m * sizes.n, 7);
    host::multiplier<float> products({&method, nullptr});
    host::packed_operand<float> packed;
    const host::product<float> work{
        sizes, {left.data(), sizes.k}, {right.data(), sizes.n}, nullptr, {out.data(), sizes.n}};
    products.pack(1, work, packed);
    products.multiply(1, work, packed);
    return out;
  }
  [[nodiscard]] std::vector<float> at(std::string_view precision_name) const {
    return by(*host::products_named<float>(precision_name).narrow);
  }

  double worst_error(std::string_view precision_name) { return worst_error_of(at(precision_name)); }
};

/// A block of a row or column, rounded as docs/design.md says, one number at a time.
struct rounded_block {
  std::vector<std::int64_t> integers;
  float unit;

  explicit rounded_block(const std::vector<float>& values) {
    float peak = 1e-30F;
    for (const float value : values) peak = std::max(peak, std::abs(value));
    double squares = 0;
    for (const float value : values) squares += std::pow(std::rint(value * (250 / peak)), 2);
    const float level = std::min(46'300.F * 250 / (std::sqrt(static_cast<float>(squares)) + 8), 16'383.F);
    for (const float value : values) integers.push_back(std::llrint(value * (level / peak)));
    unit = peak / level;
  }
};

std::vector<float> int16_by_definition(operands& product) {
  const auto [m, n, depth, batch, alpha, accumulate] = product.sizes;
  std::vector<float> out(m * n, accumulate ? 7 : 0);
  std::vector<float> weights(depth, 1e-30F);
  for (index_t i = 0; i < depth * n; ++i) weights[i / n] = std::max(weights[i / n], std::abs(product.right[i]));
  for (index_t first = 0; first < depth; first += 256) {
    const auto blocks = [&](index_t count, const auto& term) {
      std::vector<rounded_block> all;
      for (index_t i = 0; i < count; ++i) {
        std::vector<float> values;
        for (index_t k = first; k < std::min(depth, first + 256); ++k) values.push_back(term(i, k));
        all.emplace_back(values);
      }
      return all;
    };
    const auto rows = blocks(m, [&](index_t row, index_t k) { return product.a(row, k) * weights[k]; });
    const auto cols = blocks(n, [&](index_t col, index_t k) { return product.b(k, col) * (1 / weights[k]); });
    for (index_t i = 0; i < m * n; ++i) {
      const rounded_block& row = rows[i / n];
      const rounded_block& col = cols[i % n];
      const auto sum =
          std::inner_product(row.integers.begin(), row.integers.end(), col.integers.begin(), std::int64_t{0});
      const volatile float unfused = static_cast<float>(sum) * col.unit * (row.unit * static_cast<float>(alpha));
      out[i] += unfused;
    }
  }
  return out;
}

void expect_defined_bits(operands& product) {
  const std::vector<float> defined = int16_by_definition(product);
  EXPECT_EQ(product.by(host::method_of<host::int16_kernel<host::native_int16, false>>), defined);
  EXPECT_EQ(product.by(host::method_of<host::int16_kernel<host::portable_int16, true>>), defined);
  EXPECT_EQ(product.at("int16"), defined);
}

TEST(int16_product, has_the_bits_of_its_definition_with_every_kernel) {
  for (std::uint64_t seed = 0; seed < 16; ++seed) {
    SCOPED_TRACE(seed);
    operands product(gemm_shape{random_size(seed, 0, 1, 20), random_size(seed, 1, 32, seed == 3 ? 600 : 100),
                                random_size(seed, 2, 32, seed % 4 == 0 ? 600 : 80), 1, seed % 2 == 0 ? 1 : -0.3,
                                seed % 3 == 0});
    expect_defined_bits(product);
  }
}

// Equal rows and columns meet Cauchy-Schwarz's bound. A few equal entries have the largest integers, for the pairs'
// sums.
TEST(int16_product, cannot_overflow) {
  for (const index_t large : {1, 2, 7, 8, 9, 33, 255, 256}) {
    for (const float rest : {0.F, 0.0019F, 0.5F}) {
      SCOPED_TRACE(message(large, " of 1, and the rest ", rest));
      operands product(gemm_shape{2, 32, 256});
      for (index_t k = 0; k < 256; ++k) {
        product.a(1, k) = -(product.a(0, k) = product.b(k, 1) = k < large ? 1 : rest);
        product.b(k, 0) = 1;
      }
      expect_defined_bits(product);
    }
  }
}

constexpr std::array<std::pair<std::string_view, double>, 2> limits{{{"int16", 1e-4}, {"bfloat16", 2e-3}}};

TEST(narrow_product, does_not_depend_on_the_units_of_rows_or_channels) {
  for (const auto& [name, limit] : limits) {
    for (const float all : {1.F, 1e-12F, 1e12F}) {
      operands product(gemm_shape{9, 70, 300});
      const auto unit = [](std::uint64_t seed, index_t index) {
        return std::pow(10.F, static_cast<float>(random_size(seed, index, -7, 7)));
      };
      for (index_t k = 0; k < product.sizes.k; ++k) {
        for (index_t row = 0; row < product.sizes.m; ++row) product.a(row, k) *= all * unit(1, row) * unit(2, k);
        for (index_t col = 0; col < product.sizes.n; ++col) product.b(k, col) /= unit(2, k);
      }
      EXPECT_LE(product.worst_error(name), limit) << name << ' ' << all;
    }
  }
}

TEST(narrow_product, survives_one_huge_channel) {
  for (const auto& [name, limit] : limits) {
    const auto error_with = [precision_name = name](float input, float weight, float output) {
      operands product(gemm_shape{9, 70, 300});
      for (index_t row = 0; row < product.sizes.m; ++row) product.a(row, 5) = input;
      for (index_t col = 0; col < product.sizes.n; ++col) product.b(5, col) = weight * (col % 2 == 0 ? 1.F : -0.7F);
      for (index_t k = 0; k < product.sizes.k; ++k) product.b(k, 3) *= output;
      return product.worst_error(precision_name);
    };
    EXPECT_LE(error_with(1e9F, 0, 1), limit) << name << ": an input that is ignored";
    EXPECT_LE(error_with(1e9F, 1e-9F, 1), limit) << name << ": an input in other units";
    EXPECT_LE(error_with(1e9F, 1, 1), 4 * limit) << name << ": an input that outweighs the rest";
    EXPECT_LE(error_with(0, 1e9F, 1), limit) << name << ": the weights of a dead input";
    EXPECT_LE(error_with(1, 1, 1e9F), 5e-3) << name << ": an output";
  }
}

TEST(narrow_product, keeps_zeros_exact_and_what_is_not_finite_in_its_row) {
  for (const auto& [name, limit] : limits) {
    operands product(gemm_shape{9, 64, 100});
    for (index_t k = 0; k < product.sizes.k; ++k) product.a(2, k) = product.b(k, 5) = 0;
    const std::vector<float> clean = product.at(name);
    product.a(4, 99) = std::bit_cast<float>(0x7FFFFFFF);  // a NaN that rounding up would turn into 0
    product.a(6, 0) = INFINITY;
    const std::vector<float> found = product.at(name);
    for (index_t i = 0; i < std::ssize(found); ++i) {
      const index_t row = i / product.sizes.n;
      ASSERT_EQ(clean[i] == 0, row == 2 || i % product.sizes.n == 5) << name << ' ' << i;
      ASSERT_TRUE(row == 4 || row == 6 ? !std::isfinite(found[i]) : found[i] == clean[i]) << name << ' ' << i;
    }
    std::ranges::fill(product.left, 0);
    std::ranges::fill(product.right, 0);
    EXPECT_EQ(product.at(name), std::vector<float>(found.size())) << name;
  }
}

TEST(narrow_product, stays_finite_at_the_ends_of_the_range) {
  for (const auto& [name, limit] : limits) {
    operands product(gemm_shape{3, 32, 64});
    for (index_t k = 0; k < 64; ++k) product.a(0, k) *= 1e36F, product.a(1, k) *= 1e-29F;
    EXPECT_LE(product.worst_error(name), 2 * limit) << name;
    for (index_t k = 0; k < 64; ++k) product.a(2, k) *= 1e-37F;
    const std::vector<float> found = product.at(name);
    for (index_t col = 0; col < 32; ++col) EXPECT_LE(std::abs(found[64 + col]), 1e-35F) << name;
  }
}

TEST(bfloat16_product, rounds_to_the_nearest_with_ties_to_even) {
  operands product(gemm_shape{4, 32, 32});
  std::ranges::fill(product.left, 0);
  std::ranges::fill(product.right, 1);
  constexpr float step = 1.F / 128;
  const std::array given{1 + step / 2, 1 + 3 * step / 2, 1 + 0.51F * step, -1 - 0.49F * step};
  for (index_t row = 0; row < 4; ++row) product.a(row, 9 * row) = given[row];
  const std::vector<float> found = product.at("bfloat16");
  EXPECT_EQ((std::array{found[0], found[32], found[64], found[96]}), (std::array{1.F, 1 + 2 * step, 1 + step, -1.F}));
}

TEST(narrow_product, has_the_same_bits_however_it_is_laid_out_or_shared) {
  for (std::uint64_t seed = 0; seed < 9; ++seed) {
    const gemm_shape sizes{random_size(seed, 0, 48, seed == 1 ? 500 : 110),
                           seed == 8 ? 2100 : random_size(seed, 1, 32, 90),
                           seed == 8 ? 520 : random_size(seed, 2, 32, 560), seed == 8 ? 1 : random_size(seed, 3, 1, 3)};
    const auto [m, n, k, batch, alpha, accumulate] = sizes;
    const std::vector<float> a = random_values<float>(batch * m * k, seed);
    const std::vector<float> b = random_values<float>(batch * k * n, seed + 50);
    const batched_matrix<const float> left{a.data(), seed % 2 == 1 ? m : k, m * k, seed % 2 == 1};
    const batched_matrix<const float> right{b.data(), seed % 4 > 1 ? k : n, k * n, seed % 4 > 1};
    const auto multiplied = [&](cpu<float> device, bool pack_first) {
      std::vector<float> out(batch * m * n);
      cpu<float>::packed packed;
      if (pack_first) device.pack(sizes, right, packed);
      pack_first ? device.gemm(sizes, left, packed, {out.data(), n, m * n})
                 : device.gemm(sizes, left, right, {out.data(), n, m * n});
      return out;
    };
    const std::vector<float> exact = multiplied(cpu<float>(1), false);
    for (const auto& [name, limit] : limits) {
      const std::vector<float> found = multiplied({1, name}, false);
      const double error = relative_error(found, std::vector<double>(exact.begin(), exact.end()));
      EXPECT_TRUE(error > limit / 10 && error < 2 * limit) << name << ' ' << seed << ": " << error;
      EXPECT_EQ(multiplied({2, name}, false), found) << name << ' ' << seed;
      EXPECT_EQ(multiplied({3, name}, true), found) << name << ' ' << seed;
    }
  }
}

template <class Device>
std::vector<float> through_a_layer(Device device) {
  nn::initialiser init(0);
  const nn::linear<Device> layer(init, 64, 48);
  inference<Device> ctx(std::move(device));
  const auto x = ctx.upload(random_values<float>(index_t{5} * 64, 1), shape{5, 64});
  std::vector<float> first = layer(ctx, x).read();
  EXPECT_EQ(layer(ctx, x).read(), first);
  return first;
}

TEST(cpu_precision, is_the_same_by_type_by_name_and_after_a_fork) {
  const std::vector<float> by_type = through_a_layer(cpu<float, precision::int16>());
  EXPECT_NE(by_type, through_a_layer(cpu<float>()));
  EXPECT_EQ(by_type, through_a_layer(make_device<cpu<float>>(1, "int16")));
  EXPECT_EQ(by_type, through_a_layer(fork_device(cpu<float>(2, "int16"))));
  EXPECT_EQ(through_a_layer(make_device<cpu<float>>(1, "")), through_a_layer(cpu<float>(1, "float32")));
  EXPECT_FALSE(tuning_of(cpu<float>(1, "bfloat16")).exact_products);
  EXPECT_THROW(cpu<float>(1, "tf32"), error);
  EXPECT_THROW(cpu<double>(1, "int16"), error);
}

}  // namespace test::cpu_precision_test
#endif

#pragma once

#include <anomlet/core/gemm.hpp>

#include "support/numbers.hpp"

namespace test {

/// The row-major operands of one matrix product, random unless they are given.
struct gemm_operands {
  anomlet::gemm_shape sizes;
  std::vector<float> left = random_values<float>(sizes.m * sizes.k, 1);
  std::vector<float> right = random_values<float>(sizes.k * sizes.n, 2);

  float& a(index_t row, index_t k) { return left[row * sizes.k + k]; }
  float& b(index_t k, index_t col) { return right[k * sizes.n + col]; }

  /// The largest error of any result, as a share of the sum of its own terms' sizes.
  double worst_error_of(const std::vector<float>& found) {
    double worst = 0;
    for (index_t i = 0; i < std::ssize(found); ++i) {
      double exact = 0;
      double bound = 0;
      for (index_t k = 0; k < sizes.k; ++k) {
        const double term = static_cast<double>(a(i / sizes.n, k)) * b(k, i % sizes.n);
        exact += term;
        bound += std::abs(term);
      }
      const double error = std::abs(found[i] - exact);
      if (!(error <= worst * bound)) worst = std::isnan(error) ? INFINITY : error / bound;
    }
    return worst;
  }
};

}  // namespace test

#pragma once

#include <anomlet/backend/portable/device.hpp>
#include <cstring>

namespace extending {

using namespace anomlet;

struct heap {
  static void* allocate(std::size_t bytes) { return ::operator new(bytes); }
  static void release(void* memory) { ::operator delete(memory); }
  static void upload(void* to, const void* from, std::size_t bytes) {
    if (bytes > 0) std::memcpy(to, from, bytes);
  }
  static void download(void* to, const void* from, std::size_t bytes) { upload(to, from, bytes); }
};

/// One value at a time, in double.
struct plain_driver : heap {
  using scalar = double;
  using factor = double;  // what products round their factors to
  using memory = heap;
  using cursor = portable::cursor<double, 1>;
  static constexpr bool host_accessible = false;
  static constexpr backend_tuning tuning{
      .band_width = 256, .training_run = 256, .inference_run = 256, .attention_tile = 1 << 16, .exact_products = true};

  static void for_each(index_t rows, index_t cols, const auto& kernel) {
    for (index_t i = 0; i < rows * cols; ++i) kernel(cursor::at(i / cols, i % cols, cols));
  }

  static void reduce_rows(double* out, index_t rows, index_t cols, const auto& value, auto combine, double identity) {
    std::fill_n(out, rows, identity);
    for_each(rows, cols, [&](const cursor& at) { out[at.row] = at.fold(combine, out[at.row], value(at)); });
  }

  /// c = alpha a b + beta c, column-major. With a beta of 0, c may hold anything.
  static void blas(const portable::blas_call& call, double alpha, const double* a, const double* b, double beta,
                   double* c) {
    for (index_t entry = 0; entry < call.batch; ++entry) {
      for (index_t n = 0; n < call.c.rows * call.c.cols; ++n) {
        const index_t row = n % call.c.rows;
        const index_t col = n / call.c.rows;
        double sum = 0;
        for (index_t k = 0; k < call.depth(); ++k)
          sum += a[call.a.place(entry, row, k)] * b[call.b.place(entry, k, col)];
        double& out = c[call.c.place(entry, row, col)];
        out = alpha * sum + (beta == 0 ? 0 : beta * out);
      }
    }
  }
};

using plain = portable::device<plain_driver>;
static_assert(backend<plain>);

}  // namespace extending

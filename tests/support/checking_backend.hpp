#pragma once

#include <anomlet/backend/cpu/memory.hpp>
#include <anomlet/backend/portable/device.hpp>
#include <cstring>

namespace test {

using anomlet::index_t;

/// Runs the GPU back end's portable half on the host, for what the GPU simulator cannot give: float64, tiny tuning
/// sizes, and no need of nvcc. New tensors start as NaN, and launches visit their rows backwards.
template <class T, int Lanes>
class checking_driver : public anomlet::host_memory {
  using cursor = anomlet::portable::cursor<T, Lanes>;

 public:
  using scalar = T;
  using factor = T;
  using memory = anomlet::host_memory;
  using staging = anomlet::host_memory;
  static constexpr bool host_accessible = false;
  // Tiny, so that small tests cross the edges of bands and runs.
  static constexpr anomlet::backend_tuning tuning{
      .band_width = 12, .training_run = 100, .inference_run = 20, .attention_tile = 1500, .exact_products = true};

  static std::size_t free_bytes() { return std::size_t{4} << 30U; }

  template <class Element>
  void poison(Element* data, index_t count) {
    std::memset(data, 0xFF, static_cast<std::size_t>(count) * sizeof(Element));
  }

  template <class Kernel>
  void for_each(index_t rows, index_t cols, const Kernel& kernel) {
    static_assert(std::is_trivially_copyable_v<Kernel> && sizeof(Kernel) <= 4096, "a GPU could not take this kernel");
    for (index_t row = rows; row-- > 0;) {
      for (index_t col = 0; col < cols; col += Lanes) kernel(cursor::at(row, col, cols));
    }
  }

  template <class F, class Combine>
  void reduce_rows(T* out, index_t rows, index_t cols, const F& value, Combine combine, T identity) {
    for (index_t row = 0; row < rows; ++row) {
      double total = identity;
      for (index_t col = 0; col < cols; col += Lanes) {
        const cursor at = cursor::at(row, col, cols);
        total = combine(total, static_cast<double>(at.fold(combine, identity, value(at))));
      }
      out[row] = static_cast<T>(total);
    }
  }

  void blas(const anomlet::portable::blas_call& call, T alpha, const T* a, const T* b, T beta, T* c) {
    for (index_t n = 0; n < call.batch * call.c.rows * call.c.cols; ++n) {
      const index_t entry = n / call.c.rows / call.c.cols;
      const index_t i = n % call.c.rows;
      const index_t j = n / call.c.rows % call.c.cols;
      T sum = 0;
      for (index_t k = 0; k < call.depth(); ++k) sum += a[call.a.place(entry, i, k)] * b[call.b.place(entry, k, j)];
      T& out = c[call.c.place(entry, i, j)];
      out = alpha * sum + (beta == 0 ? 0 : beta * out);
    }
  }
};

template <class T, int Lanes>
using checking = anomlet::portable::device<checking_driver<T, Lanes>>;

}  // namespace test

#pragma once

#include <anomlet/backend/cpu/gemm.hpp>
#include <anomlet/backend/cpu/top_k.hpp>
#include <anomlet/core/backend.hpp>

namespace anomlet {

/// The CPU back end: Eigen's SIMD packets on OpenMP threads. Sums run in an order that depends on shapes alone, so a
/// seed gives the same bits at any thread count.
template <std::floating_point T = float>
class cpu : public cpu_detail::host_memory {
 public:
  using scalar = T;
  using packed = typename cpu_detail::gemm_engine<T>::packed;
  using staging = cpu_detail::host_memory;
  static constexpr bool host_accessible = true;
  static constexpr backend_tuning tuning{
      .band_width = 256, .training_run = 1536, .inference_run = 384, .attention_tile = 1 << 18, .exact_products = true};

  /// 0 threads means OpenMP's default.
  explicit cpu(int threads) : threads_(threads > 0 ? threads : cpu_detail::default_threads()) {
    require(threads >= 0 && threads <= max_threads, "cpu: ", threads, " threads; the limit is ", max_threads);
  }
  cpu() : cpu(0) {}

  [[nodiscard]] int threads() const { return threads_; }

  /// `body` must not throw.
  void for_each_thread(const auto& body) const {
    cpu_detail::parallel_for(threads_, threads_, [&](index_t task, int) { body(static_cast<std::size_t>(task)); });
  }

  template <class Kernel>
  [[gnu::noinline]] void for_each(index_t rows, index_t cols, const Kernel& kernel) const {
    const index_t parts = ceil_div(cols, task_size);
    share_rows(rows, cols, parts, [&](index_t first, index_t last, index_t part) {
      const Kernel local = kernel;  // no store can alias a local copy, so its fields stay in registers
      const index_t end = std::min(cols, (part + 1) * task_size);
      for (index_t row = first; row < last; ++row) cpu_detail::sweep<T>(row, part * task_size, end, local);
    });
  }

  template <formula::expression F>
  [[gnu::noinline]] void sum_rows(T* out, index_t rows, index_t cols, const F& value) const {
    share_rows(rows, cols, 1, [&](index_t first, index_t last, index_t) {
      const F local = value;
      for (index_t row = first; row < last; ++row) {
        double total = 0;
        for (index_t col = 0; col < cols; col += run_length * cpu_detail::simd<T>::lanes) {
          cpu_detail::simd<T> sum = T{0};
          cpu_detail::sweep<T>(row, col, std::min(cols, col + run_length * cpu_detail::simd<T>::lanes),
                               [&](const auto& at) { sum = sum + at.inside(local(at)); });
          total += static_cast<double>(sum.sum());
        }
        out[row] = static_cast<T>(total);
      }
    });
  }

  template <formula::expression F>
  [[gnu::noinline]] void max_rows(T* out, index_t rows, index_t cols, const F& value) const {
    share_rows(rows, cols, 1, [&](index_t first, index_t last, index_t) {
      const F local = value;
      for (index_t row = first; row < last; ++row) {
        cpu_detail::simd<T> most = -std::numeric_limits<T>::infinity();
        cpu_detail::sweep<T>(row, 0, cols, [&](const auto& at) { most = max(most, at.inside(local(at), most)); });
        out[row] = most.largest();
      }
    });
  }

  template <formula::expression F>
  [[gnu::noinline]] void sum_columns(T* out, index_t rows, index_t cols, const F& value) {
    const index_t runs = ceil_div(rows, run_length);
    const index_t stride = round_up(cols, cpu_detail::simd<T>::lanes);
    T* const partial = partial_sums_.reserve(static_cast<std::size_t>(runs * stride));
    cpu_detail::parallel_for(rows * cols > task_size ? threads_ : 1, runs, [&](index_t run, int) {
      const F local = value;
      T* const sums = partial + run * stride;
      std::fill_n(sums, stride, T{0});
      for (index_t row = run * run_length; row < std::min(rows, (run + 1) * run_length); ++row) {
        cpu_detail::sweep<T>(row, 0, cols, [&](const auto& at) {
          (cpu_detail::simd<T>::load(sums + at.col) + local(at)).store(sums + at.col);
        });
      }
    });
    add_pairwise({partial, runs, cols, stride}, out);
  }

  void gemm(const product& sizes, matrices<const T> left, matrices<const T> right, matrices<T> out) {
    products_.multiply(threads_, sizes, left, right, nullptr, out);
  }
  void gemm(const product& sizes, matrices<const T> left, const packed& right, matrices<T> out) {
    products_.multiply(threads_, sizes, left, {}, right.data(), out);
  }
  void pack(const product& sizes, matrices<const T> right, packed& into) const {
    products_.pack(threads_, sizes, right, into);
  }

  void top_k(view<const T> keys, const position_t* lengths, view<position_t> picks) const {
    share_rows(keys.rows, keys.cols, 1, [&](index_t first, index_t last, index_t) {
      for (index_t row = first; row < last; ++row) {
        const index_t length = lengths ? std::clamp<index_t>(lengths[row], 0, keys.cols) : keys.cols;
        cpu_detail::pick_largest(keys[row], static_cast<position_t>(length),
                                 {picks[row], static_cast<std::size_t>(picks.cols)});
      }
    });
  }

 private:
  static constexpr int max_threads = 1024;
  static constexpr index_t task_size = 16384;  // elements
  static constexpr index_t run_length = 64;    // terms in one running sum, which bounds its rounding error

  /// Calls `body(first row, last row, part)` for each of `parts` parts of each band of rows.
  template <class Body>
  void share_rows(index_t rows, index_t cols, index_t parts, const Body& body) const {
    const index_t band = std::max<index_t>(1, task_size / round_up(std::max<index_t>(cols, 1), 16));
    cpu_detail::parallel_for(threads_, ceil_div(rows, band) * parts, [&](index_t task, int) {
      const index_t first = task / parts * band;
      body(first, std::min(rows, first + band), task % parts);
    });
  }

  static void add_pairwise(view<T> partial, T* out) {
    const cpu_detail::flush_denormals mode;
    for (index_t gap = 1; gap < partial.rows; gap *= 2) {
      for (index_t row = 0; row + gap < partial.rows; row += 2 * gap) {
        std::transform(partial[row], partial[row] + partial.cols, partial[row + gap], partial[row], std::plus{});
      }
    }
    partial.rows > 0 ? std::copy_n(partial[0], partial.cols, out) : std::fill_n(out, partial.cols, T{0});
  }

  int threads_;
  cpu_detail::gemm_engine<T> products_;
  buffer<cpu_detail::host_memory, T> partial_sums_;
};

}  // namespace anomlet

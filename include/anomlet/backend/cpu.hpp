#pragma once

#include <anomlet/backend/cpu/detail/gemm/multiplier.hpp>
#include <anomlet/backend/cpu/detail/row_steps.hpp>
#include <anomlet/backend/cpu/detail/top_k.hpp>
#include <anomlet/backend/cpu/memory.hpp>
#include <anomlet/core/backend.hpp>

namespace anomlet {

/// The CPU back end: SIMD kernels on Eigen's packets, shared among threads. It models `threaded_backend`.
///
/// The order of every sum depends on shapes alone, so one build gives the same bits from a seed at any thread count.
/// The instruction set is the one that the compiler's flags allow. The calling thread works too, and borrows the
/// others from one pool, or from `set_executor`. On x86, kernels treat denormal numbers as zero, and the caller's
/// floating-point mode is restored afterwards.
///
/// Each call has finished when it returns. A device owns scratch memory, so it can be moved but not copied, and one
/// thread at a time may use it; different devices can work at the same time. The `backend` concept states what the
/// primitives do.
///
/// \tparam T The scalar type: `float` or `double`.
/// \tparam Precision How the operands of matrix products are rounded. With `float`, `precision::int16` is up to twice
/// as fast as the default, and so is `precision::bfloat16` where the processor has AVX-512 BF16. Products too small to
/// gain are not rounded.
///
/// \code
/// using B = cpu<float>;
/// inference<B> on_all_threads;
/// inference<B> on_two_threads{B(2)};
/// inference<cpu<float, precision::int16>> faster;
/// \endcode
template <std::floating_point T = float, precision::cpu_policy<T> Precision = precision::float32>
class cpu : public host_memory {
 public:
  /// The number type of tensors.
  using scalar = T;
  /// A right operand that `pack` has rearranged.
  using packed = detail::host::packed_operand<T>;
  /// The memory in which batches are put together.
  using staging = host_memory;
  /// The host can read and write tensors in place.
  static constexpr bool host_accessible = true;
  /// Block sizes that fit a core's cache, and the methods that suit `Precision`.
  static constexpr backend_tuning tuning = detail::host::tuning_at<T, Precision>;

  /// Makes a device.
  ///
  /// \param threads The most threads that share a large operation. 0 means the environment's `OMP_NUM_THREADS`, or else
  /// the number of cores that the process's affinity mask and control group allow.
  /// \throws error If `threads` is negative or above 1024.
  explicit cpu(int threads) : cpu(detail::host::products_at<T, Precision>(), threads) {}
  /// Makes a device with the default number of threads.
  cpu() : cpu(0) {}
  /// Makes a device whose precision is chosen while the program runs, in place of `Precision`. One compiled model then
  /// serves all three, which is how `--precision` works.
  ///
  /// \param threads As above.
  /// \param precision_name "float32", "int16" or "bfloat16".
  /// \throws error If there is no such precision, or `threads` is out of range.
  cpu(int threads, std::string_view precision_name) : cpu(detail::host::products_named<T>(precision_name), threads) {}

  /// Makes another device of this one's precision; see `fork_device`.
  [[nodiscard]] cpu with_threads(int threads) const { return {multiplier_.products(), threads}; }

  /// `tuning`, for this device's precision; see `tuning_of`.
  [[nodiscard]] backend_tuning current_tuning() const { return *multiplier_.products().tuning; }

  /// The number of threads.
  [[nodiscard]] int threads() const { return threads_; }

  /// Calls `body(i)` for each `i` below `threads()`, in parallel, and waits for all. `body` must not throw.
  void for_each_thread(const auto& body) const {
    detail::host::parallel_for(threads_, threads_, [&](index_t task, int) { body(static_cast<std::size_t>(task)); });
  }

  /// Calls `kernel(at)` with cursors that cover a `[rows, cols]` matrix.
  template <class Kernel>
  void for_each(index_t rows, index_t cols, const Kernel& kernel) const {
    share_tiles(rows, cols, &kernel, [](const void* shared, const tile& part) {
      const Kernel local = *static_cast<const Kernel*>(shared);  // no store can alias it, so it stays in registers
      const auto [first_row, last_row, first_col, last_col] = part;
      for (index_t row = first_row; row < last_row; ++row) detail::host::sweep<T>(row, first_col, last_col, local);
    });
  }

  /// Takes each band of rows through all of `steps` while it is in the cache; see `anomlet::by_rows`.
  template <class... Steps>
  [[gnu::noinline]] void by_rows(index_t rows, index_t cols, const Steps&... steps) {
    constexpr index_t column_steps = (0 + ... + (formula::sums_columns<Steps> ? 1 : 0));
    const index_t runs = ceil_div(rows, detail::host::run_length);
    const index_t stride = round_up(cols, detail::host::simd<T>::lanes);
    T* spare = partial_sums_.reserve(static_cast<std::size_t>(column_steps * runs * stride));
    // A step that sums columns gets a row of partial sums for each run of rows, which `finish` then adds up.
    const auto with_scratch = [&]<class Step>(const Step& step) {
      if constexpr (formula::sums_columns<Step>) {
        return detail::host::column_runs<T, decltype(step.value)>{
            step, {std::exchange(spare, spare + runs * stride), runs, cols, stride}};
      } else {
        return step;
      }
    };
    const index_t band = column_steps > 0 ? detail::host::run_length : band_for(rows, cols);

    [&](const auto&... prepared) {
      share_rows(
          rows, band, 1,
          [&](index_t first, index_t last, index_t) { (detail::host::run_rows<T>(prepared, first, last, cols), ...); },
          rows * cols > task_size);
      (finish(prepared), ...);
    }(with_scratch(steps)...);
  }

  /// Writes the sum of each row of `value` to `out[rows]`.
  void sum_rows(T* out, index_t rows, index_t cols, const formula::expression auto& value) {
    by_rows(rows, cols, formula::sum_into(out, value));
  }
  /// Writes the maximum of each row of `value` to `out[rows]`.
  void max_rows(T* out, index_t rows, index_t cols, const formula::expression auto& value) {
    by_rows(rows, cols, formula::max_into(out, value));
  }
  /// Writes the sum of each column of `value` to `out[cols]`.
  void sum_columns(T* out, index_t rows, index_t cols, const formula::expression auto& value) {
    by_rows(rows, cols, formula::sum_columns_into(out, value));
  }

  /// Computes the batch of matrix products that `sizes` describes.
  void gemm(const gemm_shape& sizes, batched_matrix<const T> left, batched_matrix<const T> right, batched_matrix<T> out,
            gemm_epilogue<T> epilogue = {});
  /// Computes the batch of matrix products that `sizes` describes, with a right operand from `pack`.
  void gemm(const gemm_shape& sizes, batched_matrix<const T> left, const packed& right, batched_matrix<T> out,
            gemm_epilogue<T> epilogue = {});
  /// Copies `right` to `into` in the order in which products read it, so that later ones need not.
  void pack(const gemm_shape& sizes, batched_matrix<const T> right, packed& into);

  /// Writes the indices of the best of each row of `keys` to `picks`. `lengths` may be null.
  void top_k(view<const T> keys, const position_t* lengths, view<position_t> picks) const {
    share_rows(keys.rows, band_for(keys.rows, 2 * keys.cols + 32 * picks.cols), 1,
               [&](index_t first, index_t last, index_t) {
                 for (index_t row = first; row < last; ++row) {
                   const index_t length = lengths ? std::clamp<index_t>(lengths[row], 0, keys.cols) : keys.cols;
                   detail::host::pick_largest(keys[row], static_cast<position_t>(length),
                                              {picks[row], static_cast<std::size_t>(picks.cols)});
                 }
               });
  }

 private:
  static constexpr int max_threads = 1024;
  static constexpr index_t task_size = 16384;  // about how many elements a thread takes at a time

  /// How many rows make one task. If there is more than one task, their number is rounded up to a multiple of the
  /// thread count, so that the threads finish together.
  [[nodiscard]] index_t band_for(index_t rows, index_t cols) const {
    const index_t tasks = ceil_div(rows * round_up(cols, 16), task_size);
    return std::max<index_t>(1, tasks > 1 ? ceil_div(rows, round_up(tasks, threads_)) : rows);
  }

  /// Cuts the rows into bands of `band` rows, and each band into `parts` parts, and calls `body(first, last, part)` for
  /// each in parallel. The band is the rows [first, last).
  template <class Body>
  void share_rows(index_t rows, index_t band, index_t parts, const Body& body, bool threaded = true) const {
    detail::host::parallel_for(threaded ? threads_ : 1, ceil_div(rows, band) * parts, [&](index_t task, int) {
      const index_t first = task / parts * band;
      body(first, std::min(rows, first + band), task % parts);
    });
  }

  struct tile {
    index_t first_row, last_row, first_col, last_col;
  };

  /// A model has scores of kernels, so all that they have in common is compiled once, here.
  [[gnu::noinline]] void share_tiles(index_t rows, index_t cols, const void* kernel,
                                     void (*run)(const void*, const tile&)) const {
    share_rows(rows, band_for(rows, cols), ceil_div(cols, task_size), [&](index_t first, index_t last, index_t part) {
      run(kernel, {first, last, part * task_size, std::min(cols, (part + 1) * task_size)});
    });
  }

  /// Adds up the partial sums of a step that sums columns. Other steps need nothing more.
  static void finish(const auto& step) {
    if constexpr (requires { step.partial; }) detail::host::add_pairwise(step.partial, step.out);
  }

  /// The bias that a product should start from. One that accumulates starts from `out`, so the bias is added to that.
  const T* bias_for(const gemm_shape& sizes, batched_matrix<T> out, const T* bias) {
    if (!bias || !sizes.accumulate) return bias;
    const view<T> sums{out.data, sizes.m, sizes.n, out.row_stride};
    assign(*this, sums, formula::each(sums) + formula::per_column(bias));
    return nullptr;
  }

  cpu(detail::host::product_choice<T> products, int threads)
      : threads_(threads > 0 ? threads
                             : static_cast<int>(std::min<long>(detail::host::default_threads(), max_threads))),
        multiplier_(products) {
    require(threads >= 0 && threads <= max_threads, "cpu: ", threads, " threads; the limit is ", max_threads);
  }

  int threads_;
  detail::host::multiplier<T> multiplier_;
  buffer<host_memory, T> partial_sums_;
};

// The products are slow to compile, so they are defined outside the class, where a build can instantiate them once.
template <std::floating_point T, precision::cpu_policy<T> Precision>
void cpu<T, Precision>::gemm(const gemm_shape& sizes, batched_matrix<const T> left, batched_matrix<const T> right,
                             batched_matrix<T> out, gemm_epilogue<T> epilogue) {
  multiplier_.multiply(threads_, {sizes, left, right, nullptr, out, bias_for(sizes, out, epilogue.bias)});
  if (epilogue.right_sums)
    sum_columns(epilogue.right_sums, sizes.k, sizes.n,
                formula::each(view<const T>{right.data, sizes.k, sizes.n, right.row_stride}));
}

template <std::floating_point T, precision::cpu_policy<T> Precision>
void cpu<T, Precision>::gemm(const gemm_shape& sizes, batched_matrix<const T> left, const packed& right,
                             batched_matrix<T> out, gemm_epilogue<T> epilogue) {
  require(!epilogue.right_sums, "gemm: the columns of a packed operand cannot be summed");
  multiplier_.multiply(threads_, {sizes, left, {}, nullptr, out, bias_for(sizes, out, epilogue.bias)}, right);
}

template <std::floating_point T, precision::cpu_policy<T> Precision>
void cpu<T, Precision>::pack(const gemm_shape& sizes, batched_matrix<const T> right, packed& into) {
  multiplier_.pack(threads_, {sizes, {}, right, nullptr, {}}, into);
}

}  // namespace anomlet

#pragma once

#include <anomlet/backend/cuda/detail/blas.hpp>
#include <anomlet/backend/cuda/detail/queue.hpp>
#include <anomlet/backend/cuda/detail/row_steps.hpp>
#include <anomlet/backend/portable/detail/scratch.hpp>
#include <anomlet/core/backend.hpp>
#include <bit>
#include <limits>
#include <tuple>

namespace anomlet::detail::gpu {

/// What `portable::device` needs from CUDA: kernel launches, cuBLASLt and graphs, all on one stream.
template <precision::policy Precision>
class driver : public queue {
 public:
  using scalar = float;
  using factor = typename cublas_types<Precision>::factor;
  using memory = device_memory;
  using staging = pinned_memory;
  static constexpr bool host_accessible = false;
  static constexpr backend_tuning tuning{
      .band_width = 4096,
      .training_run = 16384,
      .inference_run = 16384,
      .attention_tile = 1 << 25,
      .exact_products = Precision::exact,
      // cuBLASLt may pick another algorithm for a packed operand, whose rows are aligned.
      .always_pack = true,
      // Without tensor cores, products cost more than passes over memory.
      .retain_transforms = !Precision::exact,
      .retain_attention = true,
      .dense_mix_length = Precision::exact ? 0 : 512};

  using queue::queue;

  template <class Kernel>
  void for_each(index_t rows, index_t cols, const Kernel& kernel) {
    if (rows * cols == 0) return;
    const index_t cursors = ceil_div(cols, cursor::width);
    const unsigned across = std::bit_ceil(static_cast<unsigned>(std::min<index_t>(cursors, block_size)));
    const dim3 block(across, block_size / across);
    const dim3 grid(blocks(ceil_div(rows, block.y)), blocks(std::min<index_t>(ceil_div(cursors, across), 65535)));
    launch(visit_each<Kernel>, grid, block, rows, cols, kernel);
  }

  /// Runs all the steps in one launch. Sums of the columns of many rows take a second one.
  template <class... Steps>
  void by_rows(index_t rows, index_t cols, const Steps&... steps) {
    const index_t bands = ceil_div(rows, row_block(cols).y);
    if constexpr (column_steps<Steps...> == 0) {
      launch_row_steps(bands, rows, cols, steps...);
    } else if constexpr (column_steps<Steps...> == sizeof...(Steps)) {
      const auto run = [&](const auto&... sums) { launch_column_sums(rows, cols, sums...); };
      with_partial_sums(column_launch(rows, cols).grid.y, cols, run, steps...);
    } else {
      const index_t count = std::min(bands, most_partial_sums);
      const auto run = [&](const auto&... prepared) { launch_row_steps(count, rows, cols, prepared...); };
      with_partial_sums(count, cols, run, steps...);
    }
  }

  template <class Out>
  bool try_blas(const portable::blas_call& call, float alpha, const factor* a, const factor* b, float beta, Out* c,
                gemm_epilogue<float> epilogue) {
    bool done = false;
    enqueue([&](cudaStream_t on) { done = products_.try_multiply(on, call, alpha, a, b, beta, c, epilogue); });
    return done;
  }

 private:
  template <class... Steps>
  static constexpr index_t column_steps = (0 + ... + (formula::sums_columns<Steps> ? 1 : 0));

  /// Calls `run` with the steps, having given each that sums columns `shares` rows of partial sums. Then adds those up.
  template <class Run, class... Steps>
  void with_partial_sums(index_t shares, index_t cols, const Run& run, const Steps&... steps) {
    const gpu_scope scope = make_current();
    const index_t stride = round_up(cols, cursor::width);
    float* next = shares == 1 ? nullptr : partial_sums_.reserve(column_steps<Steps...> * shares * stride);
    std::array<partial_sums<formula::elements<float>>, column_steps<Steps...>> totals;
    auto total = totals.begin();
    const auto prepare = [&]<class Step>(const Step& step) {
      if constexpr (formula::sums_columns<Step>) {
        const view<float> partial{next ? std::exchange(next, next + shares * stride) : step.out, shares, cols, stride};
        *total++ = {{step.out, 1, cols, stride}, formula::each(partial)};
        return partial_sums<decltype(step.value)>{partial, step.value};
      } else {
        return step;
      }
    };
    std::apply(run, std::tuple{prepare(steps)...});
    if (shares != 1) std::apply([&](const auto&... sums) { launch_column_sums(shares, cols, sums...); }, totals);
  }

  template <class... F>
  void launch_column_sums(index_t rows, index_t cols, const partial_sums<F>&... sums) {
    const column_launch sizes(rows, cols);
    launch(sum_each_column<F...>, sizes.grid, sizes.block, rows, cols, sums...);
  }

  template <class... Steps>
  void launch_row_steps(index_t count, index_t rows, index_t cols, const Steps&... steps) {
    if (count > 0) launch(run_row_steps<Steps...>, blocks(count), row_block(cols), rows, cols, steps...);
  }

  template <class... Parameters>
  void launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, std::type_identity_t<Parameters>... arguments) {
    void* addresses[] = {&arguments...};
    enqueue(
        [&](cudaStream_t on) { check(cudaLaunchKernel(kernel, grid, block, addresses, 0, on), "launch a kernel"); });
  }

  static unsigned blocks(index_t count) {
    require(count <= std::numeric_limits<int>::max(), "a launch of ", count, " blocks is beyond CUDA's limit");
    return static_cast<unsigned>(count);
  }

  blas_engine<Precision> products_ = made_on(*this, [] { return blas_engine<Precision>(); });
  portable::detail::scratch<device_memory, float> partial_sums_;
};

}  // namespace anomlet::detail::gpu

#pragma once

#include <anomlet/backend/cuda/detail/blas.hpp>
#include <anomlet/backend/cuda/detail/kernels.hpp>
#include <anomlet/backend/cuda/detail/queue.hpp>
#include <anomlet/core/backend.hpp>
#include <bit>
#include <limits>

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
  static constexpr backend_tuning tuning{.band_width = 4096,
                                         .training_run = 16384,
                                         .inference_run = 16384,
                                         .attention_tile = 1 << 25,
                                         .exact_products = Precision::exact};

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

  template <formula::expression F, class Combine>
  void reduce_rows(float* out, index_t rows, index_t cols, const F& value, Combine combine, float identity) {
    if (rows == 0) return;
    if (cols <= 512) {
      launch(reduce_each_row<32, F, Combine>, blocks(rows), 32, out, cols, value, combine, identity);
    } else {
      launch(reduce_each_row<block_size, F, Combine>, blocks(rows), block_size, out, cols, value, combine, identity);
    }
  }

  void blas(const portable::blas_call& call, float alpha, const factor* a, const factor* b, float beta, float* c) {
    enqueue([&](cudaStream_t on) { products_.multiply(on, call, alpha, a, b, beta, c); });
  }

 private:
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
};

}  // namespace anomlet::detail::gpu

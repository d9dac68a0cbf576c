#pragma once

#include <algorithm>
#include <anomlet/backend/cpu/simd.hpp>
#include <anomlet/core/product.hpp>

namespace anomlet::cpu_detail {

inline constexpr index_t cache_line = 64;

/// The innermost step of a matrix product: a block of the result that stays in vector registers.
template <class T>
struct gemm_tile {
  using packet = simd<T>;
  static constexpr index_t lanes = packet::lanes;
#if defined(EIGEN_VECTORIZE_AVX512) || defined(__aarch64__)
  static constexpr index_t width = 4;  // in packets; these have 32 registers
#else
  static constexpr index_t width = 2;
#endif
  static constexpr index_t max_rows = 6;
  static constexpr index_t max_cols = width * lanes;

  const T* left;
  index_t left_row_step;
  index_t left_depth_step;
  const T* panel;  // [depth, max_cols], zero-padded
  T* out;
  index_t out_stride;
  index_t rows;
  index_t cols;
  index_t depth;
  T scale;
  bool accumulate;
  // Memory that later tiles need, fetched a line at a time while this one computes.
  const char* upcoming;
  index_t upcoming_step;

  template <index_t Rows = max_rows, index_t Width = width>
  void run() const {
    if constexpr (Rows > 1 && Width == width) {
      if (rows < Rows) return run<Rows - 1>();
    }
    if constexpr (Width > 1) {
      if (cols <= (Width - 1) * lanes) return run<Rows, Width - 1>();
    }
    multiply<Rows, Width>();
  }

 private:
  template <index_t Rows, index_t Width>
  [[gnu::noinline]] void multiply() const {
    packet sums[Rows][Width];
    ANOMLET_UNROLL
    for (index_t row = 0; row < Rows; ++row) {
      ANOMLET_UNROLL
      for (index_t p = 0; p < Width; ++p) {
        sums[row][p] = packet(0);
        __builtin_prefetch(out + row * out_stride + p * lanes, 1);
      }
    }
    const T* a = left;
    const T* b = panel;
    const char* ahead = upcoming;
    const auto rank_one_update = [&]() __attribute__((always_inline)) {
      packet right[Width];
      ANOMLET_UNROLL
      for (index_t p = 0; p < Width; ++p) right[p] = packet::load(b + p * lanes);
      ANOMLET_UNROLL
      for (index_t row = 0; row < Rows; ++row) {
        const packet factor = packet(a[row * left_row_step]);
        ANOMLET_UNROLL
        for (index_t p = 0; p < Width; ++p) sums[row][p] = multiply_add(factor, right[p], sums[row][p]);
      }
      a += left_depth_step;
      b += max_cols;
    };
    index_t k = depth;
    for (; k >= 4; k -= 4) {
      __builtin_prefetch(ahead, 0, 2);
      ahead += upcoming_step;
      ANOMLET_UNROLL
      for (int repeat = 0; repeat < 4; ++repeat) rank_one_update();
    }
    for (; k > 0; --k) rank_one_update();

    const packet factor = packet(scale);
    const bool add = accumulate;
    const index_t tail = cols - (Width - 1) * lanes;
    T* const target = out;
    const index_t stride = out_stride;
    ANOMLET_UNROLL
    for (index_t row = 0; row < Rows; ++row) {
      ANOMLET_UNROLL
      for (index_t p = 0; p < Width; ++p) {
        T* const place = target + row * stride + p * lanes;
        if (p + 1 < Width || tail == lanes) {
          multiply_add(sums[row][p], factor, add ? packet::load(place) : packet(0)).store(place);
        } else {
          multiply_add(sums[row][p], factor, add ? packet::load_first(place, tail) : packet(0))
              .store_first(place, tail);
        }
      }
    }
  }
};

}  // namespace anomlet::cpu_detail

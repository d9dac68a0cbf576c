#pragma once

#include <anomlet/backend/cpu/detail/simd.hpp>
#include <anomlet/core/view.hpp>

// What the driver of matrix products asks of a micro-kernel, and the parts that all micro-kernels share.
namespace anomlet::detail::host {

inline constexpr index_t cache_line = 64;

#if defined(EIGEN_VECTORIZE_AVX512) || defined(__aarch64__)
inline constexpr index_t vector_registers = 32;
#else
inline constexpr index_t vector_registers = 16;
#endif

/// A block of a product's result that is small enough to stay in vector registers, with its operands.
///
/// An operand is a run of *words* along k. A word is a `T`: one term, or the bits of two 16-bit terms.
template <class T>
struct tile {
  const T* left;
  index_t left_row_step;
  index_t left_depth_step;
  const T* panel;  // of the right operand: a line of words for each step along k, padded with zeros
  T* out;
  index_t out_stride;
  index_t rows;
  index_t cols;
  index_t words;
  T alpha;
  const T* addend;  // what the product is added to: `out` itself, a bias or zeros
  index_t addend_stride;
  // Memory that later tiles need, fetched a line at a time while this one computes.
  const char* upcoming;
  index_t upcoming_step;
  // Too few rows share the panel to hide the time of its fetch, so the tile prefetches it, and not `upcoming`.
  bool waits_for_panel;
};

/// The constants of a `micro_kernel`.
struct kernel_layout {
  index_t rows;            // of the largest tile
  index_t width;           // of the largest tile and of a panel, in packets
  index_t depth;           // the most terms that a tile sums
  index_t terms_per_word;  // 1 or 2
  index_t notes;           // lines below a panel's words, and words after a converted row's, for the kernel's own use
  index_t fetch_words;     // steps along k from one prefetch to the next
  index_t task_rows;       // the largest part of the result that one thread takes at a time
  index_t task_cols;
};

template <class Kernel, index_t Rows, index_t Width, bool Waiting>
class tile_walk;

/// The innermost loop of a matrix product. `multiply` sums a tile's terms with a `tile_walk`, and stores them with it.
template <class K>
concept micro_kernel = std::floating_point<typename K::scalar> && requires(tile_walk<K, 1, 1, false>& walk) {
  { K::layout } -> std::convertible_to<kernel_layout>;
  K::multiply(walk);
};

/// A micro-kernel that reads its operands in a form of its own, a block of `layout.depth` terms at a time.
///
/// - `convert_panel(from, depth, weights, to)` turns a panel of plain terms, which it may overwrite, into its own form.
/// - `convert_rows(from, weights, to)` does so for up to `layout.rows` rows of the left operand, `row_step` apart.
///
/// If it has `weight(k, largest)`, it *balances* them: it divides the right operand's row k by that weight, which it
/// chooses from the row's largest absolute value, and multiplies the left one's column k by it.
template <class K, class T = typename K::scalar>
concept converting_kernel = requires(T* terms, view<const T> rows, index_t depth) {
  K::convert_panel(terms, depth, terms, terms);
  K::convert_rows(rows, terms, terms);
};

template <class K>
concept balancing_kernel =
    converting_kernel<K> && requires(index_t k, typename K::scalar largest) { K::weight(k, largest); };

/// The words that hold `depth` terms. A packet of 16-bit words holds two packets of terms, so those are rounded up.
template <class Kernel>
constexpr index_t words_for(index_t depth) {
  constexpr index_t lanes = simd<typename Kernel::scalar>::lanes;
  return Kernel::layout.terms_per_word == 1 ? depth : ceil_div(depth, 2 * lanes) * lanes;
}

/// The columns in a panel of this kernel's.
template <class Kernel>
inline constexpr index_t panel_cols = Kernel::layout.width * simd<typename Kernel::scalar>::lanes;

/// Where a converted row's notes start.
template <class Kernel>
inline constexpr index_t row_notes = Kernel::layout.depth / Kernel::layout.terms_per_word;

/// The words from one converted row to the next.
template <class Kernel>
inline constexpr index_t row_step = row_notes<Kernel> + cache_line / index_t{sizeof(typename Kernel::scalar)};

/// `tile_walk::store` for a tile that ends part of the way through its packets, which are `width` to a row.
template <class T>
[[gnu::noinline]] void store_narrow(const tile<T>& work, const simd<T>* sums, index_t width, simd<T> factor) {
  for (index_t row = 0; row < work.rows; ++row) {
    sweep<T>(row, 0, work.cols, [&](const auto& at) ANOMLET_INLINED {
      const simd<T> addend = at.load(work.addend + row * work.addend_stride);
      at.store(work.out + row * work.out_stride,
               multiply_add(sums[row * width + at.col / simd<T>::lanes], factor, addend));
    });
  }
}

/// A micro-kernel's way through one tile of `Rows` rows and `Width` packets.
template <class Kernel, index_t Rows, index_t Width, bool Waiting>
class tile_walk {
  using T = typename Kernel::scalar;
  using packet = simd<T>;
  static constexpr index_t lanes = packet::lanes;
  static constexpr index_t line = panel_cols<Kernel>;
  static constexpr bool is_converted = converting_kernel<Kernel>;

 public:
  static constexpr index_t rows = Rows;
  static constexpr index_t width = Width;

  ANOMLET_KERNEL explicit tile_walk(const tile<T>& work)
      : work_(work), left_(work.left), right_(work.panel), ahead_(work.upcoming) {
    for_each_sum([&](index_t row, index_t p)
                     ANOMLET_INLINED { __builtin_prefetch(work.out + row * work.out_stride + p * lanes, 1); });
  }

  /// Calls `body(row, p)` for each packet of the tile.
  ANOMLET_KERNEL static void for_each_sum(const auto& body) {
    unrolled<Rows>([&](index_t row)
                       ANOMLET_INLINED { unrolled<Width>([&](index_t p) ANOMLET_INLINED { body(row, p); }); });
  }

  [[nodiscard]] ANOMLET_KERNEL index_t words() const { return work_.words; }
  [[nodiscard]] ANOMLET_KERNEL T alpha() const { return work_.alpha; }

  /// The operands' words that lie `k` steps ahead.
  [[nodiscard]] ANOMLET_KERNEL packet left(index_t row, index_t k) const {
    return left_[row * (is_converted ? row_step<Kernel> : work_.left_row_step) + k];
  }
  [[nodiscard]] ANOMLET_KERNEL packet right(index_t k, index_t p) const {
    return packet::load(right_ + k * line + p * lanes);
  }

  /// What the kernel noted about a row or the panel when it converted them.
  [[nodiscard]] ANOMLET_KERNEL T left_note(index_t row, index_t note) const {
    return work_.left[row * row_step<Kernel> + row_notes<Kernel> + note];
  }
  [[nodiscard]] ANOMLET_KERNEL const T* right_note(index_t note, index_t p = 0) const {
    return work_.panel + (work_.words + note) * line + p * lanes;
  }

  /// Advances along k `steps` times. Each time, `update(row, p)` adds the terms of the next `Words` words to a sum.
  template <index_t Words>
  ANOMLET_KERNEL void advance(index_t steps, const auto& update) {
    constexpr index_t together = Kernel::layout.fetch_words / Words;
    const auto step = [&](index_t) ANOMLET_INLINED {
      for_each_sum(update);
      left_ += is_converted ? Words : work_.left_depth_step;
      right_ += Words * line;
    };
    for (; steps >= together; steps -= together) {
      if constexpr (Waiting) {
        constexpr index_t per_fetch = cache_line / sizeof(T);
        unrolled<ceil_div(together * Words * line, per_fetch)>(
            [&](index_t i) ANOMLET_INLINED { __builtin_prefetch(right_ + 512 + i * per_fetch); });
      } else {
        __builtin_prefetch(ahead_, 0, 2);
      }
      ahead_ += work_.upcoming_step;
      unrolled<together>(step);
    }
    for (; steps > 0; --steps) step(0);
  }

  /// Writes `factor * sum(row, p)`, with the addend, to the result.
  ANOMLET_KERNEL void store(packet factor, const auto& sum) const {
    if (work_.cols < Width * lanes) {
      packet spilled[Rows * Width];
      for_each_sum([&](index_t row, index_t p) ANOMLET_INLINED { spilled[row * Width + p] = sum(row, p); });
      return store_narrow(work_, spilled, Width, factor);
    }
    const view<T> out{work_.out, Rows, work_.cols, work_.out_stride};
    const view<const T> addend{work_.addend, Rows, work_.cols, work_.addend_stride};
    for_each_sum([&](index_t row, index_t p) ANOMLET_INLINED {
      multiply_add(sum(row, p), factor, packet::load(addend[row] + p * lanes)).store(out[row] + p * lanes);
    });
  }

 private:
  const tile<T>& work_;  // NOLINT(*-ref-data-members): a walk lasts for one call
  const T* left_;
  const T* right_;
  const char* ahead_;
};

template <micro_kernel Kernel, index_t Rows, index_t Width, bool Waiting>
[[gnu::noinline]] void multiply_tile(const tile<typename Kernel::scalar>& work) {
  tile_walk<Kernel, Rows, Width, Waiting> walk(work);
  Kernel::multiply(walk);
}

/// Runs the smallest instantiation of the kernel that covers the tile. Each takes long to compile, so the 16-bit
/// kernels have only one width.
template <micro_kernel Kernel, index_t Rows = Kernel::layout.rows, index_t Width = Kernel::layout.width>
void run_tile(const tile<typename Kernel::scalar>& work) {
  constexpr bool is_wide = Width == Kernel::layout.width;
  if constexpr (Rows > 1 && is_wide) {
    if (work.rows < Rows) return run_tile<Kernel, Rows - 1>(work);
  }
  if constexpr (Width > 1 && Kernel::layout.terms_per_word == 1) {
    if (work.cols <= (Width - 1) * simd<typename Kernel::scalar>::lanes) return run_tile<Kernel, Rows, Width - 1>(work);
  }
  constexpr bool is_tall = Rows == Kernel::layout.rows;
  if constexpr (converting_kernel<Kernel> && is_tall && is_wide) {
    if (work.waits_for_panel) return multiply_tile<Kernel, Rows, Width, true>(work);
  }
  multiply_tile<Kernel, Rows, Width, converting_kernel<Kernel> && !is_tall>(work);
}

}  // namespace anomlet::detail::host

#pragma once

#include <anomlet/backend/cpu/detail/gemm/pack.hpp>
#include <anomlet/backend/cpu/detail/gemm/tile.hpp>
#include <anomlet/backend/cpu/detail/parallel.hpp>

namespace anomlet::detail::host {

/// The size of a block of the right operand, which stays in L2.
inline constexpr std::size_t right_block_bytes = 256U << 10U;

/// The operands of one call of `gemm`.
template <class T>
struct product {
  gemm_shape sizes;
  batched_matrix<const T> left;
  batched_matrix<const T> right;
  const T* packed_right;  // from `pack`; if it is not null, it is used in place of `right`
  batched_matrix<T> out;
  const T* bias = nullptr;  // added to each row, unless `sizes.accumulate` is set
};

/// Fetches a band of rows into the cache, a share at each step. Its rows are too short for the processor to foresee.
template <class T>
class band_prefetch {
 public:
  band_prefetch() = default;
  band_prefetch(view<const T> band, index_t steps)
      : band_(band), cols_each_(ceil_div(band.cols, steps * line) * line) {}

  void step() {
    for (const index_t last = std::min(band_.cols, col_ + cols_each_); col_ < last; col_ += line) {
      for (index_t row = 0; row < band_.rows; ++row) __builtin_prefetch(band_[row] + col_, 0, 2);
    }
  }

 private:
  static constexpr index_t line = cache_line / sizeof(T);
  view<const T> band_;
  index_t cols_each_ = 0;
  index_t col_ = 0;
};

/// The cache blocking and threading around a micro-kernel. "Depth" is the k axis.
///
/// Each element is summed in the same order however the rows and columns are shared out, so the result does not depend
/// on the thread count. A `converting_kernel` needs a packed right operand.
template <micro_kernel Kernel>
class blocked_gemm {
  using T = typename Kernel::scalar;
  static constexpr kernel_layout layout = Kernel::layout;
  static constexpr bool converts = converting_kernel<Kernel>;
  static constexpr index_t cols_per_panel = panel_cols<Kernel>;
  static constexpr index_t block_cols = right_block_bytes / sizeof(T) / row_notes<Kernel>;
  static constexpr index_t staged_cols = 64;  // of the right operand, copied together before they are converted
  static constexpr index_t staged_rows = 96;  // likewise, of a transposed left operand
  static constexpr index_t staged_step = layout.depth + cache_line / sizeof(T);
  static constexpr index_t staging_size = converts ? staged_rows * staged_step : layout.depth * block_cols;

 public:
  /// The scratch memory that each thread needs.
  static constexpr index_t scratch_size = staging_size + layout.task_rows * row_step<Kernel>;

  explicit blocked_gemm(const product<T>& work) : work_(work), sizes_(work.sizes) {}

  /// The size of a packed right operand: [batch][depth block][panel], and then the weights of a `balancing_kernel`.
  [[nodiscard]] index_t packed_size() const { return round_up(weights_offset(sizes_.batch, 0), cache_line); }

  /// Copies all of the right operand into panels.
  [[gnu::noinline]] void pack(int threads, T* scratch, T* packed) const {
    if (sizes_.batch * sizes_.n * sizes_.k < 20'000) threads = 1;
    parallel_for(threads, sizes_.batch * depth_blocks(), [&](index_t task, int worker) {
      const range depth = range{0, sizes_.k}.piece(task % depth_blocks() * layout.depth, layout.depth);
      pack_block(task / depth_blocks(), depth, scratch + worker * scratch_size, packed);
    });
  }

  /// Computes the products.
  [[gnu::noinline]] void multiply(int threads, T* scratch) const {
    if (sizes_.batch * sizes_.m * sizes_.n == 0) return;
    if (sizes_.batch * sizes_.m * sizes_.n * sizes_.k < 200'000) threads = 1;

    index_t row_parts = ceil_div(sizes_.m, layout.task_rows);
    index_t col_parts = ceil_div(sizes_.n, layout.task_cols);
    // While there are few tasks and the threads cannot share them evenly, split the longer side once more.
    const auto unbalanced = [&] {
      const index_t tasks = sizes_.batch * row_parts * col_parts;
      return tasks < index_t{8} * threads && tasks % threads != 0;
    };
    while (unbalanced()) {
      const bool wide = sizes_.n / col_parts >= 2 * cols_per_panel;
      const bool tall = sizes_.m / row_parts >= 2 * layout.rows;
      if (!wide && !tall) break;
      ++(wide && sizes_.n / col_parts > sizes_.m / row_parts ? col_parts : tall ? row_parts : col_parts);
    }
    const index_t rows_each = round_up(ceil_div(sizes_.m, row_parts), layout.rows);
    const index_t cols_each = round_up(ceil_div(sizes_.n, col_parts), cols_per_panel);

    parallel_for(threads, sizes_.batch * row_parts * col_parts, [&](index_t task, int worker) {
      const range rows = range{0, sizes_.m}.piece(task / col_parts % row_parts * rows_each, rows_each);
      const range cols = range{0, sizes_.n}.piece(task % col_parts * cols_each, cols_each);
      if (rows.count > 0 && cols.count > 0)
        run_task(task / (row_parts * col_parts), rows, cols, scratch + worker * scratch_size);
    });
  }

 private:
  [[nodiscard]] index_t depth_blocks() const { return ceil_div(sizes_.k, layout.depth); }
  static index_t panel_height(range depth) { return words_for<Kernel>(depth.count) + layout.notes; }

  /// Where the panel for a depth block and a first column starts in a packed operand.
  [[nodiscard]] index_t panel_offset(index_t batch, range depth, index_t col) const {
    const index_t lines_each = words_for<Kernel>(sizes_.k) + depth_blocks() * layout.notes;
    const index_t lines_before = batch * lines_each + depth.first / layout.depth * panel_height({0, layout.depth});
    return lines_before * round_up(sizes_.n, cols_per_panel) + col * panel_height(depth);
  }

  [[nodiscard]] index_t weights_offset(index_t batch, index_t k) const {
    const index_t before = balancing_kernel<Kernel> ? batch * round_up(sizes_.k, simd<T>::lanes) + k : 0;
    return panel_offset(sizes_.batch, {}, 0) + before;
  }

  void pack_block(index_t batch, range depth, T* staging, T* packed) const {
    const range cols{0, sizes_.n};
    if constexpr (converts) {
      T* const weights = packed + weights_offset(batch, depth.first);
      if constexpr (balancing_kernel<Kernel>) {
        largest_in_rows(work_.right, batch, depth, sizes_.n, weights);
        for (index_t k = 0; k < depth.count; ++k) weights[k] = Kernel::weight(k, weights[k]);
      }
      for (index_t first = 0; first < sizes_.n; first += staged_cols) {
        const range staged = cols.piece(first, staged_cols);
        copy_right_panels<cols_per_panel>(work_.right, batch, depth, staged, staged_step, staging);
        for (index_t col = 0; col < staged.count; col += cols_per_panel) {
          Kernel::convert_panel(staging + col * staged_step, depth.count, weights,
                                packed + panel_offset(batch, depth, first + col));
        }
      }
    } else {
      copy_right_panels<cols_per_panel>(work_.right, batch, depth, cols, depth.count,
                                        packed + panel_offset(batch, depth, 0));
    }
  }

  /// Computes one rectangle of the result, a depth block at a time. With a k of 0 it still runs once, to write zeros.
  void run_task(index_t batch, range rows, range cols, T* scratch) const {
    T* const left_copy = scratch + staging_size;
    for (index_t k = 0; k == 0 || k < sizes_.k; k += layout.depth) {
      const range depth = range{0, sizes_.k}.piece(k, layout.depth);
      if (work_.left.transposed) copy_transposed_left(batch, rows, depth, scratch, left_copy);
      for (index_t col = cols.first; col < cols.last(); col += block_cols) {
        const range block = cols.piece(col, block_cols);
        const T* panels = scratch;
        if (converts || work_.packed_right) {
          panels = work_.packed_right + panel_offset(batch, depth, col);
        } else {
          copy_right_panels<cols_per_panel>(work_.right, batch, depth, block, depth.count, scratch);
        }
        run_block(batch, rows, block, depth, left_copy, panels, col == cols.first);
      }
    }
  }

  void copy_transposed_left(index_t batch, range rows, range depth, T* staging, T* to) const {
    if constexpr (converts) {
      for (index_t first = 0; first < rows.count; first += staged_rows) {
        const view<T> staged{staging, std::min(staged_rows, rows.count - first), depth.count, staged_step};
        const T* const corner = work_.left.at(batch, rows.first + first, depth.first);
        copy_transposed<T>({corner, depth.count, staged.rows, work_.left.row_stride}, staged);
        for (index_t row = 0; row < staged.rows; row += layout.rows) {
          Kernel::convert_rows(staged.row_range(row, std::min(layout.rows, staged.rows - row)),
                               work_.packed_right + weights_offset(batch, depth.first),
                               to + (first + row) * row_step<Kernel>);
        }
      }
    } else {
      copy_left_panels<layout.rows>(work_.left, batch, rows, depth, to);
    }
  }

  /// Multiplies some rows by one block of panels, tile by tile. The left operand is read in place, unless it is
  /// transposed or the kernel converts it; then it is read from `left_copy`. `is_first` marks the first block of
  /// columns.
  void run_block(index_t batch, range rows, range cols, range depth, T* left_copy, const T* panels,
                 bool is_first) const {
    const batched_matrix<const T> left = work_.left;
    tile<T> next{};
    next.left_row_step = left.transposed ? 1 : left.row_stride;
    next.left_depth_step = left.transposed ? layout.rows : 1;
    next.out_stride = work_.out.row_stride;
    next.words = words_for<Kernel>(depth.count);
    next.alpha = static_cast<T>(sizes_.alpha);
    const bool accumulate = sizes_.accumulate || depth.first > 0;
    next.addend_stride = accumulate ? next.out_stride : 0;
    // Weights that were packed earlier come from main memory: spread the fetch of their next block over this one.
    const index_t height = panel_height(depth);
    const index_t block_size = height * round_up(cols.count, cols_per_panel);
    next.upcoming = reinterpret_cast<const char*>(work_.packed_right ? panels + block_size : panels);
    const index_t fetches = ceil_div(rows.count, layout.rows) * block_size / cols_per_panel / layout.fetch_words;
    next.upcoming_step =
        work_.packed_right ? std::min(cache_line, ceil_div(block_size * index_t{sizeof(T)}, fetches + 1)) : 0;

    for (index_t row = rows.first; row < rows.last(); row += layout.rows) {
      const range band = rows.piece(row, layout.rows);
      T* const copied = left_copy + (row - rows.first) * (converts ? row_step<Kernel> : depth.count);
      band_prefetch<T> later;
      if constexpr (converts) {
        if (is_first && !left.transposed) {
          if (const range below = rows.piece(band.last(), layout.rows); below.count > 0)
            later = {{left.at(batch, below.first, depth.first), below.count, depth.count, left.row_stride},
                     ceil_div(cols.count, cols_per_panel)};
          Kernel::convert_rows({left.at(batch, row, depth.first), band.count, depth.count, left.row_stride},
                               work_.packed_right + weights_offset(batch, depth.first), copied);
        }
      }
      next.left = converts || left.transposed ? copied : left.at(batch, row, depth.first);
      next.rows = band.count;
      next.waits_for_panel = row == rows.first && rows.count <= 2 * layout.rows;
      for (index_t col = cols.first; col < cols.last(); col += cols_per_panel) {
        next.panel = panels + (col - cols.first) * height;
        next.out = work_.out.at(batch, row, col);
        next.addend = accumulate ? next.out : work_.bias ? work_.bias + col : zeros.data();
        next.cols = cols.piece(col, cols_per_panel).count;
        later.step();
        run_tile<Kernel>(next);
        next.upcoming += next.upcoming_step * (next.words / layout.fetch_words);
      }
    }
  }

  static constexpr std::array<T, cols_per_panel> zeros{};

  product<T> work_;
  gemm_shape sizes_;
};

}  // namespace anomlet::detail::host

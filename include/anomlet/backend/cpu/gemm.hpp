#pragma once

#include <anomlet/backend/cpu/gemm_tile.hpp>
#include <anomlet/backend/cpu/memory.hpp>
#include <anomlet/backend/cpu/parallel.hpp>
#include <anomlet/core/buffer.hpp>

namespace anomlet::cpu_detail {

/// Cache blocking and threading around `gemm_tile`. Each element is summed in the same order however the rows and
/// columns are shared out, so the result does not depend on the thread count.
template <class T>
class gemm_engine {
  using tile = gemm_tile<T>;
  static constexpr index_t block_depth = 2048 / sizeof(T);
  static constexpr index_t block_cols = 128;  // a block of the right factor fills 256 KiB of L2
  static constexpr index_t task_rows = 128 * tile::max_rows;
  static constexpr index_t task_cols = 4 * block_cols;
  static constexpr index_t scratch_size = block_depth * (block_cols + task_rows);

  struct range {
    index_t first;
    index_t count;
    [[nodiscard]] index_t last() const { return first + count; }
    /// The piece of at most `size` that starts at `from`.
    [[nodiscard]] range piece(index_t from, index_t size) const { return {from, std::min(size, last() - from)}; }
  };

 public:
  /// A right factor rearranged once into the order in which products read it: [batch][depth block][panel].
  using packed = buffer<host_memory, T>;

  void pack(int threads, const product& sizes, matrices<const T> right, packed& into) const {
    // The slack keeps the prefetch of "the next block" inside the array.
    T* const out =
        into.reserve(static_cast<std::size_t>(packed_offset(sizes, sizes.batch, {}, 0) + 2 * block_depth * block_cols));
    const index_t blocks = ceil_div(sizes.depth, block_depth);
    parallel_for(threads, sizes.batch * blocks, [&](index_t task, int) {
      const range depth = range{0, sizes.depth}.piece(task % blocks * block_depth, block_depth);
      pack_right(right, task / blocks, depth, {0, sizes.cols}, out + packed_offset(sizes, task / blocks, depth, 0));
    });
  }

  /// The right factor is `ready` if that is given, and `right` if not.
  [[gnu::noinline]] void multiply(int threads, const product& sizes, matrices<const T> left, matrices<const T> right,
                                  const T* ready, matrices<T> out) {
    if (sizes.batch * sizes.rows * sizes.cols == 0) return;
    T* const scratch = scratch_.reserve(static_cast<std::size_t>(threads * scratch_size));
    if (sizes.batch * sizes.rows * sizes.cols * sizes.depth < 200'000) threads = 1;

    index_t row_parts = ceil_div(sizes.rows, task_rows);
    index_t col_parts = ceil_div(sizes.cols, task_cols);
    const auto unbalanced = [&] {
      const index_t tasks = sizes.batch * row_parts * col_parts;
      return tasks < index_t{8} * threads && tasks % threads != 0;
    };
    while (unbalanced()) {
      const bool wide = sizes.cols / col_parts >= 2 * tile::max_cols;
      const bool tall = sizes.rows / row_parts >= 2 * tile::max_rows;
      if (!wide && !tall) break;
      ++(wide && sizes.cols / col_parts > sizes.rows / row_parts ? col_parts : tall ? row_parts : col_parts);
    }
    const index_t rows_each = round_up(ceil_div(sizes.rows, row_parts), tile::max_rows);
    const index_t cols_each = round_up(ceil_div(sizes.cols, col_parts), tile::max_cols);

    parallel_for(threads, sizes.batch * row_parts * col_parts, [&](index_t task, int worker) {
      const range rows = range{0, sizes.rows}.piece(task / col_parts % row_parts * rows_each, rows_each);
      const range cols = range{0, sizes.cols}.piece(task % col_parts * cols_each, cols_each);
      if (rows.count <= 0 || cols.count <= 0) return;
      const job work{sizes, left, right, ready, out, task / (row_parts * col_parts), scratch + worker * scratch_size};
      work.run(rows, cols);
    });
  }

 private:
  struct job {
    product sizes;
    matrices<const T> left;
    matrices<const T> right;
    const T* ready;
    matrices<T> out;
    index_t batch;
    T* scratch;

    void run(range rows, range cols) const {
      T* const left_panels = scratch + block_depth * block_cols;
      for (index_t k = 0; k == 0 || k < sizes.depth; k += block_depth) {
        const range depth = range{0, sizes.depth}.piece(k, block_depth);
        if (left.transposed) pack_left(rows, depth, left_panels);
        for (index_t col = cols.first; col < cols.last(); col += block_cols) {
          const range block = cols.piece(col, block_cols);
          if (!ready) pack_right(right, batch, depth, block, scratch);
          const T* panels = ready ? ready + packed_offset(sizes, batch, depth, col) : scratch;
          run_block(rows, block, depth, left_panels, panels);
        }
      }
    }

    void run_block(range rows, range cols, range depth, const T* left_panels, const T* panels) const {
      tile next{};
      next.left_row_step = left.transposed ? 1 : left.row_stride;
      next.left_depth_step = left.transposed ? tile::max_rows : 1;
      next.out_stride = out.row_stride;
      next.depth = depth.count;
      next.scale = static_cast<T>(sizes.scale);
      next.accumulate = sizes.accumulate || depth.first > 0;
      // Weights that were packed earlier come from main memory: spread the fetch of their next block over this one.
      const index_t block_size = depth.count * round_up(cols.count, tile::max_cols);
      next.upcoming = reinterpret_cast<const char*>(ready ? panels + block_size : panels);
      const index_t fetches = ceil_div(rows.count, tile::max_rows) * block_size / tile::max_cols / 4;
      next.upcoming_step = ready ? std::min(cache_line, ceil_div(block_size * index_t{sizeof(T)}, fetches + 1)) : 0;

      for (index_t row = rows.first; row < rows.last(); row += tile::max_rows) {
        next.left = left.transposed ? left_panels + (row - rows.first) * depth.count : left.at(batch, row, depth.first);
        next.rows = rows.piece(row, tile::max_rows).count;
        for (index_t col = cols.first; col < cols.last(); col += tile::max_cols) {
          next.panel = panels + (col - cols.first) * depth.count;
          next.out = out.at(batch, row, col);
          next.cols = cols.piece(col, tile::max_cols).count;
          next.run();
          next.upcoming += next.upcoming_step * (depth.count / 4);
        }
      }
    }

    /// A plain left factor is read in place. A transposed one is copied to panels of [depth, max_rows].
    void pack_left(range rows, range depth, T* panels) const {
      constexpr index_t lines = 8;  // read together, so that each write fills whole cache lines
      for (index_t first = 0; first < depth.count; first += lines) {
        const index_t last = std::min(first + lines, depth.count);
        for (index_t row = 0; row < rows.count; row += tile::max_rows) {
          const T* from = left.at(batch, rows.first + row, depth.first + first);
          T* to = panels + row * depth.count + first * tile::max_rows;
          for (index_t k = first; k < last; ++k, from += left.row_stride, to += tile::max_rows) {
            if (k + lines < depth.count) __builtin_prefetch(from + lines * left.row_stride, 0, 2);
            if (row + tile::max_rows <= rows.count) {
              std::memcpy(to, from, tile::max_rows * sizeof(T));
            } else {
              std::copy_n(from, rows.count - row, to);
            }
          }
        }
      }
    }
  };

  static index_t packed_offset(const product& sizes, index_t batch, range depth, index_t col) {
    return (batch * sizes.depth + depth.first) * round_up(sizes.cols, tile::max_cols) + col * depth.count;
  }

  /// Copies right[depth, cols] to panels of [depth, max_cols], padding the last with zeros.
  static void pack_right(matrices<const T> right, index_t batch, range depth, range cols, T* panels) {
    constexpr index_t lanes = tile::lanes;
    if (const index_t whole = cols.count / tile::max_cols * tile::max_cols; whole < cols.count) {
      std::fill_n(panels + whole * depth.count, tile::max_cols * depth.count, T{0});
    }
    const auto place = [&](index_t k, index_t col) {
      return panels + (col / tile::max_cols * depth.count + k) * tile::max_cols + col % tile::max_cols;
    };
    const auto source = [&](index_t k, index_t col) { return right.at(batch, depth.first + k, cols.first + col); };

    const index_t vector_cols = cols.count / lanes * lanes;
    const index_t vector_depth = right.transposed ? depth.count / lanes * lanes : depth.count;
    if (right.transposed) {
      for (index_t col = 0; col < vector_cols; col += lanes) {
        for (index_t k = 0; k < vector_depth; k += lanes) {
          transpose_square(source(k, col), right.row_stride, place(k, col), tile::max_cols);
        }
      }
    } else {
      constexpr index_t ahead = 8;
      for (index_t k = 0; k < vector_depth; ++k) {
        for (index_t col = 0; col < vector_cols; col += lanes) {
          if (k + ahead < vector_depth) __builtin_prefetch(source(k + ahead, col));
          simd<T>::load(source(k, col)).store(place(k, col));
        }
      }
    }
    for (index_t col = vector_depth < depth.count ? 0 : vector_cols; col < cols.count; ++col) {
      for (index_t k = col < vector_cols ? vector_depth : 0; k < depth.count; ++k) *place(k, col) = *source(k, col);
    }
  }

  buffer<host_memory, T> scratch_;
};

}  // namespace anomlet::cpu_detail

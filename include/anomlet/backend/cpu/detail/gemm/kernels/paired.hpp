#pragma once

#include <anomlet/backend/cpu/detail/gemm/kernels/pairs.hpp>
#include <anomlet/backend/cpu/detail/gemm/tile.hpp>
#include <anomlet/core/math.hpp>
#include <bit>

// Paired floating-point terms: see pairs.hpp.
//
// Their rounding error is proportional to the norms of the row and the column, where a plain sum's is proportional to
// the terms. So both are first scaled to a norm of about 1 ("balanced"), and terms are paired only where the row and
// the column are so dense that the terms must be about as large as the norms.
namespace anomlet::detail::host {

/// The micro-kernel that pairs floating-point terms.
template <class T>
struct paired_kernel {
  using scalar = T;

  /// What is noted of each balanced row and column: the `size` that was divided out, the sum of the `cross_terms`, and
  /// `may_pair`, which is 1 or 0 and in a panel covers all its columns.
  enum note : std::uint8_t { size, cross_terms, may_pair, notes };

  static constexpr kernel_layout layout{.rows = 8,
                                        .width = 2,
                                        .depth = 2048 / sizeof(T),
                                        .terms_per_word = 1,
                                        .notes = notes,
                                        .fetch_words = 3,
                                        .task_rows = 256,
                                        .task_cols = 2048};

  /// Flipping half of the pairs keeps the cross terms of positive inputs from piling up.
  static T weight(index_t k, T largest) {
    return k % 3 == 0 && std::popcount(static_cast<std::size_t>(k / 3)) % 2 == 1 ? -largest : largest;
  }

  /// Scales each column to a size of 1.
  static void convert_panel(const T* from, index_t depth, const T* weights, T* to) {
    bool dense = true;
    for (index_t col = 0; col < cols; col += lanes) dense &= balance_columns(from + col, depth, weights, to + col);
    to[(depth + may_pair) * cols] = dense ? 1 : 0;
  }

  /// Scales each row to a size of 1.
  static void convert_rows(view<const T> from, const T* weights, T* to) {
    if (from.rows == layout.rows) return balance_rows<layout.rows>(from, weights, to);
    for (index_t row = 0; row < from.rows; ++row) balance_rows<1>(from.row_range(row, 1), weights, to + row * row_step);
  }

  template <class Walk>
  ANOMLET_KERNEL static void multiply(Walk& walk) {
    packet sums[Walk::rows][Walk::width];
    walk.for_each_sum([&](index_t row, index_t p) ANOMLET_INLINED { sums[row][p] = T{0}; });
    bool dense = *walk.right_note(may_pair) > 0;
    unrolled<Walk::rows>([&](index_t row) ANOMLET_INLINED { dense &= walk.left_note(row, may_pair) > 0; });

    const index_t pairs = dense ? walk.words() / 3 : 0;
    walk.template advance<3>(pairs, [&](index_t row, index_t p) ANOMLET_INLINED {
      const packet plain = multiply_add(walk.left(row, 2), walk.right(2, p), sums[row][p]);
      sums[row][p] = multiply_add(walk.left(row, 0) + walk.right(1, p), walk.left(row, 1) + walk.right(0, p), plain);
    });
    walk.template advance<1>(walk.words() - 3 * pairs, [&](index_t row, index_t p) ANOMLET_INLINED {
      sums[row][p] = multiply_add(walk.left(row, 0), walk.right(0, p), sums[row][p]);
    });
    walk.for_each_sum([&](index_t row, index_t p) ANOMLET_INLINED {
      const packet excess =
          pairs > 0 ? packet::load(walk.right_note(cross_terms, p)) + walk.left_note(row, cross_terms) : packet(0);
      sums[row][p] = (sums[row][p] - excess) * packet::load(walk.right_note(size, p)) * walk.left_note(row, size);
    });
    walk.store(walk.alpha(), [&](index_t row, index_t p) ANOMLET_INLINED { return sums[row][p]; });
  }

 private:
  using packet = simd<T>;
  static constexpr index_t lanes = packet::lanes;
  static constexpr index_t cols = panel_cols<paired_kernel>;
  static constexpr index_t row_step = host::row_step<paired_kernel>;

  /// An entry is slight if it is below this share of the largest in its row or column. Pairing needs 1/4 of a row's
  /// entries and 7/8 of a column's not to be, so that 1/8 of their terms are products of two sizeable entries.
  static constexpr T slight = T{1} / 256;

  /// The size of a row or column, from the largest and the sum of its absolute values. It is an upper bound on the
  /// Euclidean norm, and takes no square that could overflow.
  template <class V>
  static V size_of(V largest, V total) {
    return math::sqrt_function{}(largest)*math::sqrt_function{}(total);
  }
  template <class V>
  static V inverse(V value) {
    return math::select(value < V(4 * std::numeric_limits<T>::min()), V(0), V(1) / value);
  }
  ANOMLET_KERNEL static packet count_below(packet value, packet least, packet count) {
    return (value.abs() < least).select(count + T{1}, count);
  }

  /// Balances `Rows` rows at once, so that the processor can overlap their chains of dependent sums.
  template <index_t Rows>
  static void balance_rows(view<const T> from, const T* weights, T* to) {
    packet most[Rows];
    packet total[Rows];
    unrolled<Rows>([&](index_t row) ANOMLET_INLINED { most[row] = total[row] = T{0}; });
    sweep<T>(0, 0, from.cols, [&](const auto& at) ANOMLET_INLINED {
      const packet weight = at.load(weights);
      unrolled<Rows>([&](index_t row) ANOMLET_INLINED {
        const packet value = at.load(from[row]) * weight;
        value.store(to + row * row_step + at.col);
        most[row] = max(most[row], value.abs());
        total[row] = total[row] + value.abs();
      });
    });

    const auto depth = static_cast<T>(from.cols);
    T shrink[Rows];
    T least[Rows];
    packet cross[Rows];
    packet slight_ones[Rows];
    unrolled<Rows>([&](index_t row) ANOMLET_INLINED {
      T* const noted = to + row * row_step + row_notes<paired_kernel>;
      const T largest = most[row].largest();
      const T sum = total[row].sum();
      shrink[row] = inverse(noted[size] = size_of(largest, sum));
      least[row] = slight * largest * shrink[row];
      cross[row] = slight_ones[row] = T{0};
    });
    for (index_t k = 0; k < from.cols; k += lanes) {
      const auto starts = pair_starts<T>(k, from.cols);
      unrolled<Rows>([&](index_t row) ANOMLET_INLINED {
        T* const line = to + row * row_step + k;
        const packet value = packet::load(line) * shrink[row];
        cross[row] = multiply_add(value, starts.select(packet::load(line + 1), T{0}), cross[row]);
        slight_ones[row] = count_below(value, least[row], slight_ones[row]);
        value.store(line);
      });
    }
    unrolled<Rows>([&](index_t row) ANOMLET_INLINED {
      T* const noted = to + row * row_step + row_notes<paired_kernel>;
      noted[cross_terms] = cross[row].sum() * shrink[row];
      noted[may_pair] = 4 * (static_cast<T>(round_up(from.cols, lanes)) - slight_ones[row].sum()) >= depth ? 1 : 0;
    });
  }

  /// Balances one packet of a panel's columns. Returns whether all of them may be paired.
  static bool balance_columns(const T* from, index_t depth, const T* weights, T* top) {
    const auto line = [top](index_t k) { return packet::load(top + k * cols); };
    packet most = T{0};
    packet total = T{0};
    for (index_t k = 0; k < depth; ++k) {
      const packet value = packet::load(from + k * cols) / (weights[k] == 0 ? T{1} : weights[k]);
      value.store(top + k * cols);
      most = max(most, value.abs());
      total = total + value.abs();
    }
    size_of(most, total).store(top + (depth + size) * cols);
    const packet shrink = inverse(line(depth + size));
    packet slight_ones = T{0};
    for (index_t k = 0; k < depth; ++k) {
      slight_ones = count_below(line(k), slight * most, slight_ones);
      (line(k) * shrink).store(top + k * cols);
    }
    packet cross = T{0};
    for (index_t k = 0; k + 2 < depth; k += 3) cross = multiply_add(line(k), line(k + 1), cross);
    cross.store(top + (depth + cross_terms) * cols);
    return 8 * slight_ones.largest() <= static_cast<T>(depth);
  }
};

}  // namespace anomlet::detail::host

#pragma once

#include <anomlet/backend/cpu/detail/gemm/kernels/block_scaling.hpp>
#include <anomlet/backend/cpu/detail/gemm/kernels/pairs.hpp>

namespace anomlet::detail::host {

/// The micro-kernel for `precision::int16`: exact sums of terms that block_scaling.hpp has rounded.
///
/// \tparam Paired Whether to pair two of every three words, as pairs.hpp explains. Integer sums are exact, so
/// it changes no bit.
template <word_dot Dot, bool Paired>
struct int16_kernel {
  using scalar = float;

  /// What is noted of each row and column: the `unit` that its integers count, and the sum of its `cross_terms`.
  enum note : std::uint8_t { unit, cross_terms };

  static constexpr kernel_layout layout{.rows = Paired || vector_registers == 32 ? 8 : 6,
                                        .width = 2,
                                        .depth = block_scaling::depth,
                                        .terms_per_word = 2,
                                        .notes = Paired ? 2 : 1,
                                        .fetch_words = Paired ? 3 : 4,
                                        .task_rows = 384,
                                        .task_cols = 2048};

  /// Balancing keeps a channel with large inputs and small weights from taking the others' precision.
  static float weight(index_t, float largest) {
    return std::clamp(largest, block_scaling::least_peak, 1 / block_scaling::least_peak);
  }

  static void convert_panel(float* from, index_t depth, const float* weights, float* to) {
    constexpr index_t width = layout.width;
    const index_t words = words_for<int16_kernel>(depth);
    const auto term = [from](index_t k, index_t p) ANOMLET_INLINED { return from + k * cols + p * lanes; };
    const auto each_packet = [](index_t lines, const auto& body) ANOMLET_INLINED {
      for (index_t k = 0; k < lines; ++k) unrolled<width>([&](index_t p) ANOMLET_INLINED { body(k, p); });
    };
    packet peak[width];
    packet factor[width];
    packet squares[width];
    unrolled<width>([&](index_t p) ANOMLET_INLINED { peak[p] = block_scaling::least_peak, squares[p] = 0; });

    std::fill(term(depth, 0), term(2 * words, 0), 0.F);
    each_packet(depth, [&](index_t k, index_t p) ANOMLET_INLINED {
      const packet value = packet::load(term(k, p)) * (1 / weights[k]);
      value.store(term(k, p));
      peak[p] = max(peak[p], value.abs());
    });
    unrolled<width>([&](index_t p) ANOMLET_INLINED { factor[p] = block_scaling::coarse_peak / peak[p]; });
    each_packet(depth, [&](index_t k, index_t p) ANOMLET_INLINED {
      squares[p] = block_scaling::add_coarse_square(squares[p], packet::load(term(k, p)), factor[p]);
    });
    unrolled<width>([&](index_t p) ANOMLET_INLINED {
      const packet level = squares[p].by_lane(block_scaling::peak_level);
      factor[p] = level / peak[p];
      (peak[p] / level).store(to + (words + unit) * cols + p * lanes);
    });
    each_packet(words, [&](index_t word, index_t p) ANOMLET_INLINED {
      const index_t k = word + word / lanes * lanes;
      block_scaling::to_words(packet::load(term(k, p)) * factor[p], packet::load(term(k + lanes, p)) * factor[p])
          .store(to + word * cols + p * lanes);
    });

    if constexpr (Paired) {
      for (float* top = to; top < to + cols; top += lanes) {
        word_packet cross{};
        for (index_t k = 0; k + 2 < words; k += 3)
          cross = Dot::dot(cross, as_words(packet::load(top + k * cols)), as_words(packet::load(top + (k + 1) * cols)));
        as_floats(cross).store(top + (words + cross_terms) * cols);
      }
    }
  }

  /// Each pass covers all the rows before the next starts, so that the processor can overlap their chains of sums.
  static void convert_rows(view<const float> from, const float* weights, float* to) {
    const index_t words = words_for<int16_kernel>(from.cols);
    alignas(cache_line) float terms[layout.rows][layout.depth];
    float peak[layout.rows];
    float factor[layout.rows];
    for (index_t row = 0; row < from.rows; ++row) {
      packet most = block_scaling::least_peak;
      if (from.cols < 2 * words) packet(0).store(&terms[row][2 * words - lanes]);
      sweep<float>(0, 0, from.cols, [&](const auto& at) ANOMLET_INLINED {
        const packet value = at.load(from[row]) * at.load(weights);
        value.store(&terms[row][at.col]);
        most = max(most, value.abs());
      });
      peak[row] = most.largest();
    }
    for (index_t row = 0; row < from.rows; ++row) {
      const packet coarse = block_scaling::coarse_peak / peak[row];
      packet low = 0;
      packet high = 0;
      for (index_t k = 0; k < 2 * words; k += 2 * lanes) {
        low = block_scaling::add_coarse_square(low, packet::load(&terms[row][k]), coarse);
        high = block_scaling::add_coarse_square(high, packet::load(&terms[row][k + lanes]), coarse);
      }
      const float level = block_scaling::peak_level((low + high).sum());
      factor[row] = level / peak[row];
      to[row * step + row_notes<int16_kernel> + unit] = peak[row] / level;
    }
    for (index_t row = 0; row < from.rows; ++row) {
      const packet fine = factor[row];
      for (index_t word = 0; word < words; word += lanes) {
        const float* const low = &terms[row][2 * word];
        block_scaling::to_words(packet::load(low) * fine, packet::load(low + lanes) * fine)
            .store(to + row * step + word);
      }
    }
    if constexpr (Paired) {
      for (index_t row = 0; row < from.rows; ++row) note_cross_terms(to + row * step, words);
    }
  }

  template <class Walk>
  ANOMLET_KERNEL static void multiply(Walk& walk) {
    word_packet sums[Walk::rows][Walk::width];
    const auto left = [&](index_t row, index_t k) ANOMLET_INLINED { return as_words(walk.left(row, k)); };
    const auto right = [&](index_t k, index_t p) ANOMLET_INLINED { return as_words(walk.right(k, p)); };
    walk.for_each_sum([&](index_t row, index_t p) ANOMLET_INLINED { sums[row][p] = word_packet{}; });

    const index_t pairs = Paired ? walk.words() / 3 : 0;
    if constexpr (Paired) {
      walk.template advance<3>(pairs, [&](index_t row, index_t p) ANOMLET_INLINED {
        const word_packet plain = Dot::dot(sums[row][p], left(row, 2), right(2, p));
        sums[row][p] = Dot::dot(plain, add_halves(left(row, 0), right(1, p)), add_halves(left(row, 1), right(0, p)));
      });
    }
    walk.template advance<1>(walk.words() - 3 * pairs, [&](index_t row, index_t p) ANOMLET_INLINED {
      sums[row][p] = Dot::dot(sums[row][p], left(row, 0), right(0, p));
    });

    // The multiply-add gets only alpha's sign, so that it rounds in the same way whether or not it is fused.
    const float scale = std::abs(walk.alpha());
    walk.store(std::copysign(1.F, walk.alpha()), [&](index_t row, index_t p) ANOMLET_INLINED {
      word_packet sum = sums[row][p];
      if constexpr (Paired)
        sum -= as_words(packet::load(walk.right_note(cross_terms, p))) + as_words(walk.left_note(row, cross_terms));
      const packet count = packet::wrap(__builtin_convertvector(reinterpret_cast<signed_packet>(sum), packet::packet));
      return count * packet::load(walk.right_note(unit, p)) * (walk.left_note(row, unit) * scale);
    });
  }

 private:
  using packet = simd<float>;
  static constexpr index_t lanes = packet::lanes;
  static constexpr index_t cols = panel_cols<int16_kernel>;
  static constexpr index_t step = row_step<int16_kernel>;

  static void note_cross_terms(float* row, index_t words) {
    word_packet cross{};
    for (index_t k = 0; k < words; k += lanes) {
      const packet first = pair_starts<float>(k, words).select(packet::load(row + k), 0);
      cross = Dot::dot(cross, as_words(first), as_words(packet::load(row + k + 1)));
    }
    std::uint32_t total = 0;
    for (index_t lane = 0; lane < lanes; ++lane) total += cross[lane];
    row[row_notes<int16_kernel> + cross_terms] = std::bit_cast<float>(total);
  }
};

}  // namespace anomlet::detail::host

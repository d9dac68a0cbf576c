#pragma once

#include <anomlet/core/backend.hpp>
#include <anomlet/ops/detail/winograd_tables.hpp>
#include <array>

// The kernels that apply Winograd's transforms.
namespace anomlet::ops::detail::winograd {

/// The rows that one kernel position reads or writes: its i-th is `first + i * step`, if i is in [begin, end).
struct row_range {
  index_t first;
  index_t step;
  index_t begin;
  index_t end;
  [[nodiscard]] constexpr bool has(index_t i) const { return i >= begin && i < end; }
};

/// Cuts a sequence into tiles of `outputs` steps. With a dilation of d, it is treated as d interleaved sequences.
struct tiling {
  index_t length;
  index_t dilation;
  index_t outputs;

  [[nodiscard]] constexpr index_t per_sequence() const {
    return dilation * ceil_div(ceil_div(length, dilation), outputs);
  }
  /// The rows of a tile in a `[sequences * length, channels]` matrix, starting `lead` taps before its first output.
  [[nodiscard]] constexpr row_range rows(index_t number, index_t lead) const {
    const index_t tile = number % per_sequence();
    const index_t time = (tile / dilation * outputs - lead) * dilation + tile % dilation;
    return {number / per_sequence() * length + time, dilation, time < 0 ? ceil_div(-time, dilation) : 0,
            ceil_div(length - time, dilation)};
  }
};

/// A `row_range` of a matrix, with `first` and `step` counted in elements.
template <class T>
struct row_set : row_range {
  T* base;
  constexpr T* operator[](index_t i) const { return base + (first + i * step); }
  [[nodiscard]] ANOMLET_KERNEL auto load(const auto& at, index_t i) const { return at.load((*this)[i]); }
};

/// Maps a tile to its rows in a matrix; see `tiling::rows`.
template <class T>
struct timeline {
  view<T> matrix;
  tiling tiles;
  index_t first_tile;
  index_t lead;
  constexpr row_set<T> operator()(index_t row) const {
    const row_range rows = tiles.rows(first_tile + row, lead);
    return {{rows.first * matrix.stride, rows.step * matrix.stride, rows.begin, rows.end}, matrix.data};
  }
};

/// Maps a tile to its rows of a formula, which is then evaluated while it is transformed.
template <formula::expression F>
struct formula_timeline {
  F value;
  tiling tiles;
  index_t lead;

  struct rows : row_range {
    const F& value;
    template <class At>
    [[nodiscard]] ANOMLET_KERNEL auto load(At at, index_t i) const {
      at.row = first + i * step;
      return value(at);
    }
  };
  constexpr rows operator()(index_t row) const { return {tiles.rows(row, lead), value}; }
};

/// Maps a row number to that row of each of `count` stacked matrices, last matrix first if `reversed`.
template <class T>
struct planes {
  view<T> matrix;
  index_t count;
  bool reversed = false;
  index_t rows_each = matrix.rows / count;

  constexpr row_set<T> operator()(index_t row) const {
    const index_t step = rows_each * matrix.stride;
    return {{row * matrix.stride + (reversed ? (count - 1) * step : 0), reversed ? -step : step, 0, count},
            matrix.data};
  }
};

/// The kernel to[i] = finish(sum of Table[i][j] * from[j]). Rows that `from` lacks count as zero.
/// It is also a formula, for the sum of the rows that it read.
template <class Table, class From, class To, formula::expression Finish = formula::result>
struct transform : formula::node {
  From from;
  To to;
  Finish finish{};
  bool accumulate = false;

  template <class At>
  ANOMLET_KERNEL auto operator()(const At& at) const {
    using T = typename At::scalar;
    using V = typename At::value;
    constexpr auto weights = Table::get();
    constexpr std::size_t inputs = weights[0].size();
    const auto source = from(at.row);
    const auto target = to(at.row);
    V in[inputs];
    V total = T{0};
    ANOMLET_UNROLL
    for (std::size_t j = 0; j < inputs; ++j) {
      in[j] = source.has(static_cast<index_t>(j)) ? source.load(at, static_cast<index_t>(j)) : V(T{0});
      total = total + in[j];
    }
    ANOMLET_UNROLL
    for (std::size_t i = 0; i < weights.size(); ++i) {
      V sum = T{0};
      ANOMLET_UNROLL
      for (std::size_t j = 0; j < inputs; ++j) {
        if (weights[i][j] != 0) sum = sum + V(static_cast<T>(weights[i][j])) * in[j];
      }
      if (!target.has(static_cast<index_t>(i))) continue;
      auto* const line = target[static_cast<index_t>(i)];
      sum = formula::evaluate_on(finish, at, sum);
      at.store(line, accumulate ? sum + at.load(line) : sum);
    }
    return total;
  }
};

template <class Table, class From, class To, formula::expression Finish = formula::result>
void apply(auto& device, index_t rows, From from, To to, bool accumulate = false, Finish finish = {}) {
  device.for_each(rows, to.matrix.cols, transform<Table, From, To, Finish>{{}, from, to, finish, accumulate});
}

/// The kernel for the adjoint of the input transform, whose tiles start `Lead` taps early. Those tiles overlap, so each
/// position writes only the M rows of its outputs, and gathers what its neighbours add to them.
template <std::size_t M, index_t Lead, class T>
  requires(M >= 2)
struct overlap_add {
  planes<const T> from;
  timeline<T> to;  // with no lead
  bool accumulate;

  template <class At>
  ANOMLET_KERNEL void operator()(const At& at) const {
    using V = typename At::value;
    constexpr auto weights = input_transform<M>::get();
    constexpr index_t outputs = M;
    const index_t tile = at.row % to.tiles.per_sequence();
    V sums[M];
    ANOMLET_UNROLL
    for (index_t j = 0; j < outputs; ++j) sums[j] = T{0};
    ANOMLET_UNROLL
    for (index_t away = -1; away <= 1; ++away) {
      const index_t shift = away * to.tiles.dilation;
      if (tile + shift < 0 || tile + shift >= to.tiles.per_sequence()) continue;
      const auto source = from(at.row + shift);
      ANOMLET_UNROLL
      for (index_t point = 0; point < outputs + 2; ++point) {
        const V value = source.load(at, point);  // the compiler drops it if all its weights are 0
        ANOMLET_UNROLL
        for (index_t j = 0; j < outputs; ++j) {
          const index_t input = j + Lead - away * outputs;
          if (input >= 0 && input < outputs + 2 && weights[point][input] != 0)
            sums[j] = sums[j] + V(static_cast<T>(weights[point][input])) * value;
        }
      }
    }
    const auto target = to(at.row);
    ANOMLET_UNROLL
    for (index_t j = 0; j < outputs; ++j) {
      if (target.has(j)) at.store(target[j], accumulate ? sums[j] + target.load(at, j) : sums[j]);
    }
  }
};

/// The transforms of F(M, 3) that no model changes. They are slow to compile, so they are defined outside the class,
/// where a build can instantiate them once. The input transform is not among them: compiled apart from a model, g++
/// fuses other products of it into multiply-adds, which changes the last bit of results.
template <class B, std::size_t M>
struct fixed_transforms {
  using T = typename B::scalar;
  using factor = factor_t<B>;

  static void filter(B& device, index_t rows, planes<const T> from, planes<factor> to);
  static void output(B& device, index_t tiles, planes<const T> from, timeline<T> to, bool accumulate);
  static void output_adjoint(B& device, index_t tiles, timeline<const T> from, planes<factor> to);
  static void filter_adjoint(B& device, index_t rows, planes<const T> from, planes<T> to, bool accumulate);
};

template <class B, std::size_t M>
void fixed_transforms<B, M>::filter(B& device, index_t rows, planes<const T> from, planes<factor> to) {
  apply<filter_transform<M>>(device, rows, from, to);
}
template <class B, std::size_t M>
void fixed_transforms<B, M>::output(B& device, index_t tiles, planes<const T> from, timeline<T> to, bool accumulate) {
  apply<output_transform<M>>(device, tiles, from, to, accumulate);
}
template <class B, std::size_t M>
void fixed_transforms<B, M>::output_adjoint(B& device, index_t tiles, timeline<const T> from, planes<factor> to) {
  apply<adjoint<output_transform<M>>>(device, tiles, from, to);
}
template <class B, std::size_t M>
void fixed_transforms<B, M>::filter_adjoint(B& device, index_t rows, planes<const T> from, planes<T> to,
                                            bool accumulate) {
  apply<adjoint<filter_transform<M>>>(device, rows, from, to, accumulate);
}

}  // namespace anomlet::ops::detail::winograd

#pragma once

#include <anomlet/autograd/custom_op.hpp>
#include <cstdint>

// The kernels of every operation that picks rows by number. An `Index` type says which rows are picked.
namespace anomlet::ops::detail {

/// Loads from row `row` of a table, or gives zeros if `row` is negative.
template <class At, class T>
ANOMLET_KERNEL typename At::value load_or_zero(const At& at, view<const T> table, index_t row) {
  return row < 0 ? typename At::value(T{0}) : at.load(table[row]);
}

/// A formula whose row i is row `index(i)` of a table. If `Index::has_gaps`, a negative index gives zeros.
template <class T, class Index>
struct gathered : formula::node {
  view<const T> table;
  Index index;
  ANOMLET_KERNEL auto operator()(const auto& at) const {
    if constexpr (Index::has_gaps) {
      return load_or_zero(at, table, index(at.row));
    } else {
      return at.load(table[index(at.row)]);
    }
  }
};

/// The gradient of `gathered`: adds each row of `parts` to the row of the table that it was gathered from.
///
/// `Index` shares the picks out among tasks, so that all the picks of one table row belong to one task. A task is one
/// row of the kernel's launch, and adds its picks in order, so repeated picks need no atomics and the sum is the same
/// on every run. `has(task, j)` says whether the task has a j-th pick, `table_row(task, j)` is that pick's row in the
/// table (negative for none), and `picked_row(task, j)` is its row in `parts`.
template <class T, class Index>
struct scatter_add {
  view<T> table;
  view<const T> parts;
  Index index;
  ANOMLET_KERNEL void operator()(const auto& at) const {
    if constexpr (Index::one_row_a_task) {
      if (!index.has(at.row, 0)) return;
      T* const row = table[index.table_row(at.row, 0)];
      auto sum = at.load(row);  // stays in a register, however often the row was picked
      for (index_t j = 0; index.has(at.row, j); ++j) sum = sum + at.load(parts[index.picked_row(at.row, j)]);
      at.store(row, sum);
    } else {
      for (index_t j = 0; index.has(at.row, j); ++j) {
        const index_t row = index.table_row(at.row, j);
        if (row >= 0) at.store(table[row], at.load(table[row]) + at.load(parts[index.picked_row(at.row, j)]));
      }
    }
  }
};

/// Overwrites row `rows[i]` of a table with row i of `values`.
template <class T>
struct replace_rows {
  view<T> table;
  const position_t* rows;
  view<const T> values;
  ANOMLET_KERNEL void operator()(const auto& at) const { at.store(table[rows[at.row]], at.load(values[at.row])); }
};

/// The index for gathering by a plain list of rows, all of which exist.
struct listed_rows {
  static constexpr bool has_gaps = false;
  const position_t* rows;
  constexpr index_t operator()(index_t i) const { return rows[i]; }
};

/// The index for scattering by a list of rows. Each pick is a key, with its table row in the high half and its position
/// in the list in the low half, so that sorting brings a row's picks together. There is a task for each key: the first
/// of a row's keys takes all of that row's picks, and the others have none.
struct sorted_picks {
  static constexpr bool one_row_a_task = true;
  const std::uint64_t* keys;
  index_t count;

  static constexpr std::uint64_t key(position_t row, std::size_t position) {
    return static_cast<std::uint64_t>(row) << 32U | position;
  }
  [[nodiscard]] constexpr bool has(index_t task, index_t j) const {
    if (j == 0) return task == 0 || table_row(task, -1) != table_row(task, 0);
    return task + j < count && table_row(task, j) == table_row(task, 0);
  }
  [[nodiscard]] constexpr index_t table_row(index_t task, index_t j) const {
    return static_cast<index_t>(keys[task + j] >> 32U);
  }
  [[nodiscard]] constexpr index_t picked_row(index_t task, index_t j) const {
    return static_cast<std::uint32_t>(keys[task + j]);
  }
};

/// The index for gathering and scattering by `picks[bags, k]`, from a table of `[bags, groups, length]` rows. Every
/// sequence of a bag takes that bag's picks, and is one task.
struct bag_picks {
  static constexpr bool one_row_a_task = false;
  static constexpr bool has_gaps = true;
  view<const position_t> picks;
  index_t groups;
  index_t length;
  index_t table_pitch;   // rows from the start of one sequence to the start of the next
  index_t picked_pitch;  // the same among the picked rows

  constexpr index_t operator()(index_t i) const { return table_row(i / picks.cols, i % picks.cols); }
  [[nodiscard]] constexpr bool has(index_t, index_t j) const { return j < picks.cols; }
  [[nodiscard]] constexpr index_t table_row(index_t sequence, index_t j) const {
    const index_t pick = picks[sequence / groups][j];
    return pick >= 0 && pick < length ? sequence * table_pitch + pick : -1;
  }
  [[nodiscard]] constexpr index_t picked_row(index_t sequence, index_t j) const { return sequence * picked_pitch + j; }
};

/// The arguments of the kernels that average the rows picked from each sequence. A position is a sequence.
struct counted_picks {
  bag_picks index;
  const position_t* counts;
  template <class T>
  [[nodiscard]] constexpr T divisor(index_t sequence) const {
    const index_t count = counts ? counts[sequence / index.groups] : index.picks.cols;
    return static_cast<T>(count > 1 ? count : 1);
  }
};

template <class T>
struct average_picks : counted_picks {
  view<const T> table;
  view<T> means;
  template <class At>
  ANOMLET_KERNEL void operator()(const At& at) const {
    using V = typename At::value;
    V sum = T{0};
    for (index_t j = 0; index.has(at.row, j); ++j) sum = sum + load_or_zero(at, table, index.table_row(at.row, j));
    at.store(means[at.row], sum / V(divisor<T>(at.row)));
  }
};

/// The adjoint of `average_picks`.
template <class T>
struct share_among_picks : counted_picks {
  view<T> table;
  view<const T> means;
  template <class At>
  ANOMLET_KERNEL void operator()(const At& at) const {
    const auto share = at.load(means[at.row]) / typename At::value(divisor<T>(at.row));
    for (index_t j = 0; index.has(at.row, j); ++j) {
      const index_t row = index.table_row(at.row, j);
      if (row >= 0) at.store(table[row], at.load(table[row]) + share);
    }
  }
};

/// A matrix as a table whose rows are single values. Element (i, j) becomes row `i * stride + j`.
template <class T>
constexpr view<T> as_column(view<T> matrix) {
  return {matrix.data, matrix.rows * matrix.stride, 1, 1};
}

/// A cursor on one value. Rows of one value would waste a back end's own cursor, which covers a whole vector.
template <class T>
struct value_cursor {
  using value = T;
  index_t row;
  static constexpr T load(const T* from) { return *from; }
  static constexpr void store(T* to, T number) { *to = number; }
};

/// `gathered` for a table of single values. Each row of the launch fills one row of `picked[bags, k]`.
template <class T>
struct gather_values {
  view<T> picked;
  view<const T> table;
  bag_picks index;
  ANOMLET_KERNEL void operator()(const auto& at) const {
    for (index_t j = 0; j < picked.cols; ++j) {
      picked[at.row][j] = load_or_zero(value_cursor<T>{at.row}, table, index.table_row(at.row, j));
    }
  }
};

/// Runs a kernel over matrices of one column, a value at a time.
template <class T, class Kernel>
struct by_value {
  Kernel kernel;
  ANOMLET_KERNEL void operator()(const auto& at) const { kernel(value_cursor<T>{at.row}); }
};

}  // namespace anomlet::ops::detail

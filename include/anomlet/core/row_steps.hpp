#pragma once

#include <anomlet/core/formula.hpp>

// The steps that `by_rows` takes, besides kernels, and the functions that make them.
namespace anomlet::formula {

/// The step of `by_rows` that sums each row of a formula. `sum_into` makes it.
template <class T, expression F>
struct row_sums {
  T* out;   ///< `[rows]`, the sums.
  F value;  ///< The formula.
  /// Runs the step as a pass of its own, for a back end that has no `by_rows`.
  void run_alone(auto& device, index_t rows, index_t cols) const { device.sum_rows(out, rows, cols, value); }
};

/// The step of `by_rows` that finds the maximum of each row of a formula. `max_into` makes it.
template <class T, expression F>
struct row_maxima {
  T* out;   ///< `[rows]`, the maxima.
  F value;  ///< The formula.
  /// Runs the step as a pass of its own, for a back end that has no `by_rows`.
  void run_alone(auto& device, index_t rows, index_t cols) const { device.max_rows(out, rows, cols, value); }
};

/// The step of `by_rows` that rewrites one number for each row. `update` makes it.
template <class T, expression F>
struct row_update {
  T* out;   ///< `[rows]`, the numbers to rewrite.
  F value;  ///< The formula.
  /// The step as a kernel over a `[1, rows]` matrix.
  [[nodiscard]] auto kernel() const { return assignment<T, F>{{.data = out}, value}; }
  /// Runs the step as a pass of its own, for a back end that has no `by_rows`.
  void run_alone(auto& device, index_t rows, index_t) const { device.for_each(1, rows, kernel()); }
};

/// The step of `by_rows` that sums each column of a formula. `sum_columns_into` makes it.
template <class T, expression F>
struct column_sums {
  T* out;   ///< `[cols]`, the sums.
  F value;  ///< The formula.
  /// Runs the step as a pass of its own, for a back end that has no `by_rows`.
  void run_alone(auto& device, index_t rows, index_t cols) const { device.sum_columns(out, rows, cols, value); }
};

/// Whether a step of `by_rows` is a `column_sums`, for which a back end needs scratch memory.
template <class Step>
inline constexpr bool sums_columns = false;
/// \cond
template <class T, class F>
inline constexpr bool sums_columns<column_sums<T, F>> = true;
/// \endcond

// clang-format off
/// Makes the step that writes the sum of each row of `value` to `out[rows]`. Later steps read it as `per_row(out)`.
template <class T, expression F> auto sum_into(T* out, F value) { return row_sums<T, F>{out, value}; }
/// Makes the step that writes the maximum of each row of `value` to `out[rows]`.
template <class T, expression F> auto max_into(T* out, F value) { return row_maxima<T, F>{out, value}; }
/// Makes the step that replaces the sums or maxima in `out[rows]` with `value`, once a row and not once an element.
///
/// For this step the rows' numbers lie side by side in a single row, so `value` reads them as `per_column(out)`, as in
/// `update(sums, 1 / per_column(sums))`.
template <class T, expression F> auto update(T* out, F value) { return row_update<T, F>{out, value}; }
/// Makes the step that writes the sum of each column of `value` to `out[cols]`.
///
/// The sums are complete only when `by_rows` has finished, so no later step of the same call may read them.
template <class T, expression F> auto sum_columns_into(T* out, F value) { return column_sums<T, F>{out, value}; }
/// Makes the step that writes `value` to the matrix `out[rows, cols]`.
template <class T, expression F> auto write(view<T> out, F value) { return assignment<T, F>{out, value}; }
/// Makes the step that adds `value` to the matrix `out[rows, cols]` if `accumulate`, and otherwise writes it.
template <class T, expression F> auto write(view<T> out, F value, bool accumulate) {
  return accumulation<T, F>{out, accumulate, value};
}
// clang-format on

}  // namespace anomlet::formula

#pragma once

#include <anomlet/core/formula.hpp>

// The passes that `by_rows` joins. Any kernel is one too.
namespace anomlet::formula {

template <class T, expression F>
struct row_sums {
  T* out;
  F value;
  void run_alone(auto& device, index_t rows, index_t cols) const { device.sum_rows(out, rows, cols, value); }
};

template <class T, expression F>
struct row_maxima {
  T* out;
  F value;
  void run_alone(auto& device, index_t rows, index_t cols) const { device.max_rows(out, rows, cols, value); }
};

/// Rewrites the sums or maxima of an earlier step, which `value` reads as `per_column(out)`.
template <class T, expression F>
struct row_update {
  T* out;
  F value;
  [[nodiscard]] auto kernel() const { return assignment<T, F>{{.data = out}, value}; }
  void run_alone(auto& device, index_t rows, index_t) const { device.for_each(1, rows, kernel()); }
};

/// No later step may read these.
template <class T, expression F>
struct column_sums {
  T* out;
  F value;
  void run_alone(auto& device, index_t rows, index_t cols) const { device.sum_columns(out, rows, cols, value); }
};

// clang-format off
template <class T, expression F> auto sum_into(T* out, F value) { return row_sums<T, F>{out, value}; }
template <class T, expression F> auto max_into(T* out, F value) { return row_maxima<T, F>{out, value}; }
template <class T, expression F> auto update(T* out, F value) { return row_update<T, F>{out, value}; }
template <class T, expression F> auto sum_columns_into(T* out, F value) { return column_sums<T, F>{out, value}; }
template <class T, expression F> auto write(view<T> out, F value) { return assignment<T, F>{out, value}; }
// clang-format on

}  // namespace anomlet::formula

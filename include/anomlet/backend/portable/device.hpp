#pragma once

#include <anomlet/backend/portable/blas_call.hpp>
#include <anomlet/backend/portable/cursor.hpp>
#include <anomlet/backend/portable/detail/operands.hpp>
#include <anomlet/backend/portable/detail/sum_columns.hpp>
#include <anomlet/backend/portable/detail/top_k.hpp>
#include <anomlet/core/async.hpp>
#include <anomlet/core/buffer.hpp>
#include <limits>

/// The parts from which a new back end is made: `device` turns a small driver into a whole `backend`.
///
/// They are plain C++, and are most of the CUDA back end, so its logic can be tested on a machine with no GPU.
namespace anomlet::portable {

/// Builds a whole `backend` from a driver that supplies storage and three operations.
///
/// It derives from the driver, so the driver's constructors and public members are its own, and so are any of the
/// `backend` concept's optional members that the driver has. `examples/extending/backend.hpp` is a complete driver.
/// Below, `T` is its `scalar`. A driver must have:
///
/// | Member | Meaning |
/// |---|---|
/// | `scalar`, `tuning`, `host_accessible` | as in `backend` |
/// | `allocate`, `release`, `upload`, `download` | as in `backend`; on the host, derive from `host_memory` |
/// | `memory` | a type with that `allocate` and `release`, for scratch memory |
/// | `factor` | the type in which `blas` takes its operands; if it is not `T`, they are converted to it first |
///
/// - `for_each(rows, cols, kernel)` calls the kernel with each `portable::cursor` of the matrix, in any order.
/// - `reduce_rows(out, rows, cols, value, combine, identity)` writes to `out[rows]` the reduction of each row of the
///   formula `value` by `combine(total, x)`, starting from `identity`, in an order that depends on the shape alone.
///   `cursor::fold` does this for the lanes of one cursor.
/// - `blas(call, alpha, a, b, beta, c)` computes the products that a `blas_call` describes, where `a` and `b` are
///   `const factor*` and `c` is `T*`. No size is 0. `beta` is 0 or 1; with 0, `c` may hold anything, NaN included.
///
/// \code
/// using my_backend = portable::device<my_driver>;
/// static_assert(backend<my_backend>);
/// \endcode
template <class Driver>
class device : public Driver {
  using T = typename Driver::scalar;
  using factor = typename Driver::factor;
  using memory = typename Driver::memory;

 public:
  using Driver::Driver;

  /// A right operand that `pack` has copied, already converted to the type that `blas` takes.
  struct packed {
    detail::scratch<memory, factor> storage;  ///< Owns the copy, and the smaller ones that a recording may use.
    batched_matrix<const factor> stack;       ///< Its layout.
  };

  /// Writes the sum of each row of `value` to `out[rows]`.
  template <formula::expression F>
  void sum_rows(T* out, index_t rows, index_t cols, const F& value) {
    this->reduce_rows(out, rows, cols, value, math::plus{}, T{0});
  }

  /// Writes the maximum of each row of `value` to `out[rows]`.
  template <formula::expression F>
  void max_rows(T* out, index_t rows, index_t cols, const F& value) {
    this->reduce_rows(out, rows, cols, value, math::at_least{}, -std::numeric_limits<T>::infinity());
  }

  /// Writes the sum of each column of `value` to `out[cols]`, as a tree of `for_each` passes.
  template <formula::expression F>
  void sum_columns(T* out, index_t rows, index_t cols, const F& value) {
    const auto scope = anomlet::make_current(*this);  // for the scratch memory
    detail::sum_columns(*this, partial_sums_, out, rows, cols, value);
  }

  /// Writes the indices of the best of each row of `keys` to `picks`. `lengths` may be null.
  ///
  /// Each key is ranked by counting the better ones, so the work is at worst quadratic in the length of a row.
  void top_k(view<const T> keys, const position_t* lengths, view<position_t> picks) {
    this->for_each(keys.rows * keys.cols, 1, detail::pick_by_rank<T>{keys, lengths, picks});
  }

  /// Copies `right` to `into` with aligned rows, converted to the type that `blas` takes.
  void pack(const gemm_shape& sizes, batched_matrix<const T> right, packed& into) {
    into.stack = detail::converted<factor>(*this, right, sizes.batch, sizes.k, sizes.n, [&](index_t count) {
      const auto scope = anomlet::make_current(*this);
      return into.storage.reserve(count);
    });
  }

  /// Computes the batch of matrix products that `sizes` describes.
  void gemm(const gemm_shape& sizes, batched_matrix<const T> left, batched_matrix<const T> right,
            batched_matrix<T> out) {
    multiply(sizes, left, as_factor(right, sizes.batch, sizes.k, sizes.n, rounded_right_), out);
  }
  /// Computes the batch of matrix products that `sizes` describes, with a right operand from `pack`.
  void gemm(const gemm_shape& sizes, batched_matrix<const T> left, const packed& right, batched_matrix<T> out) {
    multiply(sizes, left, right.stack, out);
  }

 private:
  /// An operand in the type that `blas` takes: itself, or else a converted copy in `space`.
  batched_matrix<const factor> as_factor(batched_matrix<const T> stack, index_t batch, index_t rows, index_t cols,
                                         detail::scratch<memory, factor>& space) {
    if constexpr (std::same_as<factor, T>) {
      return stack;
    } else {
      const auto scope = anomlet::make_current(*this);
      return detail::converted<factor>(*this, stack, batch, rows, cols,
                                       [&](index_t count) { return space.reserve(count); });
    }
  }

  void multiply(const gemm_shape& sizes, batched_matrix<const T> left, batched_matrix<const factor> right,
                batched_matrix<T> out) {
    if (sizes.batch * sizes.m * sizes.n == 0) return;
    if (sizes.k == 0) {  // BLAS libraries disagree about empty sums, so write the zeros here
      for (index_t entry = 0; entry < sizes.batch && !sizes.accumulate; ++entry) {
        const view<T> zeros{out.at(entry, 0, 0), sizes.m, sizes.n, out.row_stride};
        this->for_each(sizes.m, sizes.n, formula::assignment<T, formula::constant>{zeros, {}});
      }
      return;
    }
    const auto left_operand = as_factor(left, sizes.batch, sizes.m, sizes.k, rounded_left_);
    this->blas(detail::as_blas(sizes, left_operand, right, out), static_cast<T>(sizes.alpha), right.data,
               left_operand.data, sizes.accumulate ? T{1} : T{0}, out.data);
  }

  detail::scratch<memory, T> partial_sums_;
  detail::scratch<memory, factor> rounded_left_;
  detail::scratch<memory, factor> rounded_right_;
};

}  // namespace anomlet::portable

#pragma once

#include <anomlet/backend/portable/blas_call.hpp>
#include <anomlet/backend/portable/cursor.hpp>
#include <anomlet/backend/portable/detail/products.hpp>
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
/// Two optional members take the place of the last two:
/// - `by_rows`, as in `backend`, serves for every sum and maximum, and `reduce_rows` is then not needed.
/// - `try_blas(call, alpha, a, b, beta, c, epilogue)` is `blas` with a `gemm_epilogue`. It may return false and do
///   nothing. The product is then tried without the epilogue, then on aligned copies, and lastly done by a slow kernel.
///   It may also take a `c` of factors.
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
  static constexpr bool has_by_rows =
      requires(Driver driver, formula::row_sums<T, formula::constant> step) { driver.by_rows(1, 1, step); };

 public:
  using Driver::Driver;

  /// The back end's `factor_t`: the driver's `factor`, provided that a kernel can read it back.
  using gemm_factor = std::conditional_t<std::constructible_from<T, factor>, factor, T>;

  /// A right operand that `pack` has copied, already converted to the type that `blas` takes.
  struct packed {
    detail::scratch<memory, factor> storage;  ///< Owns the copy, and the smaller ones that a recording may use.
    batched_matrix<const factor> stack;       ///< Its layout.
  };

  /// Writes the sum of each row of `value` to `out[rows]`.
  template <formula::expression F>
  void sum_rows(T* out, index_t rows, index_t cols, const F& value) {
    if constexpr (has_by_rows) {
      this->by_rows(rows, cols, formula::sum_into(out, value));
    } else {
      this->reduce_rows(out, rows, cols, value, math::plus{}, T{0});
    }
  }

  /// Writes the maximum of each row of `value` to `out[rows]`.
  template <formula::expression F>
  void max_rows(T* out, index_t rows, index_t cols, const F& value) {
    if constexpr (has_by_rows) {
      this->by_rows(rows, cols, formula::max_into(out, value));
    } else {
      this->reduce_rows(out, rows, cols, value, math::at_least{}, -std::numeric_limits<T>::infinity());
    }
  }

  /// Writes the sum of each column of `value` to `out[cols]`.
  template <formula::expression F>
  void sum_columns(T* out, index_t rows, index_t cols, const F& value) {
    if constexpr (has_by_rows) {
      this->by_rows(rows, cols, formula::sum_columns_into(out, value));
    } else {
      const auto scope = anomlet::make_current(*this);  // for the scratch memory
      detail::sum_columns(*this, partial_sums_, out, rows, cols, value);
    }
  }

  /// Writes the indices of the best of each row of `keys` to `picks`. `lengths` may be null.
  ///
  /// Each key is ranked by counting the better ones, so the work is at worst quadratic in the length of a row.
  void top_k(view<const T> keys, const position_t* lengths, view<position_t> picks) {
    this->for_each(keys.rows * keys.cols, 1, detail::pick_by_rank<T>{keys, lengths, picks});
  }

  /// Copies `right` to `into` with aligned rows, converted to the type that `blas` takes.
  template <class Right = T>
  void pack(const gemm_shape& sizes, batched_matrix<const Right> right, packed& into) {
    into.stack = detail::converted<factor>(*this, right, sizes.batch, sizes.k, sizes.n, [&](index_t count) {
      const auto scope = anomlet::make_current(*this);
      return into.storage.reserve(count);
    });
  }

  /// Computes the batch of matrix products that `sizes` describes. Each matrix holds scalars or factors.
  template <class Left = T, class Right = T, class Out = T>
  void gemm(const gemm_shape& sizes, batched_matrix<const Left> left, batched_matrix<const Right> right,
            batched_matrix<Out> out, gemm_epilogue<T> epilogue = {}) {
    products_.multiply(*this, sizes, left, right, out, epilogue);
  }
  /// Computes the batch of matrix products that `sizes` describes, with a right operand from `pack`.
  template <class Left = T, class Out = T>
  void gemm(const gemm_shape& sizes, batched_matrix<const Left> left, const packed& right, batched_matrix<Out> out,
            gemm_epilogue<T> epilogue = {}) {
    products_.multiply(*this, sizes, left, right.stack, out, epilogue);
  }

 private:
  detail::scratch<memory, T> partial_sums_;
  detail::products<Driver> products_;
};

}  // namespace anomlet::portable

#pragma once

#include <anomlet/backend/portable/detail/operands.hpp>
#include <anomlet/backend/portable/detail/scratch.hpp>
#include <anomlet/core/async.hpp>

namespace anomlet::portable::detail {

/// A driver whose BLAS takes an epilogue, and may decline a product. `Out` is the type of the result.
template <class Driver, class Out = typename Driver::scalar>
concept declines_products =
    requires(Driver driver, blas_call call, typename Driver::scalar number, const typename Driver::factor* operand,
             Out* out, gemm_epilogue<typename Driver::scalar> epilogue) {
      { driver.try_blas(call, number, operand, operand, number, out, epilogue) } -> std::same_as<bool>;
    };

/// Turns a back end's `gemm` into calls of its driver's BLAS, and holds the scratch memory that this takes.
template <class Driver>
class products {
  using T = typename Driver::scalar;
  using factor = typename Driver::factor;
  using operand = batched_matrix<const factor>;
  using memory = typename Driver::memory;

 public:
  template <class Device, class Left, class Right>
  void multiply(Device& device, const gemm_shape& sizes, batched_matrix<const Left> left,
                batched_matrix<const Right> right, batched_matrix<T> out, gemm_epilogue<T> epilogue) {
    const auto scope = anomlet::make_current(device);  // for the scratch memory
    if (sizes.batch * sizes.m * sizes.n > 0) {
      if (sizes.k == 0) {
        write_empty_sums(device, sizes, out);
      } else if (try_with_epilogue(device, sizes, as_factors(device, left, sizes.batch, sizes.m, sizes.k, left_),
                                   as_factors(device, right, sizes.batch, sizes.k, sizes.n, right_), out, epilogue)) {
        return;
      }
    }
    const view<T> result{out.data, sizes.m, sizes.n, out.row_stride};
    if (epilogue.bias) assign(device, result, formula::each(result) + formula::per_column(epilogue.bias));
    if constexpr (gemm_element<Right, Device>) {
      if (epilogue.right_sums)
        device.sum_columns(epilogue.right_sums, sizes.k, sizes.n,
                           formula::each(view<const Right>{right.data, sizes.k, sizes.n, right.row_stride}));
    }
  }

  /// A product whose result is factors. If the BLAS cannot write those, it goes through scalars.
  template <class Device, class Left, class Right>
    requires(!std::same_as<factor, T>)
  void multiply(Device& device, gemm_shape sizes, batched_matrix<const Left> left, batched_matrix<const Right> right,
                batched_matrix<factor> out, gemm_epilogue<T> epilogue) {
    const auto scope = anomlet::make_current(device);
    if constexpr (declines_products<Driver, factor>) {
      // cuBLASLt wants an epilogue's vector in the type of the result.
      if (is_plain(epilogue) && sizes.batch * sizes.m * sizes.n * sizes.k > 0 &&
          try_blas(device, sizes, as_factors(device, left, sizes.batch, sizes.m, sizes.k, left_),
                   as_factors(device, right, sizes.batch, sizes.k, sizes.n, right_), out, {}))
        return;
    }
    const bool accumulate = std::exchange(sizes.accumulate, false);
    const auto result = aligned_batch<T>(sizes.batch, sizes.m, sizes.n, in(scalar_result_));
    multiply(device, sizes, left, right, result, epilogue);
    copy_result(device, sizes, result, out, accumulate);
  }

 private:
  static bool is_plain(gemm_epilogue<T> epilogue) { return !epilogue.bias && !epilogue.right_sums; }
  static auto in(auto& space) {
    return [&space](index_t count) { return space.reserve(count); };
  }

  template <class Out>
  static void copy_result(auto& device, const gemm_shape& sizes, batched_matrix<T> from, batched_matrix<Out> to,
                          bool accumulate) {
    device.for_each(sizes.batch * sizes.m, sizes.n,
                    copy_batch<T, Out>{{from.data, from.row_stride, from.batch_stride}, to, sizes.m, accumulate});
  }

  /// BLAS libraries disagree about sums of no terms.
  static void write_empty_sums(auto& device, const gemm_shape& sizes, batched_matrix<T> out) {
    for (index_t entry = 0; entry < sizes.batch && !sizes.accumulate; ++entry)
      assign(device, {out.at(entry, 0, 0), sizes.m, sizes.n, out.row_stride}, 0);
  }

  /// An operand in the type that the BLAS takes: itself, or else a converted copy in `space`.
  template <class Element>
  static operand as_factors(auto& device, batched_matrix<const Element> stack, index_t batch, index_t rows,
                            index_t cols, scratch<memory, factor>& space) {
    if constexpr (std::same_as<Element, factor>) {
      return stack;
    } else {
      return converted<factor>(device, stack, batch, rows, cols, in(space));
    }
  }

  /// Computes the product by the best means that the BLAS accepts. Returns whether the epilogue was done too.
  bool try_with_epilogue(auto& device, const gemm_shape& sizes, operand left, operand right, batched_matrix<T> out,
                         gemm_epilogue<T> epilogue) {
    if constexpr (declines_products<Driver>) {
      if (try_blas(device, sizes, left, right, out, epilogue)) return true;
      if (!is_plain(epilogue) && try_blas(device, sizes, left, right, out, {})) return false;
      if (!try_aligned(device, sizes, left, right, out))
        device.for_each(sizes.batch * sizes.m * sizes.n, 1, dot_products<factor, T>{sizes, left, right, out});
    } else {
      device.blas(as_blas(sizes, left, right, out), static_cast<T>(sizes.alpha), right.data, left.data,
                  sizes.accumulate ? T{1} : T{0}, out.data);
    }
    return false;
  }

  template <class Out>
  static bool try_blas(auto& device, const gemm_shape& sizes, operand left, operand right, batched_matrix<Out> out,
                       gemm_epilogue<T> epilogue) {
    return device.try_blas(as_blas(sizes, left, right, out), static_cast<T>(sizes.alpha), right.data, left.data,
                           sizes.accumulate ? T{1} : T{0}, out.data, epilogue);
  }

  /// Multiplies aligned copies of the operands, since a BLAS has the most algorithms for those.
  bool try_aligned(auto& device, gemm_shape sizes, operand left, operand right, batched_matrix<T> out) {
    const bool accumulate = std::exchange(sizes.accumulate, false);
    const auto result = aligned_batch<T>(sizes.batch, sizes.m, sizes.n, in(aligned_result_));
    left = converted<factor>(device, left, sizes.batch, sizes.m, sizes.k, in(aligned_left_));
    right = converted<factor>(device, right, sizes.batch, sizes.k, sizes.n, in(aligned_right_));
    if (!try_blas(device, sizes, left, right, result, {})) return false;
    copy_result(device, sizes, result, out, accumulate);
    return true;
  }

  scratch<memory, factor> left_;
  scratch<memory, factor> right_;
  scratch<memory, factor> aligned_left_;
  scratch<memory, factor> aligned_right_;
  scratch<memory, T> aligned_result_;
  scratch<memory, T> scalar_result_;
};

}  // namespace anomlet::portable::detail

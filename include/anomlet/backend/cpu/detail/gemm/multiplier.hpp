#pragma once

#include <anomlet/backend/cpu/detail/gemm/choice.hpp>

namespace anomlet::detail::host {

/// A right operand, rearranged once into the order and form in which a method reads it.
template <class T>
struct packed_operand {
  buffer<host_memory, T> panels;
  const gemm_method<T>* method = nullptr;
};

/// A device's matrix products: it chooses the method for each, and owns their scratch memory.
template <class T>
class multiplier {
 public:
  explicit multiplier(product_choice<T> products) : products_(products) {}

  [[nodiscard]] product_choice<T> products() const { return products_; }

  void pack(int threads, const product<T>& work, packed_operand<T>& into) {
    into.method = for_packed(work.sizes);
    into.method->pack(work, threads, scratch_for(*into.method, threads),
                      into.panels.reserve(into.method->room_for(work.sizes)));
  }

  void multiply(int threads, product<T> work, const packed_operand<T>& right) {
    work.packed_right = right.panels.data();
    right.method->multiply(work, threads, scratch_for(*right.method, threads));
  }

  void multiply(int threads, const product<T>& work) {
    // Rounding the right operand costs about as much as multiplying this many rows by it.
    constexpr index_t least_rows = 48;
    if (products_.narrow && repays_narrowing(work.sizes) && work.sizes.m >= least_rows)
      return narrow_in_parts(threads, work);
    const gemm_method<T>& plain = method_of<plain_kernel<T>>;
    plain.multiply(work, threads, scratch_for(plain, threads));
  }

 private:
  // Converting a row has a cost, which only wide and deep products repay.
  static bool repays_narrowing(const gemm_shape& sizes) { return sizes.n >= 32 && sizes.k >= 32; }

  [[nodiscard]] const gemm_method<T>* for_packed(const gemm_shape& sizes) const {
    if (products_.narrow && repays_narrowing(sizes)) return products_.narrow;
    if constexpr (pairs_floats && std::same_as<T, float>) {
      if (sizes.n >= 96 && sizes.k >= 48) return &method_of<paired_kernel<T>>;
    }
    return &method_of<plain_kernel<T>>;
  }

  T* scratch_for(const gemm_method<T>& method, int threads) {
    return scratch_.reserve(static_cast<std::size_t>(threads * method.scratch_size));
  }

  /// Packs the right operand and multiplies by it, a part at a time, so that the copy is small and stays in the cache.
  void narrow_in_parts(int threads, const product<T>& work) {
    constexpr index_t terms_each = index_t{1} << 20U;  // of the right operand, for each thread
    const gemm_shape& all = work.sizes;
    // Each thread takes whole matrices if it can, and then need not wait for the others between parts.
    const bool by_matrix = all.batch >= threads && (all.batch % threads == 0 || all.batch >= index_t{4} * threads);
    const int threads_each = by_matrix ? 1 : threads;
    gemm_shape part = all;
    part.batch = 1;
    part.k = std::min(all.k, round_up(std::max<index_t>(1, terms_each * threads_each / all.n), 512));
    T* const scratch = scratch_for(*products_.narrow, threads);
    T* const panels = panels_.reserve(products_.narrow->room_for(part, by_matrix ? threads : 1));

    const auto multiply_matrix = [&](index_t batch, int worker) {
      T* const own_scratch = scratch + worker * products_.narrow->scratch_size;
      T* const own_panels = panels + worker * products_.narrow->packed_size(part);
      product<T> piece{part, work.left, work.right, own_panels, work.out, work.bias};
      piece.out.data = work.out.at(batch, 0, 0);
      for (index_t k = 0; k < all.k; k += part.k) {
        piece.sizes.k = std::min(part.k, all.k - k);
        piece.sizes.accumulate = all.accumulate || k > 0;
        piece.left.data = work.left.at(batch, 0, k);
        piece.right.data = work.right.at(batch, k, 0);
        products_.narrow->pack(piece, threads_each, own_scratch, own_panels);
        products_.narrow->multiply(piece, threads_each, own_scratch);
      }
    };
    if (by_matrix) return parallel_for(threads, all.batch, multiply_matrix);
    for (index_t batch = 0; batch < all.batch; ++batch) multiply_matrix(batch, 0);
  }

  product_choice<T> products_;
  buffer<host_memory, T> scratch_;
  buffer<host_memory, T> panels_;
};

}  // namespace anomlet::detail::host

#pragma once

#include <anomlet/backend/cpu/detail/gemm/driver.hpp>
#include <anomlet/backend/cpu/memory.hpp>
#include <anomlet/core/buffer.hpp>
#include <array>
#include <chrono>

namespace anomlet::detail::host {

/// A `blocked_gemm` whose micro-kernel is hidden, so that it can be chosen while the program runs.
template <class T>
struct gemm_method {
  index_t scratch_size;
  index_t (*packed_size)(const gemm_shape&);
  void (*pack)(const product<T>&, int threads, T* scratch, T* packed);
  void (*multiply)(const product<T>&, int threads, T* scratch);

  /// The room for so many packed operands. Each block prefetches the next, so there is one more after the last.
  [[nodiscard]] std::size_t room_for(const gemm_shape& sizes, index_t copies = 1) const {
    return static_cast<std::size_t>(copies * packed_size(sizes)) + 2 * right_block_bytes / sizeof(T);
  }
};

template <micro_kernel Kernel, class T = typename Kernel::scalar>
inline constexpr gemm_method<T> method_of{
    blocked_gemm<Kernel>::scratch_size,
    [](const gemm_shape& sizes) { return blocked_gemm<Kernel>({sizes, {}, {}, nullptr, {}}).packed_size(); },
    [](const product<T>& work, int threads, T* scratch, T* packed) {
      blocked_gemm<Kernel>(work).pack(threads, scratch, packed);
    },
    [](const product<T>& work, int threads, T* scratch) { blocked_gemm<Kernel>(work).multiply(threads, scratch); }};

/// Times two methods on one packed product, and returns whether the first is faster. They take turns, and only each
/// one's best round counts, so that other work on the machine matters little.
inline bool is_faster(const gemm_method<float>& first, const gemm_method<float>& second, const gemm_shape& sizes,
                      int rounds) {
  const auto floats = [](std::integral auto count) {
    return buffer<host_memory, float>(static_cast<std::size_t>(count));
  };
  const auto terms = floats(std::max(sizes.m, sizes.n) * sizes.k);
  for (std::uint32_t i = 0; i < terms.size(); ++i) terms.data()[i] = random::uniform<float>(0, i) - 0.5F;
  const auto out = floats(sizes.m * sizes.n);
  const auto scratch = floats(std::max(first.scratch_size, second.scratch_size));
  const std::array methods{&first, &second};
  const std::array packed{floats(first.room_for(sizes)), floats(second.room_for(sizes))};
  std::array best{std::chrono::nanoseconds::max(), std::chrono::nanoseconds::max()};
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < 2; ++i) {
      const product<float> work{
          sizes, {terms.data(), sizes.k}, {terms.data(), sizes.n}, packed[i].data(), {out.data(), sizes.n}};
      if (round == 0) methods[i]->pack(work, 1, scratch.data(), packed[i].data());
      const auto start = std::chrono::steady_clock::now();
      methods[i]->multiply(work, 1, scratch.data());
      best[i] = std::min<std::chrono::nanoseconds>(best[i], std::chrono::steady_clock::now() - start);
    }
  }
  return best[0] < best[1];
}

}  // namespace anomlet::detail::host

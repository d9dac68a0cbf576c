#pragma once

#include <anomlet/core/math.hpp>
#include <anomlet/core/random.hpp>

/// The parts of the GPU back end that are plain C++, so that tests can run them on any machine.
namespace anomlet::portable {

/// The `N` neighbouring values that one GPU thread works on, so that its loads are 16 bytes wide.
template <class T, int N>
struct alignas(N * sizeof(T)) lanes {
  T lane[N];

  lanes() = default;
  ANOMLET_KERNEL lanes(T value) {
    for (T& each : lane) each = value;
  }

  ANOMLET_KERNEL static lanes generate(const auto& make) {
    lanes made;
    ANOMLET_UNROLL
    for (int i = 0; i < N; ++i) made.lane[i] = make(i);
    return made;
  }
  template <class Function>
  ANOMLET_KERNEL static lanes apply(const auto&... operands) {
    lanes made;
    ANOMLET_UNROLL
    for (int i = 0; i < N; ++i) made.lane[i] = static_cast<T>(Function{}(operands.lane[i]...));
    return made;
  }

  ANOMLET_KERNEL friend lanes operator+(lanes a, lanes b) { return apply<math::plus>(a, b); }
  ANOMLET_KERNEL friend lanes operator-(lanes a, lanes b) { return apply<math::minus>(a, b); }
  ANOMLET_KERNEL friend lanes operator*(lanes a, lanes b) { return apply<math::times>(a, b); }
  ANOMLET_KERNEL friend lanes operator/(lanes a, lanes b) { return apply<math::divided_by>(a, b); }
  ANOMLET_KERNEL friend lanes operator<(lanes a, lanes b) { return apply<math::less>(a, b); }
  [[nodiscard]] ANOMLET_KERNEL lanes abs() const { return apply<math::abs_function>(*this); }
  [[nodiscard]] ANOMLET_KERNEL lanes cos() const { return apply<math::cos_function>(*this); }
  [[nodiscard]] ANOMLET_KERNEL lanes erf() const { return apply<math::erf_function>(*this); }
  [[nodiscard]] ANOMLET_KERNEL lanes exp() const { return apply<math::exp_function>(*this); }
  [[nodiscard]] ANOMLET_KERNEL lanes log() const { return apply<math::log_function>(*this); }
  [[nodiscard]] ANOMLET_KERNEL lanes sqrt() const { return apply<math::sqrt_function>(*this); }
  [[nodiscard]] ANOMLET_KERNEL lanes select(lanes yes, lanes no) const {
    return generate([&](int i) { return lane[i] != 0 ? yes.lane[i] : no.lane[i]; });
  }
};

/// A kernel's position: `count` columns of one row, which is `N` except at the row's end.
template <class T, int N>
struct cursor {
  using scalar = T;
  using value = lanes<T, N>;
  static constexpr int width = N;
  index_t row;
  index_t col;
  int count;

  ANOMLET_KERNEL static cursor at(index_t row, index_t col, index_t cols) {
    return {row, col, static_cast<int>(cols - col < N ? cols - col : N)};
  }

  ANOMLET_KERNEL value load(const T* line) const {
    if (whole(line)) return *reinterpret_cast<const value*>(line + col);
    return value::generate([&](int i) { return i < count ? line[col + i] : T{0}; });
  }
  ANOMLET_KERNEL void store(T* line, value x) const {
    if (whole(line)) {
      *reinterpret_cast<value*>(line + col) = x;
      return;
    }
    ANOMLET_UNROLL
    for (int i = 0; i < N; ++i) {
      if (i < count) line[col + i] = x.lane[i];
    }
  }
  [[nodiscard]] ANOMLET_KERNEL value columns() const {
    return value::generate([&](int i) { return static_cast<T>(col + i); });
  }
  [[nodiscard]] ANOMLET_KERNEL value uniform(std::uint64_t key) const {
    return value::generate([&](int i) { return random::uniform<T>(key, static_cast<std::uint32_t>(col + i)); });
  }
  ANOMLET_KERNEL static value by_lane(const auto& function, value a, value b) {
    return value::generate([&](int i) { return function(a.lane[i], b.lane[i]); });
  }
  /// Combines `total` with each value that is inside the row.
  template <class Combine>
  [[nodiscard]] ANOMLET_KERNEL T fold(Combine combine, T total, value x) const {
    ANOMLET_UNROLL
    for (int i = 0; i < N; ++i) total = i < count ? combine(total, x.lane[i]) : total;
    return total;
  }

 private:
  ANOMLET_KERNEL bool whole(const T* line) const {
    return count == N && reinterpret_cast<std::uintptr_t>(line + col) % sizeof(value) == 0;
  }
};

}  // namespace anomlet::portable

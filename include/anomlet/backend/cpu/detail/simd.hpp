#pragma once

// g++ 12 warns about its own AVX-512 intrinsics, and about vector types as template arguments.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wignored-attributes"
#pragma GCC diagnostic ignored "-Wuninitialized"
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

#include <algorithm>
#include <anomlet/core/eigen.hpp>
#include <anomlet/core/random.hpp>
#include <limits>
#include <numbers>
#include <unsupported/Eigen/SpecialFunctions>

namespace anomlet::detail::host {

namespace packets = Eigen::internal;

/// An Eigen packet with the operators of a number: the `value` of the CPU's cursors. `load_first` and `store_first`
/// touch only the first `count` lanes, for the end of a row.
template <class T>
struct simd {
  using packet = typename packets::packet_traits<T>::type;
  static constexpr index_t lanes = packets::packet_traits<T>::size;
  packet raw;

  simd() = default;
  ANOMLET_KERNEL simd(T value) : raw(packets::pset1<packet>(value)) {}
  ANOMLET_KERNEL static simd wrap(packet value) {
    simd wrapped;
    wrapped.raw = value;
    return wrapped;
  }
  ANOMLET_KERNEL static simd load(const T* from) { return wrap(packets::ploadu<packet>(from)); }
  ANOMLET_KERNEL void store(T* to) const { packets::pstoreu(to, raw); }

#if defined(EIGEN_VECTORIZE_AVX512)
  ANOMLET_KERNEL static simd load_first(const T* from, index_t count) {
    if constexpr (std::is_same_v<T, float>) {
      return wrap(_mm512_maskz_loadu_ps(static_cast<__mmask16>((1U << count) - 1), from));
    } else {
      return wrap(_mm512_maskz_loadu_pd(static_cast<__mmask8>((1U << count) - 1), from));
    }
  }
  ANOMLET_KERNEL void store_first(T* to, index_t count) const {
    if constexpr (std::is_same_v<T, float>) {
      _mm512_mask_storeu_ps(to, static_cast<__mmask16>((1U << count) - 1), raw);
    } else {
      _mm512_mask_storeu_pd(to, static_cast<__mmask8>((1U << count) - 1), raw);
    }
  }
#else
#if defined(EIGEN_VECTORIZE_AVX2)
  ANOMLET_KERNEL static simd load_first(const T* from, index_t count) {
    const __m256i words = _mm256_set1_epi32(static_cast<int>(count * index_t{sizeof(T) / 4}));
    const __m256i mask = _mm256_cmpgt_epi32(words, _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
    if constexpr (std::is_same_v<T, float>) {
      return wrap(_mm256_maskload_ps(from, mask));
    } else {
      return wrap(_mm256_maskload_pd(from, mask));
    }
  }
#else
  [[gnu::noinline]] static simd load_first(const T* from, index_t count) {
    T values[lanes] = {};
    std::copy_n(from, count, values);
    return load(values);
  }
#endif
  [[gnu::noinline]] void store_first(T* to, index_t count) const {
    T values[lanes];
    store(values);
    std::copy_n(values, count, to);
  }
#endif

  ANOMLET_KERNEL friend simd operator+(simd a, simd b) { return wrap(packets::padd(a.raw, b.raw)); }
  ANOMLET_KERNEL friend simd operator-(simd a, simd b) { return wrap(packets::psub(a.raw, b.raw)); }
  ANOMLET_KERNEL friend simd operator*(simd a, simd b) { return wrap(packets::pmul(a.raw, b.raw)); }
  ANOMLET_KERNEL friend simd operator/(simd a, simd b) { return wrap(packets::pdiv(a.raw, b.raw)); }
  ANOMLET_KERNEL friend simd max(simd a, simd b) { return wrap(packets::pmax(a.raw, b.raw)); }
  ANOMLET_KERNEL friend simd multiply_add(simd a, simd b, simd c) { return wrap(packets::pmadd(a.raw, b.raw, c.raw)); }

  /// The result of `low < high`. The comparison is put off until `select`, because on AVX-512 Eigen would turn the mask
  /// into a vector and back.
  struct comparison {
    packet low;
    packet high;
    [[nodiscard]] ANOMLET_KERNEL simd select(simd yes, simd no) const { return wrap(low < high ? yes.raw : no.raw); }
    [[nodiscard]] ANOMLET_KERNEL bool all() const {
      return !packets::predux_any(packets::pxor(packets::pcmp_lt(low, high), packets::ptrue(low)));
    }
  };
  ANOMLET_KERNEL friend comparison operator<(simd a, simd b) { return {a.raw, b.raw}; }

  [[nodiscard]] ANOMLET_KERNEL simd abs() const { return wrap(packets::pabs(raw)); }
  [[nodiscard]] ANOMLET_KERNEL simd rint() const { return wrap(packets::print(raw)); }
  [[nodiscard]] ANOMLET_KERNEL simd exp() const { return wrap(packets::pexp(raw)); }
  [[nodiscard]] ANOMLET_KERNEL simd log() const { return wrap(packets::plog(raw)); }
  [[nodiscard]] ANOMLET_KERNEL T sum() const { return packets::predux(raw); }
  [[nodiscard]] ANOMLET_KERNEL T largest() const { return packets::predux_max(raw); }

  /// `exp` of a value that is at most 0. With no overflow to guard against, AVX-512 needs half of Eigen's instructions.
  [[nodiscard]] ANOMLET_KERNEL simd exp_nonpositive() const {
#if defined(EIGEN_VECTORIZE_AVX512)
    if constexpr (std::is_same_v<T, float>) {
      const simd x = max(*this, -110);
      const simd power = wrap(_mm512_roundscale_ps((x * std::numbers::log2e_v<T>).raw, _MM_FROUND_NO_EXC));
      const simd rest = multiply_add(power, -std::numbers::ln2_v<T>, x);
      simd sum = 0.0013751151F;  // a least-squares polynomial for exp(rest), where |rest| <= ln 2 / 2
      for (const T term : {0.0083689932F, 0.041669544F, 0.16666518F, 0.49999988F, 1.F, 1.F})
        sum = multiply_add(sum, rest, term);
      return wrap(_mm512_scalef_ps(sum.raw, power.raw));
    }
#endif
    return exp();
  }

  // Eigen 3.4 vectorises `cos` and `erf` only for float.
  [[nodiscard]] ANOMLET_KERNEL simd cos() const {
    if constexpr (std::is_same_v<T, float>) {
      return wrap(packets::pcos(raw));
    } else {
      return by_lane([](T x) { return std::cos(x); });
    }
  }
  [[nodiscard]] ANOMLET_KERNEL simd erf() const {
    if constexpr (std::is_same_v<T, float>) {
      return wrap(packets::perf(raw));
    } else {
      return by_lane([](T x) { return std::erf(x); });
    }
  }
  [[nodiscard]] simd by_lane(const auto& function) const {
    T values[lanes];
    store(values);
    std::transform(values, values + lanes, values, function);
    return load(values);
  }

  /// Eigen's square root refines an estimate of the reciprocal root, which turns infinity into NaN, so this passes
  /// infinity through.
  [[nodiscard]] ANOMLET_KERNEL simd sqrt() const {
    return (simd(std::numeric_limits<T>::max()) < *this).select(*this, wrap(packets::psqrt(raw)));
  }
};

/// Calls `body(0)` to `body(Count - 1)` with no loop, so that the arrays it indexes can live in registers.
template <index_t Count>
ANOMLET_KERNEL void unrolled(const auto& body) {
  ANOMLET_UNROLL
  for (index_t i = 0; i < Count; ++i) body(i);
}

/// Transposes a square of `lanes` rows and columns.
template <class T>
void transpose_square(const T* from, index_t from_stride, T* to, index_t to_stride) {
  packets::PacketBlock<typename simd<T>::packet, simd<T>::lanes> square;
  for (index_t i = 0; i < simd<T>::lanes; ++i) square.packet[i] = simd<T>::load(from + i * from_stride).raw;
  packets::ptranspose(square);
  for (index_t i = 0; i < simd<T>::lanes; ++i) simd<T>::wrap(square.packet[i]).store(to + i * to_stride);
}

/// The CPU's cursor: one packet of neighbouring columns in a row. At a row's end it may be `Partial`, and then has
/// only `count` of them.
template <class T, bool Partial>
struct cursor {
  using scalar = T;
  using value = simd<T>;
  index_t row;
  index_t col;
  index_t count = value::lanes;

  ANOMLET_KERNEL value load(const T* line) const {
    return Partial ? value::load_first(line + col, count) : value::load(line + col);
  }
  ANOMLET_KERNEL void store(T* line, value x) const {
    Partial ? x.store_first(line + col, count) : x.store(line + col);
  }
  [[nodiscard]] ANOMLET_KERNEL value columns() const {
    return value::wrap(packets::plset<typename value::packet>(static_cast<T>(col)));
  }
  [[nodiscard]] ANOMLET_KERNEL value uniform(std::uint64_t key) const {
    T values[value::lanes];
    const auto first = static_cast<std::uint32_t>(col);
#if defined(_OPENMP) || defined(ANOMLET_OPENMP_SIMD)
#pragma omp simd simdlen(16)
#endif
    for (int lane = 0; lane < value::lanes; ++lane) {
      values[lane] = random::uniform<T>(key, first + static_cast<std::uint32_t>(lane));
    }
    return value::load(values);
  }
  /// Applies `function` to each pair of scalars, for maths that needs a wider type than the packet has.
  ANOMLET_KERNEL static value by_lane(const auto& function, value a, value b) {
    T left[value::lanes];
    T right[value::lanes];
    a.store(left);
    b.store(right);
#if defined(_OPENMP) || defined(ANOMLET_OPENMP_SIMD)
#pragma omp simd simdlen(value::lanes)
#endif
    for (int lane = 0; lane < value::lanes; ++lane) left[lane] = function(left[lane], right[lane]);
    return value::load(left);
  }
  /// `x` with the lanes past the row's end set to `outside`.
  [[nodiscard]] ANOMLET_KERNEL value inside(value x, value outside = T{0}) const {
    if constexpr (!Partial) return x;
    return (value::wrap(packets::plset<typename value::packet>(0)) < value(static_cast<T>(count))).select(x, outside);
  }
};

/// Calls `visit` with each cursor that covers the columns [first, last) of a row.
template <class T, class Visit>
ANOMLET_KERNEL void sweep(index_t row, index_t first, index_t last, const Visit& visit) {
  index_t col = first;
  for (; col + simd<T>::lanes <= last; col += simd<T>::lanes) visit(cursor<T, false>{row, col});
  if (col < last) visit(cursor<T, true>{row, col, last - col});
}

}  // namespace anomlet::detail::host

#pragma GCC diagnostic pop

#pragma once

#include <anomlet/backend/cpu/detail/gemm/tile.hpp>
#include <bit>
#include <cstdint>

// Packets of 32-bit words that each hold two 16-bit terms. In memory they lie among floats, as the bits of floats.
namespace anomlet::detail::host {

// NOLINTBEGIN(modernize-use-using): g++ wants this attribute on a typedef
typedef std::uint32_t word_packet __attribute__((vector_size(sizeof(simd<float>))));
typedef std::int32_t signed_packet __attribute__((vector_size(sizeof(simd<float>))));
typedef std::uint16_t half_packet __attribute__((vector_size(sizeof(simd<float>))));
// NOLINTEND(modernize-use-using)

ANOMLET_KERNEL word_packet as_words(simd<float> bits) { return reinterpret_cast<word_packet>(bits.raw); }
ANOMLET_KERNEL simd<float> as_floats(word_packet bits) {
  return simd<float>::wrap(reinterpret_cast<simd<float>::packet>(bits));
}

/// Adds each half to its own, with no carry between them.
ANOMLET_KERNEL word_packet add_halves(word_packet a, word_packet b) {
  return reinterpret_cast<word_packet>(reinterpret_cast<half_packet>(a) + reinterpret_cast<half_packet>(b));
}

/// An instruction set's way to multiply words: `dot(sum, a, b)` adds the products of both halves to `sum`.
template <class D>
concept word_dot = requires(word_packet words) {
  { D::dot(words, words, words) } -> std::same_as<word_packet>;
};

}  // namespace anomlet::detail::host

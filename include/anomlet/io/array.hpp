#pragma once

#include <algorithm>
#include <anomlet/core/eigen.hpp>
#include <anomlet/core/huge_pages.hpp>
#include <anomlet/io/file.hpp>
#include <bit>
#include <span>
#include <vector>

/// \file
/// What the npy and safetensors formats share: where an array is in a file, and how to read its numbers.

namespace anomlet::io {

static_assert(std::endian::native == std::endian::little, "the file formats are written for little-endian machines");

/// How each value of an array is stored, as a NumPy `dtype` says.
///
/// Floats of 2, 4 and 8 bytes, bfloat16, and integers of 1, 2, 4 and 8 bytes can be read.
struct number_type {
  char kind = 'f';    ///< `f` float, `B` bfloat, `i` signed, `u` unsigned or bool, `?` a type that cannot be read.
  index_t bytes = 4;  ///< The size of one value.
  bool big_endian = false;  ///< Whether the most significant byte comes first.
};

namespace detail {

/// Calls `visit` with a value of the C++ type that matches `type`. Returns false if there is no such type.
inline bool visit_number_type(number_type type, const auto& visit) {
  const auto is = [&]<class T>(char kind, T example) {
    if (type.kind != kind || type.bytes != sizeof(T)) return false;
    visit(example);
    return true;
  };
  return is('f', float{}) || is('f', double{}) || is('f', Eigen::half{}) || is('B', Eigen::bfloat16{}) ||
         is('i', std::int8_t{}) || is('i', std::int16_t{}) || is('i', std::int32_t{}) || is('i', std::int64_t{}) ||
         is('u', std::uint8_t{}) || is('u', std::uint16_t{}) || is('u', std::uint32_t{}) || is('u', std::uint64_t{});
}

}  // namespace detail

/// The type, shape and position of an array within a file.
struct stored_array {
  number_type type;              ///< How each value is stored.
  std::vector<index_t> extents;  ///< The shape. It is empty for a scalar.
  index_t offset = 0;            ///< The position of the first value, in bytes from the start of the file.

  /// Returns the number of values. For a shape from an untrusted file, check fits_within() first, or this may overflow.
  [[nodiscard]] index_t size() const {
    if (std::ranges::contains(extents, 0)) return 0;
    index_t count = 1;
    for (const index_t extent : extents) count *= extent;
    return count;
  }

  /// Tells whether the shape is valid and all the values lie within a file of this size. It cannot overflow.
  [[nodiscard]] bool fits_within(index_t file_bytes) const {
    if (offset < 0 || offset > file_bytes || std::ranges::any_of(extents, [](index_t n) { return n < 0; }))
      return false;
    if (std::ranges::contains(extents, 0)) return true;
    index_t room = (file_bytes - offset) / type.bytes;
    for (const index_t extent : extents) room /= extent;
    return room > 0;
  }
};

/// Formats a shape for a message, as in `[32, 2048]`.
inline std::string describe(const std::vector<index_t>& extents) {
  std::string text;
  for (const index_t extent : extents) text += (text.empty() ? "" : ", ") + std::to_string(extent);
  return '[' + text + ']';
}

/// How many values to read at a time, so that they are still in the cache for a second pass.
inline constexpr index_t cached_run = 1 << 16;

/// Reads a stream's next values, and converts them to `T`.
///
/// \param in The stream, at the first value to read.
/// \param type How the values are stored. It must be a type that can be read.
/// \param into Where to put them. Its size says how many to read.
/// \param source The file's name, for messages.
/// \throws error if the stream ends first.
template <std::floating_point T>
void read_numbers(std::istream& in, number_type type, std::span<T> into, std::string_view source) {
  if (type.kind == 'f' && type.bytes == sizeof(T) && !type.big_endian) {
    return read_exactly(in, into.data(), static_cast<index_t>(into.size_bytes()), source);
  }
  detail::visit_number_type(type, [&]<class Stored>(Stored) {
    constexpr std::size_t piece = 2048;
    Stored values[piece];
    for (std::size_t done = 0; done < into.size(); done += piece) {
      const std::size_t count = std::min(piece, into.size() - done);
      read_exactly(in, values, static_cast<index_t>(count * sizeof(Stored)), source);
      for (std::size_t i = 0; i < count && type.big_endian; ++i) {
        std::ranges::reverse(std::as_writable_bytes(std::span(values + i, 1)));
      }
      for (std::size_t i = 0; i < count; ++i) into[done + i] = static_cast<T>(values[i]);
    }
  });
}

/// Reads all the values of an array, and converts them to `T`.
///
/// \param in A seekable stream over the file, at any position.
/// \param array Where the array is, from read_npy_header() or read_safetensors_header().
/// \param source The file's name, for messages.
/// \returns The values in the order in which they are stored. An array in Fortran order is not transposed.
/// \throws error if the stream ends first.
template <std::floating_point T>
std::vector<T> read_values(std::istream& in, const stored_array& array, std::string_view source) {
  const auto count = static_cast<std::size_t>(array.size());
  std::vector<T> values;
  values.reserve(count);
  prefer_huge_pages(values.data(), count * sizeof(T));
  in.seekg(array.offset);
  for (std::size_t done = 0; done < count; done = values.size()) {
    values.resize(std::min(count, done + cached_run));
    read_numbers(in, array.type, std::span(values).subspan(done), source);
  }
  return values;
}

/// Returns the index of the first value that is NaN or infinite, or -1 if there is none.
template <std::floating_point T>
index_t first_not_finite(std::span<const T> values) {
  const auto is_bad = [](T value) { return !(std::abs(value) <= std::numeric_limits<T>::max()); };
  int any = 0;  // a pass with no early exit vectorises
  for (const T value : values) any |= static_cast<int>(is_bad(value));
  return any == 0 ? -1 : std::ranges::find_if(values, is_bad) - values.begin();
}

}  // namespace anomlet::io

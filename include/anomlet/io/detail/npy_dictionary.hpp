#pragma once

#include <anomlet/io/array.hpp>
#include <anomlet/io/text.hpp>

/// \file
/// The text of an npy file's header, which is a Python dictionary.

namespace anomlet::io::detail {

/// The bytes that every npy file starts with.
inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// Returns the text that follows `key:` in the dictionary, up to the end of the header.
inline std::string_view npy_entry(std::string_view header, std::string_view key, std::string_view source) {
  const std::size_t colon = header.find(':', header.find(key));
  require(colon != std::string_view::npos, source, ": the npy header has no ", key);
  return trim(header.substr(colon + 1));
}

/// Parses the quoted `dtype` code at the start of `entry`, such as `'<f4'`, and refuses a type that cannot be read.
inline number_type npy_type(std::string_view entry, std::string_view source) {
  require(!entry.starts_with('['), source,
          ": this is a structured array, with named fields; save it as a plain array of numbers");
  const std::string_view code = entry.substr(std::min<std::size_t>(1, entry.size()), entry.find_first_of("'\"", 1) - 1);
  require(!code.starts_with("|O"), source,
          ": this array holds pickled Python objects, which are never loaded; "
          "save it as a plain array of numbers");
  const bool simple = code.size() == 3 && std::string_view("<>|=").contains(code[0]);
  const number_type type =
      simple ? number_type{code[1] == 'b' ? 'u' : code[1], code[2] - '0', code[0] == '>'} : number_type{'?'};
  require(type.kind != 'B' && visit_number_type(type, [](auto) {}), source, ": its type ", excerpt(code),
          " is not bool, integer or float16, 32 or 64");
  return type;
}

/// Returns the dictionary of a float32 array in C order.
inline std::string npy_dictionary(const std::vector<index_t>& extents) {
  std::string text = "{'descr': '<f4', 'fortran_order': False, 'shape': (";
  for (const index_t extent : extents) text += std::to_string(extent) + ", ";
  return text + "), }";
}

}  // namespace anomlet::io::detail

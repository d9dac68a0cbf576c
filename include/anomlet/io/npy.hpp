#pragma once

#include <anomlet/io/array.hpp>
#include <anomlet/io/text.hpp>

/// NumPy's .npy format, versions 1 to 3. xtensor has a reader, but it accepts truncated files and cannot read a part.
namespace anomlet::io {

struct npy_header : stored_array {
  bool fortran_order = false;
  /// Whether `write_npy` wrote it. NumPy spells a shape of one axis `(12,)`, and ours is `(12, )`.
  bool written_here = false;
};

namespace detail {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// What follows `key:` in the header's Python dictionary.
inline std::string_view npy_entry(std::string_view header, std::string_view key, std::string_view source) {
  const std::size_t colon = header.find(':', header.find(key));
  require(colon != std::string_view::npos, source, ": the npy header has no ", key);
  return trim(header.substr(colon + 1));
}

inline number_type npy_type(std::string_view entry, std::string_view source) {
  const std::string_view code = entry.substr(std::min<std::size_t>(1, entry.size()), entry.find_first_of("'\"", 1) - 1);
  require(!code.starts_with("|O"), source,
          ": this array holds pickled Python objects, which are never loaded; "
          "save it as a plain array of numbers");
  const bool simple = code.size() == 3 && std::string_view("<>|=").find(code[0]) != std::string_view::npos;
  const number_type type =
      simple ? number_type{code[1] == 'b' ? 'u' : code[1], code[2] - '0', code[0] == '>'} : number_type{'?'};
  require(type.kind != 'B' && with_number_type(type, [](auto) {}), source, ": its type ", excerpt(code),
          " is not bool, integer or float16, 32 or 64");
  return type;
}

/// The dictionary of a float32 array in C order.
inline std::string npy_dictionary(const std::vector<index_t>& extents) {
  std::string text = "{'descr': '<f4', 'fortran_order': False, 'shape': (";
  for (const index_t extent : extents) text += std::to_string(extent) + ", ";
  return text + "), }";
}

}  // namespace detail

/// Reads the header, and checks that the file holds all the values that it claims.
inline npy_header read_npy_header(std::istream& in, std::string_view source) {
  const index_t file_bytes = length_of(in);
  require(file_bytes > 0, source, ": the file is empty");
  char start[8] = {};
  in.read(start, std::min<index_t>(file_bytes, sizeof start));
  require(!std::string_view(start, 8).starts_with("PK"), source,
          ": this is a zip archive (npz or PyTorch), not an npy file; unzip an npz, which holds an npy file for each "
          "array");
  require(start[0] != '\x80', source, ": this is a Python pickle, which is never loaded; save it with numpy.save");
  require(std::string_view(start, 8).starts_with(detail::npy_magic.substr(0, static_cast<std::size_t>(file_bytes))),
          source, ": this is not an npy file");
  std::uint32_t header_bytes = 0;
  read_exactly(in, &header_bytes, start[6] == 1 ? 2 : 4, source);
  require(start[6] >= 1 && start[6] <= 3, source, ": npy version ", int{start[6]}, " is unknown");
  require(header_bytes <= file_bytes - in.tellg(), source, ": the file is truncated within its header");
  require(header_bytes <= 1U << 16U, source, ": its npy header is longer than the limit of 64 KiB");
  std::string text(header_bytes, ' ');
  read_exactly(in, text.data(), header_bytes, source);

  npy_header header;
  header.offset = in.tellg();
  header.type = detail::npy_type(detail::npy_entry(text, "descr", source), source);
  header.fortran_order = detail::npy_entry(text, "fortran_order", source).starts_with("True");
  const std::string_view tuple = detail::npy_entry(text, "shape", source);
  require(tuple.starts_with('(') && tuple.find(')') != std::string_view::npos, source, ": its npy shape is malformed");
  for (const std::string_view field : split(tuple.substr(1, tuple.find(')') - 1), ',')) {
    const std::string_view number = trim(field, "L");  // Python 2 wrote long integers so
    index_t extent = -1;
    const char* end = std::from_chars(number.data(), number.data() + number.size(), extent).ptr;
    require(extent >= 0 && end == number.data() + number.size(), source, ": its npy shape is malformed");
    header.extents.push_back(extent);
  }
  require(header.fits_within(file_bytes), source, ": the file is truncated: its shape ", describe(header.extents),
          " needs more than the ", file_bytes - header.offset, " bytes of values that it holds");
  const index_t extra = file_bytes - header.offset - header.size() * header.type.bytes;
  require(extra == 0, source, ": it has ", extra, " bytes after its array of ", describe(header.extents),
          ", as when numpy.save is called twice on one file; save one array a file");
  header.written_here = text.starts_with(detail::npy_dictionary(header.extents));
  return header;
}

/// Whether the file is an array that `write_npy` wrote, of at most this many axes.
inline bool is_own_npy(const path& file, std::size_t most_axes = 1) {
  std::ifstream in = open(file);
  const npy_header header = read_npy_header(in, file.string());
  return header.written_here && header.extents.size() <= most_axes;
}

/// Writes float32 values in C order.
inline void write_npy(const path& file, std::span<const float> values, const std::vector<index_t>& extents) {
  std::string text = detail::npy_dictionary(extents);
  constexpr index_t preamble = 10;
  text.resize(static_cast<std::size_t>(round_up(preamble + std::ssize(text) + 1, 64) - preamble), ' ');
  text.back() = '\n';
  const auto length = static_cast<std::uint16_t>(text.size());
  atomic_file out(file);
  out.write(std::string(detail::npy_magic) + '\1' + '\0');
  out.write(&length, sizeof length);
  out.write(text);
  out.write(values.data(), values.size_bytes());
  out.commit(durability::survives_kill);
}

}  // namespace anomlet::io

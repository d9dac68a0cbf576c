#pragma once

#include <anomlet/io/array.hpp>
#include <anomlet/io/detail/npy_dictionary.hpp>
#include <anomlet/io/text.hpp>

/// \file
/// Reads NumPy's npy format, versions 1 to 3, and writes version 1.
///
/// xtensor has a reader too, but it accepts truncated files and cannot read part of an array.

namespace anomlet::io {

/// What an npy file's header says about its array.
struct npy_header : stored_array {
  bool fortran_order = false;  ///< Whether the first axis varies fastest, and not the last.

  /// Whether the header is spelt as write_npy() spells it. That ends a shape with a comma and a space, as in `(12, )`,
  /// where NumPy writes `(12,)`. Programs use it to avoid overwriting arrays that they did not write.
  bool written_here = false;
};

/// Reads an npy file's header, and checks that the file holds exactly the values that the header describes.
///
/// With read_values(), it does the work of `numpy.load(file, allow_pickle=False)`. The array may hold bools, integers,
/// or floats of 16, 32 or 64 bits, in either byte order.
///
/// \code
/// std::ifstream in = io::open("scores.npy");
/// const io::npy_header header = io::read_npy_header(in, "scores.npy");
/// const std::vector<float> values = io::read_values<float>(in, header, "scores.npy");
/// \endcode
///
/// \param in A seekable stream over the file. It is read from its start, and left at the first value.
/// \param source The file's name, for messages.
/// \throws error if the file is not npy (an npz archive and a pickle are named as such), is truncated, has bytes after
///   the array, or holds any other type.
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
  require(tuple.starts_with('(') && tuple.contains(')'), source, ": its npy shape is malformed");
  for (const std::string_view field : split(tuple.substr(1, tuple.find(')') - 1), ',')) {
    const std::string_view number = trim(field, "L");  // Python 2 put an L after a long integer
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

/// Tells whether a file is an array that write_npy() wrote, with at most `most_axes` axes.
///
/// \throws error if it is not a valid npy file. output_guard takes that as a no.
inline bool is_own_npy(const path& file, std::size_t most_axes = 1) {
  std::ifstream in = open(file);
  const npy_header header = read_npy_header(in, file.string());
  return header.written_here && header.extents.size() <= most_axes;
}

/// Writes a float32 array, as `numpy.save` does. The file appears complete or not at all (durability::survives_kill).
///
/// \code
/// io::write_npy("scores.npy", scores, {std::ssize(scores)});
/// \endcode
///
/// \param file The path, in a folder that exists. No extension is added, and a file that is there is replaced.
/// \param values The values, in C (row-major) order.
/// \param extents The shape. Its product must equal the number of values; that is not checked.
/// \throws error if the file cannot be written.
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

#pragma once

#include <anomlet/data/video/detail/list_reader.hpp>
#include <anomlet/data/video/list_entry.hpp>

namespace anomlet::data {

/// Reads a list of videos from text, without looking for their files.
///
/// Each line has a path and perhaps a label, or a header names the columns, as in `path,label`.
///
/// \param in The text.
/// \param source Its name, for messages.
/// \param options Which rows to take, and how to read their labels.
/// \throws error if the list is empty, a row names no file, or the labels are unclear.
inline std::vector<list_entry> parse_list(std::istream& in, const std::string& source,
                                          const list_options& options = {}) {
  return detail::list_reader(in, source, options).read();
}

/// Returns where a listed file is on this machine. The file need not exist.
///
/// \param written The path from the list, with either kind of slash. `.npy` is added if it has no known extension.
/// \param list_folder Where a relative path starts, if there is no root.
/// \param root If not empty, the result is the longest tail of `written` that exists under this folder, or else its
/// file name there. So lists with another machine's absolute or Windows paths work.
inline io::path locate(std::string written, const io::path& list_folder, const io::path& root) {
  std::ranges::replace(written, '\\', '/');
  if (detail::extension_length(written) == 0) written += ".npy";
  if (root.empty()) return list_folder / written;
  std::error_code ignored;
  for (std::string_view tail = io::trim(written, "/");; tail = io::trim(tail.substr(tail.find('/')), "/")) {
    if (std::filesystem::exists(root / tail, ignored) || !tail.contains('/')) return root / tail;
  }
}

/// Reads a file that lists videos, as `parse_list` does, and locates each entry's file. Pass the result to
/// `open_videos`.
///
/// \throws error as `parse_list` does, and if `options.root` is not a folder or seems to hold other videos.
inline std::vector<list_entry> read_list(const io::path& list, const list_options& options = {}) {
  const io::path& root = options.root;
  require(root.empty() || std::filesystem::is_directory(root), root.string(), ": this root is not a folder");
  std::ifstream in = io::open_text(list);
  std::vector<list_entry> entries = parse_list(in, list.string(), options);
  const io::path folder = list.parent_path();
  for (list_entry& entry : entries) entry.file = locate(entry.written, folder, root);
  if (!root.empty() && options.check_root) detail::require_same_videos(entries, root);
  return entries;
}

}  // namespace anomlet::data

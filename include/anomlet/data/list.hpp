#pragma once

#include <anomlet/data/names.hpp>
#include <anomlet/io/file.hpp>

namespace anomlet::data {

struct list_entry {
  std::string written;  // the path as the list has it
  std::string label{};  // empty if it gives none
  std::string place{};  // the list and line, for messages
  io::path file{};      // where it is on this machine; see `locate`
  std::string scene{};  // if the list has that column
};

namespace detail {

/// The length of the feature file's path that starts the line. Paths may hold spaces, commas and dots.
inline std::optional<std::size_t> path_length(std::string_view line) {
  const std::string small = io::lower(line);
  for (std::size_t dot = small.find('.'); dot != std::string::npos; dot = small.find('.', dot + 1)) {
    const std::string_view rest = std::string_view(small).substr(dot);
    if (!rest.starts_with(".npy") && !rest.starts_with(".txt")) continue;
    if (rest.size() == 4 || std::string_view(" \t,;|\"'").find(rest[4]) != std::string_view::npos) return dot + 4;
  }
  return std::nullopt;
}

struct list_columns {
  char separator;
  std::size_t path;
  std::optional<std::size_t> label;
  std::optional<std::size_t> scene;
};

inline std::optional<list_columns> read_list_header(std::string_view line) {
  const char separator = io::separator_of(line);
  const auto names = io::split_fields(line, separator);
  const auto path = io::find_column(names, {"path", "file", "filename", "feature", "features", "video"});
  if (!path || (separator == ' ' && names.size() > 2)) return std::nullopt;
  auto label = io::find_column(names, {"label", "labels", "class", "abnormal", "anomaly", "category"});
  const auto scene = io::find_column(names, {"scene", "camera"});
  if (!label && !scene && names.size() == 2) label = 1 - *path;
  return list_columns{separator, *path, label, scene};
}

}  // namespace detail

/// One feature file a line, each with an optional label after it, or a table whose header names `path` and `label`.
inline std::vector<list_entry> parse_list(std::string_view text, std::string_view source) {
  std::vector<list_entry> entries;
  std::optional<detail::list_columns> columns;
  io::for_each_line(text, source, [&](const io::text_line& line) {
    const auto length = detail::path_length(line.text);
    if (line.text.starts_with("# ") || (!length && line.text.starts_with('#'))) return;
    if (!length) {
      const std::string_view word = io::trim(line.text.substr(0, line.text.find_first_of(" \t,;")), "\"");
      const bool looks_like_path = word.find_first_of("/\\.") != std::string_view::npos;
      require(entries.empty() && !looks_like_path, line, ": ", io::excerpt(line.text), " names no .npy or .txt file");
      if (const auto header = detail::read_list_header(line.text)) columns = header;
      return;
    }
    list_entry& entry =
        entries.emplace_back(list_entry{"", "", std::string(source) + ", line " + std::to_string(line.number)});
    if (columns && columns->separator != ' ') {
      const auto fields = io::split_fields(line.text, columns->separator);
      const auto field = [&](std::size_t column) { return column < fields.size() ? fields[column] : ""; };
      entry.written = field(columns->path);
      if (columns->label) entry.label = field(*columns->label);
      if (columns->scene) entry.scene = field(*columns->scene);
      require(detail::path_length(entry.written).has_value(), line, ": its path column names no .npy or .txt file");
    } else {
      entry.written = io::trim(line.text.substr(0, *length), " \t\"',;");
      const std::string_view rest = io::trim(io::trim(line.text.substr(*length), " \t\"'"), " \t,;|\"'");
      entry.label = io::parse_number(rest) ? rest : rest.substr(0, rest.find_first_of("\t,;|\""));
    }
  });
  require(!entries.empty(), source, ": the list names no .npy or .txt file");
  return entries;
}

/// Where an entry is. A relative path starts at the list's folder. With a root, the longest tail of the path that
/// exists under the root is taken, so other people's absolute and Windows paths work.
inline io::path locate(std::string written, const io::path& list_folder, const io::path& root) {
  std::ranges::replace(written, '\\', '/');
  if (root.empty()) return list_folder / written;
  std::error_code ignored;
  for (std::string_view tail = io::trim(written, "/");; tail = io::trim(tail.substr(tail.find('/')), "/")) {
    if (std::filesystem::exists(root / tail, ignored) || tail.find('/') == std::string_view::npos) return root / tail;
  }
}

inline std::vector<list_entry> read_list(const io::path& list, const io::path& root = {}) {
  require(root.empty() || std::filesystem::is_directory(root), root.string(), ": this root is not a folder");
  std::vector<list_entry> entries = parse_list(io::read_text(list), list.string());
  for (list_entry& entry : entries) entry.file = locate(entry.written, list.parent_path(), root);
  return entries;
}

}  // namespace anomlet::data

#pragma once

#include <algorithm>
#include <anomlet/core/config.hpp>
#include <anomlet/core/error.hpp>
#include <cctype>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace anomlet::io {

inline std::string_view trim(std::string_view text, std::string_view unwanted = " \t") {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(unwanted)));
  return text.substr(0, text.find_last_not_of(unwanted) + 1);
}

inline std::string lower(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return result;
}

/// The number that is the whole of `text`, with a decimal point or comma.
inline std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (problem == std::errc{} && end == text.data() + text.size()) return value;
  if (std::ranges::count(text, ',') != 1) return std::nullopt;
  std::string with_point(text);
  std::ranges::replace(with_point, ',', '.');
  return parse_number(with_point);
}

struct text_line {
  std::string_view source;
  index_t number;
  std::string_view text;

  friend std::ostream& operator<<(std::ostream& out, const text_line& line) {
    return out << line.source << ", line " << line.number;
  }
};

/// Calls `visit` with each trimmed line of UTF-8 text that holds more than separators. The first has the given
/// `number`; the result is that of the line after the last.
index_t for_each_line(std::string_view text, std::string_view source, const auto& visit, index_t number = 1) {
  require(text.find('\0') == std::string_view::npos, source, ": this is not UTF-8 text; save it as UTF-8");
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  for (; !text.empty(); ++number) {
    const auto end = static_cast<std::size_t>(
        std::ranges::find_if(text, [](char letter) { return letter == '\n' || letter == '\r'; }) - text.begin());
    const std::string_view line = trim(text.substr(0, end), " ");
    if (!trim(line, " \t,;\"|\x1A").empty()) visit(text_line{source, number, line});
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
  }
  return number;
}

/// As `for_each_line`, for text of any length: it holds a block at a time.
void for_each_line(std::istream& in, std::string_view source, const auto& visit) {
  constexpr std::size_t block = 1U << 20U;
  std::string text;
  for (index_t number = 1; in;) {
    const std::size_t kept = text.size();
    require(kept <= 16 * block, source, ", line ", number, ": the limit for a line is 16 MiB");
    text.resize(kept + block);
    text.resize(kept + static_cast<std::size_t>(in.read(text.data() + kept, block).gcount()));
    // A final CR may be half of a line's end.
    const std::size_t whole =
        in ? text.find_last_of("\r\n", text.size() - (text.back() == '\r' ? 2 : 1)) + 1 : text.size();
    number = for_each_line(std::string_view(text).substr(0, whole), source, visit, number);
    text.erase(0, whole);
  }
  require(!in.bad(), source, ": cannot read it");
}

/// The first of tab, semicolon, bar and comma that the line holds outside quotes; otherwise a space.
inline char separator_of(std::string_view line) {
  constexpr std::string_view candidates = "\t;|, ";
  std::size_t best = candidates.size() - 1;
  bool quoted = false;
  for (const char letter : trim(line)) {
    if (letter == '"') quoted = !quoted;
    if (!quoted) best = std::min(best, candidates.find(letter));
  }
  return candidates[best];
}

/// The trimmed, unquoted fields of a line, without the empty ones at its end. Runs of spaces count as one separator.
inline std::vector<std::string_view> split_fields(std::string_view line, char separator) {
  std::vector<std::string_view> fields;
  bool quoted = false;
  for (std::size_t start = 0, at = 0; at <= line.size(); ++at) {
    if (at < line.size()) {
      if (line[at] == '"') quoted = !quoted;
      if (quoted || line[at] != separator) continue;
    }
    if (at > start || separator != ' ') fields.push_back(trim(line.substr(start, at - start), " \t\""));
    start = at + 1;
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return fields;
}

inline std::vector<std::string_view> split_fields(std::string_view line) {
  return split_fields(line, separator_of(line));
}

/// The first field that is one of `names`, in any letter case.
inline std::optional<std::size_t> find_column(const std::vector<std::string_view>& header,
                                              std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(header, name, lower);
    if (found != header.end()) return static_cast<std::size_t>(found - header.begin());
  }
  return std::nullopt;
}

/// The start of users' text, in quotes, for a message.
inline std::string excerpt(std::string_view text) {
  constexpr std::size_t shown = 80;
  std::string result(text.substr(0, shown));
  std::ranges::replace_if(
      result, [](unsigned char letter) { return std::iscntrl(letter) != 0; }, ' ');
  return '"' + result + (text.size() > shown ? "...\"" : "\"");
}

}  // namespace anomlet::io

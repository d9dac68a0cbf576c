#pragma once

#include <algorithm>
#include <anomlet/core/config.hpp>
#include <anomlet/core/error.hpp>
#include <cctype>
#include <charconv>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace anomlet::io {

inline std::string_view trim(std::string_view text, std::string_view unwanted = " \t") {
  // `find_first_not_of` would call the C library for each letter.
  const auto is_unwanted = [unwanted](char letter) { return std::ranges::count(unwanted, letter) > 0; };
  while (!text.empty() && is_unwanted(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_unwanted(text.back())) text.remove_suffix(1);
  return text;
}

inline std::string lower(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return result;
}

/// The number that is the whole of `text`, with a decimal point, or NaN.
inline double plain_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
  return problem == std::errc{} && end == text.data() + text.size() ? value : std::numeric_limits<double>::quiet_NaN();
}

/// The same with a decimal point or comma. It may be a NaN, if that is what the text says.
[[gnu::always_inline]] inline std::optional<double> parse_number(std::string_view text) {
  double value = plain_number(text);
  if (value != value) {
    std::string with_point(text);
    std::ranges::replace(with_point, ',', '.');
    value = plain_number(with_point);
    if (value != value && lower(trim(text, "+-")) != "nan") return std::nullopt;
  }
  return value;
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
  std::size_t next_lf = text.find('\n');
  std::size_t next_cr = text.find('\r');
  for (std::size_t start = 0; start < text.size(); ++number) {
    if (next_lf < start) next_lf = text.find('\n', start);
    if (next_cr < start) next_cr = text.find('\r', start);
    const std::size_t end = std::min({next_lf, next_cr, text.size()});
    const std::string_view line = trim(text.substr(start, end - start), " ");
    if (!trim(line, " \t,;\"|\x1A").empty()) visit(text_line{source, number, line});
    start = end + (end == next_cr && end + 1 == next_lf ? 2 : 1);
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
  line = trim(line);
  for (bool quoted = false; !line.empty(); quoted = !quoted) {
    const std::string_view part = line.substr(0, line.find('"'));
    for (std::size_t i = 0; !quoted && i < best; ++i)
      best = part.find(candidates[i]) == std::string_view::npos ? best : i;
    line.remove_prefix(std::min(line.size(), part.size() + 1));
  }
  return candidates[best];
}

/// The trimmed, unquoted fields of a line, without the empty ones at its end. Runs of spaces count as one separator.
inline void split_fields(std::string_view line, char separator, std::vector<std::string_view>& fields) {
  fields.clear();
  for (std::size_t start = 0, at = 0; start <= line.size(); start = ++at) {
    for (; at < line.size() && line[at] != separator; ++at) {
      if (line[at] == '"') at = std::min(line.find('"', at + 1), line.size() - 1);
    }
    if (at > start || separator != ' ') fields.push_back(trim({line.data() + start, at - start}, " \t\""));
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
}

inline std::vector<std::string_view> split_fields(std::string_view line, char separator) {
  std::vector<std::string_view> fields;
  split_fields(line, separator, fields);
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

#pragma once

#include <algorithm>
#include <anomlet/core/config.hpp>
#include <anomlet/core/error.hpp>
#include <cctype>
#include <charconv>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace anomlet::io {

inline constexpr std::string_view digits = "0123456789";

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Whether the text is one or more digits, and nothing else.
inline bool all_digits(std::string_view text) { return !text.empty() && std::ranges::all_of(text, is_digit); }

inline std::string_view trim(std::string_view text, std::string_view unwanted = " \t") {
  // `find_first_not_of` would call the C library for each letter.
  const auto is_unwanted = [unwanted](char letter) { return std::ranges::count(unwanted, letter) > 0; };
  while (!text.empty() && is_unwanted(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_unwanted(text.back())) text.remove_suffix(1);
  return text;
}

/// With small ASCII letters. `casefold` is for users' names, in any script.
inline std::string lower(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter + 'a' - 'A') : letter;
  return result;
}

/// The trimmed parts between separators, without the empty ones. It knows nothing of quotes: see `record_splitter`.
inline std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    if (const std::string_view part = trim(text.substr(start, end - start)); !part.empty()) parts.push_back(part);
    start = end + 1;
  }
  return parts;
}

/// The parts, with `between` after each but the last.
inline std::string join(const std::vector<std::string>& parts, std::string_view between = ", ") {
  std::string text;
  for (const std::string& part : parts) text.append(&part == parts.data() ? "" : between).append(part);
  return text;
}

/// Whether `word` is in a list that has a space before and after each word.
inline bool is_listed(std::string_view word, std::string_view list) {
  if (word.empty() || word.find(' ') != std::string_view::npos) return false;
  for (std::size_t at = list.find(word); at != std::string_view::npos; at = list.find(word, at + 1)) {
    if (list[at - 1] == ' ' && list[at + word.size()] == ' ') return true;
  }
  return false;
}

/// The number that is the whole of `text`, with a decimal point, or NaN.
inline double plain_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
  return problem == std::errc{} && end == text.data() + text.size() ? value : std::numeric_limits<double>::quiet_NaN();
}

/// A place in a text file. It prints as "list.csv, line 7".
struct text_place {
  std::string_view source;
  index_t line;

  friend std::ostream& operator<<(std::ostream& out, const text_place& place) {
    return out << place.source << ", line " << place.line;
  }
};

/// The start of users' text, in quotes, for a message.
inline std::string excerpt(std::string_view text) {
  std::size_t shown = 80;
  while (shown < text.size() && shown > 76 && (text[shown] & 0xC0) == 0x80) --shown;  // not within a UTF-8 letter
  std::string result(text.substr(0, shown));
  std::ranges::replace_if(
      result, [](unsigned char letter) { return std::iscntrl(letter) != 0; }, ' ');
  return '"' + result + (text.size() > shown ? "...\"" : "\"");
}

}  // namespace anomlet::io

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

/// \file
/// Small helpers for ASCII text, which do not depend on the locale. A `std::string_view` that one of them returns
/// points into its argument.

namespace anomlet::io {

/// The ten decimal digits.
inline constexpr std::string_view digits = "0123456789";

/// Tells whether a character is a decimal digit.
constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Tells whether the text is one or more digits, and nothing else.
inline bool all_digits(std::string_view text) { return !text.empty() && std::ranges::all_of(text, is_digit); }

/// Returns the text without any of the `unwanted` characters at either end, like Python's `str.strip`.
inline std::string_view trim(std::string_view text, std::string_view unwanted = " \t") {
  // `find_first_not_of` would call the C library for each letter.
  const auto is_unwanted = [unwanted](char letter) { return std::ranges::count(unwanted, letter) > 0; };
  while (!text.empty() && is_unwanted(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_unwanted(text.back())) text.remove_suffix(1);
  return text;
}

/// Returns the text with its ASCII capitals in lower case. For names in any script, use casefold().
inline std::string lower(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter + 'a' - 'A') : letter;
  return result;
}

/// Splits the text at each separator, trims the parts, and drops the empty ones.
///
/// It knows nothing of quotes, so use record_splitter for the rows of a table.
inline std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    if (const std::string_view part = trim(text.substr(start, end - start)); !part.empty()) parts.push_back(part);
    start = end + 1;
  }
  return parts;
}

/// Joins the parts, with `between` after each but the last.
inline std::string join(const std::vector<std::string>& parts, std::string_view between = ", ") {
  std::string text;
  for (const std::string& part : parts) text.append(&part == parts.data() ? "" : between).append(part);
  return text;
}

/// Tells whether a word is in a list of words.
///
/// \param word The word. One that is empty or holds a space is never listed.
/// \param list The words, with a space before and after each, as in `" yes no "`. The outer spaces are required.
inline bool is_listed(std::string_view word, std::string_view list) {
  if (word.empty() || word.find(' ') != std::string_view::npos) return false;
  for (std::size_t at = list.find(word); at != std::string_view::npos; at = list.find(word, at + 1)) {
    if (list[at - 1] == ' ' && list[at + word.size()] == ' ') return true;
  }
  return false;
}

/// Parses a number such as `-1.5e3`, with a decimal point and no thousands separators.
///
/// \returns The number, or NaN unless all of `text` is one that a double can hold. Spaces are not skipped.
inline double plain_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
  return problem == std::errc{} && end == text.data() + text.size() ? value : std::numeric_limits<double>::quiet_NaN();
}

/// A line of a text file, for a message.
struct text_place {
  std::string_view source;  ///< The file's name, which must outlive this.
  index_t line;             ///< The line's number, from 1.

  /// Prints it as `list.csv, line 7`.
  friend std::ostream& operator<<(std::ostream& out, const text_place& place) {
    return out << place.source << ", line " << place.line;
  }
};

/// Quotes text from a file for a message. Control characters become spaces, and anything past 80 bytes becomes an
/// ellipsis.
inline std::string excerpt(std::string_view text) {
  std::size_t shown = 80;
  while (shown < text.size() && shown > 76 && (text[shown] & 0xC0) == 0x80) --shown;  // not within a UTF-8 letter
  std::string result(text.substr(0, shown));
  std::ranges::replace_if(result, [](unsigned char letter) { return std::iscntrl(letter) != 0; }, ' ');
  return '"' + result + (text.size() > shown ? "...\"" : "\"");
}

}  // namespace anomlet::io

#pragma once

#include <anomlet/io/text.hpp>
#include <bit>
#include <cstdint>
#include <cstring>
#include <forward_list>

namespace anomlet::io {

/// One row of a table. Its views last as long as it and the text that it was split from both do.
struct record {
  std::string_view text;                 // as written, without its line end
  std::vector<std::string_view> fields;  // trimmed and unquoted, without the empty ones at the end
  index_t line = 0;                      // where it starts, from 1
  index_t line_count = 1;                // more if a quoted field holds line ends
  std::forward_list<std::string> unescaped;

  /// Empty past the last field.
  [[nodiscard]] std::string_view operator[](std::size_t column) const {
    return column < fields.size() ? fields[column] : std::string_view{};
  }
};

/// Splits rows as RFC 4180 says, with any separator and line end. A quote that opens no well-formed field is a letter.
///
/// It is ours because libcsv leaves large event files behind Polars: docs/performance.md has the figures.
class record_splitter {
 public:
  static constexpr char blanks = ' ';  // any run of spaces and tabs
  static constexpr char none = '\n';   // a row is one field

  explicit record_splitter(char separator) : separator_(separator), other_(separator == blanks ? '\t' : separator) {}

  [[nodiscard]] char separator() const { return separator_; }

  /// Splits the first row of `lines`, and returns its length with its line end. The result is 0 if a quoted field may
  /// go on past them, unless they are `complete`.
  std::size_t operator()(std::string_view lines, record& row, bool complete = true) const {
    row.fields.clear();
    row.unescaped.clear();
    row.line_count = 1;
    const char* const end = lines.data() + lines.size();
    const char* const start = lines.data() + (lines.starts_with("\xEF\xBB\xBF") ? 3 : 0);  // a byte-order mark
    const char* at = start;
    for (;; ++at) {
      at = skip_padding(at, end);
      const char* const after_quotes = at != end && *at == '"' ? take_quoted(at, end, row, complete) : at;
      if (!after_quotes) return 0;
      at = after_quotes == at ? take_plain(at, end, row) : after_quotes;
      if (at == end || *at == '\n' || *at == '\r') break;
    }
    while (!row.fields.empty() && row.fields.back().empty()) row.fields.pop_back();
    row.text = {start, at};
    if (at != end && *at++ == '\r' && at != end && *at == '\n') ++at;
    return static_cast<std::size_t>(at - lines.data());
  }

 private:
  [[nodiscard]] bool ends_field(char letter) const {
    return letter == separator_ || letter == other_ || letter == '\n' || letter == '\r';
  }
  [[nodiscard]] bool is_padding(char letter) const { return letter == ' ' || (letter == '\t' && separator_ != '\t'); }

  const char* skip_padding(const char* at, const char* end) const {
    while (at != end && is_padding(*at)) ++at;
    return at;
  }

  const char* take_plain(const char* start, const char* end, record& row) const {
    const char* const stop = find_end(start, end);
    const char* last = stop;
    while (last != start && is_padding(last[-1])) --last;
    row.fields.emplace_back(start, last);
    return stop;
  }

  /// It tests eight bytes at a time, since a branch on each would be mispredicted once a field.
  const char* find_end(const char* at, const char* end) const {
    static_assert(std::endian::native == std::endian::little);
    constexpr std::uint64_t ones = 0x0101010101010101;
    for (std::uint64_t bytes = 0; end - at >= 8; at += 8) {
      std::memcpy(&bytes, at, 8);
      // Its lowest set bit is in the first byte that equals `letter`.
      const auto equal = [bytes](char letter) {
        const std::uint64_t differences = bytes ^ (ones * static_cast<unsigned char>(letter));
        return (differences - ones) & ~differences;
      };
      const std::uint64_t found = (equal(separator_) | equal(other_) | equal('\n') | equal('\r')) & (ones << 7U);
      if (found != 0) return at + std::countr_zero(found) / 8;
    }
    return std::find_if(at, end, [this](char letter) { return ends_field(letter); });
  }

  /// Returns where the field ends; `open` if that quote starts none; or null if more text is needed to tell.
  [[gnu::noinline]] const char* take_quoted(const char* open, const char* end, record& row, bool complete) const {
    const char* close = std::find(open + 1, end, '"');
    while (end - close > 1 && close[1] == '"') close = std::find(close + 2, end, '"');
    if (close == end) return complete ? open : nullptr;
    const char* const after = separator_ == blanks ? close + 1 : skip_padding(close + 1, end);
    if (after != end && !ends_field(*after)) return open;

    std::string_view field(open + 1, close);
    row.line_count += std::ranges::count(field, '\n');
    if (field.find('"') != std::string_view::npos) {
      std::string& plain = row.unescaped.emplace_front();
      for (std::size_t i = 0; i < field.size(); i += field[i] == '"' ? 2 : 1) plain += field[i];
      field = plain;
    }
    row.fields.push_back(trim(field));
    return after;
  }

  char separator_;
  char other_;  // a second letter that separates
};

/// The first of tab, semicolon, bar and comma that one line holds; otherwise blanks.
inline record_splitter splitter_for(std::string_view line) {
  constexpr std::string_view separators = "\t;|,";
  const auto* const found = std::ranges::find_first_of(separators, trim(line));
  return record_splitter(found == separators.end() ? record_splitter::blanks : *found);
}

}  // namespace anomlet::io

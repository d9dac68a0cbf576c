#pragma once

#include <anomlet/io/text.hpp>
#include <bit>
#include <cstdint>
#include <cstring>
#include <forward_list>

namespace anomlet::io {

/// One row of a table, split into fields.
///
/// Its views point into the text that was split, or into the record itself. They are valid while both exist, and until
/// the record is filled again.
struct record {
  std::string_view text;                     ///< The row as written, without its line end.
  std::vector<std::string_view> fields;      ///< Trimmed and unquoted, without any empty ones at the end.
  index_t line = 0;                          ///< The line on which it starts, from 1. The caller sets it.
  index_t line_count = 1;                    ///< The lines that it spans; above 1 if a quoted field has line ends.
  std::forward_list<std::string> unescaped;  ///< Owns the text of fields that had doubled quotes.

  /// Returns a field, or an empty view for a column past the last.
  [[nodiscard]] std::string_view operator[](std::size_t column) const {
    return column < fields.size() ? fields[column] : std::string_view{};
  }
};

/// Splits the rows of CSV-like text into fields, as RFC 4180 describes, with any separator.
///
/// Lines may end in LF, CRLF or CR, and a UTF-8 byte-order mark is skipped. A field in double quotes may hold
/// separators, line ends and doubled quotes. A quote that does not open a well-formed field is an ordinary character.
/// It is written here, and not taken from libcsv, for speed on large event files.
///
/// \code
/// const io::record_splitter split_row(',');
/// io::record row;
/// for (std::string_view rest = text; !rest.empty();) {
///   rest.remove_prefix(split_row(rest, row));
///   std::cout << row[0] << '\n';
/// }
/// \endcode
class record_splitter {
 public:
  static constexpr char blanks = ' ';  ///< The separator that stands for any run of spaces and tabs.
  static constexpr char none = '\n';   ///< The separator that makes each row one field.

  /// Makes a splitter for a separator, which is a character such as a comma, or `blanks` or `none`.
  explicit record_splitter(char separator) : separator_(separator), other_(separator == blanks ? '\t' : separator) {}

  /// Returns the separator.
  [[nodiscard]] char separator() const { return separator_; }

  /// Splits the first row of some text.
  ///
  /// \param lines The text, from the start of a row to the end of a line.
  /// \param row Receives the row. Reuse one record, so that its memory is reused.
  /// \param complete Whether `lines` runs to the end of the file.
  /// \returns The row's length in bytes, with its line end. If `lines` is not complete and ends within a quoted field,
  ///   it returns 0: read more, and call it again.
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
    if (at != end) at += at[0] == '\r' && at + 1 != end && at[1] == '\n' ? 2 : 1;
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

  /// Appends the unquoted field at `start` to the row, and returns where it ends.
  const char* take_plain(const char* start, const char* end, record& row) const {
    const char* const stop = find_end(start, end);
    const char* last = stop;
    while (last != start && is_padding(last[-1])) --last;
    row.fields.emplace_back(start, last);
    return stop;
  }

  /// Returns the first separator or line end. It tests eight bytes at a time, because a branch on each byte would be
  /// mispredicted once in every field.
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

  /// Appends the quoted field at `open` to the row, and returns where it ends. Returns `open` if that quote starts no
  /// well-formed field, and null if more text is needed to tell.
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
  char other_;  // a tab for `blanks`, and otherwise the separator again
};

/// Guesses the separator from one line: a tab if it has one, or else a semicolon, a bar, a comma or blanks, in that
/// order.
inline record_splitter splitter_for(std::string_view line) {
  constexpr std::string_view separators = "\t;|,";
  const auto* const found = std::ranges::find_first_of(separators, trim(line));
  return record_splitter(found == separators.end() ? record_splitter::blanks : *found);
}

}  // namespace anomlet::io

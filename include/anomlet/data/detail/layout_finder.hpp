#pragma once

#include <anomlet/data/detail/column_names.hpp>
#include <anomlet/data/table_layout.hpp>
#include <anomlet/data/table_options.hpp>
#include <span>

namespace anomlet::data::detail {

/// Finds a table's separator, its header and its first row of data, from the start of its text.
class layout_finder {
 public:
  /// `text` is the start of the file, in whole lines.
  layout_finder(std::string_view text, std::string_view source, const table_kind& kind, const table_options& options)
      : text_(text), source_(source), kind_(&kind), options_(&options) {}

  [[nodiscard]] table_layout find() const {
    std::string_view separators = "\t;|, ";
    const std::string_view first = text_.substr(text_.starts_with("\xEF\xBB\xBF") ? 3 : 0, 6);
    if (first.size() == 6 && io::lower(first).starts_with("sep=") && separators.contains(first[4]))
      separators = first.substr(4, 1);  // Excel's hint

    // A header that names the roles settles the separator; failing that, the first one that most rows have.
    std::optional<std::pair<char, rows>> commonest;
    for (const char separator : separators) {
      const bool is_last = separator == separators.back();
      if (!is_last && !text_.substr(0, 2 * opening_bytes).contains(separator)) continue;
      rows all = opening_rows(separator);
      if (const auto header = best_header(all, separator)) return laid_out(all, separator, *header + 1, &all[*header]);
      if (!commonest && (is_last || (most_hold(all, separator) && !are_decimals(all, separator))))
        commonest.emplace(separator, std::move(all));
    }
    return without_known_header(commonest.value().second, commonest.value().first);
  }

 private:
  using rows = std::vector<io::record>;
  static constexpr std::size_t opening_bytes = 1U << 14U;

  /// The first rows that are not blank, split at `separator`. There are enough to get past any title.
  [[nodiscard]] rows opening_rows(char separator) const {
    const io::record_splitter split(separator);
    rows all;
    index_t line = 1;
    for (std::size_t done = 0, counted = 0; done < text_.size() && counted < (done < opening_bytes ? 48 : 2);) {
      io::record row;
      row.fields.reserve(all.empty() ? 8 : all.back().fields.size());
      done += split(text_.substr(done), row);
      row.line = std::exchange(line, line + row.line_count);
      if (is_blank(row) || (row.line == 1 && io::lower(row.text.substr(0, 4)) == "sep=")) continue;
      counted += has_comment_mark(row) ? 0 : 1;
      all.push_back(std::move(row));
    }
    return all;
  }

  /// Whether the separator occurs in the row.
  static bool holds(const io::record& row, char separator) {
    return row.fields.size() > 1 || (separator != io::record_splitter::blanks && row.text.ends_with(separator));
  }

  /// Whether the commas are those of lone numbers such as 0,53, when the user has said that the comma is decimal.
  [[nodiscard]] bool are_decimals(const rows& all, char separator) const {
    return separator == ',' && options_->decimal == io::decimal_mark::comma && io::is_number(io::trim(all.back().text));
  }

  /// Whether at least half of the later rows have the separator. Earlier rows are ignored, as they may be a title.
  static bool most_hold(const rows& all, char separator) {
    std::vector<bool> held;
    for (const io::record& row : all) {
      if (!is_plain_comment(row)) held.push_back(holds(row, separator));
    }
    const auto later = held.begin() + std::ssize(held) / 2;
    return !held.empty() && 2 * std::count(later, held.end(), true) >= held.end() - later;
  }

  /// Whether a field is a column name for one of these roles.
  [[nodiscard]] bool names(std::string_view field, std::span<const role> roles) const {
    if (field.size() > 64 || field.empty() || io::is_digit(field.front())) return false;
    const std::string plain = plain_name(field);
    return std::ranges::any_of(roles, [&](role each) {
      const auto is_in = [&](const std::map<role, std::string>& given) {
        return given.contains(each) && plain_name(given.at(each)) == plain;
      };
      return io::is_listed(plain, names_of(each).spellings) || io::is_listed(plain, names_of(each).last_resorts) ||
             is_in(options_->columns) || is_in(options_->columns_if_present) ||
             (each == role::label && true_means_abnormal(field));
    });
  }

  /// The number of the row's fields that name a role of this kind of table.
  [[nodiscard]] index_t known_names(const io::record& row) const {
    return std::ranges::count_if(row.fields, [&](std::string_view field) { return names(field, kind_->roles); });
  }

  /// Whether the row names every role that this kind of table must have.
  [[nodiscard]] bool names_required(const io::record& row) const {
    return !kind_->required.empty() && std::ranges::all_of(kind_->required, [&](const std::vector<role>& one_of) {
      return std::ranges::any_of(row.fields, [&](std::string_view field) { return names(field, one_of); });
    });
  }

  /// The row that names the most roles, if one names all that are required.
  [[nodiscard]] std::optional<std::size_t> best_header(const rows& all, char separator) const {
    std::optional<std::size_t> best;
    index_t most = 0;
    for (std::size_t i = 0; i < all.size(); ++i) {
      const io::record& row = all[i];
      const io::record& next = all[std::min(i + 1, all.size() - 1)];
      if (row.fields.size() < 2 || has_comment_mark(row) || !(holds(next, separator) || has_comment_mark(next)))
        continue;
      const bool like_data = kind_->is_data(row);
      if ((like_data && (best || i > 8)) || !names_required(row)) continue;
      const index_t known = known_names(row);
      // A title's sentence may hold words such as "from" and "to" too.
      const bool is_prose = separator == io::record_splitter::blanks && known < std::ssize(row.fields) &&
                            (known < 2 || next.fields.size() != row.fields.size());
      if (known > most && !is_prose && (!like_data || known >= 3)) std::tie(best, most) = std::pair(i, known);
    }
    return best;
  }

  /// The layout of a table in which no row names the required roles. It starts at the first row that looks like data.
  [[nodiscard]] table_layout without_known_header(const rows& all, char separator) const {
    auto data =
        std::ranges::find_if(all, [&](const auto& row) { return !is_plain_comment(row) && kind_->is_data(row); });
    // If no row looks like data, start at the first that is no comment or header: the reader accepts or reports it.
    if (data == all.end())
      data =
          std::ranges::find_if(all, [&](const auto& row) { return !has_comment_mark(row) && known_names(row) == 0; });
    const auto first = static_cast<std::size_t>(data - all.begin());
    if (data == all.end()) return laid_out(all, separator, first, nullptr);
    table_layout layout = below_any_header(all, separator, first);
    return layout.header.empty() && counts_columns(*data) ? after_pandas_header(all, separator, first) : layout;
  }

  /// The layout whose data starts at row `first`. The row above is its header if it has a fitting number of fields.
  [[nodiscard]] table_layout below_any_header(const rows& all, char separator, std::size_t first) const {
    if (first == 0) return laid_out(all, separator, first, nullptr);
    const io::record* const data = &all[first];
    const io::record& above = all[first - 1];
    if (has_comment_mark(above)) {  // as NumPy and SNAP write a header
      const std::string_view text = io::trim(above.text, "#% \t");
      io::record named;
      named.line = above.line;
      io::splitter_for(text)(text, named);
      const bool is_header = named.fields.size() == data->fields.size() && known_names(named) > 0;
      return laid_out(all, separator, first, is_header ? &named : nullptr);
    }
    const bool known = known_names(above) > 0;
    if (above.fields.size() == 1 && known) return laid_out(all, io::record_splitter::none, first, &above);
    const bool adjacent = above.line + above.line_count == data->line;
    const bool has_number = std::ranges::any_of(above.fields, io::is_number);
    const bool fits = separator == io::record_splitter::blanks
                          ? above.fields.size() == data->fields.size() && !has_number
                          : above.fields.size() >= data->fields.size() || (known && above.fields.size() > 1);
    if (fits && (known || adjacent)) return laid_out(all, separator, first, &above);
    require(!adjacent || !has_number, io::text_place{source_, above.line}, ": ", io::excerpt(above.text),
            " could be a title or a damaged row; correct it, start it with \"# \", or add a header below it");
    return laid_out(all, separator, first, nullptr);
  }

  /// Whether the row is 0, 1, 2, ..., which is how pandas names columns that have no names.
  static bool counts_columns(const io::record& row) {
    for (std::size_t i = 0; i < row.fields.size(); ++i) {
      if (row[i] != std::to_string(i)) return false;
    }
    return !row.fields.empty();
  }

  /// The layout whose row `first` is 0, 1, 2, ... That row is skipped as a header if it has more than three fields, or
  /// if the rows below it are not whole numbers in some column. A lone 0 is left in doubt, unless a value below ends in
  /// `.0`.
  [[nodiscard]] table_layout after_pandas_header(const rows& all, char separator, std::size_t first) const {
    const std::span<const io::record> below = std::span(all).subspan(first + 1);
    const std::size_t width = all[first].fields.size();
    const auto unlike = [&](std::size_t column) {
      return std::ranges::none_of(
          below, [&](const auto& row) { return io::all_digits(row[column]) && row[column].size() < 8; });
    };
    bool differs = width > 3;
    for (std::size_t column = 0; column < width; ++column) differs = differs || unlike(column);
    differs = differs && !below.empty();
    // A writer that gives 1 as "1.0" would not give 0 as "0".
    const bool settled =
        width > 1 || std::ranges::any_of(below, [](const auto& row) { return row[0].ends_with(".0"); });
    table_layout layout = laid_out(all, separator, first + (differs && settled ? 1 : 0), nullptr);
    layout.first_may_be_header = differs && !settled;
    return layout;
  }

  /// Builds the layout whose data starts at row `first`. `header` is null if there is none.
  [[nodiscard]] table_layout laid_out(const rows& all, char separator, std::size_t first,
                                      const io::record* header) const {
    table_layout layout{.splitter = io::record_splitter(separator), .start = text_.size()};
    if (header) {
      layout.header.assign(header->fields.begin(), header->fields.end());
      layout.header_line = header->line;
    }
    if (first < all.size()) {
      layout.start = static_cast<std::size_t>(all[first].text.data() - text_.data());
      layout.first_line = all[first].line;
      layout.width = all[first].fields.size();
    }
    // R's write.table leaves the column of row numbers without a name.
    const bool numbers_rows = first + 1 < all.size() && all[first][0] == "1" && all[first + 1][0] == "2";
    if (header != nullptr && numbers_rows && layout.width == layout.header.size() + 1 &&
        !has_word_of(words_in(layout.header.back()), " feature features "))
      layout.header.insert(layout.header.begin(), "");
    if (header) layout.width = layout.header.size();
    layout.title_rows = std::ranges::count_if(std::span(all).first(first), [&](const io::record& row) {
      return !has_comment_mark(row) && row.line != layout.header_line;
    });
    return layout;
  }

  std::string_view text_;
  std::string_view source_;
  const table_kind* kind_;
  const table_options* options_;
};

}  // namespace anomlet::data::detail

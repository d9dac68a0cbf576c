#pragma once

#include <anomlet/data/labels.hpp>
#include <anomlet/data/table_layout.hpp>
#include <anomlet/io/text_buffer.hpp>

namespace anomlet::data {

/// The one reader under lists, annotations, scores, labels, text features and events. It finds a table's separator,
/// header and decimal mark, gives its columns their roles, and hands out its rows of data.
class table {
 public:
  /// `in` and `options` must outlive it.
  table(std::istream& in, std::string source, const table_kind& kind, const table_options& options)
      : source_(std::move(source)),
        options_(&options),
        is_data_(kind.is_data),
        text_(in, source_, options.encoding),
        layout_(detail::layout_finder(text_.lines(), source_, kind, options).find()),
        line_(layout_.first_line),
        uses_(layout_.header.size()) {
    text_.consume(layout_.start);
    settle_decimal_mark();
  }

  [[nodiscard]] const std::string& source() const { return source_; }
  [[nodiscard]] const table_options& options() const { return *options_; }
  /// The columns of the header, or else of the first row.
  [[nodiscard]] std::size_t width() const { return layout_.width; }
  [[nodiscard]] const table_layout& layout() const { return layout_; }
  [[nodiscard]] bool has_header() const { return !layout_.header.empty(); }
  [[nodiscard]] const std::vector<std::string>& header() const { return layout_.header; }
  [[nodiscard]] io::text_place place(const io::record& row) const { return {source_, row.line}; }
  [[nodiscard]] io::text_place header_place() const { return {source_, layout_.header_line}; }

  /// A column's name in quotes, or its number from 1.
  [[nodiscard]] std::string name_of(std::size_t column) const {
    const bool named = column < header().size() && !header()[column].empty();
    return named ? io::excerpt(header()[column]) : message("column ", column + 1);
  }

  /// The first rows of data, to judge columns by. They last until `for_each_row` is called.
  [[nodiscard]] const std::vector<io::record>& sample() {
    if (!sample_.empty()) return sample_;
    std::string_view rest = text_.lines();
    index_t line = line_;
    for (std::size_t fields = 0; !rest.empty() && sample_.size() < 512 && (fields < 16384 || sample_.size() < 8);) {
      io::record row;
      rest.remove_prefix(layout_.splitter(rest, row));
      row.line = std::exchange(line, line + row.line_count);
      fields += row.fields.size();
      if (!is_skipped(row)) sample_.push_back(std::move(row));
    }
    return sample_;
  }

  /// How many rows of the sample have a field in this column for which `is_so`.
  [[nodiscard]] index_t count_in_sample(std::size_t column, const std::predicate<std::string_view> auto& is_so) {
    return std::ranges::count_if(sample(), [&](const io::record& row) { return is_so(row[column]); });
  }

  /// Whether most of the sample's values in this column are 0, 1 or words for a class.
  [[nodiscard]] bool holds_labels(std::size_t column) {
    const index_t given = std::ssize(sample()) - count_in_sample(column, io::is_missing);
    return 2 * count_in_sample(column, [](std::string_view field) { return means_abnormal(field).has_value(); }) >
           given;
  }

  /// Whether the column goes 0, 1, 2, ... or 1, 2, 3, ... for at least four rows.
  [[nodiscard]] bool counts_rows(std::size_t column) {
    if (io::record first; layout_.splitter(text_.lines(), first) == 0 || (first[column] != "0" && first[column] != "1"))
      return false;
    double next = io::plain_number(sample().front()[column]);
    return sample().size() >= 4 &&
           std::ranges::all_of(sample(), [&](const io::record& row) { return row[column] == message(next++); });
  }

  /// The column with this name, in any letter case and punctuation.
  [[nodiscard]] std::optional<std::size_t> column_named(std::string_view name) const {
    auto found = std::ranges::find(header(), name);
    if (found == header().end()) found = std::ranges::find(header(), plain_name(name), plain_name);
    return found == header().end() ? std::nullopt : std::optional(static_cast<std::size_t>(found - header().begin()));
  }

  /// Gives a role to the free column that the options or the vocabulary name for it. Where two could have it, the
  /// message ends in `remedy`, such as "name one with --time".
  std::optional<std::size_t> take(role wanted, std::string_view remedy = "rename one") {
    const role_names& names = names_of(wanted);
    if (const auto given = options_->columns.find(wanted); given != options_->columns.end() && has_header()) {
      return take_named(given->second, names.name);
    }
    const auto spelt_as_in = [&](std::string_view list) {
      return free_columns([&](std::size_t column) { return io::is_listed(plain_name(header()[column]), list); });
    };
    std::vector<std::size_t> found;
    if (options_->columns_if_present.contains(wanted))
      found = spelt_as_in(' ' + plain_name(options_->columns_if_present.at(wanted)) + ' ');
    if (found.empty()) found = spelt_as_in(names.spellings);
    if (found.empty() && wanted == role::label)
      found = free_columns(
          [&](std::size_t column) { return true_means_abnormal(header()[column]) && holds_only_labels(column); });
    if (found.empty()) found = spelt_as_in(names.last_resorts);
    if (found.empty()) return std::nullopt;
    // Where one has the role's own name, the rest are other things; but a `target` beside a `dst` may be a label.
    const auto own =
        std::ranges::find(found, names.name, [&](std::size_t column) { return plain_name(header()[column]); });
    const bool decides = wanted != role::source && wanted != role::target && wanted != role::time && own != found.end();
    if (decides && std::ranges::count(header(), names.name, plain_name) == 1) found = {*own};
    if (found.size() > 1)
      fail(header_place(), ": both ", name_of(found[0]), " and ", name_of(found[1]), " could be the ", names.name, "; ",
           remedy);
    use(found[0], names.name);
    if (wanted == role::label) require_no_rival_label(found[0], remedy);
    return found[0];
  }

  /// Records what a column is for, as `announce` will say it.
  void use(std::size_t column, std::string_view as) {
    uses_.resize(std::max(uses_.size(), column + 1));
    uses_[column] = as;
  }

  /// The header's columns that have no use yet, and for which `is_so`.
  [[nodiscard]] std::vector<std::size_t> free_columns(const std::predicate<std::size_t> auto& is_so) const {
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; column < header().size(); ++column) {
      if (uses_[column].empty() && is_so(column)) columns.push_back(column);
    }
    return columns;
  }

  /// Tells the user what was skipped above the table, and the role of each column.
  void announce() const {
    if (!options_->on_note) return;
    if (layout_.title_rows > 0)
      options_->note(source_, "the table starts at line ", has_header() ? layout_.header_line : layout_.first_line);
    std::vector<std::string> parts;
    for (std::size_t first = 0, last = 0; first < uses_.size(); first = ++last) {
      while (last + 1 < uses_.size() && uses_[last + 1] == uses_[first]) ++last;
      if (last - first < 8) last = first;  // only long runs are given as a range
      parts.push_back(message(name_of(first), last > first ? " to " + name_of(last) : "", " = ",
                              uses_[first].empty() ? "not used" : uses_[first]));
    }
    if (!parts.empty()) options_->note(source_, "columns: ", io::join(parts));
  }

  /// Calls `visit` with each row of data. Blank rows, comments and repeats of the header are none.
  void for_each_row(const std::invocable<const io::record&> auto& visit) {
    sample_.clear();
    io::record row;
    while (!text_.lines().empty() || !text_.complete()) {
      const std::size_t length = text_.lines().empty() ? 0 : layout_.splitter(text_.lines(), row, text_.complete());
      if (length == 0) {
        text_.read_more(line_);
        continue;
      }
      text_.consume(length);
      row.line = std::exchange(line_, line_ + row.line_count);
      if (!is_skipped(row)) visit(std::as_const(row));
    }
  }

  /// How many times `for_each_row` would call, in place of it.
  [[nodiscard]] index_t count_rows() {
    if (!has_header()) layout_.splitter = io::record_splitter(io::record_splitter::none);  // no field is needed
    index_t count = 0;
    for_each_row([&](const io::record&) { ++count; });
    return count;
  }

  /// The number in a field of `row`, or NaN if it holds none. One such as 1,200 is refused where the table's other
  /// numbers do not show which mark is the decimal one.
  [[nodiscard]] double number(std::string_view field, const io::record& row) const {
    if (points_are_decimal_) {
      if (const double value = io::plain_number(field); !std::isnan(value)) return value;
    }
    return marked_number(field, row);
  }

 private:
  /// A name that the header has twice, given for two roles, takes both columns in turn.
  std::optional<std::size_t> take_named(const std::string& name, std::string_view as) {
    auto found = free_columns([&](std::size_t column) { return header()[column] == name; });
    if (found.empty())
      found = free_columns([&](std::size_t column) { return plain_name(header()[column]) == plain_name(name); });
    if (found.empty() && name == "none") return std::nullopt;
    require(!found.empty(), header_place(),
            column_named(name) ? ": another role has the column named " : ": it has no column named ",
            io::excerpt(name));
    use(found[0], as);
    return found[0];
  }

  /// Two columns that both say which rows are abnormal must agree.
  void require_no_rival_label(std::size_t label, std::string_view remedy) {
    const auto abnormal = [&](const io::record& row, std::size_t column) {
      const std::optional<bool> said = means_abnormal(row[column]);
      return said && true_means_normal(header()[column]) && truth_in(row[column]) ? !*said : said;
    };
    for (const std::size_t rival : free_columns(
             [&](std::size_t each) { return true_means_abnormal(header()[each]) && holds_only_labels(each); })) {
      for (const io::record& row : sample()) {
        require(!abnormal(row, label) || !abnormal(row, rival) || abnormal(row, label) == abnormal(row, rival),
                place(row), ": ", name_of(label), " and ", name_of(rival),
                " could both be the label, and they disagree; ", remedy);
      }
    }
  }

  static bool truth_in(std::string_view field) { return detail::truth_in(detail::canonical_label(field)).has_value(); }

  [[nodiscard]] bool holds_only_labels(std::size_t column) {
    const auto is_quantity = [](std::string_view field) { return io::is_number(field) && !means_abnormal(field); };
    return holds_labels(column) && count_in_sample(column, is_quantity) == 0;
  }

  [[nodiscard]] bool is_skipped(const io::record& row) const {
    if (!row.text.empty() && io::is_digit(row.text.front())) return false;
    if (is_blank(row) || is_plain_comment(row)) return true;
    const auto repeats_header = [&](std::string_view first) {
      return has_header() && row.fields.size() == layout_.width && first == header().front() &&
             std::equal(row.fields.begin() + 1, row.fields.end(), header().begin() + 1);
    };
    if (!has_comment_mark(row)) return repeats_header(row[0]);
    // `#general` may be a node, and `#N/A` a value. Such a row is data if it has the shape of the others.
    const bool has_shape = layout_.width > 1 && layout_.splitter.separator() != io::record_splitter::blanks &&
                           row.fields.size() == layout_.width;
    return repeats_header(row[0].substr(std::min<std::size_t>(1, row[0].size()))) || !(has_shape || is_data_(row));
  }

  void settle_decimal_mark() {
    mark_ = options_->decimal;
    const char separator = layout_.splitter.separator();
    const bool has_commas = text_.lines().find(separator == ',' ? '"' : ',') != std::string_view::npos;
    std::array<bool, 2> shown{};  // by a number that has only that reading
    if (!mark_ && (has_commas || separator == ';')) {
      for (const io::record& row : sample()) {
        for (const std::string_view field : row.fields) {
          if (field.find_first_of(",.") == std::string_view::npos || field.find_first_of(io::digits) > 3) continue;
          const bool with_point = !std::isnan(io::number_with(io::decimal_mark::point, field));
          const bool with_comma = !std::isnan(io::number_with(io::decimal_mark::comma, field));
          shown[0] = shown[0] || (with_point && !with_comma);
          shown[1] = shown[1] || (with_comma && !with_point && field.find(',') != std::string_view::npos);
        }
      }
      if (shown[0] != shown[1]) mark_ = shown[0] ? io::decimal_mark::point : io::decimal_mark::comma;
    }
    // Semicolons separate fields mostly where commas are decimal, so there 1.200 is in doubt too.
    points_are_decimal_ = mark_ ? mark_ == io::decimal_mark::point : !shown[1] && separator != ';';
  }

  [[nodiscard, gnu::noinline]] double marked_number(std::string_view field, const io::record& row) const {
    const double with_point = io::number_with(io::decimal_mark::point, field);
    const double with_comma = io::number_with(io::decimal_mark::comma, field);
    if (mark_) return mark_ == io::decimal_mark::point ? with_point : with_comma;
    if (std::isnan(with_point) || std::isnan(with_comma)) return std::isnan(with_point) ? with_comma : with_point;
    require(with_point == with_comma, place(row), ": ", io::excerpt(field), " could be ", with_point, " or ",
            with_comma, "; say which with --decimal point or --decimal comma");
    return with_point;
  }

  std::string source_;
  const table_options* options_;
  bool (*is_data_)(const io::record&);
  io::text_buffer text_;
  table_layout layout_;
  index_t line_;  // of the next row
  std::vector<std::string> uses_;
  std::vector<io::record> sample_;
  std::optional<io::decimal_mark> mark_;
  bool points_are_decimal_ = true;
};

/// Whether a field is a number, or stands where one should.
inline bool stands_for_number(std::string_view field) {
  return io::is_number(field) || (!field.empty() && io::is_missing(field));
}

}  // namespace anomlet::data

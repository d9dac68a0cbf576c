#pragma once

#include <anomlet/data/detail/layout_finder.hpp>
#include <anomlet/data/labels.hpp>
#include <anomlet/data/table_layout.hpp>
#include <anomlet/io/text_buffer.hpp>

namespace anomlet::data {

/// Reads a delimited text table row by row. Lists, annotations, scores, labels, text features and events all go through
/// it.
///
/// The constructor finds the separator, the header and the decimal mark. The caller then gives columns their roles,
/// looking at a sample of the first rows if it needs to, and goes through the rows once.
///
/// \code
/// const data::table_kind kind{{data::role::score}, {{data::role::score}},
///                             [](const io::record& row) { return data::stands_for_number(row[0]); }};
/// const data::table_options options;
/// data::table rows(in, "scores.csv", kind, options);
/// const std::size_t column = rows.take(data::role::score).value_or(0);
/// rows.for_each_row([&](const io::record& row) { scores.push_back(rows.number(row[column], row)); });
/// \endcode
class table {
 public:
  /// Reads the start of the text, and finds the table's layout.
  ///
  /// \param in The text. It must outlive the table.
  /// \param source Its name, for messages.
  /// \param kind What tells this table's header and data from a title.
  /// \param options Settles what the text leaves in doubt. It must outlive the table.
  /// \throws error if the text cannot be decoded, or a line above the data could be a title or a damaged row.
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

  /// Returns the name that messages give the text.
  [[nodiscard]] const std::string& source() const { return source_; }
  /// Returns the options that it was made with.
  [[nodiscard]] const table_options& options() const { return *options_; }
  /// Returns the number of fields in the header, or else in the first row.
  [[nodiscard]] std::size_t width() const { return layout_.width; }
  /// Returns where the table starts, and how its rows are split.
  [[nodiscard]] const table_layout& layout() const { return layout_; }
  /// Returns whether the table has a header.
  [[nodiscard]] bool has_header() const { return !layout_.header.empty(); }
  /// Returns the column names, or none if there is no header.
  [[nodiscard]] const std::vector<std::string>& header() const { return layout_.header; }
  /// Returns the file and line of a row, for a message.
  [[nodiscard]] io::text_place place(const io::record& row) const { return {source_, row.line}; }
  /// Returns the file and line of the header, for a message.
  [[nodiscard]] io::text_place header_place() const { return {source_, layout_.header_line}; }

  /// Returns a column's name in quotes, or else its number from 1, for a message.
  [[nodiscard]] std::string name_of(std::size_t column) const {
    const bool named = column < header().size() && !header()[column].empty();
    return named ? io::excerpt(header()[column]) : message("column ", column + 1);
  }

  /// Returns up to 512 of the first rows of data, to judge columns by. They are valid until `for_each_row` is called.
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

  /// Returns the number of rows in the sample whose field in `column` satisfies `predicate`.
  [[nodiscard]] index_t count_in_sample(std::size_t column, const std::predicate<std::string_view> auto& predicate) {
    return std::ranges::count_if(sample(), [&](const io::record& row) { return predicate(row[column]); });
  }

  /// Returns whether most of the sample's values in `column` are 0, 1 or words for normal and abnormal.
  [[nodiscard]] bool holds_labels(std::size_t column) {
    const index_t given = std::ssize(sample()) - count_in_sample(column, io::is_missing);
    return 2 * count_in_sample(column, [](std::string_view field) { return means_abnormal(field).has_value(); }) >
           given;
  }

  /// Returns whether `column` goes 0, 1, 2, ... or 1, 2, 3, ... throughout a sample of at least four rows.
  [[nodiscard]] bool counts_rows(std::size_t column) {
    if (io::record first; layout_.splitter(text_.lines(), first) == 0 || (first[column] != "0" && first[column] != "1"))
      return false;
    double next = io::plain_number(sample().front()[column]);
    return sample().size() >= 4 &&
           std::ranges::all_of(sample(), [&](const io::record& row) { return row[column] == message(next++); });
  }

  /// Returns the column with this name, in any letter case and punctuation, if there is one.
  [[nodiscard]] std::optional<std::size_t> column_named(std::string_view name) const {
    auto found = std::ranges::find(header(), name);
    if (found == header().end()) found = std::ranges::find(header(), plain_name(name), plain_name);
    return found == header().end() ? std::nullopt : std::optional(static_cast<std::size_t>(found - header().begin()));
  }

  /// Finds the column for a role among those that have no use yet, and marks it as used.
  ///
  /// \param wanted The role. A column that the options name for it comes before those with a name from `names_of`.
  /// \param remedy Ends the error message if two columns could have the role, as in "name one with --time".
  /// \returns The column's index, or nothing if there is no such column.
  /// \throws error if two columns could have the role, or the options name a column that the header lacks.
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
      found = free_columns([&](std::size_t column) {
        return detail::true_means_abnormal(header()[column]) && holds_only_labels(column);
      });
    if (found.empty()) found = spelt_as_in(names.last_resorts);
    if (found.empty()) return std::nullopt;
    // Where one has the role's own name, the rest are other things; but a `target` beside a `dst` may be a label.
    const auto exact =
        std::ranges::find(found, names.name, [&](std::size_t column) { return plain_name(header()[column]); });
    const bool decides =
        wanted != role::source && wanted != role::target && wanted != role::time && exact != found.end();
    if (decides && std::ranges::count(header(), names.name, plain_name) == 1) found = {*exact};
    if (found.size() > 1)
      fail(header_place(), ": both ", name_of(found[0]), " and ", name_of(found[1]), " could be the ", names.name, "; ",
           remedy);
    use(found[0], names.name);
    if (wanted == role::label) require_no_rival_label(found[0], remedy);
    return found[0];
  }

  /// Marks a column as used, with the words that `announce` gives for it. Empty words free the column again.
  void use(std::size_t column, std::string_view as) {
    uses_.resize(std::max(uses_.size(), column + 1));
    uses_[column] = as;
  }

  /// Returns the header's columns that have no use yet, and whose index satisfies `predicate`.
  [[nodiscard]] std::vector<std::size_t> free_columns(const std::predicate<std::size_t> auto& predicate) const {
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; column < header().size(); ++column) {
      if (uses_[column].empty() && predicate(column)) columns.push_back(column);
    }
    return columns;
  }

  /// Reports the use of each column, and any title that was skipped, through the options' `on_note`.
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

  /// Calls `visit` with each row of data, skipping blank rows, comments and repeats of the header.
  ///
  /// It consumes the text, so it can be called only once. A row is valid only during its call.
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

  /// Counts the rows of data. It consumes the text, so call it in place of `for_each_row`.
  [[nodiscard]] index_t count_rows() {
    if (!has_header()) layout_.splitter = io::record_splitter(io::record_splitter::none);  // no field is needed
    index_t count = 0;
    for_each_row([&](const io::record&) { ++count; });
    return count;
  }

  /// Returns the number in a field, read with the table's decimal mark, or NaN if the field holds no number.
  ///
  /// \param field A field of `row`.
  /// \param row Gives the line for an error message.
  /// \throws error for a number such as `1,200`, if neither the options nor the other numbers show the decimal mark.
  [[nodiscard]] double number(std::string_view field, const io::record& row) const {
    if (points_are_decimal_) {
      if (const double value = io::plain_number(field); !std::isnan(value)) return value;
    }
    return marked_number(field, row);
  }

 private:
  /// Takes the column that the user named. If the header has that name twice, two roles take the two columns in turn.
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

  /// Throws if another column could also be the label, and disagrees with this one in the sample.
  void require_no_rival_label(std::size_t label, std::string_view remedy) {
    const auto abnormal = [&](const io::record& row, std::size_t column) {
      const std::optional<bool> said = means_abnormal(row[column]);
      return said && detail::true_means_normal(header()[column]) && truth_in(row[column]) ? !*said : said;
    };
    for (const std::size_t rival : free_columns([&](std::size_t each) {
           return detail::true_means_abnormal(header()[each]) && holds_only_labels(each);
         })) {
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

  /// Finds the decimal mark from the sampled numbers that can be read in only one way, unless the options give it.
  void settle_decimal_mark() {
    mark_ = options_->decimal;
    const char separator = layout_.splitter.separator();
    const bool has_commas = text_.lines().contains(separator == ',' ? '"' : ',');
    std::array<bool, 2> shown{};  // whether some number can only have a decimal point, or only a comma
    if (!mark_ && (has_commas || separator == ';')) {
      for (const io::record& row : sample()) {
        for (const std::string_view field : row.fields) {
          if (field.find_first_of(",.") == std::string_view::npos || field.find_first_of(io::digits) > 3) continue;
          const bool with_point = !std::isnan(io::number_with(io::decimal_mark::point, field));
          const bool with_comma = !std::isnan(io::number_with(io::decimal_mark::comma, field));
          shown[0] = shown[0] || (with_point && !with_comma);
          shown[1] = shown[1] || (with_comma && !with_point && field.contains(','));
        }
      }
      if (shown[0] != shown[1]) mark_ = shown[0] ? io::decimal_mark::point : io::decimal_mark::comma;
    }
    // Semicolons separate fields mostly where commas are decimal, so there 1.200 is in doubt too.
    points_are_decimal_ = mark_ ? mark_ == io::decimal_mark::point : !shown[1] && separator != ';';
  }

  /// The slow path of `number`, for decimal commas and marks between thousands.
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

/// Returns whether a field is a number, or a mark for a missing one such as `NaN` or `n/a`.
inline bool stands_for_number(std::string_view field) {
  return io::is_number(field) || (!field.empty() && io::is_missing(field));
}

}  // namespace anomlet::data

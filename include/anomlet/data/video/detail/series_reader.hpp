#pragma once

#include <anomlet/data/detail/row_order.hpp>
#include <anomlet/data/video/detail/video_namer.hpp>
#include <anomlet/data/video/series_set.hpp>
#include <anomlet/io/npy.hpp>
#include <set>

namespace anomlet::data::detail {

/// The work of `parse_series`.
class series_reader {
 public:
  series_reader(std::istream& in, const std::string& source, series_kind kind, const table_options& options)
      : role_(kind == series_kind::scores ? role::score : role::label), rows_(in, source, kind_of(kind), options) {
    if (rows_.has_header()) take_columns();
    rows_.announce();
  }

  series_set read() && {
    rows_.for_each_row([this](const io::record& row) { column_ ? add_row(row) : add_bare(row); });
    require(!found_.empty(), rows_.source(), ": it holds no values");
    if (role_ == role::label)
      labels_.resolve(rows_.source(), rows_.options(), {.column = column_ ? rows_.header()[*column_] : ""});
    series_set all;
    for (auto& [name, each] : found_) {
      series& made = all[name] = {std::move(each.values), rows_.source()};
      for (double& value : made.values) {
        if (role_ == role::label) value = labels_.is_abnormal(static_cast<std::size_t>(value)) ? 1 : 0;
      }
      made.doubt = doubt_;
      if (!index_) continue;
      const auto [first, step] = index_->sort(
          each.indices, made.values, 1, name.empty() ? made.source : made.source + ", video " + name, interleaved_);
      made.spacing = {first, step};
      if (index_->kind() != role::row) made.indexed_by = index_->kind();
      if (made.indexed_by == role::snippet && made.spacing.step > 1) made.indexed_by = role::frame;
    }
    return all;
  }

 private:
  struct unsorted {
    std::vector<double> values, indices;
  };

  static table_kind kind_of(series_kind kind) {
    const std::vector known{role::score,   role::label, role::video, role::frame,
                            role::snippet, role::row,   role::time,  role::scene};
    const auto is_data = [](const io::record& row) {
      const auto is_value = [](std::string_view field) {
        return stands_for_number(field) || io::is_listed(io::lower(field), vocabulary::never_headers);
      };
      const bool has_blanks = row.text.find_first_of(",;\t|") == std::string_view::npos;
      return row.fields.empty() || is_value(row[0]) || (!has_blanks && !row[0].empty() && is_value(row.fields.back()));
    };
    return {known, {{kind == series_kind::scores ? role::score : role::label}}, is_data};
  }

  [[nodiscard]] std::string_view noun() const { return names_of(role_).name; }

  void take_columns() {
    const std::string remedy = message("name it with --", noun(), "-column");
    column_ = rows_.take(role_, remedy);
    video_ = rows_.take(role::video, "name one with --video-column");
    if (!index_.emplace(rows_)) index_.reset();
    const role other = role_ == role::label ? role::score : role::label;
    const auto left = rows_.free_columns([&](std::size_t column) {
      return !io::is_listed(plain_name(rows_.header()[column]), names_of(other).spellings);
    });
    if (!column_ && left.size() == 1) {
      // A word above other words may be the first of them.
      require(role_ == role::score || rows_.header().size() > 1 || rows_.count_in_sample(0, io::is_number) > 0,
              rows_.header_place(), ": ", rows_.name_of(0), " could be a header or a label; name the column label, or ",
              remedy);
      rows_.use(*(column_ = left[0]), noun());
    }
    require(column_.has_value(), rows_.header_place(), ": it is unclear which column is the ", noun(), "; ", remedy);
    if (role_ == role::score && !rows_.options().columns.contains(role::score)) require_plain_score(remedy);
    if (!index_) require_no_other_index();
    if (video_) return;
    for (const std::size_t column : rows_.free_columns([this](std::size_t each) { return could_name_videos(each); })) {
      fail(rows_.header_place(), ": ", rows_.name_of(column),
           " could say which video each row is of; give --video-column ", rows_.name_of(column),
           ", or --video-column none");
    }
  }

  /// Throws if the score column's name says that it is high for what is normal, or if it is not plainly named the score
  /// and another column could be.
  void require_plain_score(const std::string& remedy) {
    const std::string& name = rows_.header()[*column_];
    require(!has_word_of(words_in(name), " normal normality normalness regularity benign inlier "),
            rows_.header_place(), ": ", rows_.name_of(*column_),
            " seems to be high for what is normal, but a score is high for an anomaly; negate it, or if it is such a "
            "score, ",
            remedy);
    if (io::is_listed(plain_name(name), names_of(role::score).spellings)) return;
    const auto is_score = [&](std::size_t column) {
      return has_word_of(words_in(rows_.header()[column]), " score scores prob proba probability confidence logit ");
    };
    for (const std::size_t rival : rows_.free_columns(is_score))
      fail(rows_.header_place(), ": both ", rows_.name_of(*column_), " and ", rows_.name_of(rival),
           " could be the score; ", remedy);
  }

  /// Throws if a column numbers the first video's rows out of order, since it may be an index under an unknown name.
  void require_no_other_index() {
    for (const std::size_t column :
         rows_.free_columns([&](std::size_t each) { return !has_word_of(words_in(rows_.header()[each]), " rank "); })) {
      std::vector<double> numbers;
      for (const io::record& row : rows_.sample()) {
        if (!video_ || row[*video_] == rows_.sample().front()[*video_])
          numbers.push_back(io::all_digits(row[column]) ? io::plain_number(row[column]) : -1);
      }
      const std::set<double> distinct(numbers.begin(), numbers.end());
      require(numbers.size() < 4 || distinct.size() < numbers.size() || *distinct.begin() < 0 ||
                  *distinct.begin() > 1 || std::ranges::is_sorted(numbers),
              rows_.header_place(), ": ", rows_.name_of(column),
              " could give the order of the rows; name it snippet or frame if it does, and otherwise remove it");
    }
  }

  /// Whether a column is named as an identifier or a camera, or holds text that comes in runs, and has several values.
  bool could_name_videos(std::size_t column) {
    if (rows_.options().columns_if_present.contains(role::video)) return false;
    std::set<std::string_view> values;
    std::size_t runs = 0;
    std::string_view latest;
    for (const io::record& row : rows_.sample()) {
      runs += runs == 0 || row[column] != latest ? 1 : 0;
      values.insert(latest = row[column]);
    }
    const std::string& name = rows_.header()[column];
    const bool is_named_so = is_id_like(name) || io::is_listed(plain_name(name), names_of(role::scene).spellings);
    const bool is_text = rows_.count_in_sample(column, io::is_number) == 0 && !values.contains("");
    const bool repeats = 2 * values.size() <= rows_.sample().size();
    // In a long file, the sample may hold only the first video.
    const bool varies = values.size() > 1 || (is_named_so && rows_.sample().size() > 500);
    return varies && repeats &&
           (is_named_so || (is_text && runs == values.size() && !is_label_like(name) && !rows_.holds_labels(column)));
  }

  void add_row(const io::record& row) {
    require(row.fields.size() <= rows_.header().size(), rows_.place(row), ": it has ", row.fields.size(),
            " fields, but the header has ", rows_.header().size());
    const std::string_view video = video_ ? row[*video_] : "";
    if (!latest_ || video != latest_video_) {  // rows of one video mostly come together
      latest_ = &found_[video_ ? name_video_(video, rows_.place(row)) : ""];
      latest_video_ = video;
      interleaved_ = interleaved_ || !latest_->values.empty();
    }
    if (index_) latest_->indices.push_back((*index_)(rows_, row));
    add(row[*column_], row);
  }

  /// Adds a row of a file with no header, whose values go down one column or along one row.
  void add_bare(const io::record& row) {
    if (!latest_) {
      latest_ = &found_[""];
      first_width_ = row.fields.size();
      if (row.text == "0") doubt_ = rows_.layout().first_may_be_header ? header_doubt::likely : header_doubt::possible;
      if (doubt_ == header_doubt::likely && role_ == role::label)
        return void(doubt_ = header_doubt::none);  // words follow
    } else {
      require(row.fields.size() <= 1 && first_width_ <= 1, rows_.place(row), ": it is unclear which field is the ",
              noun(), "; add a header line that names its column ", noun(),
              ", or give --decimal comma for numbers such as 0,5");
    }
    for (std::size_t i = 0; i < std::max<std::size_t>(1, row.fields.size()); ++i) add(row[i], row);
  }

  /// Adds one value. A label is stored as its number in `labels_`, until `read` has resolved what that means.
  void add(std::string_view field, const io::record& row) {
    const double value =
        role_ == role::label ? static_cast<double>(labels_.add(field, rows_.place(row))) : rows_.number(field, row);
    if (std::isnan(value)) fail(rows_.place(row), ": the score ", io::excerpt(field), " is not a number");
    latest_->values.push_back(value);
  }

  role role_;
  table rows_;
  std::optional<std::size_t> column_, video_;
  std::optional<index_column> index_;
  video_namer name_video_;
  label_set labels_;
  std::map<std::string, unsorted> found_;
  unsorted* latest_ = nullptr;
  std::string latest_video_;
  bool interleaved_ = false;  // some video's rows do not all come together
  std::size_t first_width_ = 0;
  header_doubt doubt_ = header_doubt::none;
};

/// Reads an npy vector. Labels are mapped to 0 and 1 if the options name numbers as normal.
inline series read_npy_series(const io::path& file, series_kind kind, const table_options& options) {
  const std::string source = file.string();
  std::ifstream in = io::open(file);
  const io::npy_header header = io::read_npy_header(in, source);
  require(header.size() > 0, source, ": it holds no values");
  require(std::ranges::count_if(header.extents, [](index_t extent) { return extent > 1; }) <= 1, source,
          ": its shape is ", io::describe(header.extents), ", but scores and labels have one axis");
  series found{io::read_values<double>(in, header, source), source};
  std::vector<double> normal;
  for (const std::string& label : options.normal_labels) {
    if (kind == series_kind::labels && io::is_number(label)) normal.push_back(io::plain_number(label));
  }
  for (double& value : found.values) {
    if (!normal.empty() && !std::isnan(value)) value = std::ranges::contains(normal, value) ? 0 : 1;
  }
  return found;
}

}  // namespace anomlet::data::detail

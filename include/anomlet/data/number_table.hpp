#pragma once

#include <anomlet/data/row_order.hpp>
#include <anomlet/io/file.hpp>

namespace anomlet::data {

/// Rows of numbers from text: a video's features, or a training log.
struct number_table {
  enum part : std::uint8_t {
    whole,         // the features, in the order of any index column
    sizes_only,    // the same without `values`
    every_column,  // as the file has them
  };

  index_t rows = 0;
  index_t cols = 0;
  std::vector<std::string> names;  // empty if there is no header
  std::vector<double> values;
};

namespace detail {

/// The columns that are features. Indices, identifiers, labels and text are none.
inline std::vector<std::size_t> feature_columns(table& rows, const std::vector<std::string>& wanted) {
  // `y` may be a coordinate.
  const auto is_binary_y = [&](std::size_t column) {
    return plain_name(rows.header()[column]) == "y" && rows.holds_labels(column);
  };
  std::vector<std::size_t> columns = rows.free_columns([&](std::size_t column) {
    const std::string& name = rows.header()[column];
    const auto is_index = [&](role each) { return io::is_listed(plain_name(name), names_of(each).spellings); };
    return !is_id_like(name) && !is_label_like(name) &&
           !io::is_listed(plain_name(name), " target start end endframe ") && !is_binary_y(column) &&
           rows.count_in_sample(column, io::is_number) > 0 &&
           std::ranges::none_of(std::array{role::frame, role::snippet, role::time, role::day}, is_index);
  });
  if (!wanted.empty()) {
    std::unordered_multimap<std::string, std::size_t> by_name;
    for (const std::size_t column : columns) by_name.emplace(plain_name(rows.header()[column]), column);
    columns.clear();
    for (const std::string& name : wanted) {
      require(by_name.count(plain_name(name)) == 1, rows.header_place(), ": it should have one feature named ",
              io::excerpt(name));
      columns.push_back(by_name.find(plain_name(name))->second);
    }
  }
  for (const std::size_t column : columns) rows.use(column, "feature");
  return columns;
}

}  // namespace detail

/// Every row must be as long as the first. `wanted` picks features by name, and gives their order.
inline number_table read_number_table(std::istream& in, const std::string& source, const table_options& options = {},
                                      number_table::part part = number_table::whole,
                                      const std::vector<std::string>& wanted = {}) {
  static const table_kind kind{{role::frame, role::snippet, role::time, role::day, role::row, role::label, role::video},
                               {},
                               [](const io::record& row) {
                                 return stands_for_number(row[0]) ||
                                        (!row[0].empty() && row.fields.size() > 2 && io::is_number(row.fields.back()) &&
                                         io::is_number(row.fields.end()[-2]));
                               }};
  table rows(in, source, kind, options);
  require(!rows.layout().first_may_be_header, source,
          ": its first line, 0, could be a value or the header that pandas writes; write it as 0.0, or as a name");
  std::optional<index_column> index;
  std::vector<std::size_t> columns;
  std::optional<std::size_t> video;
  if (rows.has_header() && part != number_table::every_column) {
    if (rows.column_named("video") || rows.column_named("video_id")) video = rows.take(role::video);
    if (!index.emplace(rows)) index.reset();
    columns = detail::feature_columns(rows, wanted);
    require(!columns.empty(), rows.header_place(), ": none of its columns is a feature");
  }
  if (columns.empty()) {
    const bool numbered = part != number_table::every_column && rows.width() > 1 && rows.counts_rows(0) &&
                          rows.count_in_sample(1, io::all_digits) == 0;
    if (numbered) rows.use(0, "row");
    columns.resize(rows.width() - (numbered ? 1 : 0));
    std::iota(columns.begin(), columns.end(), numbered ? 1 : 0);
  }
  rows.announce();

  number_table found;
  found.cols = std::ssize(columns);
  // pandas numbers the columns that have no names.
  if (rows.has_header() && rows.header()[columns.front()] != "0") {
    for (const std::size_t column : columns) found.names.push_back(rows.header()[column]);
  }
  if (part == number_table::sizes_only) {
    found.rows = rows.count_rows();
    return found;
  }
  std::vector<double> indices;
  std::string first_video;
  const std::size_t width = rows.width();
  rows.for_each_row([&](const io::record& row) {
    if (video && found.rows == 0) first_video = row[*video];
    require(!video || row[*video] == first_video, rows.place(row),
            ": it holds a second video; give each video a file of its own");
    ++found.rows;
    require(row.fields.size() == width || (rows.has_header() && row.fields.size() < width), rows.place(row),
            ": it has ", row.fields.size(), " values, but the rows above have ", width);
    if (index) indices.push_back((*index)(rows, row));
    for (const std::size_t column : columns) {
      if (std::isnan(found.values.emplace_back(rows.number(row[column], row))))
        fail(rows.place(row), ": ", io::excerpt(row[column]), " in ", rows.name_of(column), " is not a number");
    }
  });
  if (!indices.empty()) index->sort(indices, found.values, columns.size(), source);
  return found;
}

inline number_table read_number_table(const io::path& file, const table_options& options = {},
                                      number_table::part part = number_table::whole,
                                      const std::vector<std::string>& wanted = {}) {
  std::ifstream in = io::open_text(file);
  return read_number_table(in, file.string(), options, part, wanted);
}

}  // namespace anomlet::data

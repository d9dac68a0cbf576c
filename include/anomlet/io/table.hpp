#pragma once

#include <anomlet/io/text.hpp>

namespace anomlet::io {

/// Rows of numbers from text.
struct number_table {
  index_t rows = 0;
  index_t cols = 0;
  std::vector<double> values;
};

/// Every row must be as long as the first. Lines above it that start with no number are a title or header.
inline number_table parse_number_table(std::string_view text, std::string_view source, bool sizes_only = false) {
  number_table table;
  std::vector<std::string_view> fields;
  for_each_line(text, source, [&](const text_line& line) {
    if (sizes_only && table.rows > 0) return void(++table.rows);
    split_fields(line.text, separator_of(line.text), fields);
    if (fields.empty() || (table.rows == 0 && !parse_number(fields.front()))) return;
    if (table.rows++ == 0) table.cols = std::ssize(fields);
    require(std::ssize(fields) == table.cols, line, ": it has ", fields.size(), " values, but the rows above have ",
            table.cols);
    for (const std::string_view field : fields) {
      const auto value = parse_number(field);
      if (!value) fail(line, ": ", excerpt(field), " is not a number");
      table.values.push_back(*value);
    }
  });
  return table;
}

}  // namespace anomlet::io

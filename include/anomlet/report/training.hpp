#pragma once

#include <anomlet/io/file.hpp>
#include <anomlet/io/table.hpp>
#include <anomlet/report/chart.hpp>

namespace anomlet::report {

/// A chart for the loss and each of its terms in a training run's `log.csv`.
inline std::string loss_curves(const io::path& log) {
  const std::string text = io::read_text(log);
  const io::number_table rows = io::parse_number_table(text, log.string());
  const auto names = io::split_fields(std::string_view(text).substr(0, text.find_first_of("\r\n")));
  require(rows.rows > 0 && std::ssize(names) == rows.cols && io::find_column(names, {"loss"}), log.string(),
          ": this is not a training log");
  std::string figures;
  for (index_t column = 1; column < rows.cols; ++column) {
    if (names[static_cast<std::size_t>(column)] == "seconds") continue;
    std::vector<chart::xy> points;
    std::vector<double> values;
    for (const double* row = rows.values.data(); row != rows.values.data() + rows.values.size(); row += rows.cols) {
      require(std::isfinite(row[0] + row[column]), log.string(), ": it holds a value that is not finite");
      points.push_back({row[0], values.emplace_back(row[column])});
    }
    chart plot({0, std::max(1.0, points.back()[0])}, axis::around(values), 110);
    figures += figure(names[static_cast<std::size_t>(column)], "",
                      plot.grid(points.size() >= 4 ? 4 : 1, 2).line(points).svg());
  }
  return section("Training", "The loss and its weighted terms, by step.", side_by_side(figures));
}

}  // namespace anomlet::report

#pragma once

#include <anomlet/data/number_table.hpp>
#include <anomlet/report/chart.hpp>

namespace anomlet::report {

/// Returns an HTML section that charts a training run's loss and each of its terms.
///
/// \param log The run's `log.csv`. Every column but the first and `seconds` is plotted against the first, the step.
/// \throws error if the file cannot be read, has no rows or no `loss` column, or holds a value that is not finite.
inline std::string loss_curves(const io::path& log) {
  const data::number_table rows = data::read_number_table(log, {}, data::number_table::every_column);
  const std::vector<std::string>& names = rows.names;
  require(rows.rows > 0 && std::ranges::contains(names, "loss"), log.string(), ": this is not a training log");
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

#include <numeric>

#include "support/backend_under_test.hpp"

namespace test::row_steps_test {
using namespace anomlet;

/// Small whole numbers, whose sums are exact in any order.
std::vector<T> whole_numbers(index_t count, std::uint64_t seed) {
  std::vector<T> values = random_values<T>(count, seed, -9, 9);
  for (T& value : values) value = std::round(value);
  return values;
}

// A GPU gives a row to a warp or to a block, at 512 columns. Past 1,024 rows it sums columns in two launches, and past
// 1,024 bands of rows a block takes several.
TEST(by_rows, gives_the_sums_and_maxima_of_any_shape) {
  using namespace formula;
  inference<B> ctx;
  for (const shape<2> extents : {shape{0, 5}, shape{1, 1}, shape{9, 512}, shape{3, 513}, shape{2, 2051}, shape{70, 37},
                                 shape{1025, 6}, shape{8201, 2}}) {
    const auto [rows, cols] = extents.extents;
    const std::vector<T> values = whole_numbers(extents.size(), static_cast<std::uint64_t>(rows));
    std::vector<T> column_totals(cols);
    std::vector<T> column_squares(cols);
    std::vector<T> shifted;
    for (index_t row = 0; row < rows; ++row) {
      const auto line = std::span(values).subspan(row * cols, cols);
      const T offset = 2 * std::accumulate(line.begin(), line.end(), T{0}) + std::ranges::max(line);
      for (index_t col = 0; col < cols; ++col) {
        column_totals[col] += line[col];
        column_squares[col] += line[col] * line[col];
        shifted.push_back(line[col] - offset);
      }
    }

    const auto x = ctx.upload(values, extents);
    const auto totals = ctx.empty(shape{cols});
    const auto squares = ctx.empty(shape{cols});
    by_rows(ctx.device(), rows, cols, sum_columns_into(totals.writable().data, each(x)),
            sum_columns_into(squares.writable().data, square(each(x))));
    EXPECT_EQ(totals.read(), column_totals) << extents;
    EXPECT_EQ(squares.read(), column_squares) << extents;

    // The last step overwrites what the others read.
    const auto sums = ctx.empty(shape{rows});
    const auto maxima = ctx.empty(shape{rows});
    by_rows(ctx.device(), rows, cols, sum_columns_into(squares.writable().data, each(x)),
            sum_into(sums.writable().data, each(x)), max_into(maxima.writable().data, each(x)),
            update(sums.writable().data, 2 * per_column(sums.data())),
            write(x.writable(), each(x) - per_row(sums.data()) - per_row(maxima.data())));
    EXPECT_EQ(squares.read(), column_totals) << extents;
    EXPECT_EQ(x.read(), shifted) << extents;
  }
}

}  // namespace test::row_steps_test

#pragma once

#include <algorithm>
#include <anomlet/report/html.hpp>
#include <array>
#include <cmath>
#include <span>

namespace anomlet::report {

struct axis {
  double low = 0;
  double high = 1;

  /// From 0, or lower if a value is, to a round number above them all.
  static axis around(std::span<const double> values) {
    axis range{0, 0};
    for (const double value : values) range = {std::min(range.low, value), std::max(range.high, value)};
    if (range.low == range.high) return {};
    const double step = std::pow(10, std::floor(std::log10(range.high / 4 - range.low / 4)));
    return {std::floor(range.low / step) * step, std::ceil(range.high / step) * step};
  }
  [[nodiscard]] double share(double value) const { return std::clamp((value - low) / (high - low), 0.0, 1.0); }
};

/// One SVG plot. Its size is bounded whatever the data's: points within a pixel column merge into their extremes.
class chart {
 public:
  using xy = std::array<double, 2>;
  static constexpr std::array colours{"#2f6fde", "#e08a00", "#1a9e77", "#a24bcf", "#d6455d", "#7d8896"};

  chart(axis x, axis y, double height) : x_(x), y_(y), height_(height) {}

  /// Marks `ticks` + 1 values on each axis; a count of 0 leaves that axis bare.
  chart& grid(int x_ticks, int y_ticks) {
    const auto label = [](double value) { return message(std::abs(value) >= 50 ? std::round(value) : value); };
    for (int i = 0; i <= y_ticks && y_ticks > 0; ++i) {
      const double value = y_.low + (y_.high - y_.low) * i / y_ticks;
      svg_ += message("<path class=axis d=\"M", left, ' ', down(value), "H", right,
                      "\"/><text text-anchor=end x=", left - 5, " y=", down(value) + 4, '>', label(value), "</text>");
    }
    for (int i = 0; i <= x_ticks && x_ticks > 0; ++i) {
      const double value = x_.low + (x_.high - x_.low) * i / x_ticks;
      svg_ += message("<text text-anchor=", i == x_ticks ? "end" : "middle", " x=", across(value), " y=", height_ + 20,
                      '>', label(value), "</text>");
    }
    footer_ = x_ticks > 0 ? 24 : 12;
    return *this;
  }

  chart& shade(double from, double to) {
    const double start = across(from);
    if (start >= shaded_to_ || across(to) > shaded_to_) {
      shaded_to_ = std::max(across(to), start + 1);
      svg_ += message("<path class=event d=\"M", start, ' ', top, 'H', shaded_to_, 'v', height_, 'H', start, "z\"/>");
    }
    return *this;
  }

  /// `points` run from left to right.
  chart& line(const std::vector<xy>& points, std::size_t colour = 0, bool dashed = false) {
    svg_ += message("<polyline class=line stroke=", colours[colour % colours.size()],
                    dashed ? " stroke-dasharray=\"4 4\"" : "", " points=\"");
    for (auto first = points.begin(); first != points.end();) {
      const auto last = std::find_if(first, points.end(), [&](const xy& at) {
        return std::floor(across(at[0])) != std::floor(across((*first)[0]));
      });
      const auto [lowest, highest] =
          std::minmax_element(first, last, [](const xy& a, const xy& b) { return a[1] < b[1]; });
      auto drawn = points.end();
      for (const auto at : {first, std::min(lowest, highest), std::max(lowest, highest), last - 1}) {
        if (drawn != at) svg_ += message(across((*at)[0]), ',', down((*at)[1]), ' ');
        drawn = at;
      }
      first = last;
    }
    svg_ += "\"/>";
    return *this;
  }

  /// values[time, rows] as shades, scaled to their own range.
  chart& heat(std::span<const float> values, std::size_t rows) {
    constexpr std::size_t shades = 8;
    const std::size_t length = values.size() / rows;
    const std::size_t columns = std::min<std::size_t>(length, 96);
    const std::size_t bands = std::min<std::size_t>(rows, 64);
    const auto [least, most] = std::ranges::minmax(values);
    const auto shade_at = [&, least = least, most = most](std::size_t column, std::size_t band) {
      const double value = values[column * length / columns * rows + band * rows / bands];
      return static_cast<std::size_t>(most > least ? axis{least, most}.share(value) * (shades - 1) + 0.5 : 0);
    };
    std::array<std::string, shades> paths;
    for (std::size_t band = 0; band < bands; ++band) {
      for (std::size_t start = 0, end = 1; start < columns; start = end++) {
        while (end < columns && shade_at(end, band) == shade_at(start, band)) ++end;
        paths[shade_at(start, band)] += message('M', start, ' ', band, 'H', end, "v1H", start, 'z');
      }
    }
    svg_ +=
        message("<g shape-rendering=crispEdges fill=", colours[3], " transform=\"translate(", left, ' ', top, ")scale(",
                (right - left) / static_cast<double>(columns), ' ', height_ / static_cast<double>(bands), ")\">");
    for (std::size_t level = 1; level < shades; ++level)
      svg_ += message("<path opacity=", static_cast<double>(level) / (shades - 1), " d=\"", paths[level], "\"/>");
    svg_ += "</g>";
    return *this;
  }

  [[nodiscard]] std::string svg() const {
    return message("<svg role=img viewBox=\"0 0 ", right + 2, ' ', height_ + footer_, "\">", svg_, "</svg>");
  }

 private:
  static constexpr double left = 56;
  static constexpr double right = 560;
  static constexpr double top = 6;
  [[nodiscard]] double across(double x) const { return std::round(10 * (left + x_.share(x) * (right - left))) / 10; }
  [[nodiscard]] double down(double y) const { return std::round(10 * (top + (1 - y_.share(y)) * height_)) / 10; }

  axis x_;
  axis y_;
  double height_;
  double footer_ = 8;
  double shaded_to_ = 0;
  std::string svg_;
};

/// A name in the colour of its line.
inline std::string legend(std::string_view name, std::size_t colour) {
  return message(" <span style=\"color:", chart::colours[colour % chart::colours.size()], "\">", escaped(name),
                 "</span>");
}

/// `legends` and `svg` are HTML.
inline std::string figure(std::string_view caption, std::string_view legends, std::string_view svg) {
  return message("<figure><figcaption><b>", escaped(caption), "</b>", legends, "</figcaption>", svg, "</figure>\n");
}

}  // namespace anomlet::report

#pragma once

#include <anomlet/io/date.hpp>
#include <anomlet/stream/event.hpp>

namespace anomlet::data {

enum class date_order : std::uint8_t { month_first, day_first };

/// The dates of one event file. Whether the month or the day comes first is known only at its end.
class event_dates {
 public:
  struct refusals {
    index_t count = 0;
    std::string first;
  };

  /// Whether the text is a date, in either order.
  bool read(std::string_view text) {
    if (text != text_) date_ = io::parse_date(text_ = text);
    return static_cast<bool>(date_);
  }

  /// Takes the date that was read last for the given event, and returns its month-first time, or NaN.
  double keep(std::size_t event, const io::text_line& line) {
    if (date_.month_first != date_.day_first) {
      if (day_first_.empty()) first_unclear_ = message(line, ": ", io::excerpt(text_));
      day_first_.emplace_back(event, date_.day_first.value_or(std::nan("")));
    }
    refusals& refused = refused_by_[date_.month_first ? 1 : 0];
    if (!(date_.month_first && date_.day_first) && refused.count++ == 0) {
      refused.first = message(line, ": ", io::excerpt(text_), " is not a date with the ",
                              date_.month_first ? "day" : "month", " first, as the others are");
    }
    return date_.month_first.value_or(std::nan(""));
  }

  /// Gives the events their times in the `given` order, or else the one that fits more of them. The rest get NaN.
  [[nodiscard]] refusals settle(std::optional<date_order> given, std::span<stream::event> events) const {
    if (day_first_.empty()) return {};
    require(given || refused_by_[0].count != refused_by_[1].count, first_unclear_,
            " could have its month or its day first; say which with --dates month-first or day-first");
    if (given ? given == date_order::month_first : refused_by_[0].count < refused_by_[1].count) return refused_by_[0];
    for (const auto& [event, time] : day_first_) events[event].time = time;
    return refused_by_[1];
  }

 private:
  std::string text_;
  io::date_readings date_;
  std::vector<std::pair<std::size_t, double>> day_first_;  // for the events whose two readings differ
  std::string first_unclear_;
  std::array<refusals, 2> refused_by_;  // the month-first and the day-first reading
};

}  // namespace anomlet::data

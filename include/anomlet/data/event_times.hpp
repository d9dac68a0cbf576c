#pragma once

#include <anomlet/data/event_columns.hpp>
#include <anomlet/stream/event.hpp>

namespace anomlet::data::detail {

/// The times of one event file. Whether a date's month, day or year comes first is known only at its end.
class event_times {
 public:
  struct refusals {
    index_t count = 0;
    std::string first;
  };

  event_times(table& rows, const event_columns& columns, const event_options& options)
      : rows_(&rows), column_(columns.day.value_or(columns.time)), given_order_(options.dates) {
    if (columns.day) clock_column_ = columns.time;
    const index_t sampled = std::ssize(rows.sample());
    const index_t numbers = rows.count_in_sample(column_, io::is_number);
    const auto is_compact_date = [](std::string_view field) {
      return io::all_digits(field) && (field.starts_with("19") || field.starts_with("20")) &&
             io::parse_date(field).seconds[0] >= 0;
    };
    const auto is_serial = [](std::string_view field) {  // from 1982 to 2063
      return std::ranges::any_of(
          std::array{io::decimal_mark::point, io::decimal_mark::comma},
          [field](io::decimal_mark mark) { return std::abs(io::number_with(mark, field) - 45000) < 15000; });
    };
    if (2 * numbers < sampled) {
      form_ = form::dates;
    } else if (options.numbers != numeric_times::by_rule) {
      form_ = options.numbers == numeric_times::numbers ? form::numbers : form::serials;
    } else if (options.trained && !options.trained->dates && !columns.day &&
               !is_compact_date(rows.sample().front()[column_])) {
      form_ = form::numbers;
    } else if (10 * rows.count_in_sample(column_, is_compact_date) > 9 * numbers) {
      form_ = form::dates;
    } else if (is_serial(rows.sample().front()[column_]) && rows.count_in_sample(column_, is_serial) == numbers) {
      const bool named_date =
          !columns.names.empty() && has_word_of(words_in(columns.names[column_]), " date datetime ");
      form_ = named_date || options.trained ? form::serials : form::numbers;
      require(form_ == form::serials || rows.count_in_sample(column_, io::all_digits) == numbers, rows.source(),
              ": times such as ", io::excerpt(rows.sample().front()[column_]),
              " could be a spreadsheet's dates, in days; say with --dates spreadsheet or --dates numbers");
    }
  }

  /// Whether the times are dates, and so become seconds since 1970.
  [[nodiscard]] bool are_dates() const { return form_ != form::numbers; }

  /// Reads a row's time, for `keep`. If it has none, this gives the column that is at fault.
  std::optional<std::size_t> read(const io::record& row) {
    const std::string_view field = row[column_];
    time_ = 0;
    if (form_ == form::dates) {
      if (field != text_) date_ = io::parse_date(text_ = field);
      if (!date_) return column_;
    } else {
      time_ = rows_->number(field, row);
      if (form_ == form::serials) time_ = std::round((time_ - 25569) * 86400'000) / 1000;
      if (!(std::abs(time_) <= 1e19)) return column_;
    }
    if (!clock_column_) return std::nullopt;
    const std::optional<double> clock = io::parse_time_of_day(row[*clock_column_]);
    time_ += clock.value_or(0);
    return clock ? std::nullopt : clock_column_;
  }

  /// The time that was read last, for the event of this number. A date whose order is in doubt is added by `settle`.
  double keep(std::size_t event, const io::record& row) {
    if (form_ != form::dates || date_.certain()) return time_ + (form_ == form::dates ? *date_.seconds[0] : 0);
    if (runs_.empty() || runs_.back().last != event || runs_.back().date.seconds != date_.seconds)
      runs_.push_back({event, event, date_});
    ++runs_.back().last;
    for (std::size_t order = 0; order < 3; ++order) {
      if (!date_.seconds[order] && refused_by_[order].count++ == 0)
        refused_by_[order].first =
            message(rows_->place(row), ": ", io::excerpt(text_), " is not a date with the ", parts[order], " first");
      const std::size_t other = (order + 1) % 3;
      if (differences_[order].empty() && date_.seconds[order] && date_.seconds[other] &&
          date_.seconds[order] != date_.seconds[other])
        differences_[order] = message(rows_->place(row), ": ", io::excerpt(text_));
    }
    return time_;
  }

  /// Completes the events' times in the order that was given, or else the one that fits most dates. The rest get NaN.
  [[nodiscard]] refusals settle(std::span<stream::event> events) {
    if (runs_.empty()) return {};
    const auto best = given_order_
                          ? static_cast<std::size_t>(*given_order_)
                          : static_cast<std::size_t>(std::ranges::min_element(refused_by_, {}, &refusals::count) -
                                                     refused_by_.begin());
    for (std::size_t order = 0; order < 3 && !given_order_; ++order) {
      const std::size_t other = (order + 1) % 3;
      const bool both_fit = std::max(refused_by_[order].count, refused_by_[other].count) == refused_by_[best].count;
      require(!both_fit || differences_[order].empty(), differences_[order], " could have its ", parts[order],
              " or its ", parts[other], " first; say which with --dates ", parts[order], "-first or ", parts[other],
              "-first");
    }
    for (const run& each : std::exchange(runs_, {})) {
      for (stream::event& event : events.subspan(each.first, each.last - each.first))
        event.time += each.date.seconds[best].value_or(std::nan(""));
    }
    rows_->options().note(rows_->source(), "its dates have the ", parts[best], " first");
    return refused_by_[best];
  }

 private:
  enum class form : std::uint8_t { numbers, dates, serials };
  static constexpr std::array<const char*, 3> parts{"month", "day", "year"};  // as in `io::date_order`

  /// Events in a row with one date.
  struct run {
    std::size_t first, last;
    io::date_readings date;
  };

  const table* rows_;
  std::size_t column_;
  std::optional<std::size_t> clock_column_;
  std::optional<io::date_order> given_order_;
  form form_ = form::numbers;
  std::string text_;  // of the latest date
  io::date_readings date_;
  double time_ = 0;
  std::vector<run> runs_;
  std::array<refusals, 3> refused_by_;
  std::array<std::string, 3> differences_;  // the first date that an order and the next read differently
};

}  // namespace anomlet::data::detail

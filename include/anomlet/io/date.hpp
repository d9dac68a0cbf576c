#pragma once

#include <anomlet/io/text.hpp>
#include <array>
#include <chrono>

namespace anomlet::io {

/// Seconds since 1970 under each way of reading a date. They differ only for one such as 01/02/2024.
struct date_readings {
  std::optional<double> month_first;
  std::optional<double> day_first;

  explicit operator bool() const { return month_first || day_first; }
};

namespace detail {

class date_scanner {
 public:
  explicit date_scanner(std::string_view text) : rest_(text) {}

  struct part {
    int value = -1;
    std::size_t digits = 0;  // 0 for the name of a month
  };

  part number() {
    const std::string_view digits = take(rest_.find_first_not_of("0123456789"));
    part found{-1, digits.size()};
    std::from_chars(digits.data(), digits.data() + digits.size(), found.value);
    return found;
  }

  part number_or_month() {
    constexpr std::array<std::string_view, 12> months{"january",   "february", "march",    "april",
                                                      "may",       "june",     "july",     "august",
                                                      "september", "october",  "november", "december"};
    const std::string name = word();
    if (name.empty()) return number();
    const auto* const found =
        std::ranges::find_if(months, [&](auto month) { return name.size() >= 3 && month.starts_with(name); });
    return {found == months.end() ? -1 : static_cast<int>(found - months.begin()) + 1, 0};
  }

  /// HH:MM[:SS[.fff]] [am|pm] [zone], as seconds after midnight in UTC.
  std::optional<double> time_of_day() {
    int hours = number().value;
    const int minutes = skip(":").empty() ? -1 : number().value;
    const std::optional<double> seconds =
        skip(":").empty() ? 0 : parse_number(take(rest_.find_first_not_of("0123456789.,")));
    skip(" ");
    std::string suffix = word();
    if (suffix == "am" || suffix == "pm") {
      hours = hours < 1 || hours > 12 ? -1 : hours % 12 + (suffix == "pm" ? 12 : 0);
      skip(" ");
      suffix = word();
    }
    const std::optional<int> ahead = zone_minutes();
    const bool in_utc = suffix.empty() || suffix == "z" || suffix == "utc" || suffix == "gmt";
    if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59 || !seconds || *seconds >= 61 || !ahead || !in_utc)
      return {};
    return 60 * (60 * hours + minutes - *ahead) + *seconds;
  }

  std::string_view skip(std::string_view letters) { return take(rest_.find_first_not_of(letters)); }
  [[nodiscard]] bool done() const { return rest_.empty(); }

 private:
  std::optional<int> zone_minutes() {
    const std::string_view sign = skip("+-");
    if (sign.empty()) return 0;
    const part first = number();
    const int hours = first.digits == 4 ? first.value / 100 : first.value;
    const int rest = first.digits == 4 ? first.value % 100 : 0;
    const int minutes = skip(":").empty() ? rest : number().value;
    if (hours < 0 || hours > 14 || minutes < 0 || minutes > 59) return {};
    return (sign == "-" ? -1 : 1) * (60 * hours + minutes);
  }

  std::string word() {
    const auto* const end = std::ranges::find_if(rest_, [](unsigned char letter) { return std::isalpha(letter) == 0; });
    return lower(take(static_cast<std::size_t>(end - rest_.begin())));
  }

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
};

}  // namespace detail

/// Reads 2024-01-31, 31.01.2024, 01/31/2024, 31/01/24, 31 Jan 2024 or Jan 31, 2024, each with an optional time of day.
/// A time with no zone is in UTC. g++ 12 has no `std::chrono::parse`, and `strptime` accepts 31 February.
inline date_readings parse_date(std::string_view text) {
  detail::date_scanner scan(text);
  const auto first = scan.number_or_month();
  const std::string_view separator = scan.skip("/-., ");
  const auto second = scan.number_or_month();
  scan.skip("/-., ");
  const auto third = scan.number();
  scan.skip("Tt-_, ");
  const std::optional<double> clock = scan.done() ? 0 : scan.time_of_day();
  if (!clock || !scan.done()) return {};

  const auto moment = [&](auto year, auto month, auto day) -> std::optional<double> {
    if ((year.digits != 4 && year.digits != 2) || day.digits == 0 || day.digits > 2 || month.digits > 2 ||
        month.value < 1)
      return {};
    const int century = year.value < 69 ? 2000 : 1900;
    const auto date = std::chrono::year(year.value + (year.digits == 2 ? century : 0)) / month.value / day.value;
    if (!date.ok()) return {};
    return 86400 * static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count()) + *clock;
  };
  const auto certain = [](std::optional<double> seconds) { return date_readings{seconds, seconds}; };
  if (first.digits == 4) return certain(moment(first, second, third));
  if (first.digits == 0) return certain(moment(third, first, second));
  if (second.digits == 0 || separator == ".") return certain(moment(third, second, first));
  return {moment(third, first, second), moment(third, second, first)};
}

}  // namespace anomlet::io

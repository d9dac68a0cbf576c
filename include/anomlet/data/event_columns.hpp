#pragma once

#include <anomlet/io/date.hpp>
#include <map>
#include <span>

// Which column of an event file holds what.
namespace anomlet::data {

enum class column : std::uint8_t { source, target, time, label, feature, feature_row, ignored };

struct event_columns {
  std::vector<column> roles;
  char separator = ',';
  std::size_t first_row = 0;  // among the lines that it was found from
  bool two_sided = false;     // a source and a target with the same id are different nodes

  bool labels_are_numbers = false;
  std::string left_out;  // the names of the columns of text

  [[nodiscard]] bool has(column role) const { return std::ranges::count(roles, role) > 0; }
  [[nodiscard]] bool complete() const { return has(column::source) && has(column::target) && has(column::time); }
};

inline bool is_comment(std::string_view line) { return line.starts_with('#') || line.starts_with('%'); }

namespace detail {

/// In lower case, with only its letters and digits.
inline std::string plain_name(std::string_view name) {
  std::string plain = io::lower(name);
  std::erase_if(plain, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  return plain;
}

inline std::optional<column> role_named(std::string_view name) {
  static const std::vector<std::pair<column, std::string_view>> names{
      {column::source, " source src u from sender user userid sourceid srcid fromnodeid sourcenode srcip sourceip "},
      {column::target,
       " target dst i to destination dest receiver recipient item itemid targetid dstid tonodeid "
       "destinationid targetnode dstip destinationip "},
      {column::time, " time ts t timestamp date datetime unixts unixtime "},
      {column::label, " label statelabel y class anomaly anomalous isanomaly isanomalous attack fraud isfraud "},
      {column::feature, " feature features rating weight "},
      {column::feature_row, " idx "},
      {column::ignored, "  skip ignore id index row unnamed0 eventid "}};
  for (const auto& [role, spellings] : names) {
    if (spellings.find(' ' + plain_name(name) + ' ') != std::string_view::npos) return role;
  }
  return std::nullopt;
}

inline bool is_moment(std::string_view field) { return io::parse_number(field) || io::parse_date(field); }

using table = std::span<const std::vector<std::string_view>>;

/// How many of the rows have a field at `place` for which `is_so`.
index_t count_in(table rows, std::size_t place, const auto& is_so) {
  return std::ranges::count_if(rows, [&](const auto& row) { return place < row.size() && is_so(row[place]); });
}

/// A column of another name is a feature, unless nothing in it even starts like a number.
inline event_columns columns_named(const std::vector<std::string_view>& names, table rows, std::string_view source) {
  const auto starts_as_number = [](std::string_view field) {
    return field.find_first_of("0123456789") < 3 && std::isalpha(static_cast<unsigned char>(field[0])) == 0;
  };
  event_columns found;
  for (const std::string_view name : names) {
    const column role = role_named(name).value_or(
        count_in(rows, found.roles.size(), starts_as_number) > 0 ? column::feature : column::ignored);
    require(role >= column::feature || !found.has(role), source, ": ", io::excerpt(name),
            " has the same role as an earlier column; give each one's role with --columns");
    if (role == column::ignored && !role_named(name))
      found.left_out += (found.left_out.empty() ? "" : ", ") + io::excerpt(name);
    found.roles.push_back(role);
    found.two_sided = found.two_sided || (role == column::target && plain_name(name).starts_with("item"));
  }
  // JODIE's files have one name for all of their features.
  if (!names.empty() && found.roles.back() == column::feature)
    found.roles.resize(std::max(names.size(), rows.front().size()), column::feature);
  return found;
}

/// Source and target come first. The time is the one later column of dates or Unix times, and a label follows it.
inline std::vector<column> columns_guessed(table rows, std::string_view source) {
  const std::size_t width = rows.front().size();
  const auto mostly = [&](std::size_t place, const auto& is_so) {
    return 2 * count_in(rows, place, is_so) > std::ssize(rows);
  };
  const auto is_clock = [](std::string_view field) { return io::parse_date(field) || io::parse_number(field) >= 1e8; };
  const auto is_quantity = [](std::string_view field) {
    const std::optional<double> number = io::parse_number(field);
    return number && number != 0 && number != 1;
  };
  std::vector<std::size_t> clocks;
  for (std::size_t place = 2; place < width; ++place) {
    if (mostly(place, is_clock)) clocks.push_back(place);
  }
  if (clocks.empty() && width == 3 && !mostly(0, is_clock)) clocks.push_back(2);
  const bool labelled = clocks.size() == 1 && clocks[0] + 2 == width && count_in(rows, width - 1, is_quantity) == 0;
  require(clocks.size() == 1 && (labelled || clocks[0] + 1 == width), source,
          ": it has no header, and the roles of its ", width,
          " columns are not clear; give them, as in --columns source,target,time,label");
  std::vector<column> roles(width, column::feature);
  roles[0] = column::source;
  roles[1] = column::target;
  roles[clocks[0]] = column::time;
  if (labelled) roles.back() = column::label;
  return roles;
}

}  // namespace detail

/// From a file's first lines, without its comments. `given` is empty, or a role for each column.
inline event_columns find_event_columns(const std::vector<std::string>& lines, std::string_view given,
                                        std::string_view source) {
  // The table is where the commonest shape of line starts.
  std::map<std::pair<std::size_t, char>, index_t> shapes;
  for (const std::string& line : lines) {
    const auto fields = io::split_fields(line);
    if (std::ranges::any_of(fields, detail::is_moment)) ++shapes[{fields.size(), io::separator_of(line)}];
  }
  require(!shapes.empty(), source, ": it holds no events");
  const auto [width, separator] = std::ranges::max_element(shapes, {}, [](const auto& each) {
                                    return std::pair(each.second, each.first.second != ' ');
                                  })->first;
  require(width >= 3, source, ": an event needs a source, a target and a time, but its rows have ", width, " columns");

  std::vector<std::vector<std::string_view>> rows;
  std::optional<std::size_t> header;
  std::optional<std::size_t> first_row;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const auto& fields = rows.emplace_back(io::split_fields(lines[i], separator));
    const auto names = [&](column role) { return std::ranges::count(fields, role, detail::role_named) > 0; };
    if (!header && names(column::source) && names(column::target) && names(column::time)) header = i;
    if (!first_row && fields.size() >= 3 && std::ranges::any_of(fields, detail::is_moment) &&
        (separator != ' ' || fields.size() == width))
      first_row = i;
  }
  if (header && (!first_row || *header <= *first_row + 8)) first_row = *header + 1;
  require(first_row && *first_row < rows.size(), source, ": it holds no events");

  const detail::table body = std::span(rows).subspan(*first_row);
  event_columns found;
  if (!given.empty()) {
    const auto names = io::split_fields(given, ',');
    for (const std::string_view name : names) {
      require(detail::role_named(name).has_value(), "--columns: ", io::excerpt(name),
              " is not source, target, user, item, time, label, feature or skip");
    }
    found = detail::columns_named(names, body, "--columns");
    require(found.complete(), "--columns must name a source, a target and a time");
  } else if (header && *header + 1 == *first_row) {
    found = detail::columns_named(rows[*header], body, source);
  } else {
    require(*first_row == 0 || rows[*first_row - 1].size() != width, source, ": its header ",
            io::excerpt(lines[*first_row - (*first_row > 0 ? 1 : 0)]),
            " does not name a source, a target and a time; give each column's role with --columns");
    found.roles = detail::columns_guessed(body, source);
  }
  const auto label = static_cast<std::size_t>(std::ranges::find(found.roles, column::label) - found.roles.begin());
  found.labels_are_numbers =
      2 * detail::count_in(body, label, [](auto field) { return io::parse_number(field).has_value(); }) >
      std::ssize(body);
  found.separator = separator;
  found.first_row = *first_row;
  return found;
}

}  // namespace anomlet::data

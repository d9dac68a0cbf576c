#pragma once

#include <anomlet/data/event_features.hpp>
#include <anomlet/data/event_options.hpp>
#include <numeric>

// Which column of an event file holds what.
namespace anomlet::data {

struct event_columns {
  std::size_t width = 0;
  std::size_t source = 0, target = 1, time = 2;
  std::optional<std::size_t> day{};  // then `time` is the time of day
  std::optional<std::size_t> label{};
  std::optional<std::size_t> feature_row{};  // in the npy file beside it
  std::vector<std::size_t> features{};
  bool features_were_asked_for = false;
  bool two_sided = false;            // a source and a target with the same id are different nodes
  std::vector<std::string> names{};  // of all the columns, if there is a header

  /// As `--columns` takes them.
  [[nodiscard]] std::string roles() const {
    std::vector<std::string> all(width, "skip");
    for (const std::size_t column : features) all[column] = "feature";
    if (day) all[*day] = "date";
    if (label) all[*label] = "label";
    if (feature_row) all[*feature_row] = "idx";
    all[source] = two_sided ? "user" : "source";
    all[target] = two_sided ? "item" : "target";
    all[time] = "time";
    return io::join(all, ",");
  }
};

inline const table_kind& event_table() {
  static const table_kind kind{
      {role::source, role::target, role::time, role::day, role::label, role::feature, role::row},
      {{role::source}, {role::target}, {role::time, role::day}},
      [](const io::record& row) {
        const auto is_moment = [](std::string_view field) { return io::is_number(field) || io::parse_date(field); };
        const bool has_blanks = row.text.find_first_of(",;\t|") == std::string_view::npos;
        // A title's words may include a number, but seldom as the last or last but one of three or more.
        const std::size_t first = has_blanks && row.fields.size() > 3 && !is_moment(row[0]) ? row.fields.size() - 2 : 0;
        return row.fields.size() >= 3 &&
               std::any_of(row.fields.begin() + static_cast<index_t>(first), row.fields.end(), is_moment);
      }};
  return kind;
}

namespace detail {

class event_column_finder {
 public:
  event_column_finder(table& rows, const event_options& options) : rows_(&rows), options_(&options) {
    require(!rows.sample().empty(), rows.source(), ": it holds no events");
    std::map<std::size_t, index_t> widths;
    for (const io::record& row : rows.sample()) ++widths[row.fields.size()];
    found_.width = std::ranges::max_element(widths, {}, [](const auto& each) {
                     return std::pair(each.second, each.first);
                   })->first;
    if (rows.has_header()) name_columns();
  }

  event_columns find() && {
    const auto& trained = options_->trained;
    const bool like_training =
        trained && !rows_->has_header() && io::split(trained->columns, ',').size() == found_.width;
    require(rows_->has_header() ||
                (!options_->features && !options_->table.columns.contains(role::source) &&
                 !options_->table.columns.contains(role::target) && !options_->table.columns.contains(role::time)),
            rows_->source(), ": it has no header, so its columns have no names; give their roles with --columns");
    if (!options_->columns.empty() || like_training) {
      take_given(options_->columns.empty() ? trained->columns : options_->columns);
    } else if (rows_->has_header() && !take_named()) {
      require(trained && io::split(trained->columns, ',').size() == found_.width && trained->features,
              rows_->header_place(), ": its header ", io::excerpt(io::join(rows_->header(), ",")),
              " does not name a source, a target and a time; name them with --source, --target and --time, or give "
              "each column's role with --columns");
      take_given(trained->columns);
      choose_features();
    } else if (!rows_->has_header()) {
      guess();
    }
    if (trained && trained->features) put_in_trained_order(*trained->features);
    record_uses();
    return std::move(found_);
  }

 private:
  /// JODIE's files have one name for all of their features.
  void name_columns() {
    std::vector<std::string>& names = found_.names = rows_->header();
    const std::string last = names.back();
    const bool runs_on = found_.width > names.size() + 1 || has_word_of(words_in(last), " feature features ");
    found_.width = runs_on ? std::max(found_.width, names.size()) : names.size();
    while (names.size() < found_.width) names.push_back(message(last, '_', names.size() - rows_->header().size() + 1));
  }

  void take_given(std::string_view roles) {
    const std::vector<std::string_view> given = io::split(roles, ',');
    std::map<role, std::size_t> places;
    found_.features.clear();
    for (std::size_t column = 0; column < given.size(); ++column) {
      const std::string name = plain_name(given[column]);
      if (name == "idx") found_.feature_row = column;
      if (io::is_listed(name, " skip ignore id index row idx ")) continue;
      constexpr std::array known{role::source, role::target, role::time, role::day, role::label, role::feature};
      const auto* const own =
          std::ranges::find_if(known, [&](role each) { return io::is_listed(name, names_of(each).spellings); });
      require(own != known.end(), "--columns: ", io::excerpt(given[column]),
              " is not source, target, user, item, time, date, label, feature or skip");
      if (*own == role::feature) found_.features.push_back(column);
      require(*own == role::feature || places.emplace(*own, column).second, "--columns names two columns as the ",
              names_of(*own).name);
      found_.two_sided = found_.two_sided || name.starts_with("item");
    }
    require(places.contains(role::source) && places.contains(role::target) &&
                (places.contains(role::time) || places.contains(role::day)),
            "--columns must name a source, a target and a time");
    const bool runs_on = !found_.features.empty() && found_.features.back() + 1 == given.size();
    for (std::size_t column = given.size(); runs_on && column < found_.width; ++column)
      found_.features.push_back(column);
    found_.width = runs_on ? std::max(found_.width, given.size()) : given.size();
    if (!found_.names.empty()) found_.names.resize(found_.width);
    const auto place = [&](role each) { return places.contains(each) ? std::optional(places[each]) : std::nullopt; };
    found_.source = places[role::source];
    found_.target = places[role::target];
    found_.label = place(role::label);
    set_time(place(role::time), place(role::day));
    found_.features_were_asked_for = true;
  }

  void set_time(std::optional<std::size_t> time, std::optional<std::size_t> day) {
    found_.time = time ? *time : day.value();
    if (time && day) found_.day = day;
  }

  [[nodiscard]] bool is_named(role which) const {
    const table_options& given = options_->table;
    return given.columns.contains(which) ||
           (given.columns_if_present.contains(which) && rows_->column_named(given.columns_if_present.at(which)));
  }

  /// Whether the header names all three of source, target and time.
  bool take_named() {
    // A label that the user names is taken first, so that a column called `target` can be one.
    const bool label_is_named = is_named(role::label);
    if (label_is_named) found_.label = rows_->take(role::label, "name one with --label");
    const auto source = rows_->take(role::source, "name one with --source");
    const auto target = rows_->take(role::target, "name one with --target");
    const auto time = rows_->take(role::time, "name one with --time");
    const bool is_clock = time && 2 * rows_->count_in_sample(*time, is_time_of_day) > std::ssize(rows_->sample());
    const auto day = !time || is_clock ? rows_->take(role::day, "name one with --time") : std::nullopt;
    if (!source || !target || !(time || day)) return false;
    if (const auto date = rows_->column_named("date");
        time && !is_clock && !is_named(role::time) && date && date != time) {
      // Beside a date, a small number may be an hour, or 1305.
      const auto is_moment = [](std::string_view field) {
        return io::parse_date(field) || io::plain_number(field) >= 1e8;
      };
      require(2 * rows_->count_in_sample(*time, is_moment) > std::ssize(rows_->sample()), rows_->header_place(),
              ": both ", rows_->name_of(*date), " and ", rows_->name_of(*time),
              " could be the time; name one with --time, or write times of day as 13:05");
      rows_->use(*date, "not used");
    }
    found_.source = *source;
    found_.target = *target;
    found_.two_sided = has_word_of(words_in(found_.names[*target]), " item itemid merchant merchantid product ");
    set_time(time, day);
    if (!label_is_named) found_.label = rows_->take(role::label, "name one with --label");
    if (const auto idx = rows_->column_named("idx"); idx && idx != source && idx != target && idx != time)
      rows_->use(*(found_.feature_row = idx), "idx");
    choose_features();
    return true;
  }

  static bool is_time_of_day(std::string_view field) {
    return field.find(':') != std::string_view::npos && io::parse_time_of_day(field);
  }

  void choose_features() {
    found_.features.clear();
    const bool as_trained = !options_->features && options_->trained && options_->trained->features;
    if ((found_.features_were_asked_for = options_->features || as_trained)) {
      std::multimap<std::string, std::size_t> by_name;
      for (std::size_t column = 0; column < found_.width; ++column)
        by_name.emplace(plain_name(found_.names[column]), column);
      for (const std::string& name : as_trained ? *options_->trained->features : *options_->features) {
        const auto column = by_name.lower_bound(plain_name(name));
        require(column != by_name.end() && column->first == plain_name(name), rows_->header_place(),
                ": it has no column named ", io::excerpt(name),
                as_trained ? ", which the model was trained on; if that is renamed, give the model's features in order "
                             "with --features"
                           : "");
        require(column->second != found_.label, rows_->header_place(), ": ", io::excerpt(name),
                " is the label; to make it a feature, give --label none or another column");
        found_.features.push_back(column->second);
        by_name.erase(column);  // a name that is given twice takes two columns
      }
      return;
    }
    for (const std::size_t column : rows_->free_columns([](std::size_t) { return true; })) {
      const std::optional<std::string_view> reason = reason_to_leave_out(*rows_, column);
      reason ? rows_->use(column, *reason) : found_.features.push_back(column);
      if (reason && !found_.label && options_->needs_labels && !options_->table.columns.contains(role::label) &&
          (rows_->holds_labels(column) && !is_id_like(found_.names[column])))
        refuse_possible_label(*rows_, column);
    }
    for (std::size_t column = rows_->header().size(); column < found_.width; ++column)
      found_.features.push_back(column);
  }

  /// Source and target come first, after any row number. The time is the one later column of dates or Unix times, or
  /// the third of three, and a label follows it.
  void guess() {
    const auto rows = std::ssize(rows_->sample());
    const auto is_clock = [](std::string_view field) {
      return io::parse_date(field) || io::plain_number(field) >= 1e8 ||
             io::number_with(io::decimal_mark::comma, field) >= 1e8;
    };
    const auto is_quantity = [](std::string_view field) { return io::is_number(field) && !means_abnormal(field); };
    const auto holds_clocks = [&](std::size_t column) { return 2 * rows_->count_in_sample(column, is_clock) > rows; };
    const std::size_t first = found_.width > 3 && counts_rows(0) ? 1 : 0;
    const std::size_t width = found_.width;
    require(width >= 3, rows_->source(), ": an event needs a source, a target and a time, but its rows have ", width,
            " columns");
    std::vector<std::size_t> clocks;
    for (std::size_t column = first + 2; column < width; ++column) {
      if (holds_clocks(column)) clocks.push_back(column);
    }
    // Of three small numbers, a first that rises while the third does not is more likely the time.
    const bool time_may_lead = holds_clocks(first) || (rows >= 8 && rises(first) && !rises(width - 1));
    if (clocks.empty() && width == 3 && !time_may_lead) clocks.push_back(2);
    const bool labelled =
        clocks.size() == 1 && clocks[0] + 2 == width && rows_->count_in_sample(width - 1, is_quantity) == 0;
    require(clocks.size() == 1 && (labelled || clocks[0] + 1 == width), rows_->source(),
            ": it has no header, and the roles of its ", width,
            " columns are not clear; give them, as in --columns source,target,time,label");
    found_.source = first;
    found_.target = first + 1;
    found_.time = clocks[0];
    if (labelled) found_.label = width - 1;
    for (std::size_t column = first + 2; column < found_.time; ++column) {
      if (!holds_identifiers(*rows_, column)) found_.features.push_back(column);
    }
  }

  [[nodiscard]] bool rises(std::size_t column) const {
    const auto value = [column](const io::record& row) { return io::plain_number(row[column]); };
    const std::vector<io::record>& sample = rows_->sample();
    return value(sample.front()) < value(sample.back()) && std::ranges::is_sorted(sample, {}, value);
  }

  /// Whether the column goes 0, 1, 2, ... or 1, 2, 3, ...
  [[nodiscard]] bool counts_rows(std::size_t column) const {
    double next = io::plain_number(rows_->sample().front()[column]);
    return rows_->sample().size() >= 4 && next <= 1 && std::ranges::all_of(rows_->sample(), [&](const io::record& row) {
             return io::plain_number(row[column]) == next++;
           });
  }

  /// Features that were chosen by position or in another order, but have the model's names.
  void put_in_trained_order(const std::vector<std::string>& trained) {
    if (found_.names.empty() || trained.size() != found_.features.size()) return;
    std::multimap<std::string, std::size_t> chosen;
    for (const std::size_t column : found_.features) chosen.emplace(plain_name(found_.names[column]), column);
    std::vector<std::size_t> ordered;
    for (const std::string& name : trained) {
      const auto column = chosen.lower_bound(plain_name(name));
      if (column == chosen.end() || column->first != plain_name(name)) return;
      ordered.push_back(chosen.extract(column).mapped());
    }
    found_.features = std::move(ordered);
  }

  void record_uses() {
    if (!rows_->has_header()) rows_->use(found_.width - 1, "");
    for (const std::size_t column : found_.features) rows_->use(column, "feature");
    rows_->use(found_.source, "source");
    rows_->use(found_.target, found_.two_sided ? "target (with ids of its own)" : "target");
    rows_->use(found_.time, found_.day ? "time of day" : "time");
    if (found_.day) rows_->use(*found_.day, "date");
    if (found_.label) rows_->use(*found_.label, "label");
  }

  table* rows_;
  const event_options* options_;
  event_columns found_;
};

}  // namespace detail

/// Gives each column its role: as the options say, by the header's names, or by position.
inline event_columns find_event_columns(table& rows, const event_options& options) {
  return detail::event_column_finder(rows, options).find();
}

}  // namespace anomlet::data

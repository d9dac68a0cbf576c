#pragma once

#include <anomlet/data/stream/detail/event_features.hpp>
#include <anomlet/data/stream/event_columns.hpp>
#include <anomlet/data/stream/event_options.hpp>

namespace anomlet::data::detail {

/// Finds the roles of an event file's columns from the names in its header.
class event_header {
 public:
  event_header(table& rows, const event_options& options, event_columns& found)
      : rows_(&rows), options_(&options), found_(&found) {}

  /// Takes the source, target, time and label columns. It returns false if one of the first three is missing.
  bool take_roles() {
    // A label that the user names is taken first, so that a column called `target` can be one.
    const bool label_is_named = is_named(role::label);
    if (label_is_named) found_->label = rows_->take(role::label, "name one with --label");
    const auto source = rows_->take(role::source, "name one with --source");
    const auto target = rows_->take(role::target, "name one with --target");
    if (!source || !target || !take_time()) return false;
    found_->source = *source;
    found_->target = *target;
    require_no_homonym();
    found_->two_sided = has_word_of(words_in(found_->names[*target]), " item itemid merchant merchantid product ");
    if (!label_is_named) found_->label = rows_->take(role::label, "name one with --label");
    for (const std::size_t column : named_in(" idx ")) {
      found_->feature_row = column;
      rows_->use(column, "idx");
    }
    return true;
  }

  /// Takes the feature columns: those that the user or the trained model names, or else the other columns of numbers.
  void choose_features() {
    found_->features.clear();
    const bool as_trained = !options_->features && options_->trained && options_->trained->features;
    found_->features_were_asked_for = options_->features || as_trained;
    if (found_->features_were_asked_for) {
      std::multimap<std::string, std::size_t> by_name;
      for (std::size_t column = 0; column < found_->width; ++column)
        by_name.emplace(plain_name(found_->names[column]), column);
      for (const std::string& name : as_trained ? *options_->trained->features : *options_->features) {
        const auto column = by_name.lower_bound(plain_name(name));
        require(column != by_name.end() && column->first == plain_name(name), rows_->header_place(),
                ": it has no column named ", io::excerpt(name),
                as_trained ? ", which the model was trained on; if that is renamed, give the model's features in order "
                             "with --features"
                           : "");
        require(column->second != found_->label, rows_->header_place(), ": ", io::excerpt(name),
                " is the label; to make it a feature, give --label none or another column");
        found_->features.push_back(column->second);
        by_name.erase(column);  // a name that is given twice takes two columns
      }
      return;
    }
    for (const std::size_t column : rows_->free_columns([](std::size_t) { return true; })) {
      const std::optional<std::string_view> reason = reason_to_leave_out(*rows_, column);
      reason ? rows_->use(column, *reason) : found_->features.push_back(column);
      if (reason && !found_->label && options_->needs_labels && !options_->table.columns.contains(role::label) &&
          (rows_->holds_labels(column) && !is_id_like(found_->names[column])))
        refuse_possible_label(*rows_, column);
    }
    for (std::size_t column = rows_->header().size(); column < found_->width; ++column)
      found_->features.push_back(column);
  }

 private:
  /// Whether the options name the column for a role.
  [[nodiscard]] bool is_named(role which) const {
    const table_options& given = options_->table;
    return given.columns.contains(which) ||
           (given.columns_if_present.contains(which) && rows_->column_named(given.columns_if_present.at(which)));
  }

  /// The free columns with one of these names.
  [[nodiscard]] std::vector<std::size_t> named_in(std::string_view names) const {
    return rows_->free_columns(
        [&](std::size_t column) { return io::is_listed(plain_name(found_->names[column]), names); });
  }

  /// Whether more than half of a column's sampled fields satisfy a predicate.
  [[nodiscard]] bool mostly(std::size_t column, const std::predicate<std::string_view> auto& predicate) const {
    return 2 * rows_->count_in_sample(column, predicate) > std::ssize(rows_->sample());
  }

  /// The free column of dates whose name has a word such as `date` in it, as `txn_date` has, if there is just one.
  [[nodiscard]] std::optional<std::size_t> other_date_column() const {
    const auto is_date = [](std::string_view field) { return static_cast<bool>(io::parse_date(field)); };
    const auto found = rows_->free_columns([&](std::size_t column) {
      return has_word_of(words_in(found_->names[column]), " date day time timestamp datetime ") &&
             mostly(column, is_date);
    });
    return found.size() == 1 ? std::optional(found[0]) : std::nullopt;
  }

  /// Takes a time column, a date column, or a date with a time of day. It returns false if there is none.
  bool take_time() {
    const auto is_clock = [](std::string_view field) {
      return (field.contains(':') || field.size() == 6) && io::parse_time_of_day(field);
    };
    const auto is_moment = [](std::string_view field) {
      return io::parse_date(field) || io::plain_number(field) >= 1e8;
    };
    std::optional<std::size_t> time = rows_->take(role::time, "name one with --time");
    if (time && mostly(*time, is_moment)) {
      for (const std::size_t column : named_in(" date ")) rows_->use(column, "not used");
      found_->set_time(time, {});
      return true;
    }
    const bool of_day = time && rows_->count_in_sample(*time, is_clock) * 10 > 9 * std::ssize(rows_->sample());
    std::optional<std::size_t> day =
        !time || of_day || !is_named(role::time) ? rows_->take(role::day, "name one with --time") : std::nullopt;
    if (!day && (!time || of_day)) day = other_date_column();
    if (day && !mostly(*day, is_moment)) {
      require(named_in(" month year ").empty(), rows_->header_place(),
              ": its date is spread over several columns; join them into one, such as 2024-01-31, or name another with "
              "--time");
      // A count of days is the time only where there is no other.
      if (time && plain_name(found_->names[*day]) != "date") rows_->use(*std::exchange(day, {}), "");
    }
    if (time && day && !of_day) {
      require(!io::is_listed(plain_name(found_->names[*time]), names_of(role::time).spellings), rows_->header_place(),
              ": both ", rows_->name_of(*day), " and ", rows_->name_of(*time),
              " could be the time; name one with --time, or write times of day as 13:05");
      rows_->use(*std::exchange(time, {}), "");  // such as `seconds`, for a duration
    }
    if (time || day) found_->set_time(time, day);
    return time || day;
  }

  /// Throws if the source or target column may mean something else. `source` can be a sales channel, `target` a label
  /// and `i` a row number, unless they come as the pair `source, target` or `u, i`.
  void require_no_homonym() const {
    const std::string source = plain_name(found_->names[found_->source]);
    const std::string target = plain_name(found_->names[found_->target]);
    if ((source == "source" && target == "target") || (source == "u" && target == "i")) return;
    for (const auto& [which, column] : {std::pair{role::source, found_->source}, {role::target, found_->target}}) {
      if (is_named(which) || !io::is_listed(which == role::source ? source : target, " source target i ")) continue;
      const std::string_view flag = names_of(which).name;
      const std::vector<std::size_t> rivals = named_in(names_of(which).last_resorts);
      const bool like_label = which == role::target && rows_->sample().size() >= 8 && rows_->holds_labels(column);
      require(rivals.empty() && !like_label, rows_->header_place(), ": ",
              rivals.empty() ? "" : rows_->name_of(rivals[0]) + " could be the " + std::string(flag) + ", and ",
              rows_->name_of(column), " could be something other than the ", flag, " node; name that with --", flag);
    }
  }

  table* rows_;
  const event_options* options_;
  event_columns* found_;
};

}  // namespace anomlet::data::detail

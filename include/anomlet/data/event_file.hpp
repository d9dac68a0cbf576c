#pragma once

#include <anomlet/data/event_columns.hpp>
#include <anomlet/data/event_dates.hpp>
#include <anomlet/io/npy.hpp>
#include <anomlet/stream/node_names.hpp>
#include <memory>
#include <numeric>

namespace anomlet::data {

struct event_options {
  std::string columns{};              // a role for each column, in place of the header's
  std::optional<date_order> dates{};  // for dates such as 01/02/2024, where no row of the file settles it
  bool drop_bad_rows = false;
};

/// The events of a file. It cannot be copied, since they point into its features.
struct event_file {
  std::string source;
  std::vector<stream::event> events;  // sorted stably by time
  std::vector<index_t> rows;          // each one's place among the file's events
  std::unique_ptr<std::vector<float>> features = std::make_unique<std::vector<float>>();
  index_t feature_width = 0;
  index_t nodes = 0;
  bool labelled = false;
  index_t dropped = 0;
  std::string first_dropped;  // the reason
  std::string unused_columns;
};

namespace detail {

class event_reader {
 public:
  event_reader(const io::path& file, event_options options) : options_(std::move(options)), file_(file) {
    read_.source = file.string();
  }

  event_file read() && {
    std::ifstream in = io::open(file_);
    const auto extension = io::lower(file_.extension().string());
    require(extension != ".zip" && extension != ".gz", read_.source, ": unpack this archive first");
    io::for_each_line(in, read_.source, [this](const io::text_line& line) {
      if (is_comment(line.text)) return;
      if (!columns_.roles.empty()) return add(line);
      opening_.emplace_back(line.text);
      opening_numbers_.push_back(line.number);
      if (opening_.size() == 256) start();
    });
    if (columns_.roles.empty()) start();
    require(!words_as_labels_ || normal_words_ > 0, read_.source,
            ": no label is one that means normal: 0, -, normal, benign, false or no");
    if (const auto [count, reason] = dates_.settle(options_.dates, read_.events); count > 0) drop(count, reason);
    attach_features();
    sort();
    read_.nodes = names_.size();
    return std::move(read_);
  }

 private:
  void start() {
    columns_ = find_event_columns(opening_, options_.columns, read_.source);
    read_.labelled = columns_.has(column::label);
    read_.unused_columns = columns_.left_out;
    read_.feature_width = std::ranges::count(columns_.roles, column::feature);
    for (std::size_t i = columns_.first_row; i < opening_.size(); ++i)
      add({read_.source, opening_numbers_[i], opening_[i]});
  }

  void add(const io::text_line& line) {
    const std::size_t features_before = read_.features->size();
    const std::string trouble = parse(line);
    if (trouble.empty()) return;
    read_.features->resize(features_before);
    drop(1, message(line, ": ", trouble));
  }

  void drop(index_t count, const std::string& reason) {
    require(options_.drop_bad_rows, reason, "; --drop-bad-rows leaves such rows out");
    if (read_.dropped == 0) read_.first_dropped = reason;
    read_.dropped += count;
  }

  /// Returns what is wrong with the line, if anything.
  std::string parse(const io::text_line& line) {
    std::vector<std::string_view>& fields = fields_;
    io::split_fields(line.text, columns_.separator, fields);
    if (fields.size() > columns_.roles.size())
      return message("it has ", fields.size(), " columns, not ", columns_.roles.size());
    stream::event next;
    bool is_date = false;
    std::array<std::string_view, 2> ends;
    std::optional<double> feature_row;

    for (std::size_t i = 0; i < columns_.roles.size(); ++i) {
      const column role = columns_.roles[i];
      if (role == column::ignored) continue;
      if (i >= fields.size() || fields[i].empty()) return message("column ", i + 1, " is empty");
      const std::string_view field = fields[i];
      const auto bad = [&](const char* wanted) {
        return message(io::excerpt(field), " in column ", i + 1, " is not ", wanted);
      };
      if (role == column::source || role == column::target) {
        if (field == "NaN" || field == "nan") return bad("a node");
        ends[role == column::source ? 0 : 1] = field;
      } else if (role == column::time) {
        next.time = number(field);
        is_date = !(std::abs(next.time) <= 1e19);
        if (is_date && !dates_.read(field)) return bad("a time or a valid date");
      } else if (role == column::label && (field == "0" || field == "1")) {
        next.anomalous = field == "1";
      } else if (role == column::label) {
        const std::optional<bool> label = label_in(field);
        if (!label) return bad(columns_.labels_are_numbers ? "0 or 1" : "a label");
        next.anomalous = *label;
      } else if (const double value = number(field); !(std::abs(value) <= stream::largest_feature)) {
        return bad("a finite number within +-1e15");
      } else if (role == column::feature) {
        read_.features->push_back(static_cast<float>(value));
      } else {
        feature_row = value;
      }
    }
    next.source = node(ends[0], false);
    next.target = node(ends[1], columns_.two_sided);
    if (is_date) next.time = dates_.keep(read_.events.size(), line);
    if (feature_row) feature_rows_.push_back(*feature_row);
    read_.events.push_back(next);
    return {};
  }

  /// NaN if it is none. Where commas separate the columns, one within a number groups its digits.
  [[nodiscard]] double number(std::string_view field) const {
    return columns_.separator == ',' ? io::plain_number(field) : io::parse_number(field).value_or(std::nan(""));
  }

  std::optional<bool> label_in(std::string_view field) {
    if (field != "-") {
      if (const std::optional<double> value = io::parse_number(field)) {
        return value == 0 || value == 1 ? std::optional(value == 1) : std::nullopt;
      }
    }
    if (columns_.labels_are_numbers) return std::nullopt;
    const std::string word = io::lower(io::trim(field, "."));
    const auto is_one_of = [&](std::initializer_list<std::string_view> words) {
      return std::ranges::count(words, word) > 0;
    };
    if (is_one_of({"", "?", "na", "n/a", "#n/a", "null", "none", "unknown"})) return std::nullopt;
    const bool normal = is_one_of({"-", "normal", "benign", "false", "no", "n", "f"});
    words_as_labels_ = true;
    normal_words_ += normal ? 1 : 0;
    return !normal;
  }

  stream::node_t node(std::string_view name, bool other_side) {
    // pandas writes a column of whole numbers as 7.0 once it has held a gap.
    if (name.ends_with(".0") && name.find_first_not_of("0123456789") == name.size() - 2) name.remove_suffix(2);
    return other_side ? names_('\n' + std::string(name)) : names_(name);
  }

  /// TGN's and DyGLib's ml_x.csv has its features in ml_x.npy, at the rows that its `idx` column gives.
  void attach_features() {
    const io::path beside = io::path(file_).replace_extension(".npy");
    std::optional<io::npy_header> header;
    if (read_.feature_width == 0 && !feature_rows_.empty() && std::filesystem::exists(beside)) {
      std::ifstream in = io::open(beside);
      header = io::read_npy_header(in, beside.string());
      // Anything else of that name, such as scores, is not features.
      if (header->extents.size() == 2) {
        require(!header->fortran_order, beside.string(), ": save these features in C order");
        *read_.features = io::read_values<float>(in, *header, beside.string());
        read_.feature_width = header->extents[1];
      } else {
        header.reset();
      }
    }
    for (std::size_t i = 0; i < read_.events.size() && read_.feature_width > 0; ++i) {
      const double row = header ? feature_rows_[i] : static_cast<double>(i);
      if (header && (row < 0 || row >= static_cast<double>(header->extents[0]) || row != std::floor(row))) {
        fail(read_.source, ": an event has idx ", row, ", but ", beside.string(), " has ", header->extents[0], " rows");
      }
      const std::span own(read_.features->data() + static_cast<index_t>(row) * read_.feature_width,
                          static_cast<std::size_t>(read_.feature_width));
      read_.events[i].features = own.data();
      if (header && !std::ranges::all_of(own, [](float value) { return std::abs(value) <= stream::largest_feature; })) {
        drop(1, message(beside.string(), ", row ", static_cast<index_t>(row),
                        ": a feature is not a finite number within +-1e15"));
        read_.events[i].time = std::nan("");
      }
    }
  }

  void sort() {
    std::vector<stream::event>& events = read_.events;
    std::erase_if(events, [](const stream::event& each) { return each.time != each.time; });
    require(!events.empty(), read_.source, ": it holds no events; ", read_.first_dropped);
    read_.rows.resize(events.size());
    std::iota(read_.rows.begin(), read_.rows.end(), 0);
    if (std::ranges::is_sorted(events, {}, &stream::event::time)) return;
    std::ranges::stable_sort(read_.rows, {}, [at = events.data()](index_t row) { return at[row].time; });
    std::vector<stream::event> sorted(events.size());
    std::ranges::transform(read_.rows, sorted.begin(), [at = events.data()](index_t row) { return at[row]; });
    events = std::move(sorted);
  }

  event_options options_;
  io::path file_;
  event_file read_;
  std::vector<std::string> opening_;  // the lines that the columns are found from
  std::vector<index_t> opening_numbers_;
  event_columns columns_;
  std::vector<std::string_view> fields_;  // of the latest line
  stream::node_names names_;
  std::vector<double> feature_rows_;
  bool words_as_labels_ = false;
  index_t normal_words_ = 0;
  event_dates dates_;
};

}  // namespace detail

/// Reads an edge list: docs/files.md gives the forms.
inline event_file read_events(const io::path& file, event_options options = {}) {
  return detail::event_reader(file, std::move(options)).read();
}

}  // namespace anomlet::data

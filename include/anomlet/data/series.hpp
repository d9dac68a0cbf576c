#pragma once

#include <anomlet/data/names.hpp>
#include <anomlet/io/npy.hpp>
#include <map>

namespace anomlet::data {

/// Scores or labels in time order.
struct series {
  std::vector<double> values;
  std::string source;
};

/// By video name.
using series_set = std::map<std::string, series>;

enum class series_kind : std::uint8_t { scores, labels };

namespace detail {

class series_parser {
 public:
  series_parser(std::string_view source, series_kind kind) : source_(source), kind_(kind) {}

  void read(const io::text_line& line) {
    if (line.text.starts_with("# ")) return;
    if (found_.empty() && read_heading(line)) return;
    if (found_.empty() && !column_) separator_ = io::separator_of(line.text);
    std::vector<std::string_view>& fields = fields_;
    io::split_fields(line.text, separator_, fields);
    if (column_) {
      require(*column_ < fields.size() && fields.size() <= width_ && video_column_.value_or(0) < fields.size(), line,
              ": it has ", fields.size(), " fields, but the header has ", width_);
      require(!video_column_ || !fields[*video_column_].empty(), line, ": it names no video");
      return add(video_column_ ? fields[*video_column_] : "", fields[*column_], line);
    }
    if (rows_++ == 0) width_ = fields.size();
    // With no header, values go down one column or along one row.
    require(fields.size() == width_ && (width_ == 1 || rows_ == 1), line, ": it is unclear which field is the ", noun(),
            "; add a header line that names its column ", noun());
    for (const std::string_view field : fields) add("", field, line);
  }

  series_set finish() && { return std::move(found_); }

 private:
  [[nodiscard]] const char* noun() const { return kind_ == series_kind::scores ? "score" : "label"; }

  [[nodiscard]] std::optional<double> value_of(std::string_view field) const {
    if (const auto number = io::parse_number(field)) return number;
    const std::string word = io::lower(field);
    if (kind_ == series_kind::scores) return std::nullopt;
    if (word == "true" || word == "abnormal") return 1;
    return word == "false" || word == "normal" ? std::optional(0.0) : std::nullopt;
  }

  /// Whether the line is a title or header, not values.
  bool read_heading(const io::text_line& line) {
    const char separator = io::separator_of(line.text);
    const auto names = io::split_fields(line.text, separator);
    const auto column = kind_ == series_kind::scores
                            ? io::find_column(names, {"score", "scores", "anomaly_score", "prediction", "y_score"})
                            : io::find_column(names, {"label", "labels", "gt", "ground_truth", "y_true"});
    const auto video = io::find_column(names, {"video", "video_name", "name", "path", "file"});
    const auto is_value = [&](std::string_view field) { return value_of(field).has_value(); };
    if (column && std::ranges::none_of(names, is_value) && (separator != ' ' || names.size() == 1 || video)) {
      column_ = column;
      video_column_ = video;
      width_ = names.size();
      separator_ = width_ == 1 ? ';' : separator;  // a lone column may have decimal commas
      return true;
    }
    if (column_ || names.empty()) return names.empty();
    return !is_value(names.front()) && (separator == ' ' || !is_value(names.back()));
  }

  void add(std::string_view video, std::string_view field, const io::text_line& line) {
    const std::optional<double> value = value_of(field);
    if (!value) fail(line, ": the ", noun(), ' ', io::excerpt(field), " is not a number");
    if (!latest_ || video != latest_video_) {
      latest_ = &found_[video.empty() ? "" : stem_of(video)];
      latest_->source = source_;
      latest_video_ = video;
    }
    latest_->values.push_back(*value);
  }

  std::string_view source_;
  series_kind kind_;
  series_set found_;
  series* latest_ = nullptr;  // rows of one video mostly come together
  std::string latest_video_;
  std::vector<std::string_view> fields_;
  char separator_ = ',';
  std::optional<std::size_t> column_;
  std::optional<std::size_t> video_column_;
  std::size_t width_ = 0;
  index_t rows_ = 0;
};

}  // namespace detail

/// Text with a value a line, or a table with a `score` or `label` column and perhaps a `video` column. A series that
/// names no video is filed under "".
inline series_set parse_series(std::string_view text, std::string_view source, series_kind kind) {
  detail::series_parser parser(source, kind);
  io::for_each_line(text, source, [&](const io::text_line& line) { parser.read(line); });
  series_set found = std::move(parser).finish();
  require(!found.empty(), source, ": it holds no values");
  return found;
}

inline series_set read_series_file(const io::path& file, series_kind kind) {
  const std::string source = file.string();
  if (io::lower(file.extension().string()) != ".npy") return parse_series(io::read_text(file), source, kind);
  std::ifstream in = io::open(file);
  const io::npy_header header = io::read_npy_header(in, source);
  require(header.size() > 0, source, ": it holds no values");
  require(std::ranges::count_if(header.extents, [](index_t extent) { return extent > 1; }) <= 1, source,
          ": its shape is ", io::describe(header.extents), ", but scores and labels have one axis");
  return {{"", {io::read_values<double>(in, header, source), source}}};
}

/// One file, or the npy files of a folder (its csv files if it has none, or else its txt files), each named for its
/// video.
inline series_set read_series(const io::path& place, series_kind kind) {
  if (!std::filesystem::is_directory(place)) return read_series_file(place, kind);
  series_set all;
  for (const std::string_view extension : {".npy", ".csv", ".txt"}) {
    for (const io::path& file : std::filesystem::directory_iterator(place)) {
      if (io::lower(file.extension().string()) != extension || file.filename().string().starts_with("._")) continue;
      for (auto& [video, values] : read_series_file(file, kind)) {
        const auto [found, is_new] =
            all.try_emplace(video.empty() ? stem_of(file.filename().string()) : video, std::move(values));
        require(is_new, file.string(), " and ", found->second.source, " are both for the video ", found->first);
      }
    }
    if (!all.empty()) return all;
  }
  fail(place.string(), ": this folder holds no npy, csv or txt file");
}

}  // namespace anomlet::data

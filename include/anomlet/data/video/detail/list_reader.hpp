#pragma once

#include <anomlet/data/table.hpp>
#include <anomlet/data/video/list_entry.hpp>
#include <anomlet/data/video/names.hpp>
#include <set>
#include <unordered_map>

namespace anomlet::data::detail {

/// Gives "train", "test" or "validation" if the name of a folder or split has such a word, and otherwise nothing.
inline std::string split_named_by(const io::path& folder) {
  for (const std::string& word : words_in(folder.filename().string())) {
    if (io::is_listed(word, " train training ")) return "train";
    if (io::is_listed(word, " test testing ")) return "test";
    if (io::is_listed(word, " val valid validation ")) return "validation";
  }
  return "";
}

/// The work of `parse_list`.
class list_reader {
 public:
  list_reader(std::istream& in, const std::string& source, const list_options& options)
      : options_(&options), rows_(in, source, kind(), options.table) {}

  std::vector<list_entry> read() && {
    take_columns();
    rows_.announce();
    rows_.for_each_row([this](const io::record& row) { add(row); });
    require(split_ || options_->split.empty() || options_->split == "all", rows_.source(),
            ": it has no column named split, for --split to choose by");
    require(!entries_.empty(), rows_.source(), ": the list names no video",
            options_->split.empty() ? "" : " of that --split");
    require(!options_->split.empty() || !splits_.contains("train") || splits_.size() - splits_.count("") < 2,
            rows_.source(),
            ": it has training videos and others; give --split train, or --split all to train on every one");
    const bool has_labels = std::ranges::any_of(entries_, [](const list_entry& each) { return !each.label.empty(); });
    if (options_->with_labels && has_labels) settle_labels();
    return std::move(entries_);
  }

 private:
  static const table_kind& kind() {
    static const table_kind lists{
        {role::path, role::video, role::label, role::category, role::scene, role::split, role::row, role::frame_count},
        {{role::path, role::video}},
        [](const io::record& row) {
          const std::string_view word = io::trim(row.text.substr(0, row.text.find_first_of(" \t,;")), "\".");
          return path_length(row.text) || word.find_first_of("/\\.") != std::string_view::npos;
        }};
    return lists;
  }

  void take_columns() {
    path_ = rows_.take(role::path);
    if (!path_) path_ = rows_.take(role::video);
    const auto names_files = [&](std::size_t column) { return rows_.count_in_sample(column, extension_length) > 0; };
    const bool has_blanks = rows_.layout().splitter.separator() == io::record_splitter::blanks;
    if (const auto found = rows_.free_columns(names_files);
        !has_blanks && found.size() == 1 && !(path_ && names_files(*path_))) {
      if (path_) rows_.use(*path_, "");
      rows_.use(*(path_ = found[0]), "path");
    }
    if (!path_ || rows_.header().size() == 1) return path_.reset();
    scene_ = rows_.take(role::scene);
    if (!options_->split.empty() || options_->refuse_mixed_splits) split_ = rows_.take(role::split);
    if (!options_->with_labels) return;
    label_ = rows_.take(role::label, "name one with --label-column");
    if (label_ || options_->table.columns.contains(role::label)) return;
    label_ = rows_.column_named("category");
    if (label_) return rows_.use(*label_, "label");
    for (const std::size_t column : rows_.free_columns([this](std::size_t each) { return could_be_label(each); })) {
      fail(rows_.header_place(), ": no column is named label, but ", rows_.name_of(column),
           " could be one; give --label-column ", rows_.name_of(column),
           ", or --label-column none to go by the videos' names");
    }
  }

  bool could_be_label(std::size_t column) {
    std::set<std::string_view> values;
    for (const io::record& row : rows_.sample()) values.insert(row[column]);
    const std::string& name = rows_.header()[column];
    if (is_id_like(name) || io::is_listed(plain_name(name), names_of(role::split).spellings)) return false;
    const auto is_class = [](std::string_view value) {
      return !io::is_number(value) && means_abnormal(value).has_value();
    };
    return is_label_like(name) || rows_.holds_labels(column) || values.size() == 2 ||
           std::ranges::any_of(values, is_class);
  }

  void add(const io::record& row) {
    if (split_) {
      const std::string split = io::casefold(row[*split_]);
      if (!options_->split.empty() && options_->split != "all" && split != io::casefold(options_->split)) return;
      splits_.insert(split_named_by(split));
    }
    list_entry& entry =
        entries_.emplace_back(list_entry{"", "", rows_.source() + ", line " + std::to_string(row.line)});
    // Between blanks, a path with spaces in it is several fields.
    if (path_ && (rows_.layout().splitter.separator() != io::record_splitter::blanks || path_length(row[*path_]) ||
                  !path_length(row.text))) {
      require(row.fields.size() <= rows_.header().size(), entry.place, ": it has ", row.fields.size(),
              " fields, but the header has ", rows_.header().size());
      entry.written = row[*path_];
      if (label_) entry.label = row[*label_];
      if (scene_) entry.scene = row[*scene_];
    } else if (const std::optional<std::size_t> end = path_length(row.text)) {
      entry.written = io::trim(row.text.substr(0, *end), " \t\"',;");
      const std::string_view rest = io::trim(row.text.substr(*end), " \t,;|\"'");
      entry.label = io::is_number(rest) ? rest : io::trim(rest.substr(0, rest.find_first_of("\t,;|\"")));
    } else {
      entry.written = row[0];
      if (row.fields.size() == 2) entry.label = row[1];
    }
    // A list may have names with no extension, but one such name among paths is a damaged row.
    const list_entry& first = entries_.front();
    const bool is_bare = extension_length(entry.written) == 0;
    if (entries_.size() == 1) are_bare_ = is_bare;
    if (entry.written.empty() || is_bare != are_bare_) {
      const list_entry& bad = is_bare ? entry : first;
      fail(bad.place, ": ", io::excerpt(bad.written), " names no .npy, .txt or .csv file");
    }
    lines_.push_back(row.line);
  }

  void settle_labels() {
    if (const auto given = options_->table.columns.find(role::label);
        given != options_->table.columns.end() && given->second == "none")
      return;
    label_set labels;
    std::vector<std::size_t> numbers;
    for (std::size_t i = 0; i < entries_.size(); ++i)
      numbers.push_back(labels.add(entries_[i].label, {rows_.source(), lines_[i]}));
    const auto has_code = [](const list_entry& each) { return each.written.contains("_label_"); };
    try {
      labels.resolve(rows_.source(), options_->table,
                     {.column = label_ ? rows_.header()[*label_] : "",
                      .from_xd_violence = std::ranges::all_of(entries_, has_code)});
    } catch (const error& unclear) {
      if (!options_->report) throw;
      return options_->report(unclear.what());
    }
    std::set<std::size_t> reported;
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      entries_[i].abnormal = options_->report ? labels.abnormal(numbers[i]) : labels.is_abnormal(numbers[i]);
      if (!entries_[i].abnormal && reported.insert(numbers[i]).second) options_->report(labels.problem(numbers[i]));
    }
    std::erase_if(entries_, [](const list_entry& each) { return !each.abnormal; });
    if (options_->table.normal_labels.empty()) require_names_to_agree();
    std::unordered_map<std::string_view, const list_entry*> first_of;
    for (const list_entry& each : entries_) {
      const list_entry& first = *first_of.try_emplace(each.written, &each).first->second;
      require(first.abnormal == each.abnormal, each.place, ": ", first.place, " gives the same video the other label");
    }
  }

  /// Throws if most videos with normal names are labelled abnormal. Some lists have 1 for normal, which would train a
  /// model backwards.
  void require_names_to_agree() const {
    std::array<index_t, 2> named_normal_as{};
    for (const list_entry& each : entries_) {
      if (io::lower(each.written).contains("normal") && named_normal(video_name(each.written)))
        ++named_normal_as[*each.abnormal ? 1 : 0];
    }
    require(named_normal_as[1] <= std::max<index_t>(1, named_normal_as[0]), rows_.source(), ": ", named_normal_as[1],
            " videos whose names say that they are normal are labelled abnormal, and only ", named_normal_as[0],
            " normal; say which label is normal with --normal-label");
  }

  const list_options* options_;
  table rows_;
  std::optional<std::size_t> path_, label_, scene_, split_;
  std::set<std::string> splits_;
  std::vector<list_entry> entries_;
  std::vector<index_t> lines_;
  bool are_bare_ = false;
};

/// Throws if the root seems to hold other videos with the same names as the listed ones: two entries get one file, the
/// root is named for another split than the folder that it replaces, or that folder lies beside it.
inline void require_same_videos(const std::vector<list_entry>& entries, const io::path& root) {
  const io::path full_root = std::filesystem::weakly_canonical(root);
  std::map<io::path, std::string> folders;
  for (const list_entry& entry : entries) {
    std::error_code missing;
    if (!std::filesystem::exists(entry.file, missing)) continue;
    const std::string folder = folder_in(entry.written);
    const auto [first, is_new] = folders.try_emplace(entry.file, folder);
    require(is_new || first->second == folder, entry.place, ": with --root, its file and one in ",
            io::excerpt(first->second), " would both be ", entry.file.string(),
            "; give a root that has both folders, or --no-input-checks");
    const io::path tail = entry.file.lexically_relative(root);
    io::path lost = folder;
    for (auto kept = std::next(tail.begin()); kept != tail.end(); ++kept) lost = lost.parent_path();
    if (lost.filename().empty() || lost.filename() == "." || lost.filename() == ".." ||
        lost.filename() == full_root.filename())
      continue;
    const std::string splits[] = {split_named_by(lost), split_named_by(full_root)};
    const io::path beside = full_root.parent_path() / lost.filename() / tail;
    const bool has_namesake =
        std::filesystem::exists(beside, missing) && !std::filesystem::equivalent(beside, entry.file, missing);
    require(!has_namesake && (splits[0].empty() || splits[1].empty() || splits[0] == splits[1]), entry.place,
            ": it names a file in the folder ", lost.filename().string(), ", but --root would take ",
            entry.file.string(), "; give the root that holds ", lost.filename().string(),
            ", or --no-input-checks if this is the same video");
  }
}

}  // namespace anomlet::data::detail

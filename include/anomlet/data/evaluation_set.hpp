#pragma once

#include <anomlet/data/align.hpp>
#include <anomlet/data/crop_files.hpp>

namespace anomlet::data {

/// Where the truth about frames is, and how to lay scores beside it. Give one of `labels` and `annotations`.
struct truth_files {
  io::path labels{};
  io::path annotations{};
  io::path list{};  // chooses the videos, and gives their order in a joined file
  data::coverage coverage{};
};

struct evaluation_set {
  std::vector<metrics::timeline> videos;
  std::vector<std::string> unscored;  // videos that have labels but no scores
  bool joined = false;                // one series that may span many videos, so there are no figures by video
};

namespace detail {

/// The videos of a list, with crop files as one unless each has scores of its own.
inline std::vector<std::string> listed_videos(const io::path& list, const series_set& scores) {
  const std::vector<list_entry> entries = read_list(list);
  const auto could_be_crops = [&](const auto& members) {
    return !scores.contains(stem_of(entries[members.back()].written));
  };
  std::vector<std::string> names;
  std::set<std::string> seen;
  for (const entry_group& group : group_crop_files(entries, could_be_crops)) {
    require(seen.insert(group.name).second, entries[group.members.front()].place, ": ", group.name, " is listed twice");
    names.push_back(group.name);
  }
  return names;
}

/// Cuts a joined series into pieces of the given lengths. The last may come out short.
inline series_set cut(const series& joined, const std::vector<std::string>& names,
                      const std::vector<index_t>& lengths) {
  series_set pieces;
  auto first = joined.values.begin();
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto last = first + std::min(lengths[i], joined.values.end() - first);
    pieces[names[i]] = {{std::exchange(first, last), last}, joined.source};
  }
  return pieces;
}

inline const series& scores_of(const std::string& name, const series_set& scores, const io::path& place) {
  require(scores.contains(name), place.string(), ": it has no scores for ", name, ", which the list names");
  return scores.at(name);
}

inline series_set split_labels(const series& joined, const std::vector<std::string>& names, const series_set& scores,
                               const io::path& scores_place, const coverage& how) {
  require(!how.stretch, joined.source, ": --stretch needs each video's frame count, which a joined file does not give");
  std::vector<index_t> lengths;
  index_t total = 0;
  for (const std::string& name : names)
    total += lengths.emplace_back(std::ssize(scores_of(name, scores, scores_place).values));
  how.require_match(message("the ", names.size(), " listed videos"), total, std::ssize(joined.values), joined.source);
  for (index_t& length : lengths) length *= how.step(total, std::ssize(joined.values));
  return cut(joined, names, lengths);
}

/// Joined scores can be cut only if every video rounds its frames to snippets the same way.
inline series_set split_scores(const series& joined, const std::vector<std::string>& names, const annotations& truth,
                               const coverage& how) {
  const index_t snippet = how.frames_per_score.value_or(coverage::usual_snippet);
  for (const auto& [step, rounding] :
       {std::pair<index_t, index_t>{how.frames_per_score.value_or(1), 0}, {snippet, 0}, {snippet, snippet - 1}}) {
    std::vector<index_t> lengths;
    index_t total = 0;
    for (const std::string& name : names) {
      const auto frames = truth.contains(name) ? truth.at(name).frames : std::nullopt;
      if (!frames) fail(joined.source, ": cutting it into videos needs the frame count of ", name);
      total += lengths.emplace_back((*frames + rounding) / step);
    }
    if (total == std::ssize(joined.values)) return cut(joined, names, lengths);
  }
  fail(joined.source, ": its ", joined.values.size(), " scores do not add up to the frames of the ", names.size(),
       " listed videos; give a score file for each video");
}

inline void name_lone_series(series_set& set, const std::string& name) {
  if (auto lone = set.extract("")) set[name] = std::move(lone.mapped());
}

}  // namespace detail

/// Matches scores to labels by video name. Either may be a folder of files, a table, or one joined series.
inline evaluation_set read_evaluation_set(const io::path& scores_place, const truth_files& files) {
  const bool annotated = !files.annotations.empty();
  series_set scores = read_series(scores_place, series_kind::scores);
  series_set masks = annotated ? series_set{} : read_series(files.labels, series_kind::labels);
  std::vector<std::string> names =
      files.list.empty() ? std::vector<std::string>{} : detail::listed_videos(files.list, scores);
  const std::string lone_name = stem_of(scores_place.filename().string());

  evaluation_set set;
  if (masks.contains("") && scores.contains("")) {
    set.joined = lone_name != stem_of(files.labels.filename().string());
    names = {lone_name};
  }
  if (names.size() <= 1) detail::name_lone_series(scores, names.empty() ? lone_name : names.front());
  if (names.empty()) {
    require(!masks.contains("") || scores.size() == 1, files.labels.string(), ": this is one joined file for ",
            scores.size(), " videos; give --list for their order");
    for (const auto& [name, values] : scores) names.push_back(name);
  }
  if (names.size() == 1) detail::name_lone_series(masks, names.front());
  if (masks.contains("")) masks = detail::split_labels(masks.at(""), names, scores, scores_place, files.coverage);

  annotations truth =
      annotated ? parse_annotations(io::read_text(files.annotations), files.annotations.string()) : annotations{};
  for (const auto& [name, mask] : masks) truth[name] = labels_from_mask(mask.values, mask.source);
  if (scores.contains("")) scores = detail::split_scores(scores.at(""), names, truth, files.coverage);

  const std::string truth_source = (annotated ? files.annotations : files.labels).string();
  for (const std::string& name : names) {
    const auto labels = truth.extract(name);
    require(labels || (annotated && named_normal(name)), truth_source, ": it has nothing for ", name,
            annotated ? ", whose name does not say that it is normal" : "");
    set.videos.push_back(align(name, detail::scores_of(name, scores, scores_place),
                               labels ? labels.mapped() : frame_labels{.source = truth_source}, files.coverage));
  }
  if (files.list.empty()) {
    for (const auto& [name, labels] : truth) set.unscored.push_back(name);
  }
  return set;
}

}  // namespace anomlet::data

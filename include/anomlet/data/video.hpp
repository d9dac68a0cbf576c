#pragma once

#include <anomlet/core/xtensor.hpp>
#include <anomlet/data/crop_files.hpp>
#include <anomlet/data/layouts.hpp>
#include <functional>

namespace anomlet::data {

/// A video's features, in one file or one file a crop. They stay on disk until asked for.
struct video {
  std::string name;
  std::vector<feature_file> files;
  std::string label;  // as the list gives it, if it does
  std::string place;  // in the list

  [[nodiscard]] std::string source() const { return files.front().source(); }
  [[nodiscard]] index_t crops() const { return files.size() > 1 ? std::ssize(files) : files.front().crops(); }
  [[nodiscard]] index_t length() const { return files.front().length(); }
  [[nodiscard]] index_t width() const { return files.front().width(); }

  /// Crops [first, first + count) as [count, length, width].
  [[nodiscard]] xt::xtensor<float, 3> read(index_t first, index_t count) const {
    auto features = xt::xtensor<float, 3>::from_shape(std::array{count, length(), width()});
    if (files.size() == 1) files.front().read(first, count, features.data());
    for (index_t crop = 0; crop < count && files.size() > 1; ++crop) {
      files[static_cast<std::size_t>(first + crop)].read(0, 1, &features(crop, 0, 0));
    }
    return features;
  }

  /// Calls `visit(first crop, features)` for as many crops at a time as make 64 MiB, so a long video is never whole
  /// in memory.
  void for_each_crop_group(const auto& visit) const {
    constexpr index_t group_values = index_t{16} << 20U;
    const index_t each = std::max<index_t>(1, group_values / (length() * width()));
    for (index_t first = 0; first < crops(); first += each) visit(first, read(first, std::min(each, crops() - first)));
  }
};

struct open_options {
  std::optional<data::layout> layout{};
  bool separate_files = false;  // never take `x_0`, `x_1`, ... for crops
  /// If set, it gets each problem and the video is left out; otherwise the first problem is thrown.
  std::function<void(const std::string&)> report{};
};

namespace detail {

inline void attempt(const open_options& options, const auto& action) {
  try {
    action();
  } catch (const error& problem) {
    if (!options.report) throw;
    options.report(problem.what());
  }
}

inline feature_file open_entry(const list_entry& entry) {
  std::error_code ignored;
  require(entry.place.empty() || std::filesystem::exists(entry.file, ignored), entry.place, ": ", entry.file.string(),
          " does not exist; if the features are in another folder, give it as --root");
  return feature_file(entry.file);
}

}  // namespace detail

/// Reads the sizes of every entry, settles their layouts and groups crop files.
inline std::vector<video> open_videos(const std::vector<list_entry>& entries, const open_options& options = {}) {
  std::vector<std::optional<feature_file>> files(entries.size());
  std::vector<feature_file*> opened;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    detail::attempt(options, [&] { opened.push_back(&files[i].emplace(detail::open_entry(entries[i]))); });
  }
  detail::attempt(options, [&] { settle_layouts(opened, options.layout); });

  const auto could_be_crops = [&](const std::vector<std::size_t>& members) {
    const std::size_t first = members.front();
    return !options.separate_files && std::ranges::all_of(members, [&](std::size_t i) {
      return entries[i].label == entries[first].label &&
             (!files[i] || !files[first] ||
              (!files[i]->has_crop_axis() && files[i]->length() == files[first]->length()));
    });
  };
  std::vector<video> videos;
  for (const entry_group& group : group_crop_files(entries, could_be_crops)) {
    if (!std::ranges::all_of(group.members, [&](std::size_t i) { return files[i].has_value(); })) continue;
    detail::attempt(options, [&] {
      const list_entry& first = entries[group.members.front()];
      video found{group.name, {}, first.label, first.place};
      for (const std::size_t i : group.members) {
        const feature_file& file = found.files.emplace_back(files[i].value());
        require(group.members.size() == 1 || (file.crops() == 1 && file.extents() == found.files.front().extents()),
                file.source(), ": it is ", io::describe(file.extents()), ", which does not fit as one crop beside ",
                found.source(), ", which is ", io::describe(found.files.front().extents()));
        require(entries[i].label == first.label, entries[i].place, ": its label differs from that of another crop of ",
                group.name);
      }
      videos.push_back(std::move(found));
    });
  }
  return videos;
}

inline bool has_labels(const std::vector<video>& videos) {
  return std::ranges::any_of(videos, [](const video& of) { return !of.label.empty(); });
}

inline bool written_label(const video& of) {
  const std::optional<bool> abnormal = parse_label(of.label);
  if (!abnormal) fail(of.place, ": the label ", io::excerpt(of.label), " is not 0, 1, Normal or a class of anomaly");
  return *abnormal;
}

/// Whether each video is abnormal: by its label; with no labels, by its position if `abnormal_first` is given, or else
/// by its name.
inline std::vector<bool> video_labels(const std::vector<video>& videos, std::optional<index_t> abnormal_first = {}) {
  const bool labelled = has_labels(videos);
  require(!labelled || !abnormal_first, "--abnormal-first is for lists with no labels, and this one has them");
  std::vector<bool> abnormal;
  for (const video& of : videos) {
    abnormal.push_back(labelled         ? written_label(of)
                       : abnormal_first ? std::ssize(abnormal) < *abnormal_first
                                        : !named_normal(of.name));
  }
  return abnormal;
}

}  // namespace anomlet::data

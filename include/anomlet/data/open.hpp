#pragma once

#include <anomlet/data/crop_files.hpp>
#include <anomlet/data/layouts.hpp>
#include <anomlet/data/video.hpp>
#include <functional>

namespace anomlet::data {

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
      video found{group.name, {}, first.label, first.place, {}, first.scene};
      for (const std::size_t i : group.members) {
        const feature_file& file = found.own.files.emplace_back(files[i].value());
        require(group.members.size() == 1 || (file.crops() == 1 && file.extents() == found.own.files.front().extents()),
                file.source(), ": it is ", io::describe(file.extents()), ", which does not fit as one crop beside ",
                found.source(), ", which is ", io::describe(found.own.files.front().extents()));
        require(entries[i].label == first.label, entries[i].place, ": its label differs from that of another crop of ",
                group.name);
      }
      videos.push_back(std::move(found));
    });
  }
  return videos;
}

}  // namespace anomlet::data

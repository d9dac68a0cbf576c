#pragma once

#include <anomlet/data/feature_file.hpp>

namespace anomlet::data {

/// Settles the layout of each three-axis file. The crop axis is the one of size 1, 5 or 10; where both or neither
/// are, the other files decide, by their own sizes or because only the time axis varies.
inline void settle_layouts(const std::vector<feature_file*>& all, std::optional<layout> given) {
  std::vector<feature_file*> files;
  std::ranges::copy_if(all, std::back_inserter(files), &feature_file::has_crop_axis);
  const auto by_size = [](const feature_file& file) -> std::optional<layout> {
    const auto is_crops = [&](std::size_t axis) {
      return std::ranges::count(std::array{1, 5, 10}, file.extents()[axis]) > 0;
    };
    if (is_crops(0) == is_crops(1)) return std::nullopt;
    return is_crops(0) ? layout::crop_time : layout::time_crop;
  };
  const auto varies = [&](std::size_t axis) {
    return std::ranges::any_of(
        files, [&](const feature_file* file) { return file->extents()[axis] != files[0]->extents()[axis]; });
  };
  const auto supported = [&](layout order) {
    const std::size_t time = order == layout::time_crop ? 0 : 1;
    return (varies(time) && !varies(1 - time)) ||
           std::ranges::any_of(files, [&](const feature_file* file) { return by_size(*file) == order; });
  };
  const bool time_first = supported(layout::time_crop);
  const bool agreed = time_first != supported(layout::crop_time);
  for (feature_file* file : files) {
    const std::optional<layout> own = given ? given : by_size(*file);
    require(own || agreed || file->extents()[0] * file->extents()[1] == 1, file->source(), ": in its shape ",
            io::describe(file->extents()),
            " either of the first two axes could be the crops; "
            "give --layout time,crop or --layout crop,time");
    file->order = own.value_or(time_first ? layout::time_crop : layout::crop_time);
  }
}

}  // namespace anomlet::data

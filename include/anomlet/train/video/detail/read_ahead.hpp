#pragma once

#include <anomlet/backend/cpu/memory.hpp>
#include <anomlet/core/buffer.hpp>
#include <anomlet/data/video/video.hpp>
#include <future>
#include <map>

namespace anomlet::train::detail {

/// Some crops of one video, and their place in a `feature_window`.
struct video_part {
  std::size_t video;
  index_t first_crop;
  shape<3> extents;  // [crops, time, features]
  index_t offset = 0;
};

/// Consecutive videos, or parts of them, that are in memory together. Those of one shape lie side by side, so that a
/// model can score them in one pass.
struct feature_window {
  std::vector<video_part> parts;                 // in the order of the list
  std::vector<std::vector<std::size_t>> passes;  // indices of `parts`
  index_t size = 0;

  /// Sorts the parts into passes of at most `most_rows` snippets, and gives each its place.
  void arrange(index_t most_rows) {
    std::map<std::array<index_t, 3>, std::vector<std::size_t>> by_shape;
    for (std::size_t i = 0; i < parts.size(); ++i) by_shape[parts[i].extents.extents].push_back(i);
    index_t offset = 0;
    for (const auto& [extents, alike] : by_shape) {
      const index_t fitting = std::max<index_t>(1, most_rows / (extents[0] * extents[1]));
      const auto each = static_cast<std::size_t>(ceil_div(std::ssize(alike), ceil_div(std::ssize(alike), fitting)));
      for (std::size_t i = 0; i < alike.size(); ++i) {
        if (i % each == 0) passes.emplace_back();
        passes.back().push_back(alike[i]);
        parts[alike[i]].offset = std::exchange(offset, offset + parts[alike[i]].extents.size());
      }
    }
  }
};

/// Cuts a list into windows of up to `data::video::group_values` values, or of one crop if that is larger.
inline std::vector<feature_window> plan_windows(std::span<const data::video> videos, index_t most_rows) {
  std::vector<feature_window> windows;
  for (std::size_t i = 0; i < videos.size(); ++i) {
    const data::video& video = videos[i];
    for (index_t crop = 0; crop < video.crops(); crop += video.crops_per_group()) {
      const shape extents{std::min(video.crops_per_group(), video.crops() - crop), video.length(), video.width()};
      // Nothing overlaps the reading of the first window, so it is short.
      const index_t room = data::video::group_values / (windows.size() == 1 ? 8 : 1);
      if (windows.empty() || windows.back().size + extents.size() > room) windows.emplace_back();
      windows.back().parts.push_back({i, crop, extents});
      windows.back().size += extents.size();
    }
  }
  for (feature_window& each : windows) each.arrange(most_rows);
  return windows;
}

/// Calls `use(window, features)` for each window in turn. `prepare(part, features)` is called for each part once it has
/// been read, in the order of the list. With `overlap`, another thread reads and prepares the next window meanwhile,
/// unless it is one oversized crop.
void read_ahead(std::span<const data::video> videos, std::span<const feature_window> windows, bool overlap,
                const std::invocable<const video_part&, const float*> auto& prepare,
                const std::invocable<const feature_window&, const float*> auto& use) {
  std::array<buffer<host_memory, float>, 2> memory;
  const auto read = [&](std::size_t i, buffer<host_memory, float>* into) {
    // All the room at once, since growing would fault every page in again.
    const index_t room = windows.size() > 2 ? std::max(windows[i].size, data::video::group_values) : windows[i].size;
    float* const features = into->reserve(static_cast<std::size_t>(room));
    for (const video_part& part : windows[i].parts) {
      videos[part.video].read(part.first_crop, part.extents[0], features + part.offset);
      prepare(part, features + part.offset);
    }
    return features;
  };
  std::future<float*> next;
  for (std::size_t i = 0, turn = 0; i < windows.size(); ++i) {
    const float* const features = next.valid() ? next.get() : read(i, &memory[turn % 2]);
    if (overlap && i + 1 < windows.size() && windows[i + 1].size <= data::video::group_values)
      next = std::async(std::launch::async, read, i + 1, &memory[++turn % 2]);
    use(windows[i], features);
  }
}

}  // namespace anomlet::train::detail

#pragma once

#include <anomlet/core/view.hpp>
#include <anomlet/core/xtensor.hpp>
#include <anomlet/data/video/feature_file.hpp>
#include <anomlet/data/video/list_entry.hpp>

namespace anomlet::data {

/// One kind of features for a video, such as RGB, optical flow or audio.
struct modality {
  std::vector<feature_file> files;  ///< One file with all the crops, or a file for each crop.

  /// Returns the number of crops.
  [[nodiscard]] index_t crops() const { return files.size() > 1 ? std::ssize(files) : files.front().crops(); }
  /// Returns the number of snippets.
  [[nodiscard]] index_t length() const { return files.front().length(); }
  /// Returns the number of features in a snippet.
  [[nodiscard]] index_t width() const { return files.front().width(); }

  /// Reads `count` crops from crop `first` on, as `[count, length, width]`. It throws as `feature_file::read` does.
  [[nodiscard]] xt::xtensor<float, 3> read(index_t first, index_t count) const {
    auto features = xt::xtensor<float, 3>::from_shape(std::array{count, length(), width()});
    read(first, count, features.data());
    return features;
  }
  /// The same, into memory of that size.
  void read(index_t first, index_t count, float* out) const {
    if (files.size() == 1) return files.front().read(first, count, out);
    for (index_t crop = 0; crop < count; ++crop)
      files[static_cast<std::size_t>(first + crop)].read(0, 1, out + crop * length() * width());
  }
};

/// A video's features, which stay on disk until they are read. `open_videos` makes these.
///
/// A snippet is a short run of frames, and has one row of features. A crop is one of several views of the same frames.
/// Several threads may read one video at once.
struct video {
  std::string name;                  ///< Its `video_name`, without any crop number.
  modality own;                      ///< Its first modality, from the list's files.
  list_entry entry;                  ///< The list's entry for its first file.
  std::optional<modality> second{};  ///< A second modality, if `add_second_modality` gave it one.

  /// Returns the path of its first file, for messages.
  [[nodiscard]] std::string source() const { return own.files.front().source(); }
  /// Returns the number of crops.
  [[nodiscard]] index_t crops() const { return own.crops(); }
  /// Returns the number of snippets.
  [[nodiscard]] index_t length() const { return own.length(); }
  /// Returns the number of features in a snippet, over both modalities.
  [[nodiscard]] index_t width() const { return own.width() + (second ? second->width() : 0); }

  /// Reads some crops, with the features of any second modality after those of the first.
  ///
  /// A second modality with one crop serves every crop, and one that ends early repeats its last snippet.
  ///
  /// \param first The first crop to read.
  /// \param count The number of crops; `first + count` must be at most `crops()`.
  /// \returns `[count, length, width]`.
  /// \throws error if a file cannot be read, or a value is NaN or infinite.
  [[nodiscard]] xt::xtensor<float, 3> read(index_t first, index_t count) const {
    auto features = xt::xtensor<float, 3>::from_shape(std::array{count, length(), width()});
    read(first, count, features.data());
    return features;
  }
  /// The same, into memory of that size.
  void read(index_t first, index_t count, float* out) const {
    if (!second) return own.read(first, count, out);
    const bool shared = second->crops() == 1;
    const auto left = own.read(first, count);
    const auto right = shared ? second->read(0, 1) : second->read(first, count);
    for (index_t crop = 0; crop < count; ++crop) {
      for (index_t time = 0; time < length(); ++time) {
        out = std::copy_n(&left(crop, time, 0), own.width(), out);
        out = std::copy_n(&right(shared ? 0 : crop, std::min(time, second->length() - 1), 0), second->width(), out);
      }
    }
  }

  /// The most values in a group of several crops: 64 MiB of them.
  static constexpr index_t group_values = index_t{16} << 20U;
  /// Returns the number of crops that `for_each_crop_group` reads at a time.
  [[nodiscard]] index_t crops_per_group() const { return std::max<index_t>(1, group_values / (length() * width())); }

  /// Reads all the crops in groups of up to 64 MiB, or one at a time if a crop is larger, to bound the memory in use.
  ///
  /// \param visit Called as `visit(first, features)` with the index of each group's first crop, and what `read` gives
  /// for it.
  void for_each_crop_group(const auto& visit) const {
    const index_t each = crops_per_group();
    for (index_t first = 0; first < crops(); first += each) visit(first, read(first, std::min(each, crops() - first)));
  }
};

/// Returns a `[length, width]` view of the first crop of `features`, `[crops, length, width]`, which must outlive it.
inline view<const float> first_crop_of(const xt::xtensor<float, 3>& features) {
  const auto width = static_cast<index_t>(features.shape()[2]);
  return {features.data(), static_cast<index_t>(features.shape()[1]), width, width};
}

}  // namespace anomlet::data

#pragma once

#include <anomlet/core/xtensor.hpp>
#include <anomlet/data/feature_file.hpp>
#include <anomlet/data/names.hpp>

namespace anomlet::data {

/// One kind of feature for a video, in one file or one file a crop.
struct feature_stream {
  std::vector<feature_file> files;

  [[nodiscard]] index_t crops() const { return files.size() > 1 ? std::ssize(files) : files.front().crops(); }
  [[nodiscard]] index_t length() const { return files.front().length(); }
  [[nodiscard]] index_t width() const { return files.front().width(); }

  [[nodiscard]] xt::xtensor<float, 3> read(index_t first, index_t count) const {
    auto features = xt::xtensor<float, 3>::from_shape(std::array{count, length(), width()});
    if (files.size() == 1) files.front().read(first, count, features.data());
    for (index_t crop = 0; crop < count && files.size() > 1; ++crop) {
      files[static_cast<std::size_t>(first + crop)].read(0, 1, &features(crop, 0, 0));
    }
    return features;
  }
};

/// A video's features. They stay on disk until asked for.
struct video {
  std::string name;
  feature_stream own;
  std::string label;  // as the list gives it, if it does
  std::string place;  // in the list
  std::optional<feature_stream> second{};
  std::string scene{};

  [[nodiscard]] std::string source() const { return own.files.front().source(); }
  [[nodiscard]] index_t crops() const { return own.crops(); }
  [[nodiscard]] index_t length() const { return own.length(); }
  [[nodiscard]] index_t width() const { return own.width() + (second ? second->width() : 0); }

  /// Crops [first, first + count) as [count, length, width]. A second stream with one crop serves every crop, and one
  /// that ends early repeats its last snippet.
  [[nodiscard]] xt::xtensor<float, 3> read(index_t first, index_t count) const {
    if (!second) return own.read(first, count);
    const bool shared = second->crops() == 1;
    const auto left = own.read(first, count);
    const auto right = shared ? second->read(0, 1) : second->read(first, count);
    auto joined = xt::xtensor<float, 3>::from_shape(std::array{count, length(), width()});
    for (index_t crop = 0; crop < count; ++crop) {
      for (index_t time = 0; time < length(); ++time) {
        float* const rest = std::copy_n(&left(crop, time, 0), own.width(), &joined(crop, time, 0));
        std::copy_n(&right(shared ? 0 : crop, std::min(time, second->length() - 1), 0), second->width(), rest);
      }
    }
    return joined;
  }

  /// Calls `visit(first crop, features)` for as many crops at a time as make 64 MiB, so a long video is never whole
  /// in memory.
  void for_each_crop_group(const auto& visit) const {
    constexpr index_t group_values = index_t{16} << 20U;
    const index_t each = std::max<index_t>(1, group_values / (length() * width()));
    for (index_t first = 0; first < crops(); first += each) visit(first, read(first, std::min(each, crops() - first)));
  }
};

/// Tells whether each video of a list is abnormal: by its label, or if the list has none, by its name.
class label_reader {
 public:
  explicit label_reader(const std::vector<video>& list) {
    for (const video& of : list) {
      if (!of.label.empty()) ++(io::parse_number(of.label) ? numbers_ : words_);
    }
  }

  [[nodiscard]] bool has_labels() const { return numbers_ + words_ > 0; }

  bool operator()(const video& of) const {
    if (!has_labels()) return !named_normal(of.name);
    const std::optional<bool> abnormal = parse_label(of.label);
    // Any word could name a class, but a stray one among numbers, such as "about 0", does not.
    const bool stray =
        numbers_ > words_ && abnormal == true && !io::parse_number(of.label) && of.label.find(' ') != std::string::npos;
    if (!abnormal || stray)
      fail(of.place, ": the label ", io::excerpt(of.label), " is not 0, 1, Normal or a class of anomaly");
    return *abnormal;
  }

 private:
  index_t numbers_ = 0;
  index_t words_ = 0;
};

/// Whether each video is abnormal. In a list with no labels, `abnormal_first` goes by position instead of by name.
inline std::vector<bool> video_labels(const std::vector<video>& videos, std::optional<index_t> abnormal_first = {}) {
  const label_reader is_abnormal(videos);
  require(!is_abnormal.has_labels() || !abnormal_first,
          "--abnormal-first is for lists with no labels, and this one has them");
  std::vector<bool> abnormal;
  abnormal.reserve(videos.size());
  for (const video& of : videos)
    abnormal.push_back(abnormal_first ? std::ssize(abnormal) < *abnormal_first : is_abnormal(of));
  return abnormal;
}

}  // namespace anomlet::data

#pragma once

#include <anomlet/core/bag_source.hpp>
#include <anomlet/core/random.hpp>
#include <anomlet/data/resample.hpp>
#include <anomlet/data/video.hpp>
#include <functional>

namespace anomlet::data {

/// A hash that is the same in every build, to recognise data again.
inline std::uint64_t fingerprint(std::span<const float> values, std::uint64_t seed = 0) {
  std::array<std::uint64_t, 8> sums{};  // independent chains, for speed
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::uint64_t& sum = sums[i % sums.size()];
    sum = std::rotl((sum ^ std::bit_cast<std::uint32_t>(values[i])) * 0x9E3779B97F4A7C15ULL, 29);
  }
  for (const std::uint64_t sum : sums) seed = random::branch(seed, sum);
  return seed;
}

/// Videos resampled to one length. Every file is read once at the start, so a bad one stops a run before it begins.
/// Bags stay in memory up to `cache_bytes`; the rest are read again when they are needed.
class video_bags final : public bag_source {
 public:
  video_bags(std::vector<video> videos, index_t segments, index_t cache_bytes,
             const std::function<void(index_t)>& on_progress = {})
      : videos_(std::move(videos)) {
    require(!videos_.empty() && segments > 0, "video_bags: it needs a video and at least one segment");
    const video& first = videos_.front();
    shape_ = {first.crops(), segments, first.width()};
    for (const video& of : videos_) {
      require(of.width() == first.width(), of.source(), ": its features are ", of.width(), " wide, but those of ",
              first.source(), " are ", first.width(), " wide");
      require(of.crops() == first.crops(), of.source(), ": it has ", of.crops(), " crops, but ", first.source(),
              " has ", first.crops());
    }
    const index_t kept = std::min(size(), cache_bytes / (shape_.size() * index_t{sizeof(float)}));
    cache_ = xt::xtensor<float, 2>::from_shape(std::array{kept, shape_.size()});
    std::vector<float> spare(kept < size() ? static_cast<std::size_t>(shape_.size()) : 0);
    for (index_t bag = 0; bag < size(); ++bag) {
      float* const values = bag < kept ? &cache_(bag, 0) : spare.data();
      load(bag, values);
      fingerprint_ = data::fingerprint({values, static_cast<std::size_t>(shape_.size())}, fingerprint_);
      if (on_progress) on_progress(bag + 1);
    }
  }

  [[nodiscard]] index_t size() const override { return std::ssize(videos_); }
  [[nodiscard]] shape<3> bag_shape() const override { return shape_; }
  [[nodiscard]] const std::vector<video>& videos() const { return videos_; }
  [[nodiscard]] std::uint64_t fingerprint() const { return fingerprint_; }

  void copy(index_t bag, float* into) const override {
    if (!is_cached(bag)) return load(bag, into);
    std::copy_n(&cache_(bag, 0), shape_.size(), into);
  }

  void copy_crop(index_t bag, index_t crop, float* into) const {
    const index_t size = shape_.span(1, 3);
    if (is_cached(bag)) {
      std::copy_n(&cache_(bag, crop * size), size, into);
    } else {
      pool(videos_.at(static_cast<std::size_t>(bag)).read(crop, 1), into);
    }
  }

 private:
  [[nodiscard]] bool is_cached(index_t bag) const { return static_cast<std::size_t>(bag) < cache_.shape()[0]; }

  void pool(const xt::xtensor<float, 3>& features, float* into) const {
    const index_t width = shape_[2];
    for (std::size_t crop = 0; crop < features.shape()[0]; ++crop, into += shape_.span(1, 3)) {
      resample({&features(crop, 0, 0), static_cast<index_t>(features.shape()[1]), width, width},
               {into, shape_[1], width, width});
    }
  }

  void load(index_t bag, float* into) const {
    videos_.at(static_cast<std::size_t>(bag))
        .for_each_crop_group([&](index_t first, const xt::xtensor<float, 3>& features) {
          pool(features, into + first * shape_.span(1, 3));
        });
  }

  std::vector<video> videos_;
  shape<3> shape_;
  xt::xtensor<float, 2> cache_;
  std::uint64_t fingerprint_ = 0;
};

/// Each crop of each video as a bag of its own, video by video.
class crop_bags final : public bag_source {
 public:
  explicit crop_bags(const video_bags& videos) : videos_(&videos), crops_(videos.bag_shape()[0]) {}

  [[nodiscard]] index_t size() const override { return videos_->size() * crops_; }
  [[nodiscard]] shape<3> bag_shape() const override { return videos_->bag_shape().with(0, 1); }
  void copy(index_t bag, float* into) const override { videos_->copy_crop(bag / crops_, bag % crops_, into); }

  /// The bags that some videos become.
  [[nodiscard]] std::vector<index_t> of_videos(const std::vector<index_t>& videos) const {
    std::vector<index_t> bags;
    for (const index_t video : videos) {
      for (index_t crop = 0; crop < crops_; ++crop) bags.push_back(video * crops_ + crop);
    }
    return bags;
  }

 private:
  const video_bags* videos_;
  index_t crops_;
};

}  // namespace anomlet::data

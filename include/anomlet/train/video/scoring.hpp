#pragma once

#include <anomlet/core/top_k.hpp>
#include <anomlet/data/video/video.hpp>
#include <anomlet/train/video/detail/read_ahead.hpp>
#include <anomlet/train/video/load.hpp>

namespace anomlet::train {

/// Is told of each video that is about to be scored, with the snippets of its first crop as [time, features].
using on_video_read = std::function<void(const data::video&, view<const float>)>;

namespace detail {

/// Adds a share of one group of crops' trace to the mean over all of a video's.
inline void add_share(video::trace& mean, std::vector<index_t> extents, std::span<const float> values, float share) {
  mean.extents = std::move(extents);
  mean.values.resize(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) mean.values[i] += share * values[i];
}

inline void mark_selected(video::traces& found, const video::detector& detector, index_t length) {
  video::trace selected{{length}, std::vector<float>(static_cast<std::size_t>(length))};
  const std::vector<float>& keys = found.at(found.contains("rank") ? "rank" : "score").values;
  for (const index_t snippet : argtopk(keys, detector.selected_count(length)))
    selected.values[static_cast<std::size_t>(snippet)] = 1;
  found.erase("rank");
  found["selected"] = std::move(selected);
}

}  // namespace detail

/// How `score_videos` works.
struct scoring_options {
  /// Asks for the model's other traces too, and for "selected". That is 1 at the snippets which the model would pick,
  /// by its "rank" trace if it gives one, and otherwise by score.
  bool details = false;
  bool read_ahead = true;                   ///< Whether another thread reads the next files while these are scored.
  on_video_read on_read{};                  ///< Called in the order of the videos, on the thread that read them.
  std::function<void(index_t)> progress{};  ///< Told how many videos are done.
};

/// Reads videos' feature files, and returns each one's traces, averaged over its crops.
///
/// Short videos of one shape share a pass through the model, unless `details` are wanted. So the rounding of a video's
/// scores can depend on which others are in the list. At most two groups of crops are in memory at a time; see
/// `data::video::for_each_crop_group`.
///
/// \throws error if a file cannot be read, or a score is not finite.
inline std::vector<video::traces> score_videos(video::detector& detector, std::span<const data::video> videos,
                                               const scoring_options& options = {}) {
  constexpr index_t rows_in_a_pass = 2048;  // enough to hide the reading of the weights
  std::vector<video::traces> means(videos.size());
  index_t done = 0;

  const auto announce = [&](const detail::video_part& part, const float* features) {
    if (options.on_read && part.first_crop == 0)
      options.on_read(videos[part.video], {features, part.extents[1], part.extents[2], part.extents[2]});
  };
  const auto add = [&](const detail::video_part& part, const video::traces& found) {
    const data::video& source = videos[part.video];
    video::traces& mean = means[part.video];
    const float share = static_cast<float>(part.extents[0]) / static_cast<float>(source.crops());
    for (const auto& [name, trace] : found) detail::add_share(mean[name], trace.extents, trace.values, share);
    if (part.first_crop + part.extents[0] < source.crops()) return;
    const index_t bad = io::first_not_finite<float>(mean.at("score").values);
    require(bad < 0, source.source(), ": the score of snippet ", bad,
            " is not finite; its features are too large for these weights");
    if (options.details) detail::mark_selected(mean, detector, source.length());
    if (options.progress) options.progress(++done);
  };
  const auto score = [&](const detail::feature_window& window, const float* features) {
    for (const std::vector<std::size_t>& pass : window.passes) {
      const detail::video_part& first = window.parts[pass.front()];
      if (pass.size() == 1) {
        add(first, detector.score(features + first.offset, first.extents, options.details));
        continue;
      }
      const auto [crops, length, width] = first.extents.extents;
      const std::vector<float> all =
          detector.score_batch(features + first.offset, {std::ssize(pass), crops, length, width});
      for (auto row = all.begin(); const std::size_t part : pass) {
        add(window.parts[part], {{"score", {{length}, {row, row + length}}}});
        row += length;
      }
    }
  };
  detail::read_ahead(videos, detail::plan_windows(videos, options.details ? 1 : rows_in_a_pass), options.read_ahead,
                     announce, score);
  return means;
}

/// `score_videos` for one video, on the calling thread.
inline video::traces score_video(video::detector& detector, const data::video& source, bool details = false,
                                 const on_video_read& on_read = {}) {
  return score_videos(detector, {&source, 1}, {details, false, on_read}).front();
}

/// The scores that a camera would get for each snippet of these videos. `progress` is told how many videos are done.
inline std::vector<std::vector<float>> score_live(const loaded_model& model, const std::vector<data::video>& videos,
                                                  live::options options, const std::function<void(index_t)>& progress,
                                                  const on_video_read& on_read = {}) {
  options.check_inputs = false;
  std::vector<std::vector<float>> all;
  std::optional<live::session> camera;
  std::vector<float> snippet;
  for (const data::video& video : videos) {
    const index_t width = video.width();
    if (const index_t before = std::exchange(options.crops, video.crops()); !camera || before != options.crops)
      camera.emplace(detail::open_session(model, options, {}));
    const xt::xtensor<float, 3> features = video.read(0, video.crops());
    if (on_read) on_read(video, data::first_crop_of(features));
    std::vector<float>& scores = all.emplace_back();
    const auto keep = [&](std::span<const live::reading> readings) {
      for (const live::reading& each : readings) scores.push_back(each.score);
    };
    for (index_t time = 0; time < video.length(); ++time) {
      snippet.clear();
      for (index_t crop = 0; crop < video.crops(); ++crop)
        snippet.insert(snippet.end(), &features(crop, time, 0), &features(crop, time, 0) + width);
      const live::snippet next{0, snippet};
      const live::outcome result = camera->push({&next, 1});
      if (!result.refusals.empty()) fail(video.source(), ", snippet ", time, ": ", result.refusals.front().reason);
      keep(result.readings);
    }
    keep(camera->flush());
    require(io::first_not_finite<float>(scores) < 0, video.source(), ": its features are too large for these weights");
    progress(std::ssize(all));
  }
  return all;
}

}  // namespace anomlet::train

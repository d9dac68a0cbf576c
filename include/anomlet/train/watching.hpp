#pragma once

#include <anomlet/data/video.hpp>
#include <anomlet/live/session.hpp>
#include <anomlet/train/model_file.hpp>

// Saved weights on live cameras.
namespace anomlet::train {

inline live::alarm_rule alarm_rule_of(const settings& stored) {
  if (!stored.contains("threshold")) return {};
  const double shortest = stored.number("min-duration", 1);
  require(shortest >= 1 && shortest <= 1e9, "the weights give a shortest alarm of ", shortest, " snippets");
  return {stored.number("threshold"), stored.number("hysteresis", 0), static_cast<index_t>(shortest)};
}

/// A threshold holds for the window that it was calibrated with.
inline index_t window_for(const loaded_model& detector, const live::options& with) {
  return with.window != 0 ? with.window
                          : static_cast<index_t>(std::clamp(detector.about.settings.number("window", 32), 0.0, 1e9));
}

/// With the alarm rule that `calibrate` stored, if any. `detector` must outlive the session. Any number of threads may
/// each open and use their own, and all share one copy of the weights.
inline live::session open_session(const loaded_model& detector, live::options with = {}) {
  with.window = window_for(detector, with);
  require(with.cameras > 0 && with.cameras <= 1 << 16 && with.crops > 0 && with.crops <= 1024 && with.window > 0 &&
              with.window <= 1 << 16,
          "a session takes 1 to 65,536 cameras, 1 to 1,024 crops, and a window of 1 to 65,536 snippets");
  const settings& stored = detector.about.settings;
  return {detector.net->watch(with), with.cameras, with.crops * stored.whole("features"), alarm_rule_of(stored)};
}

/// What a camera would be told about each snippet of these videos.
inline std::vector<std::vector<float>> score_live(const loaded_model& detector, const std::vector<data::video>& videos,
                                                  live::options with, const std::function<void(index_t)>& progress) {
  std::vector<std::vector<float>> all;
  std::optional<live::session> camera;
  std::vector<float> snippet;
  for (const data::video& video : videos) {
    const index_t width = video.width();
    if (const index_t before = std::exchange(with.crops, video.crops()); !camera || before != with.crops)
      camera.emplace(open_session(detector, with));
    const xt::xtensor<float, 3> features = video.read(0, video.crops());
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

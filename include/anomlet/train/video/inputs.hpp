#pragma once

#include <anomlet/live/input_profile.hpp>
#include <anomlet/train/checkpoint.hpp>

namespace anomlet::live {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(magnitudes, root_mean_square, geometric_mean)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(modality_profile, width, least, most)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(input_profile, modalities, usual_stillness)
}  // namespace anomlet::live

namespace anomlet::train {

/// What a video model's weights remember of the features that they were trained on, so that later files are read the
/// same way, and features of another kind are noticed.
struct video_inputs {
  index_t crops = 1;                        ///< The crops that a video had.
  std::string layout;                       ///< "time,crop", "crop,time", or empty for files of two axes.
  std::vector<std::string> feature_names;   ///< The columns, if the files were tables with a header.
  live::input_profile profile;              ///< How large the features were.
  std::vector<std::string> modality_names;  ///< With two feature files for each video, what their paths call them.
  std::vector<float> channel_means;         ///< With two, each channel's mean, which shows if they are exchanged.
  std::vector<std::uint32_t> videos;        ///< A fingerprint of each video that was trained on, sorted.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(video_inputs, crops, layout, feature_names, profile, modality_names, channel_means,
                                   videos)

/// The record in these weights, or nothing if they keep none, as those from PyTorch do not.
inline std::optional<video_inputs> video_inputs_of(const weights_file& weights) {
  std::optional<video_inputs> inputs = weights.trained_on<video_inputs>();
  if (!inputs) return inputs;
  index_t width = 0;
  for (const live::modality_profile& each : inputs->profile.modalities)
    width += std::clamp<index_t>(each.width, 1, 1 << 21);
  const bool sound = width == weights.metadata().settings.whole(features_key) && inputs->crops > 0 &&
                     inputs->profile.usual_stillness < 1 << 30 &&
                     std::ranges::all_of(
                         inputs->profile.modalities, [](const auto& each) { return each.width > 0; }) &&
                     (inputs->channel_means.empty() || std::ssize(inputs->channel_means) == width);
  require(sound, weights.source(), ": its record of its training features is damaged");
  return inputs;
}

}  // namespace anomlet::train

#pragma once

#include <anomlet/train/detail/construct.hpp>
#include <anomlet/train/video/family.hpp>
#include <anomlet/video/make_detector.hpp>

// How a recipe builds a video detector.
namespace anomlet::train::detail {

template <class Model>
struct declared_options : std::type_identity<noise_options> {};
template <has_typed_options Model>
struct declared_options<Model> : std::type_identity<typename Model::options> {};

/// What every recipe does with a request before it constructs its model. Its members are defined outside the class,
/// where a build can instantiate them once for a back end.
template <backend B>
struct video_request {
  video::detector_options detector;
  std::uint64_t seed;
  settings for_model;

  explicit video_request(const build_request& request);
  static std::vector<option> options();
};

template <backend B>
video_request<B>::video_request(const build_request& request)
    : detector{request.settings.as<video::preprocessing_options>(), request.threads,
               request.settings.as<video_run_options>().segments, request.renames, request.precision},
      seed(request.settings.as<video::training_options>().seed),
      for_model(request.settings) {
  for_model[features_key] = static_cast<double>(detector.preprocessing.model_features());
}

template <backend B>
std::vector<option> video_request<B>::options() {
  return video_options();
}

template <backend B, class Model>
[[gnu::cold]] std::unique_ptr<video::detector> build_video_detector(const build_request& request) {
  const video_request<B> asked(request);
  nn::initialiser init = initialiser_for<Model>(request, asked.seed);
  if constexpr (has_typed_options<Model>) {
    return video::make_detector<B, Model>(init, asked.detector, asked.for_model.template as<typename Model::options>());
  } else {
    return video::make_detector<B, Model>(init, asked.detector, asked.for_model);
  }
}

}  // namespace anomlet::train::detail

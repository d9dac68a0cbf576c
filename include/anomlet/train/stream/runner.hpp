#pragma once

#include <anomlet/stream/make_detector.hpp>
#include <anomlet/train/detail/construct.hpp>
#include <anomlet/train/stream/family.hpp>

namespace anomlet::train {

/// A `stream::memory_network` that a program can construct, from `(nn::initialiser&, const options&)`. Its member type
/// `options` meets `typed_options`, and its `visit` lists the layers of its head under the name "head".
///
/// It may have a `static constexpr nn::scheme starts_as`; the default is `nn::scheme::pytorch`.
template <class M, class B>
concept stream_model = stream::memory_network<M, B> && detail::has_typed_options<M>;

/// A recipe for a stream model, which is compiled for the back end `B` here. The arguments are as for a video model.
template <backend B, stream_model<B> Model>
stream_recipe make_recipe(std::string name, std::string summary, settings values = {}) {
  const auto build = [](const build_request& request) {
    const settings& all = request.settings;
    nn::initialiser init = detail::initialiser_for<Model>(request, all.as<stream_run_options>().seed);
    return stream::make_detector<B>(Model(init, all.as<typename Model::options>()), all.as<memory_options>().rules(),
                                    request.threads, request.renames, request.precision);
  };
  return {std::move(name), std::move(summary), std::move(values),
          detail::with_options_of<typename Model::options>(options_of<memory_options, stream_run_options>()), build};
}

}  // namespace anomlet::train

#pragma once

#include <anomlet/autograd.hpp>
#include <anomlet/losses/terms.hpp>
#include <anomlet/mil/bags.hpp>
#include <anomlet/nn/module.hpp>
#include <anomlet/video/traces.hpp>

namespace anomlet::video {

/// What a model's `explain` reports to. A model can take it as `auto`, and so need not include this header.
class tracer {
 public:
  /// Reports go to `into`, which must outlive the tracer.
  explicit tracer(traces& into) : traces_(&into) {}

  /// Copies `values`, which is [1, time] or [1, time, columns], to the host as the trace of this name.
  template <backend B, std::size_t Rank>
  void operator()(const std::string& name, const tensor<B, Rank>& values) const {
    (*traces_)[name] = {{values.shape().extents.begin() + 1, values.shape().extents.end()}, values.read()};
  }

 private:
  traces* traces_;
};

/// A model that scores snippets, and learns from labels on whole videos.
///
/// Required members:
/// - `tensor<B, 2> score(inference<B>&, const tensor<B, 4>& x) const` goes from x[videos, crops, time, features] to
///   [videos, time]. Higher is more anomalous. A video's scores must not depend on the others in x.
/// - `losses::terms<B> loss(training<B>&, const mil::batch<B>&) const` gives the named, weighted terms to minimise.
/// - `void visit(auto member)` lists the parameters: see `nn::module_of`.
///
/// Optional members:
/// - `index_t selected_count(index_t length) const` is how many of a video's snippets stand for it: the k of its top-k.
///   Validation averages that many scores, and `score --details` marks them. The default is 1.
/// - `void explain(inference<B>&, const tensor<B, 4>& x, auto trace) const` reports more traces of one video, for
///   `score --details`: see `tracer`. A trace named "score" saves a call of `score`, and one named "rank" says what
///   snippets are selected by.
/// - `static constexpr nn::scheme starts_as` is how a recipe initialises the weights. The default is
///   `nn::scheme::pytorch`.
/// - `static constexpr bool replayable` says whether a GPU may replay `score` and `loss` as recordings, which run none
///   of their host code. The default is true. Even then, a function that uploads or reads values is not replayed, and
///   nor is a model whose scoring changes its own members. Make it false if they depend on a variable outside the model
///   that changes.
///
/// An optional member of the right name but the wrong form is a compile error.
template <class M, class B>
concept model = nn::module_of<M, B> &&
                requires(const M net, training<B>& learning, inference<B>& scoring, const mil::batch<B>& bags) {
                  { net.score(scoring, bags.features) } -> std::same_as<tensor<B, 2>>;
                  { net.loss(learning, bags) } -> std::same_as<losses::terms<B>>;
                };

}  // namespace anomlet::video

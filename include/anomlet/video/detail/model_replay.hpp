#pragma once

#include <anomlet/autograd/repeated_scoring.hpp>
#include <atomic>

namespace anomlet::video::detail {

/// A `repeated_scoring` for as long as the model allows it.
template <backend B>
class model_replay {
 public:
  /// `allowed` is `any_model::replayable`, or null to replay nothing.
  explicit model_replay(const std::atomic<bool>* allowed) : allowed_(allowed) {}

  auto operator()(inference<B>& ctx, const auto& body, const auto&... arguments) {
    return allowed_ && *allowed_ ? repeat_(ctx, body, arguments...) : body(arguments...);
  }

 private:
  const std::atomic<bool>* allowed_;
  repeated_scoring<B> repeat_;
};

}  // namespace anomlet::video::detail

#pragma once

#include <anomlet/autograd/training.hpp>
#include <optional>
#include <variant>

namespace anomlet {

/// A back end that can record the work queued on it and run it again, as CUDA does with a graph.
template <class B>
concept recording_backend = backend<B> && requires(B device, void (*launch)(), const typename B::recording& recorded) {
  { device.record(launch) } -> std::same_as<typename B::recording>;
  device.replay(recorded);
};

namespace detail {
template <class B>
struct recording_of : std::type_identity<std::monostate> {};
template <recording_backend B>
struct recording_of<B> : std::type_identity<typename B::recording> {};
}  // namespace detail

/// Runs one training step again and again, as a single recorded launch where the back end can.
///
/// The body must do the same on every call, on inputs at the same addresses, and must leave its results in memory
/// that the caller owns. Random numbers and the optimiser's rate and count are read on the device, so they stay live.
template <backend B>
class repeated_step {
 public:
  /// `changed` are the parameters that the step writes.
  explicit repeated_step(std::vector<parameter<B>*> changed) : changed_(std::move(changed)) {}

  void operator()(training<B>& ctx, const auto& body) {
    const auto step = [&] {
      ctx.next_step();
      body();
    };
    if constexpr (recording_backend<B>) {
      // The first run allocates all that the step needs, which a recording may not do.
      if (std::exchange(warm_, true)) {
        if (!recorded_) recorded_ = ctx.device().record(step);
        ctx.device().replay(*recorded_);
        for (parameter<B>* weights : changed_) static_cast<void>(weights->modify());
        return;
      }
    }
    step();
  }

 private:
  std::vector<parameter<B>*> changed_;
  std::optional<typename detail::recording_of<B>::type> recorded_;
  bool warm_ = false;
};

}  // namespace anomlet

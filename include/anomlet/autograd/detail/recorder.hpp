#pragma once

#include <anomlet/autograd/recording_backend.hpp>
#include <exception>
#include <optional>

namespace anomlet::detail {

/// Decides when recurring work is recorded, and keeps the recording. Only a `recording_backend` has one.
template <backend B>
class recorder {};

template <recording_backend B>
class recorder<B> {
 public:
  /// Queues the recording of `launch`, which it makes first if that is due.
  /// \returns False if it queued nothing, so that the caller must run the work. `launch` may have been called even so.
  [[nodiscard]] bool replay(B& device, const auto& launch) {
    if (!recording_) {
      if (plain_runs_++ < patience_) return false;
      try {
        recording_ = device.record(launch);
      } catch (const std::exception&) {
        // The work needs the host. If it has a real fault instead, the caller's own run will throw again.
        patience_ *= 2;
        return false;
      }
    }
    device.replay(*recording_);
    ++replays_;
    return true;
  }

  /// Drops the recording, because something that it relies on has changed.
  void reset() {
    if (recording_ && replays_ < replays_to_pay_off) patience_ *= 2;
    recording_.reset();
    plain_runs_ = replays_ = 0;
  }

 private:
  static constexpr index_t replays_to_pay_off = 4;

  std::optional<typename B::recording> recording_;
  /// The plain runs that come before a recording. The first allocates and prepares what the work needs.
  /// Each wasted recording doubles their number, so n runs waste at most log n.
  index_t patience_ = 1;
  index_t plain_runs_ = 0;
  index_t replays_ = 0;
};

}  // namespace anomlet::detail

#pragma once

#include "gpu_simulator/api/call.hpp"
#include "gpu_simulator/device/queue.hpp"

namespace gpu_simulator {

/// Captured work. Each stream that took part is a branch, and branch 0 is the one that began the capture.
struct graph {
  struct node {
    std::shared_ptr<const work> job;
    timeline_id branch;
    vector_clock after;  ///< For each branch, the number, from 1, of the last node that this one waits for.
  };
  int gpu;
  std::vector<node> nodes{};
  timeline_id branches = 1;
};

/// A graph that is being captured.
struct capture {
  graph made;
  cudaStreamCaptureMode mode;
  const host_thread* thread;
  bool is_invalidated = false;
  bool has_ended = false;
};

/// A place in a capture, which a stream has reached or an event has recorded.
struct capture_point {
  std::shared_ptr<capture> of;
  vector_clock after{};
  timeline_id branch = 0;
};

struct stream {
  int gpu;
  bool is_blocking;  ///< Whether it takes turns with the legacy default stream.
  bool is_legacy = false;
  timeline_id timeline = the<work_queue>().new_timeline();
  vector_clock clock{};
  std::optional<capture_point> capturing{};
  bool was_polled = false;
};

/// The stream of a handle, which may be one of the current GPU's default streams.
stream& find_stream(cudaStream_t handle);

/// Puts a stream behind those that it implicitly waits for. Only the legacy default stream causes that.
void order_with_legacy(stream& next);

/// Queues work, or adds it to the stream's capture.
void submit(stream& on, work job);

/// Runs all that is queued on a stream.
void synchronise(stream& on);
/// Runs all that is queued on a GPU, and counts a wait.
void synchronise_gpu(int gpu);

/// Ends the current call as a mistake that spoils a capture.
[[noreturn]] void invalidate(capture& spoilt, cudaError_t status, const std::string& why);

/// Refuses a call that CUDA terms "potentially unsafe", if a capture forbids those to this thread.
void forbid_during_capture();

/// Refuses a call on a stream or an event that is part of a capture.
void forbid_if_captured(const std::optional<capture_point>& point, cudaError_t status);

/// Answers a query: unfinished work is not ready when first asked about, and has run by the next time.
void poll(const vector_clock& clock, bool& was_polled);

}  // namespace gpu_simulator

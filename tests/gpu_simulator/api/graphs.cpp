#include <utility>

#include "gpu_simulator/api/streams.hpp"

namespace gpu_simulator {
namespace {

struct executable_graph {
  graph steps;
  vector_clock last_launch{};  ///< Launches of one executable graph never overlap.
};

/// Takes every stream out of the capture that `origin` began, and returns whether all their work leads back to it.
bool release_streams(const capture_point& origin) {
  origin.of->has_ended = true;
  for (const auto& other : the<handles<stream>>().all()) {
    if (other->capturing && other->capturing->of == origin.of) other->capturing.reset();
  }
  vector_clock ends;
  operation_id number = 0;
  for (const graph::node& step : origin.of->made.nodes) ends[step.branch] = ++number;
  return ends == origin.after;
}

void launch_graph(executable_graph& runnable, stream& on) {
  auto& queue = the<work_queue>();
  order_with_legacy(on);
  join(on.clock, runnable.last_launch);
  std::vector<timeline_id> timelines{on.timeline};
  while (timelines.size() < runnable.steps.branches) timelines.push_back(queue.new_timeline());

  std::vector<vector_clock> clocks{on.clock};  // the start's, and then each node's
  for (const graph::node& step : runnable.steps.nodes) {
    vector_clock clock = clocks.front();
    for (const auto& [branch, number] : step.after) join(clock, clocks[number]);
    queue.push(step.job, on.gpu, timelines[step.branch], clock);
    join(on.clock, clock);
    clocks.push_back(std::move(clock));
  }
  runnable.last_launch = on.clock;
}

}  // namespace

extern "C" {

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, cudaStreamCaptureMode mode) {
  return runtime_call(__func__, [&] {
    stream& origin = find_stream(handle);
    if (origin.is_legacy) {
      refuse(cudaErrorStreamCaptureUnsupported, fault_kind::capture, "the legacy default stream cannot capture");
    }
    if (origin.capturing) refuse(cudaErrorIllegalState, fault_kind::capture, "the stream is capturing already");
    origin.capturing = {std::make_shared<capture>(capture{{origin.gpu}, mode, &this_thread})};
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t* made) {
  return runtime_call(__func__, [&] {
    *made = nullptr;
    const std::optional<capture_point> origin = find_stream(handle).capturing;
    if (!origin) refuse(cudaErrorIllegalState, fault_kind::capture, "the stream is not capturing");
    capture& ending = *origin->of;
    if (origin->branch != 0) invalidate(ending, cudaErrorStreamCaptureUnmatched, "another stream began the capture");
    if (ending.mode != cudaStreamCaptureModeRelaxed && ending.thread != &this_thread) {
      invalidate(ending, cudaErrorStreamCaptureWrongThread, "another thread began the capture");
    }
    const bool is_joined = release_streams(*origin);
    if (ending.is_invalidated) throw cudaErrorStreamCaptureInvalidated;
    if (!is_joined) invalidate(ending, cudaErrorStreamCaptureUnjoined, "a stream was forked and never joined");
    ++the<state>().counted.captures;
    *made = reinterpret_cast<cudaGraph_t>(the<handles<graph>>().add(std::move(ending.made)));
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t handle, cudaStreamCaptureStatus* status) {
  return runtime_call(__func__, [&] {
    const stream& asked = find_stream(handle);
    for (const auto& other : the<handles<stream>>().all()) {
      const bool would_wait = asked.is_legacy && other->is_blocking && other->gpu == asked.gpu;
      if (would_wait && other->capturing) throw cudaErrorStreamCaptureImplicit;
    }
    *status = !asked.capturing                      ? cudaStreamCaptureStatusNone
              : asked.capturing->of->is_invalidated ? cudaStreamCaptureStatusInvalidated
                                                    : cudaStreamCaptureStatusActive;
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  std::swap(*mode, this_thread.capture_mode);
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* made, cudaGraph_t handle, unsigned long long) {
  return runtime_call(__func__, [&] {
    *made = reinterpret_cast<cudaGraphExec_t>(the<handles<executable_graph>>().add({the<handles<graph>>()[handle]}));
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* made, cudaGraph_t handle, unsigned long long flags) {
  return cudaGraphInstantiateWithFlags(made, handle, flags);
}

cudaError_t cudaGraphDestroy(cudaGraph_t handle) {
  return runtime_call(__func__, [&] { the<handles<graph>>().remove(handle); });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t handle) {
  return runtime_call(__func__, [&] { the<handles<executable_graph>>().remove(handle); });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t handle, cudaStream_t on) {
  return runtime_call(__func__, [&] {
    executable_graph& runnable = the<handles<executable_graph>>()[handle];
    stream& target = find_stream(on);
    forbid_if_captured(target.capturing, cudaErrorStreamCaptureUnsupported);
    if (target.gpu != runnable.steps.gpu) {
      refuse(cudaErrorInvalidValue, fault_kind::wrong_gpu, "the graph and the stream are of different GPUs");
    }
    ++the<state>().counted.graph_launches;
    launch_graph(runnable, target);
  });
}

}  // extern "C"
}  // namespace gpu_simulator

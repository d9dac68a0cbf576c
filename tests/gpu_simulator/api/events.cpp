#include "gpu_simulator/api/streams.hpp"

namespace gpu_simulator {
namespace {

struct event {
  int gpu;
  vector_clock clock{};
  std::optional<capture_point> captured{};
  bool was_polled = false;
};

event& find_event(cudaEvent_t handle) { return the<handles<event>>()[handle]; }

/// Makes a stream wait for a place in a capture. If it was not capturing, it becomes a new branch.
void wait_in_capture(stream& waiting, const capture_point& point) {
  if (point.of->has_ended) {
    refuse(cudaErrorCapturedEvent, fault_kind::capture, "the event was last recorded in a capture that has ended");
  }
  if (waiting.is_legacy) invalidate(*point.of, cudaErrorStreamCaptureImplicit, "the legacy stream cannot capture");
  if (!waiting.capturing) waiting.capturing = {point.of, {}, point.of->made.branches++};
  if (waiting.capturing->of != point.of) invalidate(*point.of, cudaErrorStreamCaptureMerge, "it would merge captures");
  join(waiting.capturing->after, point.after);
}

}  // namespace

extern "C" {

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* made, unsigned) {
  return runtime_call(__func__,
                      [&] { *made = reinterpret_cast<cudaEvent_t>(the<handles<event>>().add({this_thread.gpu})); });
}

cudaError_t cudaEventCreate(cudaEvent_t* made) { return cudaEventCreateWithFlags(made, cudaEventDefault); }

cudaError_t cudaEventDestroy(cudaEvent_t handle) {
  return runtime_call(__func__, [&] { the<handles<event>>().remove(handle); });
}

cudaError_t cudaEventRecord(cudaEvent_t handle, cudaStream_t on) {
  return runtime_call(__func__, [&] {
    event& recorded = find_event(handle);
    stream& source = find_stream(on);
    // It is an error but no fault: before CUDA 12.8, this is how a program can find a stream's GPU.
    if (recorded.gpu != source.gpu) throw cudaErrorInvalidResourceHandle;
    order_with_legacy(source);
    recorded = {recorded.gpu, source.clock, source.capturing};
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t on, cudaEvent_t handle, unsigned flags) {
  return runtime_call(__func__, [&] {
    if (flags != cudaEventWaitDefault) unsupported("external events");
    const event& awaited = find_event(handle);
    stream& waiting = find_stream(on);
    if (awaited.captured) return wait_in_capture(waiting, *awaited.captured);
    if (waiting.capturing) {
      invalidate(*waiting.capturing->of, cudaErrorStreamCaptureIsolation, "a capture cannot wait for work outside it");
    }
    order_with_legacy(waiting);
    join(waiting.clock, awaited.clock);
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t handle) {
  return runtime_call(__func__, [&] {
    const event& awaited = find_event(handle);
    ++the<state>().counted.event_waits;
    forbid_if_captured(awaited.captured, cudaErrorCapturedEvent);
    forbid_during_capture();
    the<work_queue>().finish(awaited.clock);
  });
}

cudaError_t cudaEventQuery(cudaEvent_t handle) {
  return runtime_call(__func__, [&] {
    event& asked = find_event(handle);
    forbid_if_captured(asked.captured, cudaErrorCapturedEvent);
    poll(asked.clock, asked.was_polled);
  });
}

}  // extern "C"
}  // namespace gpu_simulator

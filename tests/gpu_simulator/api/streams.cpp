#include "gpu_simulator/api/streams.hpp"

#include <utility>

namespace gpu_simulator {
namespace {

struct legacy_streams {
  std::array<stream, gpu_count> of_gpu{stream{0, true, true}, stream{1, true, true}};
};

cudaStream_t create_stream(unsigned flags) {
  return reinterpret_cast<cudaStream_t>(the<handles<stream>>().add({this_thread.gpu, flags != cudaStreamNonBlocking}));
}

}  // namespace

stream& find_stream(cudaStream_t handle) {
  if (handle == nullptr || handle == cudaStreamLegacy) return the<legacy_streams>().of_gpu[this_thread.gpu];
  if (handle == cudaStreamPerThread) {
    cudaStream_t& own = this_thread.own_stream[this_thread.gpu];
    handle = own = own ? own : create_stream(cudaStreamDefault);
  }
  return the<handles<stream>>()[handle];
}

void order_with_legacy(stream& next) {
  if (next.is_blocking) join(next.clock, the<legacy_streams>().of_gpu[next.gpu].clock);
  if (!next.is_legacy) return;
  for (const auto& other : the<handles<stream>>().all()) {
    if (other->gpu != next.gpu || !other->is_blocking) continue;
    if (other->capturing) {
      invalidate(*other->capturing->of, cudaErrorStreamCaptureImplicit,
                 "the legacy default stream would wait for a stream that is capturing");
    }
    join(next.clock, other->clock);
  }
}

void submit(stream& on, work job) {
  auto shared = std::make_shared<const work>(std::move(job));
  if (on.capturing) {
    auto& [of, after, branch] = *on.capturing;
    if (of->is_invalidated) throw cudaErrorStreamCaptureInvalidated;
    of->made.nodes.push_back({shared, branch, after});
    after[branch] = static_cast<operation_id>(of->made.nodes.size());
    return;
  }
  order_with_legacy(on);
  if (shared->counter == &counts::kernels || shared->counter == &counts::products ||
      shared->counter == &counts::fills) {
    ++the<state>().counted.direct_launches;
  }
  the<work_queue>().push(shared, on.gpu, on.timeline, on.clock);
}

void synchronise(stream& on) {
  forbid_if_captured(on.capturing, cudaErrorStreamCaptureUnsupported);
  forbid_during_capture();
  if (on.is_legacy) order_with_legacy(on);
  the<work_queue>().finish(on.clock);
}

void synchronise_gpu(int gpu) {
  ++the<state>().counted.device_waits;
  the<work_queue>().finish_gpu(gpu);
}

void invalidate(capture& spoilt, cudaError_t status, const std::string& why) {
  spoilt.is_invalidated = true;
  refuse(status, fault_kind::capture, why);
}

void forbid_during_capture() {
  if (this_thread.capture_mode == cudaStreamCaptureModeRelaxed) return;
  for (const auto& other : the<handles<stream>>().all()) {
    if (!other->capturing) continue;
    capture& active = *other->capturing->of;
    if (active.thread == &this_thread && active.mode != cudaStreamCaptureModeRelaxed) {
      invalidate(active, cudaErrorStreamCaptureUnsupported, "it is forbidden while this thread captures");
    }
    if (active.mode == cudaStreamCaptureModeGlobal && this_thread.capture_mode == cudaStreamCaptureModeGlobal) {
      invalidate(active, cudaErrorStreamCaptureUnsupported, "it is forbidden while any thread captures in global mode");
    }
  }
}

void forbid_if_captured(const std::optional<capture_point>& point, cudaError_t status) {
  if (point) invalidate(*point->of, status, "it is forbidden for a stream or an event in a capture");
}

void poll(const vector_clock& clock, bool& was_polled) {
  forbid_during_capture();
  was_polled = !was_polled && !the<work_queue>().is_finished(clock);
  if (was_polled) throw cudaErrorNotReady;
  the<work_queue>().finish(clock);
}

extern "C" {

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* made, unsigned flags) {
  return runtime_call(__func__, [&] { *made = create_stream(flags); });
}

cudaError_t cudaStreamCreate(cudaStream_t* made) { return cudaStreamCreateWithFlags(made, cudaStreamDefault); }

cudaError_t cudaStreamDestroy(cudaStream_t handle) {
  return runtime_call(__func__, [&] { the<handles<stream>>().remove(handle); });
}

cudaError_t cudaStreamGetDevice(cudaStream_t handle, int* gpu) {
  return runtime_call(__func__, [&] { *gpu = find_stream(handle).gpu; });
}

cudaError_t cudaStreamGetFlags(cudaStream_t handle, unsigned* flags) {
  return runtime_call(__func__, [&] { *flags = find_stream(handle).is_blocking ? 0 : cudaStreamNonBlocking; });
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
  return runtime_call(__func__, [&] {
    ++the<state>().counted.stream_waits;
    synchronise(find_stream(handle));
  });
}

cudaError_t cudaStreamQuery(cudaStream_t handle) {
  return runtime_call(__func__, [&] {
    stream& asked = find_stream(handle);
    forbid_if_captured(asked.capturing, cudaErrorStreamCaptureUnsupported);
    poll(asked.clock, asked.was_polled);
  });
}

cudaError_t cudaDeviceSynchronize() {
  return runtime_call(__func__, [&] {
    for (const auto& other : the<handles<stream>>().all()) {
      if (other->gpu != this_thread.gpu || !other->capturing) continue;
      invalidate(*other->capturing->of, cudaErrorStreamCaptureUnsupported, "a stream of this GPU is capturing");
    }
    synchronise_gpu(this_thread.gpu);
  });
}

}  // extern "C"
}  // namespace gpu_simulator

#pragma once

#include <anomlet/backend/cuda/detail/staging_ring.hpp>
#include <anomlet/core/async.hpp>

namespace anomlet::detail::gpu {

/// Where a device's work goes: a stream on one GPU, or a graph while one is being recorded. It has the members of
/// `async_backend` and `recording_backend`.
class queue : public device_memory {
  using origin = known_stream::origin;

 public:
  using recording = owner<cudaGraphExec_t, cudaGraphExecDestroy>;
  using event = gpu::event;

  /// Works on the shared stream of the current GPU.
  queue() {
    require_device();
    stream_ = known_stream::shared(current_gpu());
  }
  /// Works on the caller's stream and its GPU, behind whatever is already queued there.
  explicit queue(cudaStream_t stream) {
    require_device();
    stream_ = std::make_shared<known_stream>(gpu_running(stream), origin::caller, stream);
  }
  /// Works on a new stream of the GPU of `parent`, behind the work that `parent` has queued so far.
  queue(fork_t, const queue& parent) : stream_(std::make_shared<known_stream>(parent.gpu_index(), origin::fork)) {
    event forked;
    parent.record_event(forked);
    wait_event(forked);
  }

  /// The stream to launch on. In a recording, it is the one being captured.
  [[nodiscard]] cudaStream_t stream() const { return capture_ ? capture_.get() : stream_->handle(); }
  [[nodiscard]] int gpu_index() const { return stream_->gpu(); }
  [[nodiscard]] gpu_scope make_current() const { return gpu_scope(gpu_index()); }

  /// Calls `work(stream)` with this GPU current. It may queue kernels and library calls on that stream, and allocate.
  void enqueue(const auto& work) const {
    const gpu_scope scope = make_current();
    require(!thread_is_recording || capture_ || stream_->is_capturing(), "a recorded step cannot use another context");
    if (!capture_) stream_->follow_uploads();
    work(stream());
  }

  void upload_async(void* to, const void* staged, std::size_t bytes) {
    copy(to, staged, bytes, cudaMemcpyHostToDevice, "copy to the GPU");
  }
  void download_async(void* staged, const void* from, std::size_t bytes) {
    copy(staged, from, bytes, cudaMemcpyDeviceToHost, "copy from the GPU");
  }

  void write(void* to, const void* from, std::size_t bytes) {
    if (bytes == 0) return;
    const gpu_scope scope = make_current();
    stream_->require_not_recording("upload a tensor");
    stream_->order_upload(
        [&] { ring_.upload(stream(), static_cast<std::byte*>(to), {static_cast<const std::byte*>(from), bytes}); });
  }
  void read_rows(void* to, view<const std::byte> from) const {
    const gpu_scope scope = make_current();
    stream_->download(to, from);
  }

  void synchronize() const {
    const gpu_scope scope = make_current();
    stream_->synchronize();
  }
  void record_event(event& point) const {
    enqueue([&](cudaStream_t stream) { point.record(stream); });
  }
  void wait_event(const event& point) {
    const gpu_scope scope = make_current();
    point.hold(stream());  // not through `enqueue`, since this is how a stream joins a capture
  }

  /// Captures, as a CUDA graph, the work that `launch` queues, without running it.
  recording record(const auto& launch) {
    const gpu_scope scope = make_current();
    begin_capture();
    try {
      launch();
    } catch (...) {
      static_cast<void>(end_capture());
      cudaGetLastError();
      throw;
    }
    const bool has_freed = !postponed_frees.empty();
    const auto [status, graph] = end_capture();
    require(!has_freed, "a recorded step cannot free memory");
    check(status, "finish a graph");
    cudaGraphExec_t runnable = nullptr;
    check(cudaGraphInstantiateWithFlags(&runnable, graph.get(), 0), "prepare a graph");
    return recording(runnable);
  }
  void replay(const recording& graph) {
    enqueue([&](cudaStream_t stream) { check(cudaGraphLaunch(graph.get(), stream), "launch a graph"); });
  }

 private:
  using graph_owner = owner<cudaGraph_t, cudaGraphDestroy>;

  void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind direction, const char* action) {
    if (bytes == 0) return;
    enqueue([&](cudaStream_t stream) { check(cudaMemcpyAsync(to, from, bytes, direction, stream), action); });
  }

  /// Captures a private stream, which no other thread can queue work on or wait for. A caller's stream is itself
  /// captured, since the step may launch the caller's own kernels on it.
  void begin_capture() {
    stream_->require_not_recording("record another");
    const bool is_legacy = stream() == nullptr || stream() == cudaStreamLegacy;  // which CUDA cannot capture
    stream_owner separate;
    if (stream_->from() == origin::caller && !is_legacy) {
      stream_->synchronize();  // other threads' copies cannot wait for it during the capture
    } else {
      separate = make_stream();
    }
    check(cudaStreamBeginCapture(separate ? separate.get() : stream(), cudaStreamCaptureModeThreadLocal),
          "start a graph");
    capture_ = std::move(separate);
    thread_is_recording = true;
  }
  std::pair<cudaError_t, graph_owner> end_capture() {
    cudaGraph_t graph = nullptr;
    const cudaError_t status = cudaStreamEndCapture(stream(), &graph);
    thread_is_recording = false;
    capture_.reset();
    for (const auto& [release, memory] : std::exchange(postponed_frees, {})) release(memory);
    return {status, graph_owner(graph)};
  }

  staging_ring ring_;
  std::shared_ptr<known_stream> stream_;
  stream_owner capture_;  // set while a private stream is being captured
};

}  // namespace anomlet::detail::gpu

#pragma once

#include <anomlet/backend/cuda/detail/runtime.hpp>
#include <anomlet/core/view.hpp>
#include <atomic>
#include <limits>
#include <map>
#include <mutex>
#include <vector>

namespace anomlet::detail::gpu {

/// Whether the calling thread is inside `queue::record`.
inline thread_local bool thread_is_recording = false;

using stream_owner = owner<cudaStream_t, cudaStreamDestroy>;

/// Makes a stream on the current GPU that does not synchronise with the legacy default stream.
inline stream_owner make_stream() {
  cudaStream_t made = nullptr;
  check(cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking), "create a stream");
  return stream_owner(made);
}

/// A stream that the library queues work on. All of them are listed, so that a copy can come after their work without
/// `cudaDeviceSynchronize`, which is illegal while any thread captures a graph.
///
/// Its functions may be called from any thread, inside a `gpu_scope` for its GPU.
class known_stream {
 public:
  enum class origin : std::uint8_t {
    shared,  ///< The one of all default-constructed devices on a GPU.
    caller,  ///< Given to a device's constructor.
    fork,    ///< A forked device's own. Uploads neither wait for it nor hold it back.
  };

  /// \param callers The stream, if `from` is `origin::caller`. Otherwise one is made.
  known_stream(int gpu, origin from, cudaStream_t callers = nullptr) : gpu_(gpu), origin_(from), handle_(callers) {
    const gpu_scope scope(gpu);
    if (from != origin::caller) handle_ = (owned_ = make_stream()).get();
    const std::scoped_lock lock(all().mutex);
    uploads_ = &all().uploads[gpu];
    all().streams.push_back(this);
  }
  known_stream(const known_stream&) = delete;
  known_stream& operator=(const known_stream&) = delete;
  /// Finishes the stream's work, since nothing can wait for it once it is off the list.
  ~known_stream() {
    const gpu_scope scope(gpu_, cudaStreamCaptureModeRelaxed);
    if (!is_capturing()) cudaStreamSynchronize(handle_);
    const std::scoped_lock lock(all().mutex);
    std::erase(all().streams, this);
  }

  /// The shared stream of a GPU. It lasts for as long as anything holds it.
  static std::shared_ptr<known_stream> shared(int gpu) {
    const std::scoped_lock lock(all().mutex);
    auto stream = all().shared[gpu].lock();
    if (!stream) all().shared[gpu] = stream = std::make_shared<known_stream>(gpu, origin::shared);
    return stream;
  }

  [[nodiscard]] int gpu() const { return gpu_; }
  [[nodiscard]] origin from() const { return origin_; }
  [[nodiscard]] cudaStream_t handle() const { return handle_; }

  [[nodiscard]] bool is_capturing() const {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    if (cudaStreamIsCapturing(handle_, &status) == cudaSuccess) return status != cudaStreamCaptureStatusNone;
    return cudaGetLastError() == cudaErrorStreamCaptureImplicit;  // the legacy stream, beside a blocking one's capture
  }
  /// Refuses a step that a graph could not repeat.
  void require_not_recording(const char* action) const {
    require(!thread_is_recording && !is_capturing(), "a recorded step cannot ", action);
  }

  /// Holds this stream back until the work now on every other stream of its GPU is done. The host does not wait.
  void follow_all() {
    follow([](const known_stream&) { return true; });
  }

  /// Runs `upload()`, which queues a copy, as a barrier across the shared and callers' streams of this GPU: it comes
  /// after their earlier work, and `follow_uploads` puts their later work after it. The host does not wait.
  void order_upload(const auto& upload) {
    if (origin_ == origin::fork) return upload();
    follow(is_not_a_fork);
    upload();
    ++*uploads_;
  }
  /// Call it before queuing any work. A new stream also starts after the others' work here.
  void follow_uploads() {
    const std::uint64_t uploads = *uploads_;
    if (origin_ == origin::fork || uploads_seen_ == uploads || is_capturing()) return;
    follow(is_not_a_fork);
    uploads_seen_ = uploads;
  }

  void synchronize() const {
    require_not_recording("wait for the GPU");
    check(cudaStreamSynchronize(handle_), "finish its work");
  }

  /// Copies rows from the GPU, in one call, to host memory with no gaps, and waits for them.
  void download(void* to, view<const std::byte> from) const {
    require_not_recording("copy to the host");
    const auto width = static_cast<std::size_t>(from.cols);
    check(from.rows == 1 ? cudaMemcpyAsync(to, from.data, width, cudaMemcpyDeviceToHost, handle_)
                         : cudaMemcpy2DAsync(to, width, from.data, static_cast<std::size_t>(from.stride), width,
                                             static_cast<std::size_t>(from.rows), cudaMemcpyDeviceToHost, handle_),
          "copy from the GPU");
    synchronize();
  }

 private:
  struct listing {
    std::recursive_mutex mutex;
    std::vector<known_stream*> streams;
    std::map<int, std::weak_ptr<known_stream>> shared;
    std::map<int, std::atomic<std::uint64_t>> uploads;  // how often `order_upload` has run on each GPU
  };
  static listing& all() {
    static listing& list = *new listing;  // never destroyed, since a device may be a static object
    return list;
  }

  static bool is_not_a_fork(const known_stream& stream) { return stream.origin_ != origin::fork; }

  void follow(const auto& is_wanted) {
    const std::scoped_lock lock(all().mutex);
    for (known_stream* other : all().streams) {
      if (other->gpu_ != gpu_ || other->handle_ == handle_ || !is_wanted(*other) || other->is_capturing()) continue;
      other->latest_.record(other->handle_);
      // Its owner may just have begun a capture. The record does that no harm, but a wait would join it.
      if (!other->is_capturing()) other->latest_.hold(handle_);
    }
  }

  int gpu_;
  origin origin_;
  cudaStream_t handle_;
  stream_owner owned_;
  std::atomic<std::uint64_t>* uploads_ = nullptr;
  std::atomic<std::uint64_t> uploads_seen_{std::numeric_limits<std::uint64_t>::max()};
  event latest_;  // guarded by the listing's mutex
};

}  // namespace anomlet::detail::gpu

#pragma once

#include <cuda_runtime_api.h>

#include <map>
#include <memory>
#include <ranges>

#include "gpu_simulator/state.hpp"

namespace gpu_simulator {

/// What CUDA keeps for each host thread.
struct host_thread {
  int gpu = 0;
  cudaError_t last_error = cudaSuccess;
  cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;
  std::array<cudaStream_t, gpu_count> own_stream{};  ///< `cudaStreamPerThread`
  const char* call = "";                             ///< The function that the thread is in.
};
inline thread_local host_thread this_thread;

/// Ends the current call with `status`, as the program's mistake.
template <class Status>
[[noreturn]] void refuse(Status status, fault_kind kind, const std::string& why) {
  report(kind, text(this_thread.call, ": ", why));
  throw status;
}

/// Runs the body of a library function under the lock. Its status is success, or whatever the body throws.
template <class Status>
Status locked_call(const char* name, const auto& body) {
  const std::scoped_lock held(the<state>().lock);
  this_thread.call = name;
  try {
    body();
  } catch (const Status& status) {
    return status;
  }
  return Status{};
}

/// The same for a function of the runtime, which also remembers an error.
cudaError_t runtime_call(const char* name, const auto& body) {
  const auto status = locked_call<cudaError_t>(name, body);
  if (status != cudaSuccess && status != cudaErrorNotReady) this_thread.last_error = status;
  return status;
}

/// The live objects of one type, whose addresses are their handles.
template <class T>
class handles {
 public:
  T* add(T made) {
    auto owned = std::make_shared<T>(std::move(made));
    return (live_[owned.get()] = owned).get();
  }
  void remove(const void* handle) { live_.erase(&(*this)[handle]); }

  T& operator[](const void* handle) const {
    const auto found = live_.find(handle);
    if (found == live_.end()) refuse(cudaErrorInvalidResourceHandle, fault_kind::argument, "the handle is not valid");
    return *found->second;
  }

  [[nodiscard]] auto all() const { return live_ | std::views::values; }

 private:
  std::map<const void*, std::shared_ptr<T>> live_;
};

}  // namespace gpu_simulator

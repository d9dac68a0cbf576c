// The current GPU, its properties, and errors.
#include <utility>

#include "gpu_simulator/api/call.hpp"

namespace gpu_simulator {

extern "C" {

cudaError_t cudaGetDeviceCount(int* count) {
  *count = gpu_count;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* gpu) {
  *gpu = this_thread.gpu;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int gpu) {
  return runtime_call(__func__, [&] {
    if (gpu < 0 || gpu >= gpu_count) throw cudaErrorInvalidDevice;
    this_thread.gpu = gpu;
  });
}

/// The figures are an H100's.
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int) {
  const std::map<cudaDeviceAttr, int> known{{cudaDevAttrComputeCapabilityMajor, 9},
                                            {cudaDevAttrComputeCapabilityMinor, 0},
                                            {cudaDevAttrMultiProcessorCount, 132},
                                            {cudaDevAttrMaxThreadsPerMultiProcessor, 2048},
                                            {cudaDevAttrMaxThreadsPerBlock, 1024},
                                            {cudaDevAttrMaxGridDimX, 0x7FFFFFFF},
                                            {cudaDevAttrMaxSharedMemoryPerBlock, 48 << 10},
                                            {cudaDevAttrWarpSize, 32},
                                            {cudaDevAttrMemoryPoolsSupported, 1}};
  if (!known.contains(attribute)) unsupported(text("the device attribute ", attribute));
  *value = known.at(attribute);
  return cudaSuccess;
}

cudaError_t cudaPeekAtLastError() { return this_thread.last_error; }

cudaError_t cudaGetLastError() { return std::exchange(this_thread.last_error, cudaSuccess); }

const char* cudaGetErrorString(cudaError_t status) {
  switch (status) {
    case cudaSuccess:
      return "no error";
    case cudaErrorMemoryAllocation:
      return "out of memory";
    case cudaErrorInvalidDevice:
      return "invalid device ordinal";
    case cudaErrorStreamCaptureUnsupported:
      return "operation not permitted when stream is capturing";
    case cudaErrorStreamCaptureInvalidated:
      return "operation failed due to a previous error during capture";
    default:
      return "the simulator refused the call";
  }
}

const char* cudaGetErrorName(cudaError_t status) { return cudaGetErrorString(status); }

}  // extern "C"
}  // namespace gpu_simulator

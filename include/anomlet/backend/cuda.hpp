#pragma once

#if !defined(__CUDACC__)
#error "<anomlet/backend/cuda.hpp> needs nvcc: include it from a .cu file and link anomlet::cuda"
#elif defined(__NVCC__) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1206
#error "<anomlet/backend/cuda.hpp> needs CUDA 12.6 or later"
#endif

#include <anomlet/backend/cuda/detail/driver.hpp>
#include <anomlet/backend/portable/device.hpp>
#include <anomlet/core/precision.hpp>

namespace anomlet {

/// The back end for NVIDIA GPUs, with `float` tensors. It models `backend`, `async_backend` and `recording_backend`.
///
/// It takes the place of `cpu<float>` in any block or model, in a `.cu` file that links `anomlet::cuda`. Operations
/// queue their work on the device's stream and return at once. One thread at a time may use a device.
///
/// | Member | Does |
/// |---|---|
/// | `B()` | makes a device on the current GPU's shared stream |
/// | `B(stream)` | makes one that queues its work on your `cudaStream_t`, which must outlive it |
/// | `stream()` | returns the stream to launch your own kernels on; in a recorded step, ask again inside the step |
/// | `gpu_index()` | returns the number of its GPU, as `cudaSetDevice` takes it |
/// | `B::free_bytes()` | returns how much of the current GPU's memory is free |
/// | `record(launch)`, `replay(recording)` | capture work as a CUDA graph, and launch it; `repeated_step` calls them |
///
/// **Streams.** All the devices that `B()` makes on a GPU share one stream, on any thread, as with PyTorch's default
/// stream. So scoring comes after the training that was queued before it. A device from `B(stream)` starts behind the
/// work of those and of others like it, and `ctx.upload` is a barrier across them all; otherwise, order them with
/// `wait_for`. `fork_device` makes a device that no upload holds back, for work that should overlap.
///
/// **Copies.** `ctx.upload` is queued, and its source is free on return; the host waits only if it gets about 8 MiB
/// ahead of the GPU. A tensor's `read()` waits for its context's stream alone. A copy with no context (of a `buffer`, a
/// `parameter`, or a borrowed tensor) waits for the streams of all the devices on that GPU, except one that is being
/// captured. **No copy waits for a stream that no device has.** If you fill memory on such a stream, synchronise it
/// before you read or compute with that memory here, or pass it to `B(stream)`. Likewise, call `synchronize` before
/// such a stream reads a tensor, even an uploaded one.
///
/// **Graphs.** Nothing calls `cudaDeviceSynchronize`, so one thread may work while another captures a graph, in any
/// mode. `record` captures a private stream, or yours if the device has it. A recorded step may allocate, but not free
/// memory, upload a tensor or wait. Capture the shared stream yourself only while no other thread uses it. Freeing
/// memory, as destroying a context or a model does, waits for the whole GPU.
///
/// **Several GPUs.** A device keeps to the GPU that was current when it was made, or to its stream's. Its work and its
/// tensors go there from any thread, whose current GPU is left as it was. A `buffer` or a `parameter`, and so a model
/// or an optimiser, is allocated on the current GPU; see `make_current`.
///
/// Having no GPU, running out of memory and a failed launch all throw `error`; nothing falls back to the CPU. A kernel
/// that fails while it runs is reported by a later call, at the latest by the next copy.
///
/// \tparam Precision How the operands of matrix products are rounded: `precision::float32`, `precision::tf32` or
/// `precision::bfloat16`.
///
/// \code
/// using B = anomlet::cuda<anomlet::precision::tf32>;
/// anomlet::inference<B> ctx{B(my_stream)};
/// \endcode
template <precision::policy Precision = precision::float32>
using cuda = portable::device<detail::gpu::driver<Precision>>;

}  // namespace anomlet

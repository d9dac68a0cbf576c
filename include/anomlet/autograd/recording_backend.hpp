#pragma once

#include <anomlet/core/backend.hpp>

namespace anomlet {

/// A back end that can record the work queued on it and run it again, as CUDA does with a graph.
///
/// It needs the type `B::recording`, `device.record(launch)`, which returns the work that `launch()` queues without
/// running it, and `device.replay(recording)`. There are no optional members. The CUDA back end models it; the CPU back
/// end does not.
///
/// `record` must throw, and leave the device usable, if `launch` calls `upload`, `download` or `release`, or computes
/// on a device that is not being recorded. Memory that the device or a `packed` has outgrown must stay valid, since a
/// recording may point into it.
template <class B>
concept recording_backend = backend<B> && requires(B device, void (*launch)(), const typename B::recording& recorded) {
  { device.record(launch) } -> std::same_as<typename B::recording>;
  device.replay(recorded);
};

}  // namespace anomlet

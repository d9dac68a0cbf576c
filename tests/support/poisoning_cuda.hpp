#pragma once

#include <anomlet/backend/cuda.hpp>

#include "gpu_simulator/simulator.hpp"

namespace test {

template <class Precision>
struct poisoning_driver : anomlet::detail::gpu::driver<Precision> {
  using anomlet::detail::gpu::driver<Precision>::driver;

  template <class Element>
  void poison(Element* data, anomlet::index_t count) {
    this->enqueue([&](cudaStream_t on) { gpu_simulator::poison(data, count * sizeof(Element), on); });
  }
};

/// `anomlet::cuda`, but on the simulator each new tensor starts as NaN, and not as what its memory last held.
template <class Precision>
using poisoning_cuda = anomlet::portable::device<poisoning_driver<Precision>>;

}  // namespace test

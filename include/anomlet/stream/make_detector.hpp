#pragma once

#include <anomlet/stream/detail/detector_impl.hpp>

namespace anomlet::stream {

/// Makes a `detector` of a `memory_network`.
///
/// \param net The network, which the detector then owns. Its `visit` lists the layers of its head as "head".
/// \param rules How memory is kept.
/// \param threads On the CPU; 0 for one a core.
/// \param renames The names that files give the parameters.
/// \param precision On the CPU, "int16" or "bfloat16" in place of the back end's own: see `make_device`.
template <backend B, memory_network<B> Net>
std::unique_ptr<detector> make_detector(Net net, memory_rules rules = {}, int threads = 0, nn::renames renames = {},
                                        std::string precision = {}) {
  return std::make_unique<detail::detector_impl<B, Net>>(std::move(net), rules, threads, std::move(renames),
                                                         std::move(precision));
}

}  // namespace anomlet::stream

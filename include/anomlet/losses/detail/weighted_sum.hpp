#pragma once

#include <anomlet/core/config.hpp>
#include <array>

// The kernels of `terms::total`. Each is launched once, for all the terms.
namespace anomlet::losses::detail {

/// Adds up `count` weighted numbers. `report`, unless it is null, gets the sum and then each weighted number.
template <class T, std::size_t Capacity>
struct weighted_sum {
  std::array<const T*, Capacity> values{};
  std::array<T, Capacity> weights{};
  index_t count;
  T* out;
  T* report;
  ANOMLET_KERNEL void operator()(const auto&) const {
    T sum = 0;
    ANOMLET_UNROLL
    for (index_t i = 0; i < index_t{Capacity}; ++i) {
      if (i >= count) continue;
      sum += weights[i] * *values[i];
      if (report) report[i + 1] = weights[i] * *values[i];
    }
    *out = sum;
    if (report) *report = sum;
  }
};

/// Writes one number times each of `count` weights.
template <class T, std::size_t Capacity>
struct weighted_copies {
  std::array<T, Capacity> weights;
  index_t count;
  const T* value;
  T* out;
  ANOMLET_KERNEL void operator()(const auto&) const {
    ANOMLET_UNROLL
    for (index_t i = 0; i < index_t{Capacity}; ++i) {
      if (i < count) out[i] = weights[i] * *value;
    }
  }
};

}  // namespace anomlet::losses::detail

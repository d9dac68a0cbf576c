#pragma once

#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>

#include <anomlet/backend/cuda/runtime.hpp>
#include <anomlet/core/buffer.hpp>
#include <anomlet/metrics/areas.hpp>
#include <cstdint>

/// The areas of scores that are already on a GPU. It needs nvcc.
namespace anomlet::metrics {

namespace detail {

struct is_nan {
  constexpr bool operator()(float score) const { return score != score; }
};
struct is_not_a_label {
  template <class Label>
  constexpr bool operator()(Label label) const {
    return label != Label{0} && label != Label{1};
  }
};

struct ends_group {
  const float* sorted;
  std::uint32_t count;
  constexpr bool operator()(std::uint32_t i) const { return i + 1 == count || sorted[i + 1] != sorted[i]; }
};

struct group_areas {
  const std::uint32_t* ends;
  const std::uint32_t* positives;  // up to and including each sample

  [[nodiscard]] constexpr point after(std::uint32_t group) const {
    return {0, static_cast<double>(positives[ends[group]]),
            static_cast<double>(ends[group] + 1 - positives[ends[group]])};
  }
  constexpr all_areas operator()(std::uint32_t group) const {
    const point before = group == 0 ? point{0} : after(group - 1);
    all_areas part;
    part.add(before, after(group), {});
    return part;
  }
};

/// For any of Thrust's execution policies, so that tests can run it with no GPU.
template <class Memory, class Label>
areas areas_on(const auto& policy, const Label* labels, const float* scores, std::size_t size) {
  require(size > 0, "there are no samples");
  require(size < std::size_t{1} << 31U, "there are ", size, " samples; the limit on a GPU is 2^31 - 1");
  require(thrust::count_if(policy, scores, scores + size, is_nan{}) == 0, "a score is NaN");
  require(thrust::count_if(policy, labels, labels + size, is_not_a_label{}) == 0, "labels must be 0 or 1");
  const buffer<Memory, float> sorted(size);
  const buffer<Memory, std::uint32_t> positives(size);
  const buffer<Memory, std::uint32_t> ends(size);
  thrust::copy_n(policy, scores, size, sorted.data());
  thrust::copy_n(policy, labels, size, positives.data());
  thrust::sort_by_key(policy, sorted.data(), sorted.data() + size, positives.data(), thrust::greater<float>());
  const auto all_positives = static_cast<double>(thrust::reduce(policy, positives.data(), positives.data() + size));
  const point total{0, all_positives, static_cast<double>(size) - all_positives};
  require_both_classes(total);
  thrust::inclusive_scan(policy, positives.data(), positives.data() + size, positives.data());

  const auto count = static_cast<std::uint32_t>(size);
  const thrust::counting_iterator<std::uint32_t> first(0);
  const auto groups =
      thrust::copy_if(policy, first, first + count, ends.data(), ends_group{sorted.data(), count}) - ends.data();
  const all_areas sums =
      thrust::transform_reduce(policy, first, first + groups, group_areas{ends.data(), positives.data()}, all_areas{},
                               thrust::plus<all_areas>());
  return sums.result(total);
}

}  // namespace detail

/// Both pointers are to device memory. The work goes on `stream`, and only the three results come to the host.
template <class Label>
  requires std::is_arithmetic_v<Label>
areas device_areas(const Label* labels, const float* scores, std::size_t size, cudaStream_t stream = nullptr) {
  cuda_detail::require_device();
  return detail::areas_on<cuda_detail::device_memory>(thrust::cuda::par.on(stream), labels, scores, size);
}

}  // namespace anomlet::metrics

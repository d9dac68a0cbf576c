#pragma once

#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>

#include <anomlet/backend/cuda/detail/memory.hpp>
#include <anomlet/core/buffer.hpp>
#include <anomlet/metrics/areas.hpp>
#include <anomlet/metrics/detail/device_functors.hpp>
#include <cstdint>

/// \file
/// The three areas, for scores that are already on a GPU. Include it from a `.cu` file, and link `anomlet::cuda`.

namespace anomlet::metrics {

namespace detail {

/// Does the work of device_areas() under any of Thrust's execution policies, so that it can be tested with no GPU.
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

/// Computes ROC-AUC, average precision and the trapezoid precision-recall area of scores in GPU memory.
///
/// The definitions, and the handling of ties, are those of roc_auc(), average_precision() and pr_auc_trapezoid(). There
/// are no weights. The samples stay on the device and are not changed. The call allocates 12 bytes a sample there,
/// besides what Thrust's sort needs, and returns when the results have reached the host.
///
/// \code
/// const metrics::areas found = metrics::device_areas(device_labels, device_scores, count, stream);
/// \endcode
///
/// \param labels `[size]` true labels, 0 or 1, in device memory.
/// \param scores `[size]` scores, in device memory.
/// \param size The number of samples, from 1 to 2^31 - 1.
/// \param stream The CUDA stream to work on.
/// \returns The three areas.
/// \throws error if there is no GPU, `size` is out of range, a label is not 0 or 1, a score is NaN, or there is only
///   one class.
template <class Label>
  requires std::is_arithmetic_v<Label>
areas device_areas(const Label* labels, const float* scores, std::size_t size, cudaStream_t stream = nullptr) {
  anomlet::detail::gpu::require_device();
  return detail::areas_on<anomlet::detail::gpu::device_memory>(thrust::cuda::par.on(stream), labels, scores, size);
}

}  // namespace anomlet::metrics

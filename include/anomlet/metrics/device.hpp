#pragma once

#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/memory.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>

#include <anomlet/backend/cuda/detail/queue.hpp>
#include <anomlet/backend/cuda/detail/stream_allocator.hpp>
#include <anomlet/metrics/areas.hpp>
#include <anomlet/metrics/detail/device_functors.hpp>
#include <cstdint>

/// \file
/// The three areas, for scores that are already on a GPU. Include it from a `.cu` file, and link `anomlet::cuda`.

namespace anomlet::metrics {

namespace detail {

/// An uninitialised array from the allocator of a Thrust policy.
template <class T, class Policy>
class temporary {
 public:
  temporary(const Policy& policy, std::size_t size)
      : policy_(policy),
        count_(static_cast<std::ptrdiff_t>(size)),
        array_(thrust::get_temporary_buffer<T>(policy, count_).first) {
    require(data() != nullptr, "out of memory for ", size, " samples");
  }
  temporary(const temporary&) = delete;
  temporary& operator=(const temporary&) = delete;
  ~temporary() { thrust::return_temporary_buffer(policy_, array_, count_); }

  [[nodiscard]] T* data() const { return array_.get(); }

 private:
  Policy policy_;
  std::ptrdiff_t count_;
  thrust::pointer<T, Policy> array_;
};

/// Does the work of device_areas() under any of Thrust's execution policies, so that it can be tested with no GPU.
template <class Policy, class Label>
areas areas_on(const Policy& policy, const Label* labels, const float* scores, std::size_t size) {
  require(size > 0, "there are no samples");
  require(size < std::size_t{1} << 31U, "there are ", size, " samples; the limit on a GPU is 2^31 - 1");
  require(thrust::count_if(policy, scores, scores + size, is_nan{}) == 0, "a score is NaN");
  require(thrust::count_if(policy, labels, labels + size, is_not_a_label{}) == 0, "labels must be 0 or 1");
  const temporary<float, Policy> sorted(policy, size);
  const temporary<std::uint32_t, Policy> positives(policy, size);
  const temporary<std::uint32_t, Policy> ends(policy, size);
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
/// besides what Thrust's sort needs, and returns when the results have reached the host. It works on the stream's GPU,
/// after what is queued on the stream and on any device made by `B()` or `B(stream)`, and waits for nothing else.
///
/// \code
/// const metrics::areas found = metrics::device_areas(device_labels, device_scores, count, stream);
/// \endcode
///
/// \param labels `[size]` true labels, 0 or 1, in device memory.
/// \param scores `[size]` scores, in device memory.
/// \param size The number of samples, from 1 to 2^31 - 1.
/// \param stream The CUDA stream to work on. If null, it is CUDA's default stream on the GPU that holds `scores`.
/// \returns The three areas.
/// \throws error if there is no GPU, `size` is out of range, a label is not 0 or 1, a score is NaN, or there is only
///   one class.
template <class Label>
  requires std::is_arithmetic_v<Label>
areas device_areas(const Label* labels, const float* scores, std::size_t size, cudaStream_t stream = nullptr) {
  namespace gpu = anomlet::detail::gpu;
  gpu::require_device();
  const gpu::gpu_scope scope(gpu::gpu_holding(scores));  // a null stream means the current GPU's
  areas found;
  gpu::queue(stream).enqueue([&](cudaStream_t on) {
    found = detail::areas_on(thrust::cuda::par(gpu::stream_allocator(on)).on(on), labels, scores, size);
  });
  return found;
}

}  // namespace anomlet::metrics

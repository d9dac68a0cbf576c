#pragma once

#include <anomlet/backend/cpu.hpp>
#include <anomlet/ops/detail/winograd.hpp>
#include <anomlet/train/video/detail/build.hpp>

// What a video model needs on the CPU that does not depend on the model. The CMake target anomlet::compiled_cpu
// instantiates these in a file of their own, so that a change to the model does not compile them again.
#if !defined(ANOMLET_INSTANTIATION)
#define ANOMLET_INSTANTIATION extern template
#endif

namespace anomlet {

ANOMLET_INSTANTIATION void cpu<float>::gemm(const gemm_shape&, batched_matrix<const float>, batched_matrix<const float>,
                                            batched_matrix<float>, gemm_epilogue<float>);
ANOMLET_INSTANTIATION void cpu<float>::gemm(const gemm_shape&, batched_matrix<const float>, const packed&,
                                            batched_matrix<float>, gemm_epilogue<float>);
ANOMLET_INSTANTIATION void cpu<float>::pack(const gemm_shape&, batched_matrix<const float>, packed&);
ANOMLET_INSTANTIATION detail::host::product_choice<float> detail::host::products_named<float>(std::string_view);

ANOMLET_INSTANTIATION struct ops::detail::winograd::fixed_transforms<cpu<float>, 1>;
ANOMLET_INSTANTIATION struct ops::detail::winograd::fixed_transforms<cpu<float>, 4>;
ANOMLET_INSTANTIATION struct ops::detail::winograd::fixed_transforms<cpu<float>, 8>;

ANOMLET_INSTANTIATION std::unique_ptr<video::detector> video::detail::new_detector<cpu<float>>(nn::initialiser&,
                                                                                               const detector_options&,
                                                                                               any_model<cpu<float>>);
ANOMLET_INSTANTIATION struct train::detail::video_request<cpu<float>>;

}  // namespace anomlet

#pragma once

#include <anomlet/autograd.hpp>
#include <anomlet/nn/module.hpp>
#include <anomlet/optim/detail/multi_tensor.hpp>

namespace anomlet::optim {

namespace detail {

template <class T>
struct scale_values {
  const T* factor;
  template <class At>
  ANOMLET_KERNEL void operator()(const At& at, std::array<T*, 1> lines) const {
    at.store(lines[0], at.load(lines[0]) * typename At::value(*factor));
  }
};

}  // namespace detail

/// Scales gradients down so that their joint Euclidean norm is at most `limit`: PyTorch's `clip_grad_norm_`.
///
/// Call it between `ctx.backward` and the optimiser's step. It reads nothing back from the device.
///
/// \param parameters Whose gradients to clip. Those that have none are skipped.
/// \param limit The largest norm allowed.
/// \returns The norm before clipping.
/// \throws error if `limit` is not positive.
template <backend B>
tensor<B, 0> clip_gradient_norm(training<B>& ctx, const std::vector<nn::named_parameter<B>>& parameters, double limit) {
  require(limit > 0, "clip_gradient_norm: the limit is ", limit, "; it must be positive");
  const auto gradient_of = [&](const nn::named_parameter<B>& named) {
    return std::array{ctx.gradient(*named.values).writable()};
  };
  auto norm = detail::multi_tensor_sum<math::square>(ctx, parameters, gradient_of);
  const auto root = formula::storing(norm.writable(), formula::sqrt(each(norm)));
  const auto factor = ctx.evaluate(shape<0>{}, limit / at_least(root + 1e-6, limit));
  detail::multi_tensor_apply(ctx.device(), parameters, gradient_of,
                             detail::scale_values<typename B::scalar>{factor.data()});
  return norm;
}

}  // namespace anomlet::optim

#pragma once

#include <anomlet/ops/detail/gradient_sink.hpp>

/// Operations that fuse with their neighbours, in the forward pass and in the backward pass.
///
/// A function here takes the arguments of its namesake in `ops`, but in training it returns a `deferred`: an output
/// whose element-wise work is still a formula. The next lazy operation builds on that formula, and `evaluate` ends the
/// chain with one pass over memory. The gradient comes back through the chain as one formula too. On a GPU, where such
/// passes and their launches take much of a step, this does what `torch.compile` does. Each namesake is just the lazy
/// operation followed by `evaluate`.
///
/// \code
/// // x + dropout(gelu(h)) in one pass, with no tensors in between.
/// auto change = lazy::dropout(ctx, lazy::map(ctx, fn::gelu{}, h), 0.1);
/// const auto y = lazy::evaluate(ctx, lazy::add(ctx, std::move(change), x));
/// \endcode
///
/// In inference every lazy operation returns a tensor at once, so the same code serves step-by-step scoring.
namespace anomlet::ops::lazy {

/// The output of a lazy operation in training. Move it into one lazy operation, or into `evaluate`, in the same step.
template <backend B, std::size_t Rank, class Forward, class Sink>
struct [[nodiscard]] deferred {
  anomlet::shape<Rank> extents;  ///< The shape of the output.
  Forward forward;               ///< Its formula, with the tensors that this reads. For lazy operations' use only.
  Sink sink;                     ///< Takes its gradient. For lazy operations' use only.

  /// The extents of all the axes, as `tensor::shape`.
  [[nodiscard]] const anomlet::shape<Rank>& shape() const { return extents; }
};

}  // namespace anomlet::ops::lazy

namespace anomlet::ops::detail {

template <class X>
inline constexpr bool is_operand = false;
template <class B, std::size_t Rank>
inline constexpr bool is_operand<tensor<B, Rank>> = true;
template <class B, std::size_t Rank, class Forward, class Sink>
inline constexpr bool is_operand<lazy::deferred<B, Rank, Forward, Sink>> = true;

/// A matrix under a shape with the same rows and columns. It keeps its gradient.
template <backend B, std::size_t Rank, class Element>
tensor<B, Rank, Element> unflatten_rows(const tensor<B, 2, Element>& y, shape<Rank> extents) {
  auto result = y.detached_alias(extents, y.stride());
  result.gradient = y.gradient;
  return result;
}

/// `x` with elements of type `To`: itself, or else a copy that shares its gradient.
template <class To, backend B, std::size_t Rank, class From>
tensor<B, Rank, To> converted(workspace<B>& ctx, const tensor<B, Rank, From>& x) {
  if constexpr (std::same_as<To, From>) {
    return x;
  } else {
    auto copy = store<To>(ctx, bind_matrix(x.matrix()));
    copy.gradient = x.gradient;
    return unflatten_rows(copy, x.shape());
  }
}

/// Evaluates a `deferred` into a tensor of `Element`, and records its whole chain as one operation.
template <class Element, context C, backend B, std::size_t Rank, class Forward, class Sink>
tensor<B, Rank, Element> evaluate_as(C& ctx, lazy::deferred<B, Rank, Forward, Sink>&& x) {
  auto y = unflatten_rows(store<Element>(ctx, std::move(x.forward)), x.extents);
  const grad_ref<B> input = x.sink.gradient;
  auto backward = [sink = std::move(x.sink)](auto& back, auto dy) mutable {
    sink.give(back, bind_matrix(std::move(dy), true));
  };
  if constexpr (Sink::only_multiplies) {
    ctx.record_product(y, {input}, std::move(backward));
  } else {
    ctx.record(y, {input}, std::move(backward));
  }
  return y;
}

/// Any operand as a `deferred`. One that already is stays where it is, so bind the result to `auto&&`.
template <context C, backend B, std::size_t Rank>
auto as_deferred(C& ctx, tensor<B, Rank>&& x) {
  const tensor<B, Rank> last_use = std::move(x);
  using forward = decltype(bind_matrix(last_use.matrix()));
  return lazy::deferred<B, Rank, forward, tensor_sink<B>>{
      last_use.shape(), bind_matrix(last_use.matrix()), {ctx.first_tracked({last_use.gradient})}};
}
template <context C, backend B, std::size_t Rank, class Forward, class Sink>
auto&& as_deferred(C&, lazy::deferred<B, Rank, Forward, Sink>&& x) {
  return std::move(x);
}

/// As `as_deferred`, for a single formula. Only a concatenation is not one, and must be evaluated.
template <context C, moved X>
decltype(auto) as_formula(C& ctx, X&& x) {
  if constexpr (requires { x.forward.bands; }) {
    return as_deferred(ctx, evaluate_as<typename C::scalar>(ctx, std::forward<X>(x)));
  } else {
    return as_deferred(ctx, std::forward<X>(x));
  }
}

/// Makes the result of a lazy operation, as `ctx.record` does for another: `backward(back, dy)` gets the gradient as a
/// `bound_formula`. In inference the result is evaluated at once.
template <bool OnlyMultiplies = false, context C, std::size_t Rank, moved Forward, moved Backward>
auto defer(C& ctx, shape<Rank> extents, Forward&& forward,
           std::initializer_list<grad_ref<typename C::backend_type>> inputs, Backward&& backward) {
  using B = typename C::backend_type;
  if constexpr (C::is_training) {
    return lazy::deferred<B, Rank, Forward, function_sink<B, Backward, OnlyMultiplies>>{
        extents, std::forward<Forward>(forward), {ctx.first_tracked(inputs), std::forward<Backward>(backward)}};
  } else {
    static_cast<void>(
        Backward(std::forward<Backward>(backward)));  // its handles would keep the input from being overwritten
    return unflatten_rows(store<typename Forward::element>(ctx, std::forward<Forward>(forward)), extents);
  }
}

}  // namespace anomlet::ops::detail

namespace anomlet::ops::lazy {

/// What a lazy operation takes: a `tensor` of scalars, or a `deferred`. A tensor may be overwritten if it is the last
/// handle, and the backward pass does not need it.
template <class X>
concept operand = detail::is_operand<X>;

/// Ends a chain of lazy operations: computes its output in one pass, and puts that on the tape.
/// \param x A `deferred`, or a tensor, which is returned as it is.
template <context C, operand X>
auto evaluate(C& ctx, X x) {
  if constexpr (requires { x.forward; }) {
    return detail::evaluate_as<typename C::scalar>(ctx, std::move(x));
  } else {
    return x;
  }
}

/// Leaves a chain's output as it is, but stores the gradient that reaches this point. That saves a pass where two
/// operations would each store it, as when two linear layers are added.
template <context C, operand X>
auto store_gradient(C& ctx, X x) {
  if constexpr (requires { x.forward; }) {
    const auto tracked = x.sink.gradient;
    return detail::defer(ctx, x.extents, std::move(x.forward), {tracked},
                         [dx = std::move(x.sink)](auto& back, auto dy) mutable {
                           dx.give(back, detail::bind_stored(back, std::move(dy)));
                         });
  } else {
    return x;
  }
}

/// As `evaluate`, for an output that only `linear` reads. It is written as `factor_t`, so that no product need convert
/// it. On most back ends that is the scalar type, and the two functions are the same.
template <context C, backend B, std::size_t Rank, class Forward, class Sink>
tensor<B, Rank, factor_t<B>> as_factor(C& ctx, deferred<B, Rank, Forward, Sink> x) {
  return detail::evaluate_as<factor_t<B>>(ctx, std::move(x));
}

/// Converts a tensor to `factor_t`, unless it has that type already. The copy shares the gradient of `x`.
template <context C, backend B, std::size_t Rank, gemm_element<B> Element>
tensor<B, Rank, factor_t<B>> as_factor(C& ctx, const tensor<B, Rank, Element>& x) {
  return detail::converted<factor_t<B>>(ctx, x);
}

}  // namespace anomlet::ops::lazy

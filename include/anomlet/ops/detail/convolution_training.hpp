#pragma once

#include <anomlet/ops/detail/convolution.hpp>

// Two ways to train a 3-tap convolution; `backend_tuning::retain_transforms` chooses. Each runs the forward pass when
// it is made, with `finish` as in `tiled_convolution::forward`, and keeps what its `backward` needs.
namespace anomlet::ops::detail {

/// A rounding error that flips the sign of a ReLU's input changes the gradient, so the forward pass of training does
/// not use tiles of 8, which round most.
inline constexpr std::size_t longest_training_tile = 4;

/// Keeps the input, and works on a run of tiles at a time. It needs the least memory.
template <backend B>
class recomputed_convolution {
  using T = typename B::scalar;

 public:
  template <class Input, class Finish>
  recomputed_convolution(training<B>& ctx, convolution_shape sizes, Input x, const tensor<B, 2>& filter, view<T> y,
                         const Finish& finish)
      : sizes_(sizes), x_(store<T>(ctx, std::move(x))), filter_(filter) {
    run_cheapest_scheme<longest_training_tile>(
        ctx, sizes, [&](const auto& scheme) { scheme.forward(ctx, x_.values(), filter, y, finish); });
  }

  template <class Bound, class Sink>
  void backward(training<B>& ctx, Bound gradient, grad_ref<B> db, Sink& dx) {
    const auto dy = store<T>(ctx, std::move(gradient));
    if (db) ctx.give(db, ctx.sum_columns(dy.shape(), each(dy)));
    if (filter_.gradient) filter_gradient(ctx, dy.values());
    const shape extents = std::exchange(x_, {}).shape();  // its memory can now hold its gradient
    dx.fill(ctx, extents, [&](view<T> sum, bool accumulate) { input_gradient(ctx, dy.values(), sum, accumulate); });
  }

 private:
  void filter_gradient(training<B>& ctx, view<const T> dy) const {
    const auto dw = ctx.grad_buffer(filter_.gradient);
    run_cheapest_scheme<8>(
        ctx, sizes_, [&](const auto& scheme) { scheme.filter_gradient(ctx, x_.values(), dy, dw.sum, dw.accumulate); });
  }

  void input_gradient(training<B>& ctx, view<const T> dy, view<T> dx, bool accumulate) const {
    run_cheapest_scheme<8>(
        ctx, sizes_, [&](const auto& scheme) { scheme.input_gradient(ctx, dy, filter_.values(), dx, accumulate); });
  }

  convolution_shape sizes_;
  tensor<B, 2> x_;
  tensor<B, 2> filter_;
};

/// Keeps the transformed input and filter. The backward pass is then the forward pass transposed: one transform of dy
/// serves both gradients. The input and dy are formulas, and are never stored. It moves the fewest bytes.
template <backend B>
class retained_convolution {
  using T = typename B::scalar;
  using factor = factor_t<B>;
  static constexpr std::size_t outputs = longest_training_tile;
  using scheme = tiled_convolution<B, outputs>;
  static constexpr index_t points = scheme::points;

 public:
  template <class Input, class Finish>
  retained_convolution(training<B>& ctx, convolution_shape sizes, const Input& x, const tensor<B, 2>& filter, view<T> y,
                       const Finish& finish)
      : tiles_{sizes.length, sizes.dilation, outputs},
        count_(sizes.sequences * tiles_.per_sequence()),
        lead_(sizes.lead),
        in_(x.extents[1]),
        dw_(filter.gradient),
        inputs_(scheme::template empty_planes<factor>(ctx, count_, in_)),
        filters_(scheme::transformed(ctx, {filter.values(), 3}, in_)) {
    using namespace winograd;
    for_each_band(x, [&](index_t first, const auto& band) {
      apply<input_transform<outputs>>(ctx.device(), count_,
                                      formula_timeline<decltype(band.value)>{band.value, tiles_, lead_},
                                      planes<factor>{inputs_.writable().column_range(first, band.extents[1]), points});
    });
    const auto products =
        multiply(ctx, {count_, y.cols, in_}, inputs_.values().stack(count_), filters_.values().stack(in_));
    apply<output_transform<outputs>>(ctx.device(), count_, planes<const T>{products.values(), points},
                                     timeline<T>{y, tiles_, 0, 0}, false, finish(0));
  }

  template <class Bound, class Sink>
  void backward(training<B>& ctx, Bound dy, grad_ref<B> db, Sink& dx) {
    const shape extents{dy.extents[0], in_};
    auto errors = spread_errors(ctx, std::move(dy), db);
    if (dw_) filter_gradient(ctx, errors.values());
    inputs_ = {};
    dx.fill(ctx, extents, [&](view<T> sum, bool accumulate) {
      input_gradient(ctx, std::exchange(errors, {}).values(), sum, accumulate);
    });
  }

 private:
  /// The product at each point, stacked.
  static tensor<B, 2> multiply(training<B>& ctx, gemm_shape sizes, batched_matrix<const factor> left,
                               batched_matrix<const factor> right) {
    auto products = scheme::template empty_planes<T>(ctx, sizes.m, sizes.n);
    sizes.batch = points;
    ctx.device().gemm(sizes, left, right, products.writable().stack(sizes.m));
    return products;
  }

  /// Applies the adjoint of the output transform to dy. The same pass sums it, for the gradient of a bias.
  template <class Bound>
  tensor<B, 2, factor> spread_errors(training<B>& ctx, const Bound dy, grad_ref<B> db) const {
    using namespace winograd;
    auto errors = scheme::template empty_planes<factor>(ctx, count_, dy.extents[1]);
    const transform<adjoint<output_transform<outputs>>, formula_timeline<decltype(dy.value)>, planes<factor>> spread{
        {}, {dy.value, tiles_, 0}, {errors.writable(), points}};
    ctx.give(db, ctx.sum_columns(shape{count_, errors.cols()}, spread));
    return errors;
  }

  void filter_gradient(training<B>& ctx, view<const factor> errors) const {
    const auto products =
        multiply(ctx, {in_, errors.cols, count_}, inputs_.values().stack(count_).transpose(), errors.stack(count_));
    const auto [dw, accumulate] = ctx.grad_buffer(dw_);
    scheme::transforms::filter_adjoint(ctx.device(), in_, {products.values(), points}, {dw, 3}, accumulate);
  }

  void input_gradient(training<B>& ctx, view<const factor> errors, view<T> dx, bool accumulate) const {
    const auto products =
        multiply(ctx, {count_, in_, errors.cols}, errors.stack(count_), filters_.values().stack(in_).transpose());
    const winograd::planes<const T> from{products.values(), points};
    const winograd::timeline<T> to{dx, tiles_, 0, 0};
    if (lead_ == 1) {
      ctx.device().for_each(count_, in_, winograd::overlap_add<outputs, 1, T>{from, to, accumulate});
    } else {
      ctx.device().for_each(count_, in_, winograd::overlap_add<outputs, 2, T>{from, to, accumulate});
    }
  }

  winograd::tiling tiles_;
  index_t count_;  ///< Of tiles, in all the sequences.
  index_t lead_;
  index_t in_;
  grad_ref<B> dw_;
  tensor<B, 2, factor> inputs_;
  tensor<B, 2, factor> filters_;
};

template <backend B>
using training_convolution =
    std::conditional_t<B::tuning.retain_transforms, retained_convolution<B>, recomputed_convolution<B>>;

}  // namespace anomlet::ops::detail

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
    run_cheapest_scheme<training<B>, longest_training_tile>(
        sizes, [&](const auto& scheme) { scheme.forward(ctx, x_.values(), filter, y, finish); });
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
    run_cheapest_scheme<training<B>, 8>(
        sizes_, [&](const auto& scheme) { scheme.filter_gradient(ctx, x_.values(), dy, dw.sum, dw.accumulate); });
  }

  void input_gradient(training<B>& ctx, view<const T> dy, view<T> dx, bool accumulate) const {
    run_cheapest_scheme<training<B>, 8>(
        sizes_, [&](const auto& scheme) { scheme.input_gradient(ctx, dy, filter_.values(), dx, accumulate); });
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

 public:
  template <class Input, class Finish>
  retained_convolution(training<B>& ctx, convolution_shape sizes, const Input& x, const tensor<B, 2>& filter, view<T> y,
                       const Finish& finish)
      : sizes_(sizes), filter_(filter) {
    run_cheapest_scheme<training<B>, longest_training_tile>(
        sizes, [&](const auto& scheme) { forward(ctx, scheme, x, y, finish(0)); });
  }

  template <class Bound, class Sink>
  void backward(training<B>& ctx, Bound dy, grad_ref<B> db, Sink& dx) {
    const shape extents{dy.extents[0], filter_.rows() / 3};
    tensor<B, 2, factor> errors;
    run_cheapest_scheme<training<B>, longest_training_tile>(sizes_, [&](const auto& scheme) {
      errors = spread_errors(ctx, scheme, std::move(dy), db);
      if (filter_.gradient) filter_gradient(ctx, scheme, errors);
    });
    inputs_ = {};
    dx.fill(ctx, extents, [&](view<T> sum, bool accumulate) {
      run_cheapest_scheme<training<B>, longest_training_tile>(
          sizes_, [&](const auto& scheme) { input_gradient(ctx, scheme, std::move(errors), sum, accumulate); });
    });
  }

 private:
  template <std::size_t M>
  static index_t tile_count(const tiled_convolution<B, M>& scheme) {
    return scheme.sequences * scheme.tiles.per_sequence();
  }

  template <std::size_t M, class Input, formula::expression Finish>
  void forward(training<B>& ctx, const tiled_convolution<B, M>& scheme, const Input& x, view<T> y,
               const Finish& finish) {
    using namespace winograd;
    const index_t count = tile_count(scheme);
    const index_t in = x.extents[1];
    inputs_ = scheme.template empty_planes<factor>(ctx, count, in);
    for_each_band(x, [&](index_t first, const auto& band) {
      apply<input_transform<M>>(ctx.device(), count,
                                formula_timeline<decltype(band.value)>{band.value, scheme.tiles, scheme.lead},
                                planes<factor>{inputs_.writable().column_range(first, band.extents[1]), M + 2});
    });
    filters_ = scheme.transformed(ctx, {filter_.values(), 3}, in);
    const auto products = scheme.template empty_planes<T>(ctx, count, y.cols);
    ctx.device().gemm({.m = count, .n = y.cols, .k = in, .batch = M + 2}, inputs_.values().stack(count),
                      filters_.values().stack(in), products.writable().stack(count));
    apply<output_transform<M>>(ctx.device(), count, planes<const T>{products.values(), M + 2},
                               timeline<T>{y, scheme.tiles, 0, 0}, false, finish);
  }

  /// Applies the adjoint of the output transform to dy. The same pass sums it for the gradient of the bias.
  template <std::size_t M, class Bound>
  static tensor<B, 2, factor> spread_errors(training<B>& ctx, const tiled_convolution<B, M>& scheme, const Bound dy,
                                            grad_ref<B> db) {
    using namespace winograd;
    const shape tiles{tile_count(scheme), dy.extents[1]};
    auto errors = scheme.template empty_planes<factor>(ctx, tiles[0], tiles[1]);
    const transform<adjoint<output_transform<M>>, formula_timeline<decltype(dy.value)>, planes<factor>> kernel{
        {}, {dy.value, scheme.tiles, 0}, {errors.writable(), M + 2}};
    if (db) {
      ctx.give(db, ctx.sum_columns(tiles, kernel));
    } else {
      ctx.device().for_each(tiles[0], tiles[1], kernel);
    }
    return errors;
  }

  template <std::size_t M>
  void filter_gradient(training<B>& ctx, const tiled_convolution<B, M>& scheme,
                       const tensor<B, 2, factor>& errors) const {
    const index_t count = tile_count(scheme);
    const index_t in = inputs_.cols();
    const auto products = scheme.template empty_planes<T>(ctx, in, errors.cols());
    ctx.device().gemm({.m = in, .n = errors.cols(), .k = count, .batch = M + 2},
                      inputs_.values().stack(count).transpose(), errors.values().stack(count),
                      products.writable().stack(in));
    const auto [dw, accumulate] = ctx.grad_buffer(filter_.gradient);
    winograd::fixed_transforms<B, M>::filter_adjoint(ctx.device(), in, {products.values(), M + 2}, {dw, 3}, accumulate);
  }

  template <std::size_t M>
  void input_gradient(training<B>& ctx, const tiled_convolution<B, M>& scheme, const tensor<B, 2, factor> errors,
                      view<T> dx, bool accumulate) const {
    const index_t count = tile_count(scheme);
    const auto products = scheme.template empty_planes<T>(ctx, count, dx.cols);
    ctx.device().gemm({.m = count, .n = dx.cols, .k = errors.cols(), .batch = M + 2}, errors.values().stack(count),
                      filters_.values().stack(dx.cols).transpose(), products.writable().stack(count));
    const winograd::planes<const T> from{products.values(), M + 2};
    const winograd::timeline<T> to{dx, scheme.tiles, 0, 0};
    if (scheme.lead == 1) {
      ctx.device().for_each(count, dx.cols, winograd::overlap_add<M, 1, T>{from, to, accumulate});
    } else {
      ctx.device().for_each(count, dx.cols, winograd::overlap_add<M, 2, T>{from, to, accumulate});
    }
  }

  convolution_shape sizes_;
  tensor<B, 2> filter_;
  tensor<B, 2, factor> inputs_;
  tensor<B, 2, factor> filters_;
};

template <backend B>
using training_convolution =
    std::conditional_t<B::tuning.retain_transforms, retained_convolution<B>, recomputed_convolution<B>>;

}  // namespace anomlet::ops::detail

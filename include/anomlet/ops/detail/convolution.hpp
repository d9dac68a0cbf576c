#pragma once

#include <anomlet/autograd/custom_op.hpp>
#include <anomlet/ops/detail/bound_formula.hpp>
#include <anomlet/ops/detail/winograd.hpp>

namespace anomlet::ops::detail {

/// A 3-tap convolution by Winograd's F(M, 3), which computes a tile of M outputs at a time. It takes a run of tiles and
/// a band of output channels at a time, so that its scratch memory is bounded and mostly stays in the cache.
template <backend B, std::size_t M>
struct tiled_convolution {
  using T = typename B::scalar;
  using factor = factor_t<B>;
  using transforms = winograd::fixed_transforms<B, M>;
  static constexpr index_t points = M + 2;
  static constexpr index_t band_width = B::tuning.band_width;

  winograd::tiling tiles;
  index_t sequences;
  index_t lead;  // taps before the output's own time

  /// y = finish(x * filter). `finish(first)` gives the formula for the band of channels that starts at `first`.
  void forward(pass<B> auto& ctx, view<const T> x, const tensor<B, 2>& filter, view<T> y, const auto& finish) const {
    convolve(ctx, x, y, lead, false, finish, [&](const gemm_shape& sizes, auto spread, index_t first, auto products) {
      const auto band = [&] { return transformed(ctx, {filter.values().column_range(first, sizes.n), 3}, x.cols); };
      ctx.multiply_by_weights(sizes, spread, {filter.data(), filter.version, points, first}, band, products);
    });
  }

  /// The input's gradient is a convolution too: of dy, with the filter transposed and reversed in time.
  void input_gradient(training<B>& ctx, view<const T> dy, view<const T> filter, view<T> dx, bool accumulate) const {
    const auto unchanged = [](index_t) { return formula::result{}; };
    convolve(ctx, dy, dx, 2 - lead, accumulate, unchanged,
             [&](const gemm_shape& sizes, auto spread, index_t first, auto products) {
               const auto band = transformed(ctx, {filter.row_range(first, sizes.n), 3, true, dx.cols}, sizes.n);
               ctx.device().gemm(sizes, spread, band.values().stack(sizes.n).transpose(), products);
             });
  }

  /// Computes the filter's gradient, `filter' * sum over tiles of (input * x)' (output' * dy)`, where `filter`, `input`
  /// and `output` are the three transforms.
  void filter_gradient(training<B>& ctx, view<const T> x, view<const T> dy, view<T> dw, bool accumulate) const {
    using namespace winograd;
    for_each_run(ctx, [&](index_t first_tile, index_t count) {
      const auto errors = spread(ctx, transforms::output_adjoint, {dy, tiles, first_tile, 0}, count);
      for (index_t first = 0; first < x.cols; first += band_width) {
        const index_t width = std::min(band_width, x.cols - first);
        const auto inputs =
            spread(ctx, transform_input, {x.column_range(first, width), tiles, first_tile, lead}, count);
        const auto products = empty_planes<T>(ctx, width, dy.cols);
        ctx.device().gemm({.m = width, .n = dy.cols, .k = count, .batch = points},
                          inputs.values().stack(count).transpose(), errors.values().stack(count),
                          products.writable().stack(width));
        transforms::filter_adjoint(ctx.device(), width, planes<const T>{products.values(), points},
                                   planes<T>{dw.row_range(first, width), 3, false, x.cols},
                                   accumulate || first_tile > 0);
      }
    });
  }

  /// An unset matrix of [rows, cols] for each point, stacked.
  template <class Element>
  static tensor<B, 2, Element> empty_planes(workspace<B>& ctx, index_t rows, index_t cols) {
    const index_t alignment = std::same_as<Element, T> ? 0 : round_up(cols, 8) - cols;
    // The padding keeps rows that are read together off the same cache sets.
    return ctx.template empty<Element>(shape{points * rows, cols}, alignment + 16);
  }

  /// Applies the filter transform to three taps of `rows` rows each, and returns one matrix for each point, stacked.
  static tensor<B, 2, factor> transformed(workspace<B>& ctx, winograd::planes<const T> taps, index_t rows) {
    auto to = empty_planes<factor>(ctx, rows, taps.matrix.cols);
    transforms::filter(ctx.device(), rows, taps, winograd::planes<factor>{to.writable(), points});
    return to;
  }

 private:
  /// Calls `body(first_tile, count)` for each run of tiles. Training must transform the filter again for each run, so
  /// it takes longer runs. It aims for no more than half the tiles, because scratch memory for all of them would set
  /// the peak memory of a step.
  template <context C>
  void for_each_run(C&, const auto& body) const {
    const index_t total = sequences * tiles.per_sequence();
    const index_t longest =
        std::clamp(C::is_training ? ceil_div(total, 2) : 0, B::tuning.inference_run, B::tuning.training_run);
    const index_t run_length = ceil_div(total, ceil_div(total, longest));
    for (index_t first = 0; first < total; first += run_length) body(first, std::min(run_length, total - first));
  }

  static void transform_input(B& device, index_t count, winograd::timeline<const T> from, winograd::planes<factor> to) {
    winograd::apply<winograd::input_transform<M>>(device, count, from, to);
  }

  /// Applies a transform to `count` tiles, and returns one matrix for each point, stacked.
  static tensor<B, 2, factor> spread(workspace<B>& ctx, decltype(&transform_input) transform,
                                     winograd::timeline<const T> from, index_t count) {
    auto to = empty_planes<factor>(ctx, count, from.matrix.cols);
    transform(ctx.device(), count, from, winograd::planes<factor>{to.writable(), points});
    return to;
  }

  /// Transforms the input, calls `multiply` for the products with the filter, and transforms those back into `y`.
  template <pass<B> C>
  void convolve(C& ctx, view<const T> x, view<T> y, index_t early, bool accumulate, const auto& finish,
                const auto& multiply) const {
    using namespace winograd;
    constexpr index_t band = (C::is_training ? 1 : 2) * band_width;  // inference has its filters ready
    for_each_run(ctx, [&](index_t first_tile, index_t count) {
      const auto inputs = spread(ctx, transform_input, {x, tiles, first_tile, early}, count);
      for (index_t first = 0; first < y.cols; first += band) {
        const index_t width = std::min(band, y.cols - first);
        const auto products = empty_planes<T>(ctx, count, width);
        multiply(gemm_shape{.m = count, .n = width, .k = x.cols, .batch = points}, inputs.values().stack(count), first,
                 products.writable().stack(count));
        const planes<const T> from{products.values(), points};
        const timeline<T> to{y.column_range(first, width), tiles, first_tile, 0};
        if constexpr (std::same_as<decltype(finish(first)), formula::result>) {
          transforms::output(ctx.device(), count, from, to, accumulate);
        } else {
          apply<output_transform<M>>(ctx.device(), count, from, to, accumulate, finish(first));
        }
      }
    });
  }
};

/// The formula that repeats a bias down the rows, or is 0 if there is none.
template <class T>
struct optional_bias : formula::node {
  const T* data;
  [[nodiscard]] optional_bias from(index_t first) const { return {{}, data ? data + first : nullptr}; }
  template <class At>
  ANOMLET_KERNEL auto operator()(const At& at) const {
    return data ? at.load(data) : typename At::value(T{0});
  }
};

struct convolution_shape {
  index_t sequences;
  index_t length;
  index_t dilation;
  index_t lead;
};

/// Calls `body` with the cheapest `tiled_convolution` that has at most `Largest` outputs in a tile.
///
/// Longer tiles need fewer products, but a larger transformed filter. Training computes that filter every time, which
/// costs as much as 60 tiles. Inference only reads it, which takes as long as 24 tiles and overlaps with them.
template <std::size_t Largest, context C, backend B = typename C::backend_type>
void run_cheapest_scheme([[maybe_unused]] C& ctx, convolution_shape sizes, const auto& body) {
  const auto tiles = [&](index_t outputs) { return winograd::tiling{sizes.length, sizes.dilation, outputs}; };
  const auto cost = [&](index_t outputs) {
    const index_t count = sizes.sequences * tiles(outputs).per_sequence();
    return (outputs + 2) * (C::is_training ? count + 60 : std::max<index_t>(count, 24));
  };
  constexpr auto allows_long_tiles = [](backend_tuning of) { return of.exact_products || of.fine_products; };
  if constexpr (Largest == 8 && allows_long_tiles(B::tuning)) {
    if (allows_long_tiles(tuning_of(ctx.device())) && cost(8) < std::min(cost(4), cost(1)))
      return body(tiled_convolution<B, 8>{tiles(8), sizes.sequences, sizes.lead});
  }
  if (cost(4) < cost(1)) return body(tiled_convolution<B, 4>{tiles(4), sizes.sequences, sizes.lead});
  body(tiled_convolution<B, 1>{tiles(1), sizes.sequences, sizes.lead});
}

}  // namespace anomlet::ops::detail

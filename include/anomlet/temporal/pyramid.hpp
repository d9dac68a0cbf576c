#pragma once

#include <anomlet/nn/batch_norm.hpp>
#include <anomlet/nn/convolution.hpp>
#include <anomlet/ops/branches.hpp>
#include <anomlet/ops/layout.hpp>
#include <string>

namespace anomlet::temporal {

/// A pyramid of dilated convolutions (PDC), as in RTFM: for each dilation, `batch_norm(relu(convolution(x)))` with 3
/// taps, and the results side by side.
///
/// \tparam Dilations One for each level, such as `1, 2, 4`.
template <backend B, index_t... Dilations>
  requires(sizeof...(Dilations) > 0 && ((Dilations > 0) && ...))
struct dilated_pyramid {
  /// One convolution with its ReLU and batch norm.
  using level = nn::normalised<B, nn::convolution<B, 3, fn::relu>>;
  static constexpr std::size_t level_count = sizeof...(Dilations);  ///< The number of dilations.
  std::array<level, level_count> levels;                            ///< In the order of `Dilations`.

  /// Makes the levels with fresh parameters.
  /// \param in The width of the input.
  /// \param width The width of each level's output.
  dilated_pyramid(nn::initialiser& init, index_t in, index_t width)
      : levels{level{{init, in, width, nn::with_bias::yes, Dilations}, nn::batch_norm<B>(width)}...} {}

  /// Makes causal each level whose dilation is more than `reach.ahead`.
  void limit_look_ahead(ops::window reach) {
    for (level& each : levels) each.layer.limit_look_ahead(reach);
  }

  /// Maps `x[..., time, in]` to each level's `[..., time, width]`, for a caller that concatenates them with more.
  template <std::size_t Rank>
  std::array<tensor<B, Rank>, level_count> branches(pass<B> auto& ctx, const tensor<B, Rank>& x) const {
    return std::apply([&](auto... parts) { return std::array{ops::lazy::evaluate(ctx, std::move(parts))...}; },
                      defer_branches(ctx, x));
  }

  /// The lazy form of `branches`; see `ops::lazy`.
  template <pass<B> C, std::size_t Rank>
  auto defer_branches(C& ctx, const tensor<B, Rank>& x) const {
    const auto path_of = [&](const level& one) { return [&ctx, &x, &one] { return one.defer(ctx, x); }; };
    const auto together = [&](const auto&... each) { return ops::abreast(ctx, path_of(each)...); };
    return std::apply([](auto... outputs) { return std::array{std::move(outputs)...}; }, std::apply(together, levels));
  }

  /// Maps `x[..., time, in]` to `[..., time, level_count * width]`.
  template <std::size_t Rank>
  tensor<B, Rank> operator()(pass<B> auto& ctx, const tensor<B, Rank>& x) const {
    const auto join = [&](auto... parts) { return ops::lazy::concatenate(ctx, std::move(parts)...); };
    return ops::lazy::evaluate(ctx, std::apply(join, defer_branches(ctx, x)));
  }

  /// Lists the levels as "0", "1" and so on; see `nn::module_of`.
  void visit(auto member) {
    for (std::size_t i = 0; i < level_count; ++i) member(std::to_string(i), levels[i]);
  }
};

}  // namespace anomlet::temporal

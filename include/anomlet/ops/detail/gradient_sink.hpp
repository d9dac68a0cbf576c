#pragma once

#include <anomlet/ops/detail/bound_formula.hpp>

// Where a lazy operation sends the gradient of its input. Each sink is used once, and takes it in one of two ways:
// `give(ctx, dy)` with a `bound_formula`, or `fill(ctx, extents, write)`, which calls `write(view, accumulate)`.
namespace anomlet::ops::detail {

/// The gradient of a tensor.
template <backend B>
struct tensor_sink {
  static constexpr bool only_multiplies = false;
  grad_ref<B> gradient;

  template <moved Bound>
  void give(training<B>& ctx, Bound&& dy) const {
    const tensor<B, 2> spare = dy.spare();
    if constexpr (is_stored<Bound>) {
      if (spare) return ctx.give(gradient, spare);
    }
    ctx.give(gradient, dy.value, spare);
  }

  void fill(training<B>& ctx, shape<2>, const auto& write) const {
    if (!gradient) return;
    const auto [sum, accumulate] = ctx.grad_buffer(gradient);
    write(sum, accumulate);
  }
};

/// The backward function of a lazy operation, which passes the gradient on. With `OnlyMultiplies`, it is happy with
/// factors; see `training::record_product`.
template <backend B, class Backward, bool OnlyMultiplies>
struct function_sink {
  static constexpr bool only_multiplies = OnlyMultiplies;
  grad_ref<B> gradient;  ///< Of any input that is on the tape. If none is, the function is not called.
  Backward backward;

  template <moved Bound>
  void give(training<B>& ctx, Bound&& dy) {
    if (gradient) backward(ctx, std::forward<Bound>(dy));
  }

  void fill(training<B>& ctx, shape<2> extents, const auto& write) {
    if (!gradient) return;
    auto dy = ctx.empty(extents);
    write(dy.writable(), false);
    backward(ctx, bind_matrix(std::move(dy), true));
  }
};

/// Gives each sink its own columns of a gradient. They may be overwritten if no other reader is left.
template <backend B, moved Bound, class... Sinks>
void give_by_columns(training<B>& ctx, Bound&& dy, const std::array<index_t, sizeof...(Sinks)>& widths,
                     std::tuple<Sinks...>& sinks) {
  const auto stored = bind_stored(ctx, std::forward<Bound>(dy));
  const tensor<B, 2>& whole = stored.source;
  index_t first = 0;
  auto width = widths.begin();
  const auto give = [&](auto& sink) {
    sink.give(ctx, bind_matrix(whole.detached_alias(shape{whole.rows(), *width}, whole.stride(), first), stored.owned));
    first += *width++;
  };
  std::apply([&](auto&... sink) { (give(sink), ...); }, sinks);
}

}  // namespace anomlet::ops::detail

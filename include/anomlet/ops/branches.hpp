#pragma once

#include <anomlet/ops/detail/delay.hpp>
#include <anomlet/ops/elementwise.hpp>
#include <anomlet/ops/history_window.hpp>
#include <tuple>

namespace anomlet::ops {

/// Runs parallel branches of a model, and returns their outputs aligned in time.
///
/// In step-by-step scoring (see `history_state`), a layer that looks two steps ahead can give its output for time t
/// only when input t + 2 arrives. Joining that output directly to another branch would mix different times. This
/// function delays each branch to match the latest. On whole sequences it only calls the branches, in order.
///
/// \code
/// const auto [near, far] = ops::abreast(ctx, [&] { return narrow(ctx, x); }, [&] { return wide(ctx, x); });
/// const auto y = ops::concatenate(ctx, std::array{near, far});
/// \endcode
///
/// \param paths One or more functions that take no arguments. Each returns a tensor `[..., time, width]`, or a
///   `std::array` of them.
/// \returns A `std::tuple` of what they return.
template <context C, std::invocable... Paths>
auto abreast(C& ctx, const Paths&... paths) {
  auto* const history = history_of(ctx);
  const index_t start = history ? history->lag : 0;
  std::array<index_t, sizeof...(Paths)> lags{};
  std::size_t next = 0;
  const auto follow = [&](const auto& path) {
    auto end = path();
    if (history) lags[next++] = std::exchange(history->lag, start);
    return end;
  };
  std::tuple<std::invoke_result_t<Paths>...> ends{follow(paths)...};
  if constexpr (!C::is_training) {
    next = 0;
    const index_t latest = std::ranges::max(lags);
    if (history) std::apply([&](auto&... each) { (detail::delay(ctx, each, lags[next++], latest), ...); }, ends);
  }
  return ends;
}

namespace lazy {

/// The lazy form of `ops::residual`. `path` may return a `deferred`.
template <backend B, std::size_t Rank, pass<B> C, std::invocable Path>
auto residual(C& ctx, const tensor<B, Rank>& x, const Path& path) {
  auto [change, same] = abreast(ctx, path, [&] { return x; });
  return add(ctx, std::move(same), std::move(change));
}

}  // namespace lazy

/// Computes `x + path()`, a residual connection. In step-by-step scoring it delays `x` to match a path that looks
/// ahead; see `abreast`.
///
/// \code
/// const auto y = ops::residual(ctx, x, [&] { return convolution(ctx, x); });
/// \endcode
///
/// \param x `[..., time, width]`.
/// \param path Takes no arguments and returns the shape of `x`, as a tensor or a `lazy::deferred`. Its result may be
/// overwritten if it is the last handle. \returns The shape of `x`.
template <backend B, std::size_t Rank>
tensor<B, Rank> residual(pass<B> auto& ctx, const tensor<B, Rank>& x, const std::invocable auto& path) {
  return lazy::evaluate(ctx, lazy::residual(ctx, x, path));
}

}  // namespace anomlet::ops

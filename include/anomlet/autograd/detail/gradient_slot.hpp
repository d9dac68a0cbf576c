#pragma once

#include <anomlet/autograd/workspace.hpp>
#include <optional>
#include <variant>

namespace anomlet::detail {

template <backend B>
inline constexpr bool has_own_factor = !std::same_as<factor_t<B>, typename B::scalar>;

/// A gradient that one product has written as factors, for others to read. See `training::record_product`.
template <backend B>
struct rounded_gradient {
  bool wanted = false;
  tensor<B, 2, factor_t<B>> factors;
};

/// The gradient of one tensor, as the matrix of its rows and columns.
template <backend B>
struct gradient_slot {
  shape<2> extents;
  tensor<B, 2> sum;    ///< Empty until something is added to it.
  bool spent = false;  ///< The backward function that takes this gradient has already had its turn.

  std::conditional_t<has_own_factor<B>, rounded_gradient<B>, std::monostate> rounded{};

  // The gradient of a reshape or a slice goes straight to that of the tensor whose memory it shares.
  gradient_slot* base = nullptr;
  std::optional<std::array<index_t, 2>> corner{};  ///< Of a slice: its first row and column in `base`.

  /// The slot at the end of the chain of bases.
  [[nodiscard]] const gradient_slot* root() const { return base ? base->root() : this; }

  /// The memory of the gradient, and whether it is set already; see `training::grad_buffer`.
  [[gnu::noinline]] std::pair<view<typename B::scalar>, bool> memory(workspace<B>& ctx, const tensor<B, 2>& spare) {
    if constexpr (has_own_factor<B>) {  // parts of a gradient are added as scalars
      if (const auto first = std::exchange(rounded.factors, {}))
        sum = ctx.evaluate(extents, formula::each(first.values()));
    }
    if (sum) return {sum.writable(), true};
    const auto [rows, cols] = extents.extents;
    if (corner) return {base->zeroed_memory(ctx).row_range((*corner)[0], rows).column_range((*corner)[1], cols), true};
    if (base) {
      const shape<2> whole = base->extents;
      if (whole == extents) return base->memory(ctx, spare);
      const bool fits = spare && spare.contiguous();
      const auto [all, is_set] = base->memory(ctx, fits ? spare.detached_alias(whole, whole[1]) : tensor<B, 2>{});
      // Rows with gaps cannot change their length. Those are never new, so nothing is left unset.
      if (all.stride == all.cols || all.rows <= 1) return {{all.data, rows, cols, cols}, is_set};
    }
    sum = spare ? spare.detached() : ctx.empty(extents);
    return {sum.writable(), false};
  }

  [[gnu::noinline]] view<typename B::scalar> zeroed_memory(workspace<B>& ctx) {
    const auto [all, is_set] = memory(ctx, {});
    if (!is_set) assign(ctx.device(), all, 0);
    return all;
  }

  /// Adds `part` to the gradient, which may take over its memory.
  [[gnu::noinline]] void add(workspace<B>& ctx, const tensor<B, 2>& part) {
    const auto [all, is_set] = memory(ctx, part);
    if (is_set || all.data != part.data())
      ctx.device().for_each(all.rows, all.cols, formula::write(all, each(part), is_set));
  }
};

}  // namespace anomlet::detail

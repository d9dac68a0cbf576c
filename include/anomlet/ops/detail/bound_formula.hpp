#pragma once

#include <anomlet/autograd/custom_op.hpp>
#include <array>
#include <tuple>

// What lazy operations pass along: their output in the forward pass, and a gradient in the backward pass.
namespace anomlet::ops::detail {

/// The type of a `T&&` parameter that was given an rvalue. Chains are large, so each is moved once, not at each call.
template <class T>
concept moved = !std::is_reference_v<T>;

/// Two tensors, or groups of them, that are only kept alive. It is quicker to compile than a `std::tuple`.
template <class First, class Second>
struct kept_pair {
  First first;
  Second second;
};
struct nothing_kept {};

/// A formula over a matrix, with the tensors that it reads, so that their memory lasts until it has been evaluated.
template <backend B, formula::expression F, class Held = nothing_kept, class Element = typename B::scalar>
struct bound_formula {
  using element = Element;
  F value;
  shape<2> extents;
  tensor<B, 2, Element> source;  ///< A matrix of these extents that `value` reads element by element, if any.
  bool owned = false;  ///< Whether `source` may be overwritten even if it has other handles, as a gradient may.
  Held held{};

  /// Binds `next`, a formula of `value` that also reads `more`. This object's tensors move into the result.
  template <formula::expression Next, class More = nothing_kept>
  auto then(const Next& next, More more = {}) {
    return bound_formula<B, Next, kept_pair<Held, More>, Element>{
        next, extents, std::move(source), owned, {std::move(held), std::move(more)}};
  }

  /// A copy for a reader that is not the last, and so may not overwrite `source`.
  [[nodiscard]] bound_formula shared() const { return {value, extents, source, false, held}; }

  /// `source` if it holds scalars and may be overwritten, and otherwise an empty tensor.
  [[nodiscard]] tensor<B, 2> spare() const {
    if constexpr (std::same_as<Element, typename B::scalar>) {
      if (owned || source.unique()) return source;
    }
    return {};
  }
};

/// Binds the formula that reads a matrix.
template <backend B, class Element>
auto bind_matrix(tensor<B, 2, Element> x, bool owned = false) {
  x.gradient = {};
  x.version = 0;
  const auto elements = formula::each(x.values());
  const shape<2> extents = x.shape();
  return bound_formula<B, formula::elements<Element>, nothing_kept, Element>{elements, extents, std::move(x), owned};
}

/// Binds a formula that gives all of row i the number `by_row[i]`, for a `by_row` of any shape.
template <backend B>
auto bind_per_row(training<B>& ctx, const tensor<B, 2>& by_row, shape<2> extents) {
  auto flat = ctx.reshaped(by_row, shape{1, by_row.size()});
  const auto numbers = formula::per_row(flat.data());
  return bound_formula<B, formula::row_values<typename B::scalar>, tensor<B, 2>>{
      numbers, extents, {}, false, std::move(flat)};
}

/// Whether a `bound_formula` is just its `source`, so that there is nothing to compute.
template <class Bound>
inline constexpr bool is_stored = false;
template <class B, class Element>
inline constexpr bool is_stored<bound_formula<B, formula::elements<Element>, nothing_kept, Element>> = true;

/// Several `bound_formula`s of equally many rows, side by side.
template <class Scalar, class... Bands>
struct column_bands {
  using element = Scalar;
  shape<2> extents;
  std::tuple<Bands...> bands;
};

/// Calls `visit(first_col, band)` with each `bound_formula` of a matrix.
template <backend B, class F, class Held, class Element>
void for_each_band(const bound_formula<B, F, Held, Element>& whole, const auto& visit) {
  visit(0, whole);
}
template <class... Types>
void for_each_band(const column_bands<Types...>& matrix, const auto& visit) {
  index_t next = 0;
  std::apply([&](const auto&... band) { (visit(std::exchange(next, next + band.extents[1]), band), ...); },
             matrix.bands);
}

/// Evaluates a `bound_formula` or `column_bands`, in place if it can, and lets go of what that read.
template <class Element, backend B, moved Matrix>
tensor<B, 2, Element> store(workspace<B>& ctx, Matrix&& matrix) {
  constexpr bool is_scalar = std::same_as<Element, typename B::scalar>;
  if constexpr (is_stored<Matrix> && std::same_as<Element, typename Matrix::element>) {
    return std::move(matrix.source);
  } else {
    const Matrix last_use = std::forward<Matrix>(matrix);
    tensor<B, 2, Element> out;
    if constexpr (is_scalar && requires { last_use.spare(); }) out = last_use.spare();
    if (!out || !ctx.can_reuse(out)) out = ctx.template empty_of<Element>(last_use.extents);
    for_each_band(last_use, [&](index_t first, const auto& band) {
      const auto [rows, cols] = band.extents.extents;
      ctx.device().for_each(rows, cols, formula::write(out.writable().column_range(first, cols), band.value));
    });
    return out;
  }
}

/// Evaluates a gradient, and binds the result. That may be overwritten, unless it is memory which others still read.
template <backend B, moved Bound>
auto bind_stored(workspace<B>& ctx, Bound&& dy) {
  const bool owned = !is_stored<Bound> || static_cast<bool>(dy.spare());
  return bind_matrix(store<typename B::scalar>(ctx, std::forward<Bound>(dy)), owned);
}

}  // namespace anomlet::ops::detail

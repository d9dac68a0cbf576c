#pragma once

#include <anomlet/mil/bags.hpp>
#include <anomlet/ops/reduce.hpp>

namespace anomlet::mil {

/// Gives the [bags, time] values that snippets are ranked by.
template <class K, class C>
concept ranking_key = requires(const K key, C& ctx, const scored<typename C::backend_type>& snippets) {
  { key(ctx, snippets) } -> std::same_as<tensor<typename C::backend_type, 2>>;
};

struct by_score {
  template <backend B>
  tensor<B, 2> operator()(pass<B> auto&, const scored<B>& snippets) const {
    return snippets.scores;
  }
};

/// The Euclidean norm of a snippet's feature, averaged over its crops.
struct by_magnitude {
  template <backend B>
  tensor<B, 2> operator()(pass<B> auto& ctx, const scored<B>& snippets) const {
    return ops::mean<1>(ctx, ops::norm(ctx, snippets.features));
  }
};

/// Gives k for a bag's length. It runs on the device, so it is `constexpr`; it must not fall as the length grows.
template <class K>
concept count_rule = std::is_trivially_copyable_v<K> && requires(const K rule, index_t length) {
  { rule(length) } -> std::convertible_to<index_t>;
};

struct fixed {
  index_t k = 1;
  constexpr index_t operator()(index_t) const { return k; }
};

/// k = length / divisor + offset, rounded down.
struct from_length {
  index_t divisor = 16;
  index_t offset = 1;
  constexpr index_t operator()(index_t length) const { return divisor > 0 ? length / divisor + offset : 0; }
};

}  // namespace anomlet::mil

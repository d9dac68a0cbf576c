#pragma once

#include <anomlet/mil/bags.hpp>
#include <anomlet/mil/detail/crops.hpp>
#include <anomlet/ops/ragged.hpp>
#include <anomlet/ops/reduce.hpp>

namespace anomlet::mil {

/// The indices of some snippets in each bag. Bags may have different numbers of them, up to k.
template <backend B>
struct selection {
  positions<B, 2> places;  ///< `[bags, k]`, indices along time. From a bag's count on, they are -1.
  positions<B, 1> counts;  ///< `[bags]`, how many places each bag has.

  /// Averages values that are already gathered at the places, ignoring those beyond each bag's count.
  /// \param picked `[bags, k]`.
  /// \returns `[bags]`; 0 for a bag with no places.
  tensor<B, 1> mean(pass<B> auto& ctx, const tensor<B, 2>& picked) const {
    return ops::divide_by_length(ctx, ops::sum<1>(ctx, ops::mask_padding(ctx, picked, counts)), counts);
  }

  /// Gathers `x` at each bag's places, and averages over them.
  /// \param x `[bags, time]`, or `[bags, ..., time, width]`.
  /// \returns `[bags]`, or `[bags, ..., width]`.
  template <std::size_t Rank>
  tensor<B, Rank - 1> mean_at(pass<B> auto& ctx, const tensor<B, Rank>& x) const {
    return ops::gather_mean(ctx, x, places, counts);
  }
};

/// Snippets that are selected in each crop of each bag separately; see `top_k::pick_by_crop`.
template <backend B>
struct crop_selection {
  selection<B> by_crop;  ///< It has `bags * crops` rows.

  /// Averages `x` over each crop's places, and then over the crops.
  /// \param x `[bags, crops, time, width]`.
  /// \returns `[bags, width]`.
  tensor<B, 2> mean_at(pass<B> auto& ctx, const tensor<B, 4>& x) const {
    const auto means =
        by_crop.mean_at(ctx, ops::reshape(ctx, x, shape{x.extent(0) * x.extent(1), x.extent(2), x.extent(3)}));
    return detail::mean_over_crops(ctx, ops::reshape(ctx, means, x.shape().without(2)));
  }
};

/// A selection together with the snippets that it was made from. The top-k losses take it.
template <backend B>
struct selected : selection<B> {
  scored<B> all;  ///< Every snippet, selected or not.

  /// The selected snippets' scores, `[bags, k]`, with zeros beyond a bag's count.
  tensor<B, 2> scores(pass<B> auto& ctx) const { return ops::gather(ctx, all.scores, this->places); }
  /// The selected snippets' features, `[bags, crops, k, width]`, with zeros beyond a bag's count.
  tensor<B, 4> features(pass<B> auto& ctx) const { return ops::gather(ctx, all.features, this->places); }
};

/// Selects the snippets that stand for each bag, under a context of type `C`.
///
/// Required: `selected<B> operator()(C& ctx, const scored<B>& snippets, const positions<B, 1>& lengths) const`.
/// `lengths` is empty unless bags are padded; see `batch::lengths`.
///
/// `top_k` models it.
template <class S, class C>
concept selector = requires(const S select, C& ctx, const scored<typename C::backend_type>& snippets,
                            const positions<typename C::backend_type, 1>& lengths) {
  { select(ctx, snippets, lengths) } -> std::same_as<selected<typename C::backend_type>>;
};

}  // namespace anomlet::mil

#pragma once

#include <anomlet/mil/bags.hpp>
#include <anomlet/ops/ragged.hpp>
#include <anomlet/ops/reduce.hpp>

namespace anomlet::mil {

/// Some places in each bag.
template <backend B>
struct selection {
  positions<B, 2> places;  // [bags, k], best first; -1 from a bag's count on
  positions<B, 1> counts;  // [bags]

  /// The mean of picked[bags, k] over each bag's own count.
  tensor<B, 1> mean(pass<B> auto& ctx, const tensor<B, 2>& picked) const {
    return ops::divide_by_length(ctx, ops::sum<1>(ctx, ops::mask_padding(ctx, picked, counts)), counts);
  }

  /// The mean of x[bags, ..., time, width] over each bag's places, as [bags, ..., width].
  template <std::size_t Rank>
  tensor<B, Rank - 1> mean_at(pass<B> auto& ctx, const tensor<B, Rank>& x) const {
    if constexpr (Rank == 2) {
      return mean(ctx, ops::gather(ctx, x, places));
    } else {
      return ops::divide_by_length(ctx, ops::sum<Rank - 2>(ctx, ops::gather(ctx, x, places)), counts);
    }
  }
};

/// Places chosen in each crop of each bag separately.
template <backend B>
struct crop_selection {
  selection<B> by_crop;

  /// The mean of x[bags, crops, time, width] over the places and the crops, as [bags, width].
  tensor<B, 2> mean_at(pass<B> auto& ctx, const tensor<B, 4>& x) const {
    const auto means =
        by_crop.mean_at(ctx, ops::reshape(ctx, x, shape{x.extent(0) * x.extent(1), x.extent(2), x.extent(3)}));
    return ops::mean<1>(ctx, ops::reshape(ctx, means, x.shape().without(2)));
  }
};

/// Snippets with some of them chosen: what the top-k losses take.
template <backend B>
struct selected : selection<B> {
  scored<B> all;

  /// [bags, k], zero past a bag's count
  tensor<B, 2> scores(pass<B> auto& ctx) const { return ops::gather(ctx, all.scores, this->places); }
  /// [bags, crops, k, width], zero past a bag's count
  tensor<B, 4> features(pass<B> auto& ctx) const { return ops::gather(ctx, all.features, this->places); }
};

/// Chooses snippets in each bag, given the bags' lengths.
template <class S, class C>
concept selector = requires(const S select, C& ctx, const scored<typename C::backend_type>& snippets,
                            const positions<typename C::backend_type, 1>& lengths) {
  { select(ctx, snippets, lengths) } -> std::same_as<selected<typename C::backend_type>>;
};

}  // namespace anomlet::mil

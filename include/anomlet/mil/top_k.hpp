#pragma once

#include <anomlet/mil/keys.hpp>
#include <anomlet/mil/selection.hpp>
#include <limits>

namespace anomlet::mil {

namespace detail {

/// Cuts each bag's picks down to the count that its own length gives.
template <count_rule Count>
struct trim_picks {
  view<position_t> places;
  position_t* counts;
  const position_t* lengths;
  index_t padded_length;
  Count rule;

  ANOMLET_KERNEL void operator()(const auto& at) const {
    const index_t wanted = rule(lengths ? lengths[at.row] : padded_length);
    position_t count = 0;
    for (index_t j = 0; j < places.cols; ++j) {
      if (j > 0 && j >= wanted) places[at.row][j] = -1;
      count += places[at.row][j] >= 0 ? 1 : 0;
    }
    counts[at.row] = count;
  }
};

}  // namespace detail

/// Selects the k snippets of each bag that rank highest by a key.
///
/// Ties go to the earlier snippet, and NaN ranks first. A bag gives at least one snippet, and all of them if it has
/// fewer than k. In training, each snippet first drops to the bottom rank with probability `candidate_dropout`.
template <class Key = by_score, count_rule Count = fixed>
struct top_k {
  Key by{};
  Count k{};
  double candidate_dropout = 0;

  template <backend B, pass<B> C>
    requires ranking_key<Key, C>
  selected<B> operator()(C& ctx, const scored<B>& snippets, const positions<B, 1>& lengths = {}) const {
    // No gradient passes through a ranking, so the key needs no tape.
    return {pick(ctx, by(ctx, scored<B>{snippets.features.detached(), snippets.scores.detached()}), lengths), snippets};
  }

  /// Ranks the times of each crop of keys[bags, crops, time].
  template <backend B>
  crop_selection<B> pick_by_crop(pass<B> auto& ctx, const tensor<B, 3>& keys) const {
    return {pick(ctx, keys.matrix())};
  }

  /// Ranks each row of any keys[bags, candidates]: the candidates may be times, memory slots or anything else.
  template <backend B, pass<B> C>
  selection<B> pick(C& ctx, tensor<B, 2> keys, const positions<B, 1>& lengths = {}) const {
    const index_t bags = keys.rows();
    const index_t wanted = k(keys.cols());
    require(keys.size() > 0, "top_k: the keys ", keys.shape(), " are empty");
    require(wanted > 0, "top_k: k is ", wanted, " for length ", keys.cols(), "; it must be at least 1");
    require(!lengths || lengths.size() == bags, "top_k: ", lengths.size(), " lengths given for ", bags, " bags");
    require(candidate_dropout >= 0 && candidate_dropout < 1, "top_k: the candidate dropout is ", candidate_dropout,
            "; it must be at least 0 and below 1");
    if constexpr (C::is_training) {
      if (candidate_dropout > 0) {
        keys = ctx.evaluate(
            keys.shape(), where(ctx.noise() < candidate_dropout, -std::numeric_limits<double>::infinity(), each(keys)));
      }
    }
    selection<B> chosen{ctx.template empty<position_t>(shape{bags, std::min(wanted, keys.cols())}),
                        ctx.template empty<position_t>(shape{bags})};
    ctx.device().top_k(keys.values(), lengths.data(), chosen.places.writable());
    ctx.device().for_each(bags, 1,
                          detail::trim_picks<Count>{chosen.places.writable(), chosen.counts.writable().data,
                                                    lengths.data(), keys.cols(), k});
    return chosen;
  }
};

template <class Key, count_rule Count>
top_k(Key, Count, double = 0) -> top_k<Key, Count>;

/// The mean of the k largest entries of the last axis, be that time or slots. `lengths` has one entry a row.
template <count_rule Count, backend B, std::size_t Rank>
  requires(Rank > 0)
tensor<B, Rank - 1> top_mean(pass<B> auto& ctx, const tensor<B, Rank>& x, Count k,
                             const positions<B, 1>& lengths = {}) {
  const auto rows = ops::reshape(ctx, x, shape{x.rows(), x.cols()});
  const auto best = top_k<by_score, Count>{.k = k}.pick(ctx, rows, lengths);
  return ops::reshape(ctx, best.mean_at(ctx, rows), x.shape().without(Rank - 1));
}

}  // namespace anomlet::mil

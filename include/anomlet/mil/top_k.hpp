#pragma once

#include <anomlet/mil/detail/selection_kernels.hpp>
#include <anomlet/mil/keys.hpp>
#include <anomlet/mil/selection.hpp>
#include <limits>

namespace anomlet::mil {

namespace detail {

/// The places of the `wanted` best keys of each bag, or of all its keys if it has fewer.
template <backend B>
positions<B, 2> best_places(workspace<B>& ctx, const tensor<B, 2>& keys, const positions<B, 1>& lengths,
                            index_t wanted) {
  require(keys.size() > 0, "top_k: the keys ", keys.shape(), " are empty");
  require(wanted > 0, "top_k: k is ", wanted, " for length ", keys.cols(), "; it must be at least 1");
  require(!lengths || lengths.size() == keys.rows(), "top_k: ", lengths.size(), " lengths given for ", keys.rows(),
          " bags");
  auto places = ctx.template empty<position_t>(shape{keys.rows(), std::min(wanted, keys.cols())});
  ctx.device().top_k(keys.values(), lengths.data(), places.writable());
  return places;
}

}  // namespace detail

/// Selects the k snippets of each bag that rank highest by a key, like `torch.topk` along time.
///
/// Ties go to the earlier snippet, and NaN ranks first. A bag gives at least one snippet, and all of them if it has
/// fewer than k. No gradient passes through the ranking, but it does pass to the values that are gathered at the
/// selected places.
///
/// \tparam Key A `ranking_key`.
/// \tparam Count Gives k from a bag's length.
///
/// \code
/// const mil::top_k select{mil::by_magnitude{}, mil::fixed{3}};
/// const mil::selected<B> top = select(ctx, mil::scored<B>{features, scores});
/// const auto loss = losses::top_k_bce(ctx, top, labels);
/// \endcode
template <class Key = by_score, count_rule Count = fixed>
struct top_k {
  Key by{};   ///< What snippets are ranked by.
  Count k{};  ///< How many are selected.

  /// In training, the probability that a snippet is moved to the bottom rank before selecting, as in RTFM's released
  /// code. It must be at least 0 and below 1.
  double candidate_dropout = 0;

  /// Selects snippets in each bag.
  /// \param snippets The features and scores to select from.
  /// \param lengths `[bags]`, the true lengths of padded bags, or empty.
  /// \throws error as `pick` does.
  template <backend B, pass<B> C>
    requires ranking_key<Key, C>
  selected<B> operator()(C& ctx, const scored<B>& snippets, const positions<B, 1>& lengths = {}) const {
    // No gradient passes through a ranking, so the key needs no tape.
    return {pick(ctx, by(ctx, scored<B>{snippets.features.detached(), snippets.scores.detached()}), lengths), snippets};
  }

  /// Selects in each crop separately, by keys that are given in place of `by`.
  /// \param keys `[bags, crops, time]`.
  template <backend B>
  crop_selection<B> pick_by_crop(pass<B> auto& ctx, const tensor<B, 3>& keys) const {
    return {pick(ctx, keys.matrix())};
  }

  /// Selects by keys that are given in place of `by`. The candidates may be snippets, memory slots or anything else.
  /// \param keys `[bags, candidates]`.
  /// \param lengths `[bags]`, how many candidates of each bag are real, or empty if all are.
  /// \returns A selection whose `places` are `[bags, min(k(candidates), candidates)]`, best first.
  /// \throws error if `keys` is empty, k is below 1, `lengths` has another size, or the candidate dropout is out of
  /// range.
  template <backend B, pass<B> C>
  selection<B> pick(C& ctx, tensor<B, 2> keys, const positions<B, 1>& lengths = {}) const {
    const index_t bags = keys.rows();
    require(candidate_dropout >= 0 && candidate_dropout < 1, "top_k: the candidate dropout is ", candidate_dropout,
            "; it must be at least 0 and below 1");
    if constexpr (C::is_training) {
      if (candidate_dropout > 0) {
        keys = ctx.evaluate(
            keys.shape(), where(ctx.noise() < candidate_dropout, -std::numeric_limits<double>::infinity(), each(keys)));
      }
    }
    selection<B> chosen{detail::best_places(ctx, keys, lengths, k(keys.cols())),
                        ctx.template empty<position_t>(shape{bags})};
    ctx.device().for_each(bags, 1,
                          detail::trim_picks<Count>{chosen.places.writable(), chosen.counts.writable().data,
                                                    lengths.data(), keys.cols(), k});
    return chosen;
  }
};

/// Deduces the policies from `top_k{key, count, candidate_dropout}`.
template <class Key, count_rule Count>
top_k(Key, Count, double = 0) -> top_k<Key, Count>;

/// The mean of the k largest values along the last axis: `x.topk(k).values.mean(-1)` in PyTorch.
///
/// \param x `[..., n]`, such as scores over time, or activations over memory slots.
/// \param k Gives the count from `n`, or from each row's length. A row with fewer values uses all of them.
/// \param lengths The true length of each row of `x`, or empty.
/// \returns `[...]`.
/// \throws error as `top_k::pick` does.
///
/// \code
/// const auto loss = losses::bce(ctx, mil::top_mean(ctx, scores, mil::fixed{3}), labels);
/// \endcode
template <count_rule Count, backend B, std::size_t Rank>
  requires(Rank > 0)
tensor<B, Rank - 1> top_mean(pass<B> auto& ctx, const tensor<B, Rank>& x, Count k,
                             const positions<B, 1>& lengths = {}) {
  const auto rows = ops::reshape(ctx, x, shape{x.rows(), x.cols()});
  const shape extents = x.shape().without(Rank - 1);
  const top_k<by_score, Count> select{.k = k};
  if (lengths) return ops::reshape(ctx, select.pick(ctx, rows, lengths).mean_at(ctx, rows), extents);
  return ops::reshape(ctx, ops::gather_mean(ctx, rows, detail::best_places(ctx, rows, lengths, k(rows.cols()))),
                      extents);
}

}  // namespace anomlet::mil

#pragma once

#include <anomlet/losses/cross_entropy.hpp>
#include <anomlet/losses/margins.hpp>
#include <anomlet/losses/terms.hpp>
#include <anomlet/memory/banks.hpp>

namespace anomlet::losses {

/// UR-DMU's dual memory loss, which teaches each bank to match its own class.
///
/// The matches are first averaged over crops. The loss is then the sum of two binary cross-entropies for each bank:
/// - Normal bank: every snippet of a normal bag should match it (target 1), and the mean of an abnormal bag's k lowest
///   matches should be 0.
/// - Abnormal bank: no snippet of a normal bag should match it (target 0), and the mean of an abnormal bag's k highest
///   matches should be 1.
///
/// Banks that are read by `memory::softmax_read` cannot reach these targets.
///
/// \param match What `memory::banks::match` returned.
/// \param labels How many of the bags are normal and abnormal.
/// \param k Gives the count from the length of a bag.
/// \throws error unless there are bags of both classes.
template <backend B, memory::bank_choice Kind, mil::count_rule Count>
tensor<B, 0> memory_match(pass<B> auto& ctx, const memory::matches<B, Kind>& match, mil::classes labels, Count k) {
  labels.require_both("memory_match");
  const auto top_should_be_one = [&](const tensor<B, 2>& values) {
    return bce(ctx, mil::top_mean(ctx, values, k), {0, labels.abnormal});
  };
  terms<B> sum;
  const auto add = [&](const tensor<B, 0>& part) { sum.add({.name = {}, .value = part}); };
  if constexpr (Kind::normal) {
    const auto normal = mil::detail::mean_over_crops(ctx, match.normal);
    add(bce(ctx, labels.normal_part(ctx, normal), {0, labels.normal}));
    add(top_should_be_one(ops::scale(ctx, labels.abnormal_part(ctx, normal), -1, 1)));
  }
  if constexpr (Kind::abnormal) {
    const auto abnormal = mil::detail::mean_over_crops(ctx, match.abnormal);
    add(bce(ctx, labels.normal_part(ctx, abnormal), {labels.normal, 0}));
    add(top_should_be_one(labels.abnormal_part(ctx, abnormal)));
  }
  return sum.total(ctx);
}

/// UR-DMU's triplet loss, which separates the normal and the abnormal snippets of abnormal bags.
///
/// It is `triplet` on unit vectors, each the direction of the mean of some selected features. The anchor comes from a
/// normal bag's most normal snippets. The abnormal bag that is paired with it gives the positive from its most normal
/// snippets, and the negative from its most abnormal ones.
///
/// \param features `[bags, crops, time, width]`.
/// \param most_normal The snippets that best match the normal bank, from `mil::top_k::pick_by_crop`.
/// \param most_abnormal Those that best match the abnormal bank.
/// \param labels How many of the bags are normal and abnormal.
/// \param margin How much further from the anchor the negative should be than the positive.
/// \throws error unless there are as many normal as abnormal bags.
template <backend B>
tensor<B, 0> memory_triplet(pass<B> auto& ctx, const tensor<B, 4>& features, const mil::crop_selection<B>& most_normal,
                            const mil::crop_selection<B>& most_abnormal, mil::classes labels, double margin = 1) {
  const auto direction = [&](const mil::crop_selection<B>& selection) {
    return ops::normalise(ctx, selection.mean_at(ctx, features));
  };
  const auto normal_direction = direction(most_normal);
  const auto negative = labels.abnormal_part(ctx, direction(most_abnormal));
  const auto anchor = labels.normal_part(ctx, normal_direction);
  return triplet(ctx, anchor, labels.abnormal_part(ctx, normal_direction), negative, margin);
}

}  // namespace anomlet::losses

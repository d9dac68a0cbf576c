#pragma once

#include <anomlet/losses/cross_entropy.hpp>
#include <anomlet/losses/margins.hpp>
#include <anomlet/memory/banks.hpp>

namespace anomlet::losses {

/// The sum of two cross-entropies for each bank, on matches averaged over crops. Every snippet of a normal bag should
/// match the normal bank and not the abnormal one. An abnormal bag's top k should match the abnormal bank, and its k
/// worst matches miss the normal one.
template <backend B, memory::bank_choice Kind, mil::count_rule Count>
tensor<B, 0> memory_match(pass<B> auto& ctx, const memory::matches<B, Kind>& match, mil::classes labels, Count k) {
  labels.require_both("memory_match");
  const auto top_should_be_one = [&](const tensor<B, 2>& values) {
    return bce(ctx, mil::top_mean(ctx, values, k), {0, labels.abnormal});
  };
  auto sum = ctx.evaluate(shape<0>{}, 0);
  const auto add = [&](const tensor<B, 0>& part) { sum = ops::add(ctx, sum, part); };
  if constexpr (Kind::normal) {
    const auto normal = ops::mean<1>(ctx, match.normal);
    add(bce(ctx, labels.normal_part(ctx, normal), {0, labels.normal}));
    add(top_should_be_one(ops::scale(ctx, labels.abnormal_part(ctx, normal), -1, 1)));
  }
  if constexpr (Kind::abnormal) {
    const auto abnormal = ops::mean<1>(ctx, match.abnormal);
    add(bce(ctx, labels.normal_part(ctx, abnormal), {labels.normal, 0}));
    add(top_should_be_one(labels.abnormal_part(ctx, abnormal)));
  }
  return sum;
}

/// The triplet loss on unit vectors, each the mean of a bag's selected features[bags, crops, time, width]. The anchor
/// is a normal bag's most normal snippets; an abnormal bag gives its most normal ones as the positive, and its most
/// abnormal ones as the negative.
template <backend B>
tensor<B, 0> memory_triplet(pass<B> auto& ctx, const tensor<B, 4>& features, const mil::crop_selection<B>& most_normal,
                            const mil::crop_selection<B>& most_abnormal, mil::classes labels, double margin = 1) {
  const auto direction = [&](const mil::crop_selection<B>& of) {
    return ops::normalise(ctx, of.mean_at(ctx, features));
  };
  const auto usual = direction(most_normal);
  const auto negative = labels.abnormal_part(ctx, direction(most_abnormal));
  const auto anchor = labels.normal_part(ctx, usual);
  return triplet(ctx, anchor, labels.abnormal_part(ctx, usual), negative, margin);
}

}  // namespace anomlet::losses

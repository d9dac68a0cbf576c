#pragma once

#include <anomlet/ops/layout.hpp>

/// Multiple-instance learning: only whole bags (videos) have labels, and the model scores their instances (snippets).
namespace anomlet::mil {

/// The labels of a batch: its normal bags come first, then its abnormal ones.
struct classes {
  index_t normal = 0;
  index_t abnormal = 0;

  /// The entries of x[bags, ...] for the normal bags.
  template <backend B, std::size_t Rank>
  tensor<B, Rank> normal_part(pass<B> auto& ctx, const tensor<B, Rank>& x) const {
    check(x.extent(0));
    return ops::slice<0>(ctx, x, 0, normal);
  }

  template <backend B, std::size_t Rank>
  tensor<B, Rank> abnormal_part(pass<B> auto& ctx, const tensor<B, Rank>& x) const {
    check(x.extent(0));
    return ops::slice<0>(ctx, x, normal, abnormal);
  }

  template <backend B>
  [[nodiscard]] positions<B, 1> abnormal_part(const positions<B, 1>& lengths) const {
    if (!lengths) return {};
    check(lengths.size());
    return lengths.detached_alias(shape{abnormal}, abnormal, normal);
  }

  /// Puts the two parts together again.
  template <backend B, std::size_t Rank>
  static tensor<B, Rank> join(pass<B> auto& ctx, const tensor<B, Rank>& normal_bags,
                              const tensor<B, Rank>& abnormal_bags) {
    const auto joined =
        ops::concatenate(ctx, std::array{ops::flatten(ctx, normal_bags), ops::flatten(ctx, abnormal_bags)});
    return ops::reshape(ctx, joined, normal_bags.shape().with(0, normal_bags.extent(0) + abnormal_bags.extent(0)));
  }

  void check(index_t bags) const {
    require(normal >= 0 && abnormal >= 0 && normal + abnormal == bags, "the labels are for ", normal, " normal and ",
            abnormal, " abnormal bags, but there are ", bags, " bags");
  }
  void require_both(const char* who) const {
    require(normal > 0 && abnormal > 0, who, ": it needs both classes, but got ", normal, " normal and ", abnormal,
            " abnormal bags");
  }
};

template <backend B>
struct batch {
  tensor<B, 4> features;  // [bags, crops, time, width]
  classes labels;
  positions<B, 1> lengths{};  // the times each bag really has; empty if none is padded
};

/// What a model makes of each snippet.
template <backend B>
struct scored {
  tensor<B, 4> features;  // [bags, crops, time, width]
  tensor<B, 2> scores;    // [bags, time]
};

/// Checks and uploads the lengths of bags that are padded to `padded_length`.
template <context C>
auto lengths(C& ctx, std::span<const position_t> values, index_t padded_length) {
  for (std::size_t bag = 0; bag < values.size(); ++bag) {
    require(values[bag] >= 1 && values[bag] <= padded_length, "bag ", bag, " has length ", values[bag],
            "; it must be from 1 to ", padded_length);
  }
  return ctx.template upload<position_t>(values, shape{values.size()});
}

}  // namespace anomlet::mil

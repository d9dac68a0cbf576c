#pragma once

#include <anomlet/memory/unit.hpp>

namespace anomlet::memory {

template <class K>
concept bank_choice = std::same_as<decltype(K::normal), const bool> &&
                      std::same_as<decltype(K::abnormal), const bool> && (K::normal || K::abnormal);

template <bool Normal, bool Abnormal>
struct with_banks {
  static constexpr bool normal = Normal;
  static constexpr bool abnormal = Abnormal;
};
using dual = with_banks<true, true>;
using normal_only = with_banks<true, false>;
using abnormal_only = with_banks<false, true>;

/// How much each snippet looks like each class, as [bags, crops, time]. With one bank, each is one minus the other.
template <backend B, bank_choice Kind>
struct matches {
  tensor<B, 3> normal;
  tensor<B, 3> abnormal;
};

/// A memory of normal snippets, one of abnormal snippets, or both, for features[bags, crops, time, width].
template <backend B, bank_choice Kind = dual, read_policy<B> Read = sigmoid_read>
struct banks {
  static constexpr std::size_t count = Kind::normal && Kind::abnormal ? 2 : 1;
  /// The normal bank's is at the front and the abnormal bank's at the back; with one bank they are the same.
  using recalls = std::array<nn::factored<B, 4>, count>;
  std::vector<unit<B, Read>> units;

  banks(nn::initialiser& init, index_t slots, index_t width) {
    while (units.size() < count) units.emplace_back(init, slots, width);
  }

  recalls operator()(pass<B> auto& ctx, const tensor<B, 4>& x) const {
    recalls recalled;
    for (std::size_t i = 0; i < count; ++i) recalled[i] = units[i](ctx, x);
    return recalled;
  }

  matches<B, Kind> match(pass<B> auto& ctx, const recalls& recalled) const {
    const auto of = [&](std::size_t i) { return units[i].match(ctx, recalled[i]); };
    const auto first = of(0);
    if constexpr (count == 2) return {first, of(1)};
    const auto opposite = ops::scale(ctx, first, -1, 1);
    return Kind::normal ? matches<B, Kind>{first, opposite} : matches<B, Kind>{opposite, first};
  }

  static constexpr const char* name_of(std::size_t bank) { return bank == 0 && Kind::normal ? "normal" : "abnormal"; }

  void visit(auto member) {
    for (std::size_t i = 0; i < count; ++i) member(name_of(i), units[i]);
  }
};

}  // namespace anomlet::memory

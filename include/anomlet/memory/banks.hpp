#pragma once

#include <anomlet/memory/unit.hpp>

namespace anomlet::memory {

/// Says which classes have a memory bank.
///
/// Required: `static constexpr bool normal` and `static constexpr bool abnormal`, of which at least one is true.
///
/// `dual`, `normal_only` and `abnormal_only` model it.
template <class K>
concept bank_choice = std::same_as<decltype(K::normal), const bool> &&
                      std::same_as<decltype(K::abnormal), const bool> && (K::normal || K::abnormal);

/// A `bank_choice` made from its two flags.
template <bool Normal, bool Abnormal>
struct with_banks {
  static constexpr bool normal = Normal;      ///< Whether there is a bank of normal snippets.
  static constexpr bool abnormal = Abnormal;  ///< Whether there is a bank of abnormal snippets.
};
using dual = with_banks<true, true>;            ///< Both banks, as in UR-DMU.
using normal_only = with_banks<true, false>;    ///< Only the normal bank.
using abnormal_only = with_banks<false, true>;  ///< Only the abnormal bank.

/// How much each snippet looks like each class. With one bank, the missing match is one minus the other.
template <backend B, bank_choice Kind>
struct matches {
  tensor<B, 3> normal;    ///< `[bags, crops, time]`, the match with the normal bank.
  tensor<B, 3> abnormal;  ///< `[bags, crops, time]`, the match with the abnormal bank.
};

/// UR-DMU's dual memory: a `unit` for normal snippets, one for abnormal snippets, or both.
///
/// \tparam Kind Which banks there are.
/// \tparam Read How each bank is read. `losses::memory_match` needs `sigmoid_read`; see `softmax_read`.
///
/// \code
/// const memory::banks<B> banks(init, 60, 512);
/// const auto recalls = banks(ctx, x);
/// const auto loss = losses::memory_match(ctx, banks.match(ctx, recalls), labels, mil::from_length{});
/// \endcode
template <backend B, bank_choice Kind = dual, read_policy<B> Read = sigmoid_read>
struct banks {
  /// The number of banks.
  static constexpr std::size_t count = Kind::normal && Kind::abnormal ? 2 : 1;

  /// A recall for each bank. The normal bank's is `front()` and the abnormal bank's is `back()`; with one bank, they
  /// are the same.
  using recalls = std::array<nn::factored<B, 4>, count>;
  std::vector<unit<B, Read>> units;  ///< The banks, in that order.

  /// Makes the banks with fresh parameters.
  /// \param slots The number of slots in each bank.
  /// \param width The width of a slot, and of the input.
  banks(nn::initialiser& init, index_t slots, index_t width) {
    while (units.size() < count) units.emplace_back(init, slots, width);
  }

  /// Reads each bank for `x[bags, crops, time, width]`; see `unit::operator()`.
  recalls operator()(pass<B> auto& ctx, const tensor<B, 4>& x) const {
    const auto factors = ops::lazy::as_factor(ctx, x);
    recalls recalled;
    for (std::size_t i = 0; i < count; ++i) recalled[i] = units[i](ctx, factors);
    return recalled;
  }

  /// Says how well each snippet matches each class, from what `operator()` returned; see `unit::match`.
  matches<B, Kind> match(pass<B> auto& ctx, const recalls& recalled) const {
    const auto match_bank = [&](std::size_t i) { return units[i].match(ctx, recalled[i]); };
    const auto first = match_bank(0);
    if constexpr (count == 2) return {first, match_bank(1)};
    const auto opposite = ops::scale(ctx, first, -1, 1);
    return Kind::normal ? matches<B, Kind>{first, opposite} : matches<B, Kind>{opposite, first};
  }

  /// "normal" or "abnormal", for the index of a bank.
  static constexpr const char* bank_name(std::size_t bank) { return bank == 0 && Kind::normal ? "normal" : "abnormal"; }

  /// Lists each bank under its `bank_name`; see `nn::module_of`.
  void visit(auto member) {
    for (std::size_t i = 0; i < count; ++i) member(bank_name(i), units[i]);
  }
};

}  // namespace anomlet::memory

#pragma once

#include <anomlet/mil/top_k.hpp>
#include <anomlet/nn/linear.hpp>

/// Memory banks: learned prototypes, called slots, that snippets are compared with and rebuilt from.
namespace anomlet::memory {

/// Turns a snippet's similarities to the slots into the slots' activations.
///
/// Required: `operator()(ctx, similarities) const`, from `[..., slots]` to the same shape, for either kind of context.
///
/// `sigmoid_read` and `softmax_read` model it. To be trained by `losses::memory_match`, a policy must be able to bring
/// several activations near 1 at once, and all of them near 0; `softmax_read` can do neither.
template <class R, class B>
concept read_policy = requires(const R read, training<B>& ctx, tensor<B, 4> similarities) {
  { read(ctx, similarities) } -> std::same_as<tensor<B, 4>>;
};

/// Activates each slot independently, by a sigmoid, as in UR-DMU. A snippet can match many slots, or none.
struct sigmoid_read {
  /// Returns the activations, each between 0 and 1.
  auto operator()(context auto& ctx, auto similarities) const { return ops::sigmoid(ctx, std::move(similarities)); }
};

/// Makes the slots compete, by a softmax, so that the recall is a weighted mean of them.
///
/// It compiles with `losses::memory_match`, but **cannot meet that loss's target**. A match is the mean of the k
/// largest activations, and these sum to at most 1, so the match is at most 1 / k where the loss asks for 1. With 60
/// slots, k is 4 and the match stays at or below 0.25. Use `sigmoid_read` with that loss.
struct softmax_read {
  /// Returns the activations, which sum to 1 over the slots.
  auto operator()(context auto& ctx, const auto& similarities) const { return ops::softmax(ctx, similarities); }
};

/// One memory bank M of shape `[slots, width]`, as in UR-DMU. For an input x, the activations of the slots are
/// `S = read(x Mᵀ / sqrt(width))`, and the *recall*, which is x rebuilt from the slots, is `S M`.
///
/// \tparam Read Turns similarities into activations.
/// \tparam Count Gives, from the number of slots, how many of them `match` averages.
///
/// \code
/// const memory::unit<B> bank(init, 60, 512);
/// const auto recall = bank(ctx, x);            // x is [bags, crops, time, 512]
/// const auto match = bank.match(ctx, recall);  // [bags, crops, time]
/// const auto rebuilt = recall.expand(ctx);     // [bags, crops, time, 512]
/// \endcode
template <backend B, read_policy<B> Read = sigmoid_read, mil::count_rule Count = mil::from_length>
struct unit {
  parameter<B> slots;  ///< M, `[slots, width]`.
  Count best_slots{};  ///< How many slots `match` averages; by default `slots / 16 + 1`.

  /// Makes a bank whose values are uniform within `1 / sqrt(width)` of zero.
  /// \param slot_count The number of slots.
  /// \param width The width of a slot, and of the input.
  unit(nn::initialiser& init, index_t slot_count, index_t width)
      : slots(init.uniform<B>({slot_count, width}, 1 / std::sqrt(static_cast<double>(width)))) {}

  /// Reads the bank.
  /// \param x `[..., width]`.
  /// \returns The recall, not yet multiplied out: `left` is the activations `[..., slots]`, and `right` is M.
  /// `nn::linear` and `nn::mlp` take it as it is.
  template <std::size_t Rank, gemm_element<B> Element>
  nn::factored<B, Rank> operator()(pass<B> auto& ctx, const tensor<B, Rank, Element>& x) const {
    const auto transposed = ctx.use(slots);
    const auto keys = ctx.cached({transposed}, [&] {
      return ops::scale(ctx, transposed, 1 / std::sqrt(static_cast<double>(transposed.rows())));
    });
    const auto values = ctx.cached({transposed}, [&] { return ops::transpose(ctx, transposed); });
    return {Read{}(ctx, ops::linear(ctx, x, keys)), values};
  }

  /// Says how well each snippet matches the bank: the mean of its largest activations.
  /// \param recall What `operator()` returned.
  /// \returns `[...]`.
  template <std::size_t Rank>
  tensor<B, Rank - 1> match(pass<B> auto& ctx, const nn::factored<B, Rank>& recall) const {
    return mil::top_mean(ctx, recall.left, best_slots);
  }

  /// Lists the parameters; see `nn::module_of`.
  void visit(auto member) { member("slots", slots); }
};

}  // namespace anomlet::memory

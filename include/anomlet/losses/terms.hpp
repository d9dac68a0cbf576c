#pragma once

#include <anomlet/losses/detail/weighted_sum.hpp>
#include <anomlet/ops/elementwise.hpp>
#include <string_view>

/// Loss functions. Unless it says otherwise, each returns one number, as a tensor of rank 0 that `backward` can start
/// from.
namespace anomlet::losses {

/// One named part of a loss.
template <backend B>
struct term {
  std::string_view name;  ///< Heads a column of the training log. It is not copied, so use a literal.
  double weight = 1;      ///< Its factor in the total.
  tensor<B, 0> value;     ///< Its value, before that factor.
};

/// A loss as a weighted sum of named terms, so that each can be logged. It allocates no memory.
///
/// \code
/// losses::terms<B> loss{{"classification", 1, losses::top_k_bce(ctx, top, labels)},
///                       {"sparsity", 8e-3, losses::sparsity(ctx, scores)}};
/// ctx.backward(loss.total(ctx));
/// \endcode
template <backend B>
class terms {
 public:
  static constexpr std::size_t capacity = 12;  ///< The most terms that a loss can have.

  /// Starts with these terms.
  /// \throws error if there are more than `capacity`.
  terms(std::initializer_list<term<B>> parts = {}) {
    for (const term<B>& part : parts) add(part);
  }

  /// Appends a term, and returns this object.
  /// \throws error if there are already `capacity` of them.
  terms& add(term<B> part) {
    require(count_ < capacity, "a loss can have at most ", capacity, " terms");
    require(static_cast<bool>(part.value), "the term \"", part.name, "\" of a loss has no value");
    parts_[count_++] = std::move(part);
    return *this;
  }

  /// The sum of `weight * value` over the terms, in order.
  /// \param report Null, or room in the back end's memory for `size() + 1` numbers. It gets the total, and then each
  ///   term times its weight.
  template <pass<B> C>
  [[nodiscard]] tensor<B, 0> total(C& ctx, typename B::scalar* report = nullptr) const {
    using T = typename B::scalar;
    auto sum = ctx.empty(shape<0>{});
    detail::weighted_sum<T, capacity> kernel{
        .count = static_cast<index_t>(count_), .out = sum.writable().data, .report = report};
    std::array<grad_ref<B>, capacity> gradients{};
    grad_ref<B> tracked;
    for (std::size_t i = 0; i < count_; ++i) {
      kernel.values[i] = parts_[i].value.data();
      kernel.weights[i] = static_cast<T>(parts_[i].weight);
      gradients[i] = parts_[i].value.gradient;
      tracked = ctx.first_tracked({tracked, gradients[i]});
    }
    ctx.device().for_each(1, 1, kernel);
    ctx.record(sum, {tracked}, [gradients, weights = kernel.weights, count = kernel.count](auto& back, auto dy) {
      const auto shares = back.empty(shape{count});
      back.device().for_each(1, 1,
                             detail::weighted_copies<T, capacity>{weights, count, dy.data(), shares.writable().data});
      for (index_t i = 0; i < count; ++i) back.give(gradients[i], shares.detached_alias(shape<0>{}, 1, i));
    });
    return sum;
  }

  /// The first term.
  [[nodiscard]] const term<B>* begin() const { return parts_.data(); }
  /// One past the last term.
  [[nodiscard]] const term<B>* end() const { return parts_.data() + count_; }
  /// The number of terms.
  [[nodiscard]] std::size_t size() const { return count_; }

 private:
  std::array<term<B>, capacity> parts_;
  std::size_t count_ = 0;
};

}  // namespace anomlet::losses

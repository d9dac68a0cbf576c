#pragma once

#include <anomlet/ops/elementwise.hpp>
#include <string_view>

namespace anomlet::losses {

template <backend B>
struct term {
  std::string_view name;  // a literal; it heads a column of the training log
  double weight = 1;
  tensor<B, 0> value;
};

/// A loss as a weighted sum of named terms.
template <backend B>
class terms {
 public:
  static constexpr std::size_t capacity = 12;

  terms(std::initializer_list<term<B>> parts = {}) {
    for (const term<B>& part : parts) add(part);
  }

  terms& add(term<B> part) {
    require(count_ < capacity, "a loss can have at most ", capacity, " terms");
    parts_[count_++] = std::move(part);
    return *this;
  }

  [[nodiscard]] tensor<B, 0> total(pass<B> auto& ctx) const {
    auto sum = ctx.evaluate(shape<0>{}, 0);
    for (const term<B>& part : *this) sum = ops::add(ctx, std::move(sum), part.value, part.weight);
    return sum;
  }

  [[nodiscard]] const term<B>* begin() const { return parts_.data(); }
  [[nodiscard]] const term<B>* end() const { return parts_.data() + count_; }
  [[nodiscard]] std::size_t size() const { return count_; }

 private:
  std::array<term<B>, capacity> parts_;
  std::size_t count_ = 0;
};

}  // namespace anomlet::losses

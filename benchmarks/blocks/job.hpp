#pragma once

#include <anomlet/nn/module.hpp>
#include <anomlet/ops/layout.hpp>

#include "../support/yardsticks.hpp"
#include "suite.hpp"

namespace bench {

/// For a case that is a function alone.
struct no_block {
  void visit(auto) {}
};

/// `call(ctx, block, x)` gives the output, or `call(ctx, block, x, other)` for a block of two inputs.
template <backend B, class Block, class Call>
class block_job final : public job {
 public:
  block_job(Block block, Call call, shape<3> extents, int threads)
      : block_(std::move(block)),
        call_(call),
        scoring_(make_device<B>(threads)),
        learning_(make_device<B>(threads)),
        x_(scoring_.upload(pattern(extents.size(), 0), extents)) {
    for (index_t stream = 2; const auto& [name, values] : nn::named_parameters<B>(block_)) {
      const auto fan_in = static_cast<double>(values->size()) / static_cast<double>(values->extents()[0]);
      values->write(name.ends_with("running_var") ? pattern(values->size(), stream, 1, 1)
                                                  : pattern(values->size(), stream, 3 / std::sqrt(fan_in)));
      parameters_ += values->size();
      ++stream;
    }
    if (takes_two) other_ = scoring_.upload(pattern(extents.size(), 50), extents);
    forward();
    seed_ = scoring_.upload(pattern(last_.size(), 1), last_.shape());
  }

  void forward() override {
    last_ = {};
    wait_for(last_ = output(scoring_, x_, other_).matrix());
  }

  void backward() override {
    last_ = {};
    learning_.next_step();
    const auto x = learning_.watch(x_);
    learning_.backward(output(learning_, x, takes_two ? learning_.watch(other_) : other_), seed_);
    last_ = x.gradient.slot->sum;
    wait_for(last_ ? last_ : seed_);
  }

  std::vector<float> result() override { return last_ ? last_.read() : std::vector<float>{}; }
  double traffic() override {
    return static_cast<double>((takes_two ? 2 : 1) * x_.size() + parameters_ + seed_.size());
  }

 private:
  static constexpr bool takes_two = !std::invocable<Call, inference<B>&, const Block&, tensor<B, 3>>;

  auto output(pass<B> auto& ctx, const tensor<B, 3>& x, [[maybe_unused]] const tensor<B, 3>& other) const {
    if constexpr (takes_two) {
      return call_(ctx, block_, x, other);
    } else {
      return call_(ctx, block_, x);
    }
  }

  Block block_;
  Call call_;
  inference<B> scoring_;
  training<B> learning_;
  tensor<B, 3> x_;
  tensor<B, 3> other_;
  tensor<B, 2> seed_;
  tensor<B, 2> last_;
  index_t parameters_ = 0;
};

/// `build(init, extents)` makes the block.
template <backend B>
block_case case_of(std::string name, double (*multiply_adds)(double, double, double), auto build, auto call) {
  return {std::move(name), multiply_adds, [=](shape<3> extents, int threads) -> std::unique_ptr<job> {
            nn::initialiser init(0, nn::scheme::none);
            auto block = build(init, extents);
            return std::make_unique<block_job<B, decltype(block), decltype(call)>>(std::move(block), call, extents,
                                                                                   threads);
          }};
}

}  // namespace bench

#pragma once

#include <anomlet/optim.hpp>

#include "job.hpp"

// The optimisers, each on one matrix of the input's size. The input is its gradient, or its latest value.
namespace bench {

enum class update_rule : std::uint8_t { adam, clip, average };

template <backend B>
class update_job final : public job {
 public:
  update_job(update_rule rule, shape<3> extents, int threads)
      : rule_(rule), ctx_(make_device<B>(threads)), weights_({extents.cols(), extents.rows()}) {
    weights_.write(pattern(extents.size(), 2, 3 / std::sqrt(static_cast<double>(extents.rows()))));
    const std::vector<float> x = pattern(extents.size(), 0);
    ctx_.backward(ctx_.use(weights_), ctx_.upload(x, weights_.values().shape()));
    changed_ = rule == update_rule::clip ? ctx_.gradient(weights_) : weights_.values();
    if (rule == update_rule::adam) adam_.emplace(all_, optim::adam_options{.rate = 0.1, .weight_decay = 0.01});
    if (rule == update_rule::average) {
      average_.emplace(all_, 4).set_steps(100);
      average_->visit([&](const auto&, parameter<B>& mean) { changed_ = mean.values(); });
      weights_.write_stored(x);
    }
  }

  void forward() override {
    if (adam_) adam_->step(ctx_);
    if (average_) average_->step(ctx_.device());
    if (rule_ == update_rule::clip) optim::clip_gradient_norm(ctx_, all_, 1);
    wait_for(changed_);
  }
  void backward() override { fail("an update has no gradient"); }

  std::vector<float> result() override { return changed_.read(); }
  double traffic() override { return (adam_ ? 7 : 3) * static_cast<double>(weights_.size()); }

 private:
  update_rule rule_;
  training<B> ctx_;
  parameter<B> weights_;
  std::vector<nn::named_parameter<B>> all_{{"weight", &weights_}};
  std::optional<optim::adam<B>> adam_;
  std::optional<optim::average<B>> average_;
  tensor<B, 2> changed_;
};

template <backend B>
block_case update_case(std::string name, update_rule rule) {
  return {std::move(name),
          [](double, double, double) { return 0.0; },
          [rule](shape<3> extents, int threads) { return std::make_unique<update_job<B>>(rule, extents, threads); },
          {"step"}};
}

}  // namespace bench

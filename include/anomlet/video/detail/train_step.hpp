#pragma once

#include <anomlet/losses/terms.hpp>
#include <anomlet/mil/bags.hpp>
#include <anomlet/optim.hpp>
#include <anomlet/optim/average.hpp>
#include <anomlet/video/detail/batch_loader.hpp>
#include <anomlet/video/detector.hpp>

namespace anomlet::video::detail {

/// A model's training step on one back end: load the batch, find the loss and its gradients, clip them, and update.
template <backend B, class Model>
class train_step final : public trainer {
 public:
  /// `before_update` is called whenever the weights are about to change. The device's GPU must be the current one.
  train_step(B device, Model& net, const training_options& options, const bag_source& bags, index_t steps_done,
             bool replayable, std::function<void()> before_update)
      : net_(&net),
        before_update_(std::move(before_update)),
        parameters_(nn::named_parameters<B>(net)),
        position_{options.seed, static_cast<std::uint64_t>(steps_done)},
        half_(options.batch),
        clip_(options.max_grad_norm),
        replayable_(replayable),
        ctx_(std::move(device)),
        optimiser_(parameters_, {.rate = options.learning_rate,
                                 .weight_decay = options.weight_decay,
                                 .kind = options.decoupled_decay ? optim::decay::decoupled : optim::decay::coupled}),
        loader_(ctx_.device(), bags, 2 * half_) {
    for (std::size_t place = 0; place < batch_loader<B>::places; ++place) repeat_.emplace_back(pointers(parameters_));
    ctx_.seek(position_);
    optimiser_.set_steps(steps_done);
    if (options.ema_steps > 0) average_.emplace(parameters_, options.ema_steps);
  }

  std::vector<named_array<float>> optimiser_state(const std::string& prefix) override {
    return nn::state_dict<B>(*this, {{"", prefix}});
  }

  /// All that resuming needs, besides the weights.
  void visit(auto member) {
    member("", optimiser_);
    if (average_) member("", *average_);
  }

  void exchange_average() override {
    if (!average_) return;
    average_->exchange(ctx_);
    synchronize(ctx_.device());  // live sessions read the weights on streams of their own
  }

  const loss_report& step(std::span<const index_t> bags, std::span<const index_t> upcoming, double rate) override {
    before_update_();
    optimiser_.set_rate(ctx_.device(), rate);
    if (average_) average_->set_steps(ctx_.device(), static_cast<index_t>(position_.step));
    repeated_step<B>& repeat = repeat_[loader_.load(ctx_.device(), bags)];
    const auto update = [this] {
      ctx_.backward(loss());
      if (clip_ > 0) optim::clip_gradient_norm(ctx_, parameters_, clip_);
      optimiser_.step(ctx_);
      if (average_) average_->step(ctx_.device());
    };
    if (replayable_) {
      repeat(ctx_, update);
    } else {
      ctx_.next_step();
      update();
    }
    ++position_.step;
    loader_.prefetch(upcoming);
    return read_report();
  }

  const loss_report& evaluate_loss(std::span<const index_t> bags) override {
    // A pass in training moves running statistics, such as a batch norm's, so they are put back.
    std::vector<std::pair<parameter<B>*, std::vector<float>>> statistics;
    for (const auto& [name, values] : parameters_) {
      if (!values->learned()) statistics.emplace_back(values, values->read());
    }
    loader_.load(ctx_.device(), bags);
    ctx_.next_step();
    loss();
    ctx_.seek(position_);
    for (const auto& [values, before] : statistics) values->write(before);
    return read_report();
  }

 private:
  static constexpr std::size_t slots = losses::terms<B>::capacity + 1;

  static std::vector<parameter<B>*> pointers(const std::vector<nn::named_parameter<B>>& named) {
    std::vector<parameter<B>*> all;
    all.reserve(named.size());
    for (const auto& each : named) all.push_back(each.values);
    return all;
  }

  /// Also leaves the total and each term in `results_`.
  tensor<B, 0> loss() {
    const losses::terms<B> terms = net_->loss(ctx_, mil::batch<B>{loader_.batch(ctx_), {half_, half_}});
    report_.terms.clear();
    for (const losses::term<B>& part : terms) report_.terms.emplace_back(part.name, 0);
    return terms.total(ctx_, results_.data());
  }

  /// A step's one wait for the device.
  const loss_report& read_report() {
    float* const values = staged_results_.data();
    download_async(ctx_.device(), values, results_.data(), (report_.terms.size() + 1) * sizeof(float));
    synchronize(ctx_.device());
    report_.total = values[0];
    for (std::size_t i = 0; i < report_.terms.size(); ++i) report_.terms[i].second = values[i + 1];
    return report_;
  }

  Model* net_;
  std::function<void()> before_update_;
  std::vector<nn::named_parameter<B>> parameters_;
  random::position position_;
  index_t half_;
  double clip_;
  bool replayable_;
  training<B> ctx_;
  optim::adam<B> optimiser_;
  std::optional<optim::average<B>> average_;
  batch_loader<B> loader_;
  std::vector<repeated_step<B>> repeat_;  ///< One for each place that a batch can have.
  buffer<B, float> results_{slots};
  buffer<typename B::staging, float> staged_results_{slots};
  loss_report report_;
};

}  // namespace anomlet::video::detail

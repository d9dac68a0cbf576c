#pragma once

#include <anomlet/video/detail/any_model.hpp>
#include <anomlet/video/detail/look_ahead_check.hpp>
#include <anomlet/video/detail/train_step.hpp>
#include <anomlet/video/preprocessing.hpp>
#include <mutex>

namespace anomlet::video::detail {

template <backend B>
class detector_impl final : public detector {
  using network = with_preprocessing<B, any_model<B>>;

 public:
  detector_impl(nn::initialiser& init, const detector_options& options, any_model<B> inner)
      : options_(options), net_(init, options.preprocessing, std::move(inner)) {
    nn::named_parameters<B>(net_);  // from here on, a parameter that is not marked as listed is missing from `visit`
  }

  std::vector<named_array<float>> weights() override { return nn::state_dict<B>(net_, options_.renames); }

  void set_input_scaling(std::span<const float> mean, std::span<const float> factor) override {
    net_.set_input_scaling(mean, factor);
  }

  traces score(const float* features, shape<3> extents, bool details) override {
    inference<B>& ctx = scoring_context();
    const auto x = ctx.to_device(features, shape{1, extents[0], extents[1], extents[2]});
    traces found;
    const tracer report(found);
    if (details) net_.inner().explain(ctx, net_.preprocess(ctx, x), report);
    report("score", found.contains("score") ? net_.smooth(ctx, ctx.upload(found["score"].values, shape{1, extents[1]}))
                                            : score_whole(x));
    ctx.require_listed_parameters();
    return found;
  }

  std::vector<float> score_batch(const float* features, shape<4> extents) override {
    inference<B>& ctx = scoring_context();
    const tensor<B, 2> scores = score_whole(ctx.to_device(features, extents));
    ctx.require_listed_parameters();
    require(scores.shape() == shape{extents[0], extents[2]}, "the model's score gives ", scores.shape(), " for ",
            extents, ", and should give [videos, time]");
    return scores.read();
  }

  [[nodiscard]] index_t selected_count(index_t length) const override { return net_.inner().selected_count(length); }

  void check_look_ahead() override {
    const std::scoped_lock only_one(opening_);
    if (!is_incremental_) {
      const auto scope = make_current(home_);
      is_incremental_ = runs_incrementally<B>(net_, options_.preprocessing.features, options_.threads,
                                              std::max<index_t>(512, options_.training_length));
    }
    require(*is_incremental_ || !options_.preprocessing.reach().limited(),
            "this model does not keep to its look-ahead: it must pass its `reach` to its temporal blocks, read other "
            "snippets only through them, and join paths with `ops::abreast`");
  }

  std::unique_ptr<live::scorer> open_scorer(const live::options& options) override {
    check_look_ahead();
    const std::scoped_lock only_one(opening_);
    return *is_incremental_ ? open<incremental<B, network>>(options) : open<sliding<B, network>>(options);
  }

  std::unique_ptr<trainer> start_training(const bag_source& bags, const training_options& options,
                                          index_t steps_done) override {
    // Training needs the memory of the packed weights, which it makes stale anyway.
    const auto drop_scoring_state = [this] {
      scoring_.reset();
      is_incremental_.reset();
    };
    drop_scoring_state();
    const auto scope = make_current(home_);
    return std::make_unique<train_step<B, network>>(device(), net_, options, bags, steps_done,
                                                    net_.inner().replayable(), drop_scoring_state);
  }

 private:
  struct scoring_state {
    scoring_state(B device, const std::atomic<bool>* replayable) : ctx(std::move(device)), repeat(replayable) {}
    inference<B> ctx;
    model_replay<B> repeat;
  };

  inference<B>& scoring_context() {
    if (!scoring_) scoring_.emplace(device(), &net_.inner().replayable());
    return scoring_->ctx;
  }

  tensor<B, 2> score_whole(const tensor<B, 4>& x) {
    inference<B>& ctx = scoring_->ctx;
    return scoring_->repeat(ctx, [&](const tensor<B, 4>& videos) { return net_.score(ctx, videos); }, x);
  }

  [[nodiscard]] B device() const {
    return made_on(home_, [this] { return make_device<B>(options_.threads, options_.precision); });
  }

  /// A first scorer, which is never used again, packs the weights that all the others read.
  template <class Scorer>
  std::unique_ptr<live::scorer> open(const live::options& options) {
    const index_t features = options_.preprocessing.features;
    const auto scope = make_current(home_);
    // On a stream of its own, a session does not wait for the others.
    const auto setup = [&] {
      return scorer_setup<B>{fork_device(home_, options.threads), &net_.inner().replayable(), packed_};
    };
    if (!packed_) {
      live::options one_camera = options;
      one_camera.cameras = 1;
      const auto first = std::make_shared<const Scorer>(net_, features, one_camera, setup());
      packed_ = {first, &first->context()};
    }
    return std::make_unique<Scorer>(net_, features, options, setup());
  }

  detector_options options_;
  network net_;
  B home_ = make_device<B>(options_.threads,
                           options_.precision);  ///< Stands for the GPU that has the weights, whichever thread asks.
  std::optional<scoring_state> scoring_;
  std::mutex opening_;
  std::optional<bool> is_incremental_;
  std::shared_ptr<const inference<B>> packed_;
};

template <backend B>
std::unique_ptr<detector> new_detector(nn::initialiser& init, const detector_options& options, any_model<B> inner) {
  return std::make_unique<detector_impl<B>>(init, options, std::move(inner));
}

}  // namespace anomlet::video::detail

#pragma once

#include <anomlet/live/scorer.hpp>
#include <anomlet/ops/history_window.hpp>
#include <anomlet/ops/layout.hpp>
#include <anomlet/video/detail/model_replay.hpp>

namespace anomlet::video::detail {

/// Takes [videos, crops, time, width], and gives [videos, time].
template <class M, class B>
concept scoring_model = requires(const M net, inference<B>& ctx, const tensor<B, 4>& x) {
  { net.score(ctx, x) } -> std::same_as<tensor<B, 2>>;
};

/// What a scorer gets from its detector.
template <backend B>
struct scorer_setup {
  B device;
  const std::atomic<bool>* replayable = nullptr;  ///< See `model_replay`.
  std::shared_ptr<const inference<B>> packed{};   ///< If set, packed weights are read from here.
};

/// Brings a step's scores to the host, with one wait for all of them.
template <backend B>
class score_collector {
 public:
  /// If it fails, it keeps the room that it had.
  void reserve(index_t count) {
    if (count > std::ssize(staged_)) staged_ = decltype(staged_)(static_cast<std::size_t>(count));
  }

  /// Queues the copy of contiguous scores, as those from number `first` on.
  void add(B& device, std::size_t first, const tensor<B, 2>& scores) {
    const auto count = static_cast<std::size_t>(scores.size());
    require(first + count <= staged_.size(), "scorer: more snippets than cameras");
    download_async(device, staged_.data() + first, scores.data(), count * sizeof(float));
  }

  void finish(const B& device, std::span<float> scores) const {
    synchronize(device);
    std::copy_n(staged_.data(), scores.size(), scores.data());
  }

 private:
  buffer<typename B::staging, float> staged_;
};

/// Runs a model's own `score` on one snippet at a time. Its temporal operations keep what they need of the past.
template <backend B, scoring_model<B> Model>
class incremental final : public live::scorer {
 public:
  /// `net` must outlive it. Throws `needs_whole_sequence` if the model does. The device's GPU must be the current one.
  incremental(const Model& net, index_t width, const live::options& options, scorer_setup<B> setup)
      : net_(&net),
        snippet_{options.crops, width},
        memory_(1),
        ctx_(std::move(setup.device), std::move(setup.packed)),
        repeat_(setup.replayable) {
    ctx_.set_history(&memory_);
    reserve(std::max<index_t>(1, options.cameras));
  }
  incremental(const incremental&) = delete;
  incremental& operator=(const incremental&) = delete;

  [[nodiscard]] index_t delay() const override { return memory_.lag; }
  [[nodiscard]] bool exact() const override { return true; }
  /// No score depends on more snippets than this.
  [[nodiscard]] index_t history() const { return memory_.history(); }
  [[nodiscard]] const inference<B>& context() const { return ctx_; }

  /// Two steps of the largest batch claim all the memory that later ones need. At a negative time, nothing is stored.
  void reserve(index_t cameras) override {
    if (cameras <= capacity_) return;
    const auto scope = make_current(ctx_.device());
    memory_.reserve(cameras);
    collector_.reserve(cameras);
    const std::vector<sequence_clock> clocks(static_cast<std::size_t>(cameras), {0, -1});
    const std::vector<float> zeros(static_cast<std::size_t>(cameras * snippet_.size()));
    for (int pass = 0; pass < 2; ++pass) step(clocks, zeros.data(), std::vector<float>(clocks.size()).data());
    capacity_ = cameras;
  }

  void step(std::span<const sequence_clock> clocks, const float* snippets, float* scores) override {
    memory_.start_step(ctx_.device(), clocks);
    const auto score = [this](const tensor<B, 4>& x) { return net_->score(ctx_, x); };
    const auto x = ctx_.to_device(snippets, shape{clocks.size(), snippet_[0], 1, snippet_[1]});
    collector_.add(ctx_.device(), 0, ops::reshape(ctx_, repeat_(ctx_, score, x), shape{1, clocks.size()}));
    collector_.finish(ctx_.device(), {scores, clocks.size()});
  }

 private:
  const Model* net_;
  shape<2> snippet_;
  index_t capacity_ = 0;
  history_state<B> memory_;
  score_collector<B> collector_;
  inference<B> ctx_;
  model_replay<B> repeat_;
};

/// Scores each snippet as the last of a short video of the most recent ones.
template <backend B, scoring_model<B> Model>
class sliding final : public live::scorer {
 public:
  /// As for `incremental`, but any model will do.
  sliding(const Model& net, index_t width, const live::options& options, scorer_setup<B> setup)
      : net_(&net),
        window_{options.crops, options.window > 0 ? options.window : 32, width},
        memory_(1),
        ctx_(std::move(setup.device), std::move(setup.packed)),
        repeat_(setup.replayable) {
    reserve(std::max<index_t>(1, options.cameras));
    const std::vector<float> zeros(static_cast<std::size_t>(window_.size()));
    for (int pass = 0; pass < 2; ++pass)
      net.score(ctx_, ctx_.to_device(zeros.data(), shape{1, window_[0], window_[1], width}));
    synchronize(ctx_.device());  // other scorers, on other streams, may read the weights that it has packed
  }

  [[nodiscard]] index_t delay() const override { return 0; }
  [[nodiscard]] bool exact() const override { return false; }
  [[nodiscard]] const inference<B>& context() const { return ctx_; }

  void reserve(index_t cameras) override {
    const auto scope = make_current(ctx_.device());
    memory_.reserve(cameras);
    collector_.reserve(cameras);
  }

  void step(std::span<const sequence_clock> clocks, const float* snippets, float* scores) override {
    const auto scope = make_current(ctx_.device());  // the first step allocates the ring
    const shape snippet{window_[0], window_[2]};
    const auto score = [this](const tensor<B, 2>& x, index_t filled) { return score_latest(x, filled); };
    for (std::size_t i = 0; i < clocks.size(); ++i, snippets += snippet.size()) {
      memory_.start_step(ctx_.device(), clocks.subspan(i, 1));
      ctx_.set_history(&memory_);
      const index_t filled = std::min(window_[1], clocks[i].time + 1);
      collector_.add(ctx_.device(), i, repeat_(ctx_, score, ctx_.to_device(snippets, snippet), filled));
    }
    collector_.finish(ctx_.device(), {scores, clocks.size()});
  }

 private:
  /// Stores one camera's snippet, and scores it as the last of that camera's latest `filled`.
  tensor<B, 2> score_latest(const tensor<B, 2>& snippet, index_t filled) {
    const auto [crops, length, width] = window_.extents;
    const ops::history_window<B> seen(ctx_, snippet, {.behind = length - 1, .ahead = 0});
    ctx_.set_history(nullptr);
    const auto video = ops::slice<1>(ctx_, seen.taps(ctx_, length), (length - filled) * width, filled * width);
    const auto scores = net_->score(ctx_, ops::reshape(ctx_, video, shape{1, crops, filled, width}));
    return ops::slice<1>(ctx_, scores, filled - 1, 1);
  }

  const Model* net_;
  shape<3> window_;
  history_state<B> memory_;
  score_collector<B> collector_;
  inference<B> ctx_;
  model_replay<B> repeat_;
};

}  // namespace anomlet::video::detail

#pragma once

#include <anomlet/autograd/detail/recorder.hpp>
#include <anomlet/autograd/inference.hpp>

namespace anomlet {

namespace detail {

/// What tells one call of a function from another: a tensor's place and layout, or a whole number's value.
template <backend B, std::size_t Rank, class T>
std::uint64_t fold_argument(std::uint64_t key, const tensor<B, Rank, T>& x) {
  for (const index_t extent : x.shape().extents) key = random::fold_in(key, static_cast<std::uint64_t>(extent));
  return random::fold_in(random::fold_in(key, static_cast<std::uint64_t>(x.stride())),
                         reinterpret_cast<std::uintptr_t>(x.data()));
}
std::uint64_t fold_argument(std::uint64_t key, std::integral auto number) {
  return random::fold_in(key, static_cast<std::uint64_t>(number));
}

template <class T>
concept tensor_or_integer = requires(const T& argument) { fold_argument(0, argument); };

}  // namespace detail

/// Scores inputs whose shape recurs as one recorded launch on a `recording_backend`, like the CUDA graphs of
/// `torch.compile`. On any other back end it simply calls the body.
///
/// A call is recorded when it comes again with inputs of the same shapes at the same addresses, which is where
/// `ctx.upload` puts them in a loop. Recordings take no tensor memory of their own. They are made anew after any
/// parameter on the back end has changed, and they follow step-by-step scoring. A body that uploads, reads or frees a
/// `buffer` is never replayed, and runs as it would without this class.
///
/// A replay does not run the body's host code. So whatever else varies between calls must be one of the arguments, and
/// the body must give back nothing but its result.
///
/// \code
/// repeated_scoring<B> repeat;
/// const auto score = [&](const tensor<B, 2>& x) { return net(ctx, x); };
/// for (const std::vector<float>& clip : clips) {
///   const std::vector<float> scores = repeat(ctx, score, ctx.upload(clip, shape{32, 2048})).read();
/// }
/// \endcode
template <backend B>
class repeated_scoring {
 public:
  /// Starts with no recordings.
  /// \param capacity How many different calls it remembers; the least recently used goes first. With 0, it never
  ///   records.
  explicit repeated_scoring(std::size_t capacity = 64) : capacity_(capacity) {}

  /// Returns `body(arguments...)`, a tensor, by calling or by replaying it.
  /// \param ctx The context that the body computes with.
  /// \param body A lambda. Two of the same type must do the same.
  /// \param arguments Tensors and whole numbers.
  template <class Body, detail::tensor_or_integer... Arguments>
    requires std::is_class_v<Body> && std::invocable<const Body&, const Arguments&...>
  auto operator()([[maybe_unused]] inference<B>& ctx, const Body& body, const Arguments&... arguments) {
    const auto run = [&] { return body(arguments...); };
    if constexpr (recording_backend<B>) {
      if (capacity_ > 0) {
        // A recording writes to whatever part of the arena was free when it was made, so that is part of the key.
        static char call_site = 0;
        std::uint64_t key = random::fold_in(ctx.memory().fingerprint(), reinterpret_cast<std::uintptr_t>(&call_site));
        if (ctx.history()) key = random::fold_in(key, ctx.history()->fingerprint());
        ((key = detail::fold_argument(key, arguments)), ...);
        return run_or_replay(ctx, most_recent(key), run);
      }
    }
    return run();
  }

 private:
  /// What must stay the same for a recording to hold, besides its key.
  struct conditions {
    std::uint64_t parameters = 0;
    std::uint64_t kept_weights = 0;
    bool operator==(const conditions&) const = default;
  };

  struct call {
    std::uint64_t key = 0;
    conditions last_seen{};
    detail::recorder<B> recorder{};
    std::optional<std::vector<index_t>> result_extents{};
    const void* result = nullptr;                    ///< Where the recording leaves its result.
    typename history_state<B>::progress progress{};  ///< Where the body leaves a step of step-by-step scoring.
  };

  /// Finds or adds a call, and moves it to the front.
  call& most_recent(std::uint64_t key) {
    auto found = std::ranges::find(calls_, key, &call::key);
    if (found == calls_.end()) {
      if (calls_.size() == capacity_) calls_.pop_back();
      found = calls_.insert(calls_.end(), {key});
    }
    std::rotate(calls_.begin(), found, found + 1);
    return calls_.front();
  }

  template <class Run>
  static auto run_or_replay(inference<B>& ctx, call& known, const Run& run) {
    // A replay makes no handle on the body's result, so the recording copies it to a tensor that is made beforehand.
    decltype(run()) result;
    if (known.result_extents) {
      auto extents = result.shape();
      std::ranges::copy(*known.result_extents, extents.extents.begin());
      result = ctx.empty(extents);
    }
    history_state<B>* const history = ctx.history();
    if (replay(ctx, known, run, result)) {
      if (history) history->seek(known.progress);
      return result;
    }
    result = run();
    known.result_extents.emplace(result.shape().extents.begin(), result.shape().extents.end());
    if (history) known.progress = history->reached();
    return result;
  }

  /// If it returns false, nothing has been queued, and the context is as it was.
  template <std::size_t Rank>
  static bool replay(inference<B>& ctx, call& known, const auto& run, const tensor<B, Rank>& result) {
    // A run that packs or caches weights changes the conditions too, so the run that is recorded does neither.
    const conditions now{parameter<B>::latest_version(), ctx.kept_weights_version()};
    const bool moved = known.result && known.result != result.data();
    if (std::exchange(known.last_seen, now) != now || moved || !result) known.recorder.reset();
    known.result = result.data();

    history_state<B>* const history = ctx.history();
    const auto start = history ? history->reached() : known.progress;
    const bool replayed = known.recorder.replay(ctx.device(), [&] {
      const tensor<B, Rank> made = run();
      require(made.shape() == result.shape() && ctx.kept_weights_version() == now.kept_weights,
              "repeated_scoring: the body does something new");
      assign(ctx.device(), result.writable(), each(made));
    });
    if (ctx.kept_weights_version() != now.kept_weights) ctx.drop_kept_weights();  // they were never computed
    ctx.set_history(history);
    if (history) history->seek(start);
    return replayed;
  }

  std::size_t capacity_;
  std::vector<call> calls_;  ///< The most recent first.
};

}  // namespace anomlet

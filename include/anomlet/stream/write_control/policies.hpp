#pragma once

#include <anomlet/core/random.hpp>
#include <anomlet/stream/stateful_model.hpp>
#include <functional>
#include <vector>

// Write policies, which decide whether an event that has been scored may enter memory, and `run`, which applies one.
namespace anomlet::stream {

/// All that is known of an event before its write: the input of a `feature_policy`.
struct write_features {
  double logit = 0;       ///< The event's score.
  write_preview preview;  ///< What writing it would do.
};

/// A write policy that decides by an event's index alone: `policy(index)`, on a const policy, is true to write and
/// false to skip. No decision waits for a score, so a model can batch many time groups together.
///
/// `write_all`, `skip_all` and `write_listed` model it, and so does a lambda that takes an `index_t`.
template <class P>
concept index_policy = std::predicate<const P&, index_t>;

/// A write policy that decides by what is known of the event: `policy(features)`, on a const policy and a
/// `write_features`, is true to write and false to skip. Each time group must be computed before the next, which is
/// several times slower, unless it is an `order_free_policy`.
///
/// `skip_above` and `gate` model it, and so does a lambda that takes a `const write_features&`.
template <class P>
concept feature_policy = std::predicate<const P&, const write_features&>;

/// A `feature_policy` that remembers nothing between calls, and says so with `static constexpr bool order_free = true`.
/// `run` may then ask it about events out of order, so that those which do not depend on each other are computed
/// together. `skip_above` and `gate` model it.
template <class P>
concept order_free_policy = feature_policy<P> && P::order_free;

/// An `index_policy` or a `feature_policy`. A type that is both is used as a `feature_policy`.
template <class P>
concept write_policy = index_policy<P> || feature_policy<P>;

/// Writes every event, as TGN does.
struct write_all {
  /// Always true.
  bool operator()(index_t) const { return true; }
};

/// Skips every event, so that memory never changes.
struct skip_all {
  /// Always false.
  bool operator()(index_t) const { return false; }
};

/// Writes the events whose flag is set.
struct write_listed {
  std::vector<bool> flags;  ///< True to write. There must be one for every event; that is not checked.

  /// The flag at `index`.
  bool operator()(index_t index) const { return flags[static_cast<std::size_t>(index)]; }
};

/// A policy that skips an exact number of events, chosen at random: the control for another policy that skipped as
/// many.
/// \param count The number of events that it will be asked about.
/// \param skips How many of them to skip; it is clamped to `[0, count]`.
/// \param seed Fixes the choice.
inline write_listed write_at_random(index_t count, index_t skips, std::uint64_t seed) {
  std::vector<std::uint8_t> flags(static_cast<std::size_t>(count), 1);
  std::fill_n(flags.begin(), std::clamp<index_t>(skips, 0, count), 0);
  random::shuffle(flags, random::fold_in(seed, 0));
  return {{flags.begin(), flags.end()}};
}

/// Skips the events that score above a threshold, to keep suspected anomalies out of memory.
struct skip_above {
  double logit;                             ///< The highest logit that is still written.
  static constexpr bool order_free = true;  ///< See `order_free_policy`.

  /// True if the event's logit is at most the threshold.
  bool operator()(const write_features& features) const { return features.logit <= logit; }
};

/// What `run` did with each event, in order.
struct trajectory {
  std::vector<double> logits;           ///< Each event's score.
  std::vector<write_preview> previews;  ///< Each write's preview; empty unless asked for, or needed by the policy.
  std::vector<bool> written;            ///< Whether each event was written.

  /// What was known of an event before its write. `previews` must not be empty.
  [[nodiscard]] write_features operator[](std::size_t index) const { return {logits[index], previews[index]}; }
  /// The number of events that were skipped.
  [[nodiscard]] index_t skips() const { return std::ranges::count(written, false); }
};

/// Whether `run` fills `trajectory::previews` even if its policy does not need them.
enum class with_previews : bool {
  no,   ///< Only for a `feature_policy`.
  yes,  ///< Always.
};

namespace detail {

/// How `score_and_decide` treats one batch of events.
struct decision_request {
  index_t first_index;      // what an index policy is told for the first event
  double* logits;           // receives one for each event
  write_preview* previews;  // likewise; null for none, which a feature policy does not allow
  bool sync;                // whether the results are wanted at once, even if the policy does not read them
};

/// Scores and proposes some events of one time group, then asks the policy about each and commits or discards it.
/// `record` is called with each decision. `proposals` is scratch space, which the caller keeps to save allocations.
template <stateful_model M, write_policy P>
void score_and_decide(M& model, typename M::state& state, events batch, const P& policy, decision_request request,
                      std::vector<typename M::proposal>& proposals, const auto& record) {
  proposals.clear();  // an exception may have left some
  for (std::size_t i = 0; i < batch.size(); ++i) {
    model.score(state, batch[i], request.logits + i);
    proposals.push_back(model.propose(state, batch[i]));
    if (request.previews != nullptr) model.preview(state, proposals.back(), request.previews + i);
  }
  if (feature_policy<P> || request.sync) model.sync();
  for (std::size_t i = 0; i < batch.size(); ++i) {
    bool write = true;
    if constexpr (feature_policy<P>) {
      write = policy(write_features{request.logits[i], request.previews[i]});
    } else {
      write = policy(request.first_index + static_cast<index_t>(i));
    }
    write ? model.commit(state, proposals[i]) : model.discard(state, proposals[i]);
    record(write);
  }
  proposals.clear();
}

/// Takes as many events from `first` on as the model can out of order, and returns their number.
template <stateful_model M, order_free_policy P>
index_t run_in_rounds(M& model, typename M::state& state, events range, index_t first, const P& policy,
                      trajectory& result, const std::function<void(index_t)>& progress) {
  std::vector<event> batch;
  std::vector<double> logits;
  std::vector<write_preview> previews;
  std::vector<typename M::proposal> proposals;
  index_t done = first;
  const events rest = range.subspan(static_cast<std::size_t>(first));
  return model.take_in_rounds(state, rest, [&](std::span<const index_t> round) {
    batch.clear();
    for (const index_t i : round) batch.push_back(rest[static_cast<std::size_t>(i)]);
    logits.resize(batch.size());
    previews.resize(batch.size());
    std::size_t next = 0;
    const auto record = [&](bool write) {
      const auto at = static_cast<std::size_t>(first + round[next]);
      result.logits[at] = logits[next];
      result.previews[at] = previews[next++];
      result.written[at] = write;
      if (++done % 1024 == 0 && progress) progress(done);
    };
    sync_after(model, [&] {
      score_and_decide(model, state, batch, policy, {0, logits.data(), previews.data(), false}, proposals, record);
    });
  });
}

}  // namespace detail

/// Scores each event of a recorded stream, and then writes or skips it as a policy says. A decision changes only the
/// scores of later time groups.
///
/// \code
/// auto state = model.start();
/// stream::fast_forward(model, state, history);
/// const stream::trajectory result = stream::run(model, state, today, stream::skip_above{2.0});
/// \endcode
/// \param model The model that `state` came from.
/// \param state The state before the first event. It is left as the state after the last.
/// \param range The events, in time order.
/// \param policy Decides whether each event is written. An `index_policy` gets the event's index in `range`.
/// \param previews Whether to record every write's preview.
/// \param progress If set, it is called about every 1,024 events with the number taken so far.
/// \returns Each event's logit and decision.
/// \throws error If the model refuses an event, or a logit is not finite. The state is not rolled back.
template <stateful_model M, write_policy P = write_all>
trajectory run(M& model, typename M::state& state, events range, const P& policy = {},
               with_previews previews = with_previews::no, const std::function<void(index_t)>& progress = {}) {
  const bool previewed = feature_policy<P> || previews == with_previews::yes;
  const index_t size = std::ssize(range);
  trajectory result{std::vector<double>(range.size()), std::vector<write_preview>(previewed ? range.size() : 0),
                    std::vector<bool>(range.size())};
  std::vector<typename M::proposal> proposals;
  detail::sync_after(model, [&] {
    for (index_t first = 0, last = 0; first < size; first = last) {
      // A feature policy waits for its scores, so it is given a whole time group for each wait.
      last = feature_policy<P> ? model.groups().cut(range, first + 1) : first + 1;
      auto decided = static_cast<std::size_t>(first);
      detail::score_and_decide(model, state, event_range{first, last}.of(range), policy,
                               {.first_index = first,
                                .logits = result.logits.data() + first,
                                .previews = previewed ? result.previews.data() + first : nullptr,
                                .sync = false},
                               proposals, [&](bool write) { result.written[decided++] = write; });
      if (progress && last / 1024 != first / 1024) progress(last);
      if constexpr (order_free_policy<P> &&
                    requires(void (*take)(std::span<const index_t>)) { model.take_in_rounds(state, range, take); }) {
        if (first == 0) last += detail::run_in_rounds(model, state, range, last, policy, result, progress);
      }
    }
  });
  const auto bad = std::ranges::find_if(result.logits, [](double logit) { return !std::isfinite(logit); });
  require(bad == result.logits.end(), "the logit of event ", bad - result.logits.begin(),
          " is not finite; the features are too large for these weights");
  return result;
}

/// Writes every event of `range` to `state` without scoring any: the quickest way to reach a later part of a stream.
template <stateful_model M>
void fast_forward(M& model, typename M::state& state, events range) {
  for (const event& next : range) stream::apply(model, state, next);
}

}  // namespace anomlet::stream

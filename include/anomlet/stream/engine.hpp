#pragma once

#include <anomlet/stream/detail/independent_groups.hpp>
#include <anomlet/stream/detail/scheduler.hpp>
#include <anomlet/stream/detail/state_io.hpp>
#include <anomlet/stream/memory_rules.hpp>
#include <anomlet/stream/network.hpp>
#include <anomlet/stream/saved_state.hpp>
#include <anomlet/stream/stateful_model.hpp>

namespace anomlet::stream {

/// Makes a `stateful_model` of a `memory_network`: it keeps every node's memory and neighbours, and calls the network.
///
/// Most calls only note what is to be done. The work runs when `sync` needs it or plenty is waiting, and then events
/// that do not depend on each other share one matrix product. The results are those of taking each event in turn.
///
/// The network must outlive the engine, and the engine must outlive its states and proposals, whose vectors it owns. An
/// engine cannot be copied or moved. One thread may use an engine and its states at a time; engines on different
/// threads may share a network.
///
/// \code
/// stream::engine<B, tgn::network<B>> model(net);
/// auto state = model.start();
/// const std::vector<double> logits = stream::run(model, state, events).logits;
/// \endcode
/// \tparam Net The network's type.
template <backend B, memory_network<B> Net>
class engine {
 public:
  /// All that is remembered of one stream. Treat it as opaque, and use it only with the engine that made it. A
  /// default-constructed one equals `start()`.
  using state = detail::graph_state;
  /// An event's write, prepared but not yet made. Treat it as opaque.
  using proposal = detail::planner::proposal;

  /// Makes an engine that has seen no events.
  /// \param net The network, which is not copied.
  /// \param rules How events change a state.
  /// \param device Where the network runs. At most three of a CPU device's threads are used.
  /// \throws error If the number of neighbours or the duration of a group is negative.
  explicit engine(const Net& net, memory_rules rules = {}, B device = B{})
      : scheduler_(net, device), tables_(net, rules, detail::first_worker(device)) {}

  /// The rules that it was made with.
  [[nodiscard]] const memory_rules& rules() const { return tables_.rules(); }

  /// How events are divided into time groups.
  [[nodiscard]] grouping groups() const { return rules().groups; }

  /// The state before any event: every memory is zeros, and no node has neighbours.
  [[nodiscard]] state start() const { return {}; }

  /// Throws `error` if `now` cannot take `next`, and changes nothing. An event is refused if its time is not finite or
  /// in an earlier group than the state has reached, if a node is out of range, or if it lacks the network's features.
  void check(const state& now, const event& next) const { tables_.check(now, next); }

  /// Asks for an event's logit, from the state before its time group.
  /// \param now The state. It moves on to the event's group, if that is a later one.
  /// \param next The event.
  /// \param logit Where the logit will be once `sync` has returned. The address must stay valid until then.
  /// \throws error If `check` refuses the event, or `now` is a branch whose base is not in the event's group.
  void score(state& now, const event& next, double* logit) {
    scheduler_.make_room(tables_);
    tables_.score(now, next, logit);
  }

  /// Prepares an event's write, for `commit` or `discard`. The event's features are copied.
  /// \param now The state. It moves on to the event's group, if that is a later one.
  /// \param next The event.
  /// \throws error As `score` does.
  [[nodiscard]] proposal propose(state& now, const event& next) {
    scheduler_.make_room(tables_);
    return tables_.propose(now, next);
  }

  /// Asks what a write would do. The update that this computes is reused if the write is then committed.
  /// \param now The state that `write` was proposed for.
  /// \param write A proposal that has been neither committed nor discarded.
  /// \param result Where the answer will be once `sync` has returned. The address must stay valid until then.
  void preview(const state& now, proposal& write, write_preview* result) { tables_.preview(now, write, result); }

  /// Writes a proposed event. Its endpoints' memory and neighbours change when its time group ends.
  /// \throws error If `now` has already moved on to a later group.
  void commit(state& now, const proposal& write) const { tables_.commit(now, write); }

  /// Skips a proposed event. It still counts as activity, and as a neighbour if `memory_rules::skips_join_history`.
  /// \throws error If `now` has already moved on to a later group.
  void discard(state& now, const proposal& write) const { tables_.discard(now, write); }

  /// Takes time groups out of order, in rounds of several that do not depend on each other. `run` does so for an
  /// `order_free_policy`, and then needs one `sync` for each round, and not for each group.
  /// \param now The state, which ends as if it had taken the groups in turn.
  /// \param range Events that start a new time group.
  /// \param take Called with the indices in `range` of each round's events. It must score and propose them all, and
  /// then
  ///   commit or discard each.
  /// \returns How many leading events were taken. It leaves the last group, which later events may join, and stops
  /// short
  ///   of any event that `check` would refuse. A branch takes none.
  index_t take_in_rounds(state& now, events range, const std::invocable<std::span<const index_t>> auto& take) {
    index_t count = now.base() ? 0 : tables_.count_acceptable(now, range);
    if (count == 0) return 0;
    const auto group_of = [&](index_t i) { return groups()(range[static_cast<std::size_t>(i)].time); };
    for (const double last = group_of(count - 1); count > 0 && group_of(count - 1) == last;) --count;
    detail::independent_groups rounds(range.first(static_cast<std::size_t>(count)), groups());
    for (tables_.close_group(now); true; tables_.close_group(now)) {
      const std::span<const index_t> round = rounds.next_round(now);
      if (round.empty()) return count;
      for (const index_t i : round) now.latest = std::max(now.latest, range[static_cast<std::size_t>(i)].time);
      tables_.ignoring_time([&] { take(round); });
    }
  }

  /// An independent copy of a state or a branch. Its cost grows with the number of nodes, but no vector is copied.
  [[nodiscard]] state snapshot(state original) { return tables_.snapshot(std::move(original)); }

  /// A state that reads every node from `base` until that node is detached. Making one takes constant time.
  /// `base` must outlive it, stay at the same address, and be given each time group first.
  [[nodiscard]] state branch(const state& base) const { return state::overlay_on(base); }

  /// Gives a branch its own copy of a node, which takes the branch's writes from now on. It does nothing if the node
  /// is already detached, or `branched` is not a branch.
  void detach(state& branched, node_t node) const { branched.detach(node); }

  /// Stores every logit and preview that has been asked for. If it throws, their addresses are forgotten.
  void sync() { scheduler_.sync(tables_); }

  /// Copies a state to the host. `saved_state::model` and `saved_state::names` are left empty; `session` fills them.
  /// \throws error If `now` is a branch; save a snapshot of it instead.
  [[nodiscard]] saved_state save(const state& now) {
    require(now.base() == nullptr, "save a snapshot of a branch, not the branch");
    scheduler_.flush(tables_);
    return detail::save_state(tables_, now);
  }

  /// Makes a state from one that was saved. It is for the caller to use the same weights and rules.
  /// \throws error If the widths are not the network's, or the tables are damaged.
  [[nodiscard]] state restore(const saved_state& saved) { return detail::restore_state(tables_, saved); }

  /// The number of memory and feature vectors that it has had to hold at once. This grows with the number of nodes and
  /// states, but not with the length of a stream.
  [[nodiscard]] index_t peak_rows() const { return tables_.memory_rows.size() + tables_.feature_rows.size(); }

 private:
  detail::scheduler<B, Net> scheduler_;  // first, because it reads the device before `tables_` takes it
  detail::node_tables<B, Net> tables_;
};

}  // namespace anomlet::stream

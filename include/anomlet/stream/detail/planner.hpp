#pragma once

#include <anomlet/stream/detail/graph_state.hpp>
#include <anomlet/stream/detail/plan.hpp>
#include <anomlet/stream/memory_rules.hpp>

namespace anomlet::stream::detail {

/// Turns events into a `plan`, without computing anything: which rows each score and write reads, and which row it
/// fills, follows from the events alone. The calls that it shares with `engine` are documented there.
class planner {
 public:
  using state = graph_state;
  using proposal = std::array<pending_message, 2>;  // the source's message, then the target's

  row_pool memory_rows;
  row_pool feature_rows;
  plan work;

  planner(memory_rules rules, index_t feature_width) : rules_(rules), feature_width_(feature_width) {
    require(rules.neighbours >= 0 && rules.groups.duration >= 0,
            "the neighbours and group duration cannot be negative");
  }

  [[nodiscard]] const memory_rules& rules() const { return rules_; }
  [[nodiscard]] grouping groups() const { return rules_.groups; }

  [[nodiscard]] state snapshot(state original) {
    if (!original.base()) return original;
    // A branch is given only the groups that concern it, so its base may have moved on.
    if (rules_.groups(original.latest) != rules_.groups(original.base()->latest)) close_group(original);
    return original.laid_over(snapshot(*original.base()));
  }

  /// Throws, and changes nothing, if `now` could not take the event.
  void check(const state& now, const event& next) const {
    require(std::isfinite(next.time), "an event's time is ", next.time);
    if (next.time < now.latest && rules_.groups(next.time) != rules_.groups(now.latest)) {
      fail("an event is late: its time is ", now.latest - next.time, " before that of one already taken");
    }
    require(std::min(next.source, next.target) >= 0 && std::max(next.source, next.target) < state::max_nodes,
            "an event joins nodes ", next.source, " and ", next.target, "; they must be from 0 to below ",
            state::max_nodes);
    require(next.features != nullptr || feature_width_ == 0, "an event has no features, but the model takes ",
            feature_width_);
  }

  void score(state& now, const event& next, double* logit) {
    advance(now, next);
    score_list& scores = work.scores;
    state::query_cache& cache = now.cache;
    // Most timestamps have one event, so the cache's hash tables are used only from a timestamp's second event on.
    const bool repeat = cache.plan == plan_number_ && cache.time == next.time;
    if (!repeat) reset_cache(cache, next.time);
    const auto query = [&](node_t node) {
      if (!repeat) return add_query(now, node, next.time);
      const auto [found, is_new] = cache.queries.try_emplace(node);
      return is_new ? found->second = add_query(now, node, next.time) : found->second;
    };
    auto pair = static_cast<position_t>(scores.sources.size());
    if (repeat) {
      const auto key = static_cast<std::uint64_t>(next.source) << 32U | static_cast<std::uint64_t>(next.target);
      pair = cache.pairs.try_emplace(key, pair).first->second;
    }
    if (pair == std::ssize(scores.sources)) {
      scores.sources.push_back(query(next.source));
      scores.targets.push_back(query(next.target));
    }
    scores.results.push_back({pair, logit});
  }

  [[nodiscard]] proposal propose(state& now, const event& next) {
    advance(now, next);
    row_pool::row features;
    if (feature_width_ > 0) {
      features = feature_rows.allocate();
      work.arriving.rows.push_back(features.index());
      work.arriving.values.insert(work.arriving.values.end(), next.features, next.features + feature_width_);
    }
    return {{{next.source, next.target, next.time, now[next.target].memory, features, {}},
             {next.target, next.source, next.time, now[next.source].memory, features, {}}}};
  }

  void preview(const state& now, proposal& write, write_preview* result) {
    for (std::size_t side = 0; side < 2; ++side) {
      const node_state& node = now[write[side].node];
      const pending_message* const alone = &write[side];
      write[side].candidate = add_write(node, {&alone, 1});
      work.previews.own.push_back(node.memory.index());
      work.previews.candidates.push_back(write[side].candidate.index());
      result->gap[side] = node.activity > 0 ? write[side].time - node.last_seen : 0;
      result->activity[side] = static_cast<double>(node.activity);
    }
    work.previews.results.push_back(result);
  }

  void commit(state& now, const proposal& write) const { stage(now, write, true); }
  void discard(state& now, const proposal& write) const { stage(now, write, false); }

  /// The number of leading events that `now` could take in turn.
  [[nodiscard]] index_t count_acceptable(const state& now, events range) const {
    state clock;
    clock.latest = now.latest;
    index_t count = 0;
    try {
      for (const event& next : range) {
        check(clock, next);
        clock.latest = std::max(clock.latest, next.time);
        ++count;
      }
    } catch (const error&) {  // NOLINT(bugprone-empty-catch): taking that event will throw again
    }
    return count;
  }

  /// Calls `take`, during which all events count as one time group, and are not checked.
  void ignoring_time(const auto& take) {
    ignores_time_ = true;
    try {
      take();
    } catch (...) {
      ignores_time_ = false;
      throw;
    }
    ignores_time_ = false;
  }

  /// Ends a time group: applies its messages to the neighbour lists and, unless writes are held, to memory.
  void close_group(state& now) {
    for (const pending_message& each : now.pending) {
      node_state& node = *now.writable(each.node);
      if (each.written || rules_.skips_join_history) {
        node.recent.add({each.partner, each.time, each.features}, rules_.neighbours);
      }
      node.last_seen = each.time;
      ++node.activity;
    }
    holding_ ? static_cast<void>(std::ranges::move(now.pending, std::back_inserter(now.held)))
             : write_memory(now, now.pending);
    now.pending.clear();
  }

  /// Forgets the scores and previews once they have been delivered, which also invalidates every state's query cache.
  void clear_reads() {
    work.clear_reads();
    ++plan_number_;
  }

  /// Moves the waiting work to an empty plan, which must run before any that follows.
  void hand_over(plan& to) {
    work.writes.hand_over(to.writes);
    std::swap(work.arriving, to.arriving);
    std::swap(work.scores, to.scores);
    std::swap(work.previews, to.previews);
    clear_reads();
  }

  /// Makes memory stale, for training: from now on it changes only on `release`. Neighbours still change after each
  /// time group.
  void hold_writes() { holding_ = true; }

  /// Writes all the messages that have been held, as if they were one time group. Call it between groups.
  void release(state& now) {
    close_group(now);
    write_memory(now, now.held);
    now.held.clear();
  }

 private:
  /// Adds an event's messages to those that wait for the end of the time group.
  void stage(state& now, const proposal& write, bool written) const {
    require(ignores_time_ || rules_.groups(write[0].time) == rules_.groups(now.latest),
            "a proposal must be committed or discarded before the state moves on to a later time group");
    for (const pending_message& side : write) {
      if (!now.writable(side.node)) continue;
      pending_message& staged = now.pending.emplace_back(side);
      staged.written = written;
      staged.serial = now.taken;
    }
    ++now.taken;
  }

  void reset_cache(state::query_cache& cache, double time) const {
    if (!cache.pairs.empty()) cache = {};
    cache.plan = plan_number_;
    cache.time = time;
  }

  /// Checks an event, and ends the state's time group if the event is in a later one.
  void advance(state& now, const event& next) {
    if (ignores_time_) return;
    check(now, next);
    const double group = rules_.groups(next.time);
    require(now.base() == nullptr || rules_.groups(now.base()->latest) == group,
            "a branch must be given a time group just after the state that it follows");
    if (group != rules_.groups(now.latest)) close_group(now);
    now.latest = std::max(now.latest, next.time);
  }

  /// Plans one write for each node that has a committed message. A row that a preview has planned is reused.
  void write_memory(state& now, const std::vector<pending_message>& messages) {
    written_.clear();
    for (const pending_message& each : messages) {
      if (each.written) written_.push_back(&each);
    }
    // By node, and then by address, which keeps each node's messages in order.
    std::ranges::sort(written_, {}, [](const pending_message* each) { return std::pair(each->node, each); });
    for (auto first = written_.begin(); first != written_.end();) {
      const auto last =
          std::find_if(first, written_.end(), [&](const auto* each) { return each->node != (*first)->node; });
      const std::span combined(rules_.messages == aggregation::last ? last - 1 : first, last);
      node_state& node = *now.writable((*first)->node);
      const row_pool::row& previewed = combined.back()->candidate;
      node.memory = combined.size() == 1 && previewed.index() != 0 ? previewed : add_write(node, combined);
      node.last_write = combined.back()->time;
      first = last;
    }
  }

  /// Plans the update of a node's memory by some messages, and returns the row that will hold the result.
  row_pool::row add_write(const node_state& node, std::span<const pending_message* const> messages) {
    row_pool::row out = memory_rows.allocate();
    std::size_t after = work.writes.wait_for(node.memory.index());
    for (const pending_message* each : messages)
      after = std::max(after, work.writes.wait_for(each->partner_memory.index()));
    write_level& level = work.writes.level_for(out.index(), after);
    level.out.push_back(out.index());
    level.own.push_back(node.memory.index());
    level.elapsed.push_back(messages.back()->time - node.last_write);
    for (const pending_message* each : messages) {
      level.partners.push_back(each->partner_memory.index());
      level.features.push_back(each->features.index());
      level.serials.push_back(each->serial);
    }
    level.starts.push_back(static_cast<position_t>(level.partners.size()));
    return out;
  }

  /// Plans the embedding of a node at a time, and returns the index of that query.
  position_t add_query(const state& now, node_t id, double time) {
    query_list& queries = work.scores;
    const auto read = [this](const node_state& source) {
      work.scores_wait = work.scores_wait || work.writes.wait_for(source.memory.index()) > 0;
      return source.memory.index();
    };
    const node_state& node = now[id];
    queries.own.push_back(read(node));
    queries.elapsed.push_back(time - node.last_write);
    node.recent.for_each([&](const recent_neighbours::entry& other) {
      queries.neighbours.push_back(read(now[other.node]));
      queries.features.push_back(other.features.index());
      queries.ages.push_back(time - other.time);
    });
    queries.starts.push_back(static_cast<position_t>(queries.neighbours.size()));
    return static_cast<position_t>(queries.own.size() - 1);
  }

  memory_rules rules_;
  index_t feature_width_;
  std::uint64_t plan_number_ = 1;
  bool holding_ = false;
  bool ignores_time_ = false;
  std::vector<const pending_message*> written_;  // scratch space for `write_memory`
};

}  // namespace anomlet::stream::detail

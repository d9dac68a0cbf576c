#pragma once

#include <anomlet/stream/detail/graph_state.hpp>
#include <anomlet/stream/event.hpp>
#include <bitset>

namespace anomlet::stream::detail {

/// Deals out a stream's time groups in rounds, so that taking each round at once gives what taking every group in turn
/// would.
///
/// A group changes its endpoints, and reads them and their neighbours. It waits while an earlier group that is still to
/// be taken changes a node that it reads, or reads one that it changes.
class independent_groups {
 public:
  /// `all` must outlive it.
  independent_groups(events all, grouping groups) : all_(all), groups_(groups) {}

  /// The indices of the next round's events, or none at the end. `now` must have taken all the earlier rounds.
  std::span<const index_t> next_round(const graph_state& now) {
    look_further();
    round_.clear();
    changed_.reset();
    read_.reset();
    std::size_t kept = 0;
    for (const event_range group : waiting_) {
      // A node's neighbours to come are endpoints of waiting groups, so `changed_` has them.
      bool must_wait = false;
      for_each_endpoint(group, [&](node_t node) { must_wait |= changed_[slot(node)] || read_[slot(node)]; });
      if (!must_wait && !round_.empty())  // nothing comes before the first group
        for_each_neighbour(now, group, [&](node_t node) { must_wait |= changed_[slot(node)]; });
      if (must_wait) {
        for_each_neighbour(now, group, [&](node_t node) { read_[slot(node)] = true; });
        waiting_[kept++] = group;
      } else {
        for (index_t i = group.first; i < group.last; ++i) round_.push_back(i);
      }
      for_each_endpoint(group, [&](node_t node) { changed_[slot(node)] = true; });
    }
    waiting_.resize(kept);
    waiting_events_ -= std::ssize(round_);
    return round_;
  }

 private:
  static constexpr index_t most_waiting = 64;  // events; looking further finds few more that are ready
  static constexpr std::size_t slots = 1U << 15U;

  /// Nodes that share a slot only make a group wait longer than it must.
  static std::size_t slot(node_t node) { return static_cast<std::size_t>(node) % slots; }

  void look_further() {
    while (next_.first < std::ssize(all_)) {
      if (next_.size() == 0) next_.last = groups_.cut(all_, next_.first + 1);
      if (!waiting_.empty() && waiting_events_ + next_.size() > most_waiting) return;
      waiting_.push_back(next_);
      waiting_events_ += next_.size();
      next_.first = next_.last;
    }
  }

  void for_each_endpoint(event_range group, const auto& visit) const {
    for (const event& each : group.of(all_)) {
      visit(each.source);
      visit(each.target);
    }
  }
  void for_each_neighbour(const graph_state& now, event_range group, const auto& visit) const {
    for_each_endpoint(group, [&](node_t node) {
      now[node].recent.for_each([&](const recent_neighbours::entry& other) { visit(other.node); });
    });
  }

  events all_;
  grouping groups_;
  event_range next_{0, 0};  // the first group that has not been looked at
  std::vector<event_range> waiting_;
  index_t waiting_events_ = 0;
  std::vector<index_t> round_;
  std::bitset<slots> changed_;
  std::bitset<slots> read_;
};

}  // namespace anomlet::stream::detail

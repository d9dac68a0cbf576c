#pragma once

#include <anomlet/core/backend.hpp>
#include <anomlet/stream/stateful_model.hpp>
#include <utility>
#include <vector>

// A plan is work that has been put off. It names rows of the memory and feature tables by number, and holds none of
// their values.
namespace anomlet::stream::detail {

/// Writes that do not depend on each other, and so can share one call of `update`. Write i computes the memory row
/// out[i] from the row own[i] and the messages [starts[i], starts[i + 1]).
struct write_level {
  std::vector<position_t> out;
  std::vector<position_t> own;
  std::vector<double> elapsed;  // for each write, the time since the node was last written
  std::vector<position_t> starts{0};
  std::vector<position_t> partners;  // for each message, a memory row
  std::vector<position_t> features;  // for each message, a feature row
  std::vector<index_t> serials;      // for each message, the index of its event in the stream

  void clear() {
    for (auto* column : {&out, &own, &partners, &features}) column->clear();
    elapsed.clear();
    serials.clear();
    starts.resize(1);
  }
};

/// Nodes to embed. Query i has the memory row own[i] and the neighbours [starts[i], starts[i + 1]).
struct query_list {
  std::vector<position_t> own;
  std::vector<double> elapsed;  // since the node's last write
  std::vector<position_t> starts{0};
  std::vector<position_t> neighbours;  // for each neighbour, a memory row
  std::vector<position_t> features;    // for each neighbour, a feature row
  std::vector<double> ages;            // for each neighbour, the time since that event
};

/// Events to score. Pair i is the queries sources[i] and targets[i]. There is a result for each event, and equal events
/// may share a pair.
struct score_list : query_list {
  struct result {
    position_t pair;
    double* logit;
  };
  std::vector<position_t> sources;
  std::vector<position_t> targets;
  std::vector<result> results;

  void clear() {
    for (auto* column : {&own, &neighbours, &features, &sources, &targets}) column->clear();
    elapsed.clear();
    ages.clear();
    results.clear();
    starts.resize(1);
  }
};

/// Writes to preview. For each result, `own` has the source's and the target's memory rows, and `candidates` has the
/// rows that the write would replace them with.
struct preview_list {
  std::vector<position_t> own;
  std::vector<position_t> candidates;
  std::vector<write_preview*> results;

  void clear() {
    own.clear();
    candidates.clear();
    results.clear();
  }
};

/// Edge features that are still on the host, and the rows of the feature table that they go to.
struct arriving_features {
  std::vector<position_t> rows;
  std::vector<float> values;
};

/// Sorts writes into levels as they come: each goes in the level after the last write whose row it reads.
/// Running the levels in turn therefore gives exactly what running the events in turn would.
class write_schedule {
 public:
  /// The number of levels that must run before a memory row can be read: 0 if it is already filled.
  [[nodiscard]] std::size_t wait_for(position_t row) const {
    return static_cast<std::size_t>(row) < waits_.size() ? waits_[static_cast<std::size_t>(row)] : 0;
  }

  /// Counts a write to the row `out` whose inputs are ready after `after` levels, and returns the level to add it to.
  write_level& level_for(position_t out, std::size_t after) {
    if (after == levels_.size()) levels_.emplace_back();
    depth_ = std::max(depth_, after + 1);
    waits_.resize(std::max(waits_.size(), static_cast<std::size_t>(out) + 1));
    waits_[static_cast<std::size_t>(out)] = static_cast<std::uint32_t>(after + 1);
    ++size_;
    return levels_[after];
  }

  [[nodiscard]] std::span<const write_level> levels() const { return {levels_.data(), depth_}; }
  /// The number of writes, in all levels.
  [[nodiscard]] index_t size() const { return size_; }

  /// Moves the writes to an empty schedule that will run first, so that later ones need not wait for them.
  void hand_over(write_schedule& to) {
    forget_waits();
    std::swap(levels_, to.levels_);
    std::swap(depth_, to.depth_);
    std::swap(size_, to.size_);
  }

  void clear() {
    if (!waits_.empty()) forget_waits();
    for (write_level& level : std::span(levels_.data(), std::exchange(depth_, 0))) level.clear();
    size_ = 0;
  }

 private:
  void forget_waits() {
    for (const write_level& level : levels()) {
      for (const position_t row : level.out) waits_[static_cast<std::size_t>(row)] = 0;
    }
  }

  std::vector<write_level> levels_;   // the first `depth_` are in use; the rest are kept for their capacity
  std::vector<std::uint32_t> waits_;  // `wait_for` of each row
  std::size_t depth_ = 0;
  index_t size_ = 0;
};

/// A batch of work, in the order that it must run: features, then writes, then the reads (scores and previews).
struct plan {
  arriving_features arriving;
  write_schedule writes;
  score_list scores;
  preview_list previews;
  bool scores_wait = false;  // a score needs one of the writes

  /// Whether a score or preview needs one of the writes. Every preview does.
  [[nodiscard]] bool reads_unfilled() const { return scores_wait || !previews.results.empty(); }

  void clear_reads() {
    scores.clear();
    previews.clear();
    scores_wait = false;
  }
};

}  // namespace anomlet::stream::detail

#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <map>
#include <vector>

namespace gpu_simulator {

inline constexpr unsigned warp_size = 32;
/// A bit for each lane of a warp.
using lane_mask = std::uint32_t;

[[gnu::always_inline]] inline void for_each_lane(lane_mask lanes, const auto& visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<unsigned>(std::countr_zero(lanes)));
}

/// Knows which accesses of one launch its barriers, fences and atomics put in order.
///
/// Blocks run one after another, and a block's warps take turns. A new turn starts at each synchronisation, so that a
/// turn and a lane say both who made an access and when.
class thread_order {
 public:
  using turn_id = std::uint32_t;

  void start_block(unsigned warps);
  void start_turn(unsigned warp);
  [[nodiscard]] turn_id turn() const { return static_cast<turn_id>(turns_.size() - 1); }

  /// `__syncthreads`, once every thread has reached it.
  void pass_barrier() { last_barrier_ = turn() + 1; }
  /// `__syncwarp`.
  void synchronise_lanes(lane_mask lanes);
  /// `__threadfence`.
  void fence(lane_mask lanes);
  /// An atomic on global memory. It publishes what the block has fenced, and receives what others published there.
  void meet_at(std::uint64_t address, unsigned lane);

  /// Whether an access by `earlier_lane` in the turn `earlier` happens before one that `lane` makes now.
  [[nodiscard]] bool happens_before(turn_id earlier, unsigned earlier_lane, unsigned lane) const {
    const auto [block, warp] = turns_[earlier];
    if (block != turns_.back().block) return !met_at_.empty() && was_received(earlier, earlier_lane, lane);
    return is_ordered_in_block(earlier, warp * warp_size + earlier_lane, thread_of(lane));
  }

 private:
  struct turn_owner {
    std::uint32_t block, warp;
  };
  struct event {
    turn_id turn;
    unsigned thread;
  };
  struct fence_event : event {
    turn_id last_barrier;
  };
  /// The accesses of a block that are published: those of any thread before one turn, and of some before a later one.
  struct publication {
    turn_id all_before = 0;
    std::map<unsigned, turn_id> thread_before;
  };

  [[nodiscard]] unsigned thread_of(unsigned lane) const { return turns_.back().warp * warp_size + lane; }
  [[nodiscard]] bool is_ordered_in_block(turn_id earlier, unsigned earlier_thread, unsigned thread) const {
    return earlier_thread == thread || earlier < last_barrier_ ||
           (earlier_thread / warp_size == thread / warp_size && earlier < last_warp_sync_[thread] &&
            earlier < last_warp_sync_[earlier_thread]);
  }
  [[nodiscard]] bool was_received(turn_id earlier, unsigned earlier_lane, unsigned lane) const;

  std::vector<turn_owner> turns_{{0, 0}};
  std::uint32_t block_ = 0;
  std::map<std::pair<std::uint32_t, std::uint64_t>, publication> published_;  // by block and address

  // Of the running block.
  turn_id last_barrier_ = 0;
  std::vector<turn_id> last_warp_sync_;
  std::vector<fence_event> fences_;
  std::map<std::uint64_t, event> met_at_;
};

}  // namespace gpu_simulator

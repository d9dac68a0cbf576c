#include "gpu_simulator/device/thread_order.hpp"

#include <algorithm>

namespace gpu_simulator {

void thread_order::start_block(unsigned warps) {
  ++block_;
  last_barrier_ = 0;
  last_warp_sync_.assign(std::size_t{warps} * warp_size, 0);
  fences_.clear();
  met_at_.clear();
}

void thread_order::start_turn(unsigned warp) { turns_.push_back({block_, warp}); }

void thread_order::synchronise_lanes(lane_mask lanes) {
  start_turn(turns_.back().warp);
  for_each_lane(lanes, [&](unsigned lane) { last_warp_sync_[thread_of(lane)] = turn(); });
}

void thread_order::fence(lane_mask lanes) {
  for_each_lane(lanes, [&](unsigned lane) { fences_.push_back({{turn(), thread_of(lane)}, last_barrier_}); });
  start_turn(turns_.back().warp);
}

void thread_order::meet_at(std::uint64_t address, unsigned lane) {
  const unsigned thread = thread_of(lane);
  met_at_.try_emplace(address, event{turn(), thread});
  for (const fence_event& fenced : fences_) {
    if (!is_ordered_in_block(fenced.turn, fenced.thread, thread)) continue;
    publication& made = published_[{block_, address}];
    made.all_before = std::max(made.all_before, fenced.last_barrier);
    made.thread_before[fenced.thread] = fenced.turn + 1;
  }
}

bool thread_order::was_received(turn_id earlier, unsigned earlier_lane, unsigned lane) const {
  const turn_owner owner = turns_[earlier];
  return std::ranges::any_of(met_at_, [&](const auto& meeting) {
    const auto& [address, met] = meeting;
    const auto found = published_.find({owner.block, address});
    if (found == published_.end() || !is_ordered_in_block(met.turn, met.thread, thread_of(lane))) return false;
    const publication& made = found->second;
    const auto own = made.thread_before.find(owner.warp * warp_size + earlier_lane);
    return earlier < made.all_before || (own != made.thread_before.end() && earlier < own->second);
  });
}

}  // namespace gpu_simulator

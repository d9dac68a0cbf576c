#pragma once

#include "gpu_simulator/ptx/program.hpp"

namespace gpu_simulator {

/// Runs the lanes of one warp together. Where they part, those that are furthest behind go first, so they meet again.
class warp_scheduler {
 public:
  void start(const program& kernel, const warp& threads, lane_mask lanes);

  /// Runs until every lane has ended or waits for the block, and returns whether any waits.
  bool run();
  /// Lets the lanes that wait for the block go on.
  void release();

 private:
  /// Lanes that are at the same instruction.
  struct path {
    std::size_t next;
    lane_mask lanes;
  };

  static void add(std::vector<path>& paths, path more);
  void follow(path current);
  void divert(const instruction& step, path taken);
  [[nodiscard]] lane_mask complete_groups(path waiting, lane_mask arrived) const;
  bool run_collectives();

  const instruction* code_ = nullptr;
  warp threads_{};
  lane_mask alive_ = 0;
  std::vector<path> ready_, at_collective_, at_barrier_;  // each with its earliest path last
};

}  // namespace gpu_simulator

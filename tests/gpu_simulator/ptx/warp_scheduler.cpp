#include "gpu_simulator/ptx/warp_scheduler.hpp"

#include <utility>

namespace gpu_simulator {

void warp_scheduler::start(const program& kernel, const warp& threads, lane_mask lanes) {
  code_ = kernel.code.data();
  threads_ = threads;
  alive_ = lanes;
  ready_.assign({{0, lanes}});
  at_collective_.clear();
  at_barrier_.clear();
}

bool warp_scheduler::run() {
  do {
    while (!ready_.empty()) {
      const path earliest = ready_.back();
      ready_.pop_back();
      follow(earliest);
    }
  } while (run_collectives());
  if (!at_collective_.empty()) throw fault{fault_kind::member_mask, "a member mask with lanes that never arrive"};
  return !at_barrier_.empty();
}

void warp_scheduler::release() {
  for (const path& waiting : at_barrier_) {
    if (const action& finish = code_[waiting.next].on_release) finish(threads_, waiting.lanes);
    add(ready_, {waiting.next + 1, waiting.lanes});
  }
  at_barrier_.clear();
}

void warp_scheduler::add(std::vector<path>& paths, path more) {
  if (more.lanes == 0) return;
  const auto place = std::ranges::lower_bound(paths, more.next, std::greater{}, &path::next);
  if (place != paths.end() && place->next == more.next) {
    place->lanes |= more.lanes;
  } else {
    paths.insert(place, more);
  }
}

/// Runs a path until some of its lanes leave it, or it reaches another.
void warp_scheduler::follow(path current) {
  const std::size_t other = ready_.empty() ? ~std::size_t{0} : ready_.back().next;
  while (current.next < other) {
    const instruction& step = code_[current.next++];
    lane_mask active = current.lanes;
    if (step.guard) active = threads_.where(*step.guard, active) ^ (step.is_guard_negated ? active : 0);
    if (active == 0) continue;
    if (step.then == flow::next) {
      step.run(threads_, active);
    } else if (step.then == flow::branch && active == current.lanes) {
      current.next = step.target;
    } else {
      divert(step, {current.next - 1, active});
      current.lanes &= ~active;
      break;
    }
  }
  add(ready_, current);
}

void warp_scheduler::divert(const instruction& step, path taken) {
  if (step.then == flow::branch) {
    add(ready_, {step.target, taken.lanes});
  } else if (step.then == flow::exit) {
    alive_ &= ~taken.lanes;
  } else if (step.then == flow::block_barrier) {
    if (step.run) step.run(threads_, taken.lanes);
    add(at_barrier_, taken);
  } else {
    add(at_collective_, taken);
  }
}

/// The waiting lanes all of whose members have arrived or ended.
lane_mask warp_scheduler::complete_groups(path waiting, lane_mask arrived) const {
  const lane_values& members = threads_[code_[waiting.next].members];
  lane_mask complete = 0;
  for_each_lane(waiting.lanes, [&](unsigned lane) {
    if ((members[lane] >> lane & 1U) == 0) throw fault{fault_kind::member_mask, "a lane outside its own member mask"};
    if ((members[lane] & alive_ & ~arrived) == 0) complete |= 1U << lane;
  });
  return complete;
}

/// Returns whether any could run.
bool warp_scheduler::run_collectives() {
  lane_mask at_warp_barriers = 0;
  for (const path& waiting : at_collective_) {
    if (code_[waiting.next].then == flow::warp_barrier) at_warp_barriers |= waiting.lanes;
  }
  for (path& waiting : at_collective_) {
    const instruction& step = code_[waiting.next];
    const lane_mask going =
        complete_groups(waiting, step.then == flow::warp_barrier ? at_warp_barriers : waiting.lanes);
    if (going != 0) step.run(threads_, going);
    add(ready_, {waiting.next + 1, going});
    waiting.lanes &= ~going;
  }
  std::erase_if(at_collective_, [](const path& waiting) { return waiting.lanes == 0; });
  return !ready_.empty();
}

}  // namespace gpu_simulator

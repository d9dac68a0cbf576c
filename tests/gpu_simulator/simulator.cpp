#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "gpu_simulator/device/memory.hpp"
#include "gpu_simulator/device/queue.hpp"
#include "gpu_simulator/state.hpp"

namespace gpu_simulator {
namespace {

/// Takes the lock, once nothing is left in any queue.
std::unique_lock<std::recursive_mutex> lock_when_idle() {
  std::unique_lock held(the<state>().lock);
  the<work_queue>().finish_all();
  return held;
}

/// Runs after the destructors of the program's statics, so it sees their faults too.
[[gnu::destructor]] void fail_on_faults() {
  const std::vector<fault> left = take_faults();
  if (left.empty()) return;
  for (const fault& found : left) std::fprintf(stderr, "GPU simulator: %s\n", found.message.c_str());
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace

void report(fault_kind kind, const std::string& message) {
  std::vector<fault>& faults = the<state>().faults;
  if (!std::ranges::contains(faults, message, &fault::message)) faults.push_back({kind, message});
}

void unsupported(const std::string& what) {
  std::fprintf(stderr, "The GPU simulator does not support %s\n", what.c_str());
  std::abort();
}

counts take_counts() {
  const std::scoped_lock held(the<state>().lock);
  return std::exchange(the<state>().counted, {});
}

std::vector<fault> take_faults() {
  const auto held = lock_when_idle();
  return std::exchange(the<state>().faults, {});
}

std::vector<sampled_launch> take_samples() {
  const auto held = lock_when_idle();
  return std::exchange(the<state>().samples, {});
}

void set_execution(execution mode) {
  const auto held = lock_when_idle();
  the<state>().mode = mode;
}

void set_heuristic(std::function<heuristic_answer(const product_query&)> answer) {
  const std::scoped_lock held(the<state>().lock);
  the<state>().chosen.heuristic = std::move(answer);
}

void set_free_memory(std::size_t bytes) {
  const std::scoped_lock held(the<state>().lock);
  for (int gpu = 0; gpu < gpu_count; ++gpu) the<state>().chosen.capacity[gpu] = the<address_space>().used(gpu) + bytes;
}

}  // namespace gpu_simulator

#pragma once

#include <algorithm>
#include <list>
#include <map>
#include <memory>

#include "gpu_simulator/state.hpp"

namespace gpu_simulator {

/// Numbers launches, copies and fills in the order in which they were queued, from 1.
using operation_id = std::uint32_t;
/// Numbers the sequences of operations that run in order: streams, and the side branches of graphs.
using timeline_id = std::uint32_t;

/// For each timeline, the last of its operations that happens before some point.
using vector_clock = std::map<timeline_id, operation_id>;

inline void join(vector_clock& into, const vector_clock& other) {
  for (const auto& [timeline, last] : other) into[timeline] = std::max(into[timeline], last);
}

/// A launch, copy or fill. A graph queues the same one many times.
struct work {
  const char* name;                           ///< Lasts as long as the program.
  std::int64_t counts::* counter;             ///< What it counts as, if anything.
  std::function<void()> run;                  ///< May throw a `fault`, which ends it.
  std::int64_t counts::* bytes_counter = {};  ///< Where a copy adds its `bytes`.
  std::int64_t bytes = 0;
};

/// Holds the work of all streams until the host waits for it, and knows which operation happens before which.
///
/// What one host thread has waited for counts as finished for all, since their own locks cannot be seen from here.
class work_queue {
 public:
  timeline_id new_timeline() { return timelines_++; }

  /// Queues `job` behind everything in `clock`, and adds it to `clock`.
  void push(std::shared_ptr<const work> job, int gpu, timeline_id timeline, vector_clock& clock);

  [[nodiscard]] bool is_finished(const vector_clock& clock) const;
  void finish(const vector_clock& clock);
  void finish_gpu(int gpu);
  void finish_all();

  [[nodiscard]] operation_id running() const { return running_->id; }
  [[nodiscard]] int running_gpu() const { return running_->gpu; }
  [[nodiscard]] const char* name(operation_id id) const { return log_[id].name; }

  /// Whether `earlier`, which has run, was certain to finish before the running operation started.
  [[nodiscard]] bool happens_before(operation_id earlier) const {
    const log_entry& entry = log_[earlier];
    return entry.timeline == running_->timeline || entry.first_after <= running_->id ||
           covers(running_->clock, entry.timeline, earlier);
  }

 private:
  struct operation {
    operation_id id;
    timeline_id timeline;
    int gpu;
    vector_clock clock;
    std::shared_ptr<const work> job;
  };
  struct log_entry {
    const char* name;
    timeline_id timeline;
    operation_id first_after;  ///< The first operation that was queued after the host saw this one finish.
  };
  static constexpr operation_id unfinished = ~operation_id{0};

  static bool covers(const vector_clock& clock, timeline_id timeline, operation_id id) {
    const auto found = clock.find(timeline);
    return found != clock.end() && found->second >= id;
  }

  std::list<operation> pending_;
  std::vector<log_entry> log_{{"nothing", 0, 0}};
  const operation* running_ = nullptr;
  timeline_id timelines_ = 0;
};

}  // namespace gpu_simulator

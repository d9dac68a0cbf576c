#include "gpu_simulator/device/queue.hpp"

namespace gpu_simulator {

void work_queue::push(std::shared_ptr<const work> job, int gpu, timeline_id timeline, vector_clock& clock) {
  counts& counted = the<state>().counted;
  if (job->counter != nullptr) ++(counted.*job->counter);
  if (job->bytes_counter != nullptr) counted.*job->bytes_counter += job->bytes;

  // The log answers for finished operations, so clocks stay short however many streams there have been.
  std::erase_if(clock, [&](const auto& entry) { return log_[entry.second].first_after != unfinished; });
  const auto id = static_cast<operation_id>(log_.size());
  clock[timeline] = id;
  log_.push_back({job->name, timeline, unfinished});
  pending_.push_back({id, timeline, gpu, clock, std::move(job)});
}

bool work_queue::is_finished(const vector_clock& clock) const {
  return std::ranges::none_of(clock, [&](const auto& entry) { return log_[entry.second].first_after == unfinished; });
}

void work_queue::finish(const vector_clock& clock) {
  for (auto next = pending_.begin(); next != pending_.end();) {
    if (!covers(clock, next->timeline, next->id)) {
      ++next;
      continue;
    }
    running_ = &*next;
    try {
      next->job->run();
    } catch (const fault& found) {
      report(found.kind, text(found.message, " in ", next->job->name));
    }
    log_[next->id].first_after = static_cast<operation_id>(log_.size());
    next = pending_.erase(next);
  }
}

void work_queue::finish_gpu(int gpu) {
  vector_clock all;
  for (const operation& queued : pending_) {
    if (queued.gpu == gpu) join(all, queued.clock);
  }
  finish(all);
}

void work_queue::finish_all() {
  for (int gpu = 0; gpu < gpu_count; ++gpu) finish_gpu(gpu);
}

}  // namespace gpu_simulator

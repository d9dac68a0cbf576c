#pragma once

#include <anomlet/backend/cpu/detail/team.hpp>

namespace anomlet::detail::host {

/// The library's one parallel loop. It takes a function pointer so that it is compiled once, and not once for each
/// kernel. A loop inside another's task runs on that task's thread.
[[gnu::noinline]] inline void run_tasks(int threads, index_t tasks, const void* state, task_function run) {
  const flush_denormals mode;
  if (threads > 1 && tasks > 1 && !team::includes_this_thread()) {
    team::of_this_thread().share(threads, tasks, state, run);
  } else {
    for (index_t task = 0; task < tasks; ++task) run(state, task, 0);
  }
}

/// Calls `body(task, worker)` for each task in [0, tasks), where worker < threads. `body` must not throw.
template <class Body>
void parallel_for(int threads, index_t tasks, const Body& body) {
  run_tasks(threads, tasks, &body,
            [](const void* state, index_t task, int worker) { (*static_cast<const Body*>(state))(task, worker); });
}

}  // namespace anomlet::detail::host

#pragma once

#include <anomlet/backend/cpu/detail/denormals.hpp>
#include <anomlet/backend/cpu/executor.hpp>
#include <anomlet/core/config.hpp>
#include <array>
#include <atomic>
#include <chrono>
#include <deque>
#include <optional>

namespace anomlet::detail::host {

/// Does one task of a loop. No two threads have the same `worker` at once, so it can index scratch memory.
using task_function = void (*)(const void* state, index_t task, int worker);

/// Polls `is_ready` for at most `patience`, calling `pass_time` now and then, and returns its last answer.
bool poll(std::chrono::microseconds patience, const auto& is_ready, const auto& pass_time) {
  std::optional<std::chrono::steady_clock::time_point> deadline;
  for (;; pass_time()) {
    for (int look = 0; look < 64; ++look) {
      if (is_ready()) return true;
#if defined(__SSE2__)
      _mm_pause();
#endif
    }
    const auto now = std::chrono::steady_clock::now();
    if (!deadline) deadline = now + patience;
    if (now > *deadline) return false;
  }
}

/// A calling thread, and the helpers that it borrows for its loops.
///
/// The caller works too, and waits for tasks and not for threads. So a helper that the system does not run, because
/// other processes hold the cores, delays nothing unless it has a task in hand.
class team : public std::enable_shared_from_this<team> {
 public:
  static team& of_this_thread() {
    thread_local const auto own = std::make_shared<team>();
    return *own;
  }
  /// Whether this thread is inside a shared loop, as its caller or as a helper.
  static bool& includes_this_thread() {
    thread_local bool is_inside = false;
    return is_inside;
  }

  /// Calls `run(state, task, worker)` for each task in [0, tasks), on up to `threads` threads.
  void share(int threads, index_t tasks, const void* state, task_function run) noexcept {
    includes_this_thread() = true;
    for (index_t first = 0; first < tasks; first += most_tasks) {
      loop_ = {state, run, first};
      publish(threads, std::min(most_tasks, tasks - first));
      invite(threads - 1);
      work(0);
      const auto is_done = [&] { return unfinished_.load(std::memory_order_acquire) == 0; };
      // It does not yield, which would lose the core for far longer than a task takes.
      if (poll(callers_patience, is_done, [] {})) continue;
      for (int left = 0; (left = unfinished_.load(std::memory_order_acquire)) != 0;) unfinished_.wait(left);
    }
    includes_this_thread() = false;
  }

 private:
  using clock = std::chrono::steady_clock;
  static constexpr int most_runs = 32;
  static constexpr int task_bits = 26;
  static constexpr index_t most_tasks = (index_t{1} << task_bits) - 1;
  static constexpr std::chrono::microseconds callers_patience{200};
  static constexpr std::chrono::microseconds helpers_patience{500};
  static constexpr std::chrono::milliseconds longest_rest{40};

  /// Consecutive tasks. One word says all that taking a task depends on, so a helper that comes late either takes a
  /// task of the current loop, or nothing.
  struct run_of_tasks {
    std::uint64_t next : task_bits;
    std::uint64_t end : task_bits;
    std::uint64_t threads : 64 - 2 * task_bits;
  };
  struct alignas(64) shared_run {
    std::atomic<run_of_tasks> tasks{};
  };

  /// A helper's place in the team.
  struct seat {
    explicit seat(int number) : worker(number) {}
    bool try_to_take() { return !is_taken && clock::now() >= rests_until.load() && !is_taken.exchange(true); }
    int worker;
    std::atomic<bool> is_taken = false;
    std::atomic<clock::time_point> rests_until{};
    std::shared_ptr<team> owner;  ///< For the invited helper, which may outlast the calling thread.
  };

  void invite(int helpers) {
    while (std::ssize(seats_) < helpers) seats_.emplace_back(static_cast<int>(seats_.size()) + 1);
    for (int i = 0; i < helpers; ++i) {
      seat& place = seats_[i];
      if (!place.try_to_take()) continue;
      place.owner = shared_from_this();
      // With so small a capture, `std::function` does not allocate.
      thread_source::instance().start([&place] { std::exchange(place.owner, {})->help(place); });
    }
  }

  /// Each worker starts on a run of its own, so consecutive loops mostly give a core the rows that are in its cache.
  void publish(int threads, index_t tasks) {
    const int runs = std::min(threads, most_runs);
    const auto boundary = [&](int run) { return static_cast<std::uint64_t>(tasks * run / runs); };
    unfinished_.store(static_cast<int>(tasks), std::memory_order_relaxed);
    threads_.store(threads, std::memory_order_relaxed);
    for (int run = runs - 1; run >= 0; --run) {
      runs_[run].tasks.store({boundary(run) & most_tasks, boundary(run + 1) & most_tasks, threads & 0xFFFU},
                             std::memory_order_release);
    }
    ++loops_;
  }

  /// Does tasks until none is left to take.
  void work(int worker) {
    int done = 0;
    const int runs = std::min(threads_.load(std::memory_order_relaxed), int{most_runs});
    for (int visited = 0; visited < runs; ++visited) {
      std::atomic<run_of_tasks>& tasks = runs_[(worker + visited) % runs].tasks;
      for (run_of_tasks seen = tasks.load(std::memory_order_relaxed); seen.next < seen.end && worker < seen.threads;) {
        run_of_tasks rest = seen;
        ++rest.next;
        if (!tasks.compare_exchange_weak(seen, rest, std::memory_order_acquire, std::memory_order_relaxed)) continue;
        loop_.run(loop_.state, loop_.first + static_cast<index_t>(seen.next), worker);
        ++done;
        seen = rest;
      }
    }
    if (done > 0 && unfinished_.fetch_sub(done) == done && worker > 0) unfinished_.notify_one();
  }

  /// Waits for a loop after the one numbered `seen`, and returns whether one came while the core was free.
  ///
  /// It yields meanwhile, so it tends to lose its core then, and not in the middle of a task. If another thread takes
  /// the offer, the cores are all in use. Helping would then mostly cost the caller its share of them, so the seat
  /// rests.
  bool await_loop(seat& place, unsigned seen) const {
    clock::duration away{};
    const auto yield = [&] {
      const auto before = clock::now();
      std::this_thread::yield();
      away = clock::now() - before;
    };
    const bool came = poll(helpers_patience, [&] { return loops_ != seen; }, yield);
    if (away < helpers_patience) return came;
    place.rests_until = clock::now() + std::min<clock::duration>(8 * away, longest_rest);
    return false;
  }

  /// Stays for as long as loops keep coming, since waking a thread takes longer than a small loop does.
  void help(seat& place) {
    const flush_denormals mode;
    const bool was_inside = std::exchange(includes_this_thread(), true);
    unsigned seen = 0;
    do {
      do {
        seen = loops_;
        work(place.worker);
      } while (place.worker < threads_ && await_loop(place, seen));
      place.is_taken = false;
    } while (loops_ != seen && place.try_to_take());  // a loop that began just now invited no one
    includes_this_thread() = was_inside;
  }

  std::array<shared_run, most_runs> runs_;
  alignas(64) std::atomic<int> unfinished_ = 0;
  alignas(64) std::atomic<unsigned> loops_ = 0;  ///< How many have been published.
  std::atomic<int> threads_ = 0;
  struct {
    const void* state;
    task_function run;
    index_t first;
  } loop_{};  ///< Read only with a task in hand, when it cannot change.
  alignas(64) std::deque<seat> seats_;
};

}  // namespace anomlet::detail::host

#pragma once

#include <anomlet/stream/detail/node_tables.hpp>
#include <atomic>
#include <deque>
#include <exception>
#include <thread>

namespace anomlet::stream::detail {

/// The device for the executor that runs the writes: one thread of a threaded back end, or else `device` itself.
template <backend B>
B first_worker(B& device) {
  if constexpr (threaded_backend<B>) {
    return fork_device(device, 1);
  } else {
    return std::move(device);
  }
}

/// Decides when an engine's waiting work runs, and on which threads.
///
/// One plan's operations are too small to divide between cores. So with several threads, full plans are queued and then
/// run as a pipeline: one thread does the writes of each plan in order, while the others follow it with the scores.
template <backend B, memory_network<B> Net>
class scheduler {
 public:
  scheduler([[maybe_unused]] const Net& net, [[maybe_unused]] B& device) {
    if constexpr (threaded_backend<B>) {
      // The writes are about half of the work, so more than three threads would only wait for them.
      for (int i = 1; i < std::min(device.threads(), 3); ++i) helpers_.emplace_back(net, fork_device(device, 1));
    }
  }

  /// Runs or queues the current plan if it is full. Call it before adding to the plan.
  void make_room(node_tables<B, Net>& store) {
    if (!store.full()) return;
    helpers_.empty() || queued_ + 1 >= max_queued ? flush(store) : enqueue(store);
  }

  /// Delivers every score and preview. If none of them reads a waiting write, the writes go on waiting, so that they
  /// can share a pass over the weights with later ones.
  void sync(node_tables<B, Net>& store) {
    if (queued_ > 0 || store.work.reads_unfilled) return flush(store);
    const tables<B> ready = store.upload_features();
    clear_reads_after(store, [&] { store.executor.deliver(ready, store.work); });
    if (store.work.writes.size() == 0) store.recycle();
  }

  /// Runs everything that is waiting, writes included.
  void flush(node_tables<B, Net>& store) {
    if (queued_ > 0) {
      enqueue(store);
      clear_reads_after(store, [&] { run_queue(store); });
      queued_ = 0;
    } else {
      clear_reads_after(store, [&] { store.executor.deliver(store.run_writes(), store.work); });
    }
    store.recycle();
  }

 private:
  static constexpr std::size_t max_queued = 32;

  void enqueue(planner& source) {
    if (queued_ == plans_.size()) plans_.emplace_back();
    source.hand_over(plans_[queued_++]);
  }

  /// Runs `action`, and then forgets the scores and previews even if it throws: their addresses belong to the caller,
  /// and may not survive the exception.
  void clear_reads_after(planner& source, const auto& action) {
    const auto clear = [&] {
      source.clear_reads();
      for (std::size_t i = 0; i < queued_; ++i) plans_[i].clear_reads();
    };
    try {
      action();
    } catch (...) {
      clear();
      throw;
    }
    clear();
  }

  /// Worker 0 runs all the writes and then helps with the scores. A plan's scores wait until its writes are done.
  void run_queue([[maybe_unused]] node_tables<B, Net>& store) {
    if constexpr (threaded_backend<B>) {
      const tables<B> ready = store.reserve();
      std::atomic<std::size_t> written = 0;  // the number of plans whose writes are done
      std::atomic<std::size_t> next = 0;     // the first plan whose scores no worker has claimed
      std::vector<std::exception_ptr> failures(helpers_.size() + 1);
      std::atomic<bool> failed = false;
      B(static_cast<int>(failures.size())).for_each_thread([&](std::size_t worker) {
        plan_executor<B, Net>& executor = worker == 0 ? store.executor : helpers_[worker - 1];
        try {
          for (; worker == 0 && written < queued_; ++written) executor.write(ready, plans_[written]);
          for (std::size_t i = 0; (i = next++) < queued_;) {
            while (written <= i && !failed) std::this_thread::yield();
            if (!failed) executor.deliver(ready, plans_[i]);
          }
        } catch (...) {
          failures[worker] = std::current_exception();
          failed = true;
        }
      });
      for (const std::exception_ptr& failure : failures) {
        if (failure) std::rethrow_exception(failure);
      }
    }
  }

  std::deque<plan_executor<B, Net>> helpers_;  // one for each thread but the first
  std::vector<plan> plans_;                    // kept after they have run, so that their vectors are reused
  std::size_t queued_ = 0;                     // the first so many of `plans_` are waiting, in order
};

}  // namespace anomlet::stream::detail

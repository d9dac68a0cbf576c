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
    if (queued_ == 0 && !helpers_.empty() && !store.work.scores_wait && store.work.previews.results.size() > 1)
      return score_beside_previews(store);
    if (queued_ > 0 || store.work.reads_unfilled()) return flush(store);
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

  /// One thread runs the writes and their previews while another computes the scores, which need none of them.
  void score_beside_previews(node_tables<B, Net>& store) {
    const tables<B> ready = store.upload_features();
    std::atomic<bool> failed = false;
    clear_reads_after(store, [&] {
      on_threads(2, failed, [&](std::size_t worker) {
        if (worker == 1) return helpers_.front().deliver(ready, store.work.scores, no_reads_.previews);
        store.executor.write(ready, store.work);
        store.executor.deliver(ready, no_reads_.scores, store.work.previews);
      });
    });
    store.recycle();
  }

  /// Calls `body(worker)` for each worker, in parallel. If one throws, `failed` is set, and this throws when all are
  /// done.
  static void on_threads([[maybe_unused]] std::size_t workers, [[maybe_unused]] std::atomic<bool>& failed,
                         [[maybe_unused]] const auto& body) {
    if constexpr (threaded_backend<B>) {
      std::exception_ptr failure;
      B(static_cast<int>(workers)).for_each_thread([&](std::size_t worker) {
        try {
          body(worker);
        } catch (...) {
          if (!failed.exchange(true)) failure = std::current_exception();
        }
      });
      if (failure) std::rethrow_exception(failure);
    }
  }

  /// Worker 0 runs all the writes and then helps with the scores. A plan's scores wait until its writes are done.
  void run_queue([[maybe_unused]] node_tables<B, Net>& store) {
    if constexpr (threaded_backend<B>) {
      const tables<B> ready = store.reserve();
      std::atomic<std::size_t> written = 0;  // the number of plans whose writes are done
      std::atomic<std::size_t> next = 0;     // the first plan whose scores no worker has claimed
      std::atomic<bool> failed = false;
      on_threads(helpers_.size() + 1, failed, [&](std::size_t worker) {
        plan_executor<B, Net>& executor = worker == 0 ? store.executor : helpers_[worker - 1];
        for (; worker == 0 && written < queued_; ++written) executor.write(ready, plans_[written]);
        for (std::size_t i = 0; (i = next++) < queued_;) {
          while (written <= i && !failed) std::this_thread::yield();
          if (!failed) executor.deliver(ready, plans_[i]);
        }
      });
    }
  }

  plan no_reads_;
  std::deque<plan_executor<B, Net>> helpers_;  // one for each thread but the first
  std::vector<plan> plans_;                    // kept after they have run, so that their vectors are reused
  std::size_t queued_ = 0;                     // the first so many of `plans_` are waiting, in order
};

}  // namespace anomlet::stream::detail

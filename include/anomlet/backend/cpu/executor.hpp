#pragma once

#include <anomlet/backend/cpu/detail/cores.hpp>
#include <anomlet/core/eigen.hpp>
#include <functional>
#include <memory>
#include <mutex>
#include <unsupported/Eigen/CXX11/ThreadPool>

namespace anomlet {

/// A function that starts a job on another thread, now or later, and returns without waiting for it. Several threads
/// may call it at once, and it must not throw.
using executor = std::function<void(std::function<void()> job)>;

namespace detail::host {

/// Where the CPU back end gets its helpers' threads.
class thread_source {
 public:
  /// It is never destroyed: a forked child has none of the pool's threads, and would wait for them as it exits.
  static thread_source& instance() {
    static thread_source& only = *new thread_source;
    return only;
  }

  void set(executor run) {
    auto replacement = run ? std::make_shared<const executor>(std::move(run)) : nullptr;
    const std::scoped_lock lock(mutex_);
    users_.swap(replacement);
  }

  void start(std::function<void()> job) {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<const executor> run = users_;
    if (!run && !pool_) pool_ = std::make_unique<Eigen::ThreadPool>(std::max(usable_cores() - 1, 1), false);
    lock.unlock();
    run ? (*run)(std::move(job)) : pool_->Schedule(std::move(job));
  }

 private:
  std::mutex mutex_;
  std::shared_ptr<const executor> users_;
  std::unique_ptr<Eigen::ThreadPool> pool_;
};

}  // namespace detail::host

/// Makes every `cpu` device in the process borrow its extra threads from `run`, and not from the library's own pool.
///
/// A device with n threads gives `run` up to n - 1 jobs. Each helps the calling thread until that has had no parallel
/// work for half a millisecond. Nothing waits for a job to start, so a busy executor only makes the work slower.
/// \param run The executor, or an empty function for the library's pool. It must run every job in the end.
///
/// \code
/// anomlet::set_executor([&pool](std::function<void()> job) { boost::asio::post(pool, std::move(job)); });
/// \endcode
inline void set_executor(executor run) { detail::host::thread_source::instance().set(std::move(run)); }

}  // namespace anomlet

#include <sys/wait.h>

#include <anomlet/backend/cpu/detail/parallel.hpp>
#include <anomlet/core/random.hpp>
#include <future>

#include "support/files.hpp"

namespace test::threads_test {
using namespace anomlet;
using anomlet::detail::host::parallel_for;
using anomlet::detail::host::within_quota;

/// Whether a loop does each task once, and never gives one worker's number to two threads at a time.
bool shares_properly(int threads, index_t tasks) {
  std::vector<int> calls(static_cast<std::size_t>(tasks));
  std::vector<std::atomic<bool>> is_working(static_cast<std::size_t>(threads));
  std::atomic<bool> proper = true;
  parallel_for(threads, tasks, [&](index_t task, int worker) {
    if (worker >= threads || is_working[worker].exchange(true)) return proper.store(false);
    ++calls[task];
    if (task % 7 == 0) std::this_thread::yield();
    is_working[worker] = false;
  });
  return proper && std::ranges::count(calls, 1) == tasks;
}

/// Runs two tasks that each wait for the other to start, and returns whether both did.
bool runs_two_at_once() {
  std::array<std::promise<void>, 2> started;
  std::atomic<int> met = 0;
  parallel_for(2, 2, [&](index_t task, int) {
    started[task].set_value();
    if (started[1 - task].get_future().wait_for(std::chrono::seconds(30)) == std::future_status::ready) ++met;
  });
  return met == 2;
}

/// A new thread has no helpers yet.
bool on_new_thread(const auto& check) { return std::async(std::launch::async, check).get(); }

struct with_executor : testing::Test {
  void TearDown() override { set_executor({}); }
};

TEST(threads, do_each_task_once_at_any_count) {
  for (const int threads : {1, 2, 3, 40, 1024}) {
    for (const index_t tasks : {0, 1, 2, 5, 1000}) EXPECT_TRUE(shares_properly(threads, tasks)) << threads << tasks;
  }
}

TEST(threads, work_together) { EXPECT_TRUE(on_new_thread(runs_two_at_once)); }

TEST(threads, run_an_inner_loop_on_its_tasks_thread) {
  std::atomic<int> on_same_thread = 0;
  parallel_for(2, 8, [&](index_t, int) {
    const auto outer = std::this_thread::get_id();
    parallel_for(2, 8, [&](index_t, int) { on_same_thread += std::this_thread::get_id() == outer ? 1 : 0; });
  });
  EXPECT_EQ(on_same_thread, 64);
}

TEST(threads, wake_a_caller_that_fell_asleep_waiting) {
  std::atomic<int> finished = 0;
  parallel_for(2, 2, [&](index_t task, int) {
    std::this_thread::sleep_for(std::chrono::milliseconds(task == 0 ? 10 : 30));
    ++finished;
  });
  EXPECT_EQ(finished, 2);
}

TEST(threads, are_not_missed_in_a_forked_child) {
  ASSERT_TRUE(on_new_thread(runs_two_at_once));
  std::this_thread::sleep_for(std::chrono::milliseconds(50));  // until the pool is asleep, and holds no lock
  const pid_t child = fork();
  if (child == 0) _exit(shares_properly(2, 100) ? 0 : 1);
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

TEST_F(with_executor, a_loop_does_not_wait_for_helpers_which_may_start_after_their_caller_has_ended) {
  std::vector<std::function<void()>> jobs;
  set_executor([&](std::function<void()> job) { jobs.push_back(std::move(job)); });
  EXPECT_TRUE(on_new_thread([] { return shares_properly(4, 100) && shares_properly(4, 100); }));
  EXPECT_EQ(jobs.size(), 3);
  for (const auto& job : jobs) job();
}

TEST_F(with_executor, callers_whose_loops_keep_changing_size_share_it) {
  std::mutex mutex;
  std::vector<std::jthread> helpers;
  set_executor([&](std::function<void()> job) {
    const std::scoped_lock lock(mutex);
    helpers.emplace_back(std::move(job));
  });
  const auto many_loops = [](std::uint64_t seed) {
    for (std::uint64_t loop = 0; loop < 500; ++loop) {
      const std::uint64_t bits = random::fold_in(seed, loop);
      if (!shares_properly(static_cast<int>(2 + bits % 5), static_cast<index_t>(bits / 5 % 20))) return false;
    }
    return true;
  };
  auto other = std::async(std::launch::async, many_loops, 1);
  EXPECT_TRUE(on_new_thread([&] { return many_loops(2); }));
  EXPECT_TRUE(other.get());
  EXPECT_GE(helpers.size(), 10);
}

struct quota : with_folder {
  [[nodiscard]] int of(int cores) const { return within_quota(cores, folder.string()); }
};

TEST_F(quota, of_version_2_is_the_least_on_the_way_to_the_root_rounded_up) {
  EXPECT_EQ(of(64), 64);
  write("proc/self/cgroup", "0::/pods/a:b");
  write("sys/fs/cgroup/pods/a:b/cpu.max", "max 100000");
  EXPECT_EQ(of(64), 64);
  write("sys/fs/cgroup/pods/cpu.max", "250000 100000");
  EXPECT_EQ(of(64), 3);
  EXPECT_EQ(of(2), 2);
  write("sys/fs/cgroup/pods/a:b/cpu.max", "5000 100000");
  EXPECT_EQ(of(64), 1);
}

TEST_F(quota, of_version_1_is_found_where_a_container_mounts_it) {
  write("proc/self/cgroup", "5:cpuset:/other\n3:cpu,cpuacct:/docker/abc");
  write("sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "100000");
  write("sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "100000");
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1");
  write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000");
  EXPECT_EQ(of(64), 64);
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "400000");
  EXPECT_EQ(of(64), 4);
}

}  // namespace test::threads_test

#pragma once

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <string>
#include <thread>

#if defined(__linux__)
#include <sched.h>
#include <unistd.h>
#endif

// How many cores the process may really use, which in a container is often far fewer than the machine has.
namespace anomlet::detail::host {

/// Lowers `cores` to the quota of processor time of the process's control groups, rounded up. `root` is for tests.
inline int within_quota(int cores, const std::string& root = "") {
  const auto apply_quota_of = [&](const std::string& folder) {
    double quota = 0;  // with none, version 2 says "max", which reads as 0, and version 1 says -1
    double period = 0;
    std::ifstream(folder + "/cpu.max") >> quota >> period;
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
    if (quota > 0 && quota < cores * period) cores = static_cast<int>(std::ceil(quota / period));
  };
  std::ifstream groups(root + "/proc/self/cgroup");
  // A line is "number:controllers:/path". Version 2 names no controller.
  for (std::string number, controllers, path;
       std::getline(std::getline(std::getline(groups, number, ':'), controllers, ':'), path);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    const std::string mount = root + (controllers.empty() ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
    for (; path.starts_with('/'); path.erase(path.rfind('/'))) apply_quota_of(mount + path);
    apply_quota_of(mount);
  }
  return cores;
}

/// The cores that the process's affinity mask and its quota allow, when it is first asked.
inline int usable_cores() {
  static const int cores = [] {
    auto count = static_cast<int>(std::thread::hardware_concurrency());
#if defined(__linux__)
    if (cpu_set_t mask; sched_getaffinity(getpid(), sizeof mask, &mask) == 0) count = CPU_COUNT(&mask);
#endif
    return within_quota(std::max(count, 1));
  }();
  return cores;
}

/// As in PyTorch and NumPy, the environment variable `OMP_NUM_THREADS` overrides the count of cores.
inline long default_threads() {
  const char* const asked = std::getenv("OMP_NUM_THREADS");
  const long count = asked ? std::strtol(asked, nullptr, 10) : 0;
  return count > 0 ? count : usable_cores();
}

}  // namespace anomlet::detail::host

#pragma once

#include <mutex>
#include <optional>
#include <sstream>

#include "gpu_simulator/simulator.hpp"

namespace gpu_simulator {

inline constexpr int gpu_count = 2;

/// The one `T`. It is never destroyed, since programs call CUDA from constructors and destructors of statics.
template <class T>
T& the() {
  static T& instance = *new T;
  return instance;
}

/// What a test may change.
struct settings {
  std::function<heuristic_answer(const product_query&)> heuristic;
  std::array<std::size_t, gpu_count> capacity{std::size_t{80} << 30U, std::size_t{80} << 30U};
};

/// What `simulator.hpp` reads and sets. Every entry point holds `lock`.
struct state {
  std::recursive_mutex lock;
  execution mode = execution::checked;
  settings chosen;
  counts counted;
  std::vector<fault> faults;
  std::vector<sampled_launch> samples;
};

std::string text(const auto&... parts) {
  std::ostringstream joined;
  (joined << ... << parts);
  return joined.str();
}

/// Notes a fault, unless the same one is noted already.
void report(fault_kind kind, const std::string& message);

/// Ends the program, for something that CUDA has and the simulator lacks.
[[noreturn]] void unsupported(const std::string& what);

}  // namespace gpu_simulator

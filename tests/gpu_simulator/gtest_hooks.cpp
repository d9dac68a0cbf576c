// Makes a fault fail the test that caused it. With GPU_SIMULATOR_COVERAGE set, a kernel that never ran fails the run.
#include <gtest/gtest.h>

#include "gpu_simulator/state.hpp"

namespace gpu_simulator {
namespace {

class fault_check : public testing::EmptyTestEventListener {
  void OnTestEnd(const testing::TestInfo& test) override {
    for (const fault& found : take_faults()) {
      ADD_FAILURE_AT(test.file(), test.line())
          << test.test_suite_name() << '.' << test.name() << " on the GPU simulator: " << found.message;
    }
    the<state>().chosen = {};
  }
};

class coverage_check : public testing::Environment {
  void TearDown() override {
    const std::vector<std::string> unused = kernels_never_run();
    std::string list;
    for (const std::string& name : unused) list += "\n  " + name;
    if (!unused.empty()) ADD_FAILURE() << unused.size() << " kernels never ran:" << list;
  }
};

[[gnu::constructor]] void install_checks() {
  testing::UnitTest::GetInstance()->listeners().Append(new fault_check);
  if (std::getenv("GPU_SIMULATOR_COVERAGE")) testing::AddGlobalTestEnvironment(new coverage_check);
}

}  // namespace
}  // namespace gpu_simulator

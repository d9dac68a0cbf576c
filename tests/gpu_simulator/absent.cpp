// simulator.hpp for tests that are linked to the real libraries. What needs the simulator skips the rest of a test.
#include <gtest/gtest.h>

#include "gpu_simulator/simulator.hpp"

namespace gpu_simulator {
namespace {

[[noreturn]] void skip_test() {
  [] { GTEST_SKIP() << "the rest of this test needs the GPU simulator"; }();
  // GoogleTest takes this exception to mean that the result is recorded already.
  throw testing::AssertionException({testing::TestPartResult::kSkip, __FILE__, __LINE__, ""});
}

}  // namespace

counts take_counts() { skip_test(); }
std::vector<fault> take_faults() { skip_test(); }
// NOLINTNEXTLINE(performance-unnecessary-value-param): the simulator's own definition keeps it
void set_heuristic(std::function<heuristic_answer(const product_query&)>) { skip_test(); }
void set_free_memory(std::size_t) { skip_test(); }
void poison(void*, std::size_t, CUstream_st*) {}

}  // namespace gpu_simulator

// Every public block, forward and backward, on every back end that it was built for. OMP_NUM_THREADS sets the threads.
//
// "floor" is the share of the machine's limit that a pass reaches: the time of its formula's arithmetic at the rate of
// our best product, or of a copy of its inputs, parameters and outputs if that is longer, over its own time. A training
// pass counts as three forward ones. A block that does less arithmetic than its formula can pass 1.
#include <benchmark/benchmark.h>

#include <anomlet/core/error.hpp>
#include <anomlet/io/progress.hpp>
#include <cmath>

#include "suite.hpp"

using namespace anomlet;

namespace {

double least_seconds(const std::function<void()>& action) {
  double least = 1e9;
  const io::stopwatch all;
  for (int repeat = 0; repeat < 3 || all.seconds() < 0.01; ++repeat) {
    const io::stopwatch one;
    action();
    least = std::min(least, one.seconds());
  }
  return least;
}

void measure(benchmark::State& state, const bench::suite* of, const bench::block_case* block, shape<3> extents,
             bool backward) {
  static std::map<const bench::suite*, double> product_seconds;
  if (!product_seconds.contains(of)) product_seconds[of] = least_seconds(of->multiply(0));
  const auto job = block->make(extents, 0);
  const auto once = [&] { backward ? job->backward() : job->forward(); };

  // For the peers to check against: the result's length, and its product with a fixed pattern.
  once();
  const std::vector<float> result = job->result();
  const std::vector<float> probe = bench::pattern(std::ssize(result), 99);
  double squares = 0;
  double product = 0;
  for (std::size_t i = 0; i < result.size(); ++i) {
    squares += static_cast<double>(result[i]) * result[i];
    product += static_cast<double>(result[i]) * probe[i];
  }
  once();

  for ([[maybe_unused]] const auto iteration : state) once();

  const double arithmetic = block->multiply_adds(static_cast<double>(extents.rows()), static_cast<double>(extents[1]),
                                                 static_cast<double>(extents[2])) /
                            (1 << 30) * product_seconds[of];
  const double floor = std::max(arithmetic, least_seconds(of->copy(std::llround(job->traffic() / 2), 0)));
  state.counters["floor"] = {floor * (backward ? 3 : 1), benchmark::Counter::kIsIterationInvariantRate};
  state.counters["rows"] = {static_cast<double>(extents.rows()), benchmark::Counter::kIsIterationInvariantRate};
  state.counters["norm"] = std::sqrt(squares);
  state.counters["probe"] = product;
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  const std::vector<std::pair<const char*, shape<3>>> sizes{{"small", {4, 8, 32}},
                                                            {"usual", {32, 32, 512}},
                                                            {"large", {32, 320, 512}},
                                                            {"odd", {6, 37, 101}},
                                                            {"single", {2, 1, 512}}};
  std::map<std::string, bench::suite> suites;
  for (const auto& [backend_name, make] : train::registered<bench::suite>()) {
    const bench::suite& all = suites[backend_name] = make();
    for (const bench::block_case& block : all.blocks) {
      for (const auto& [size, extents] : sizes) {
        for (const bool backward : {false, true}) {
          const std::string name = message(block.name, backward ? "/backward/" : "/forward/", backend_name, '/', size,
                                           '/', extents[0], 'x', extents[1], 'x', extents[2]);
          benchmark::RegisterBenchmark(name.c_str(), measure, &all, &block, extents, backward)
              ->Unit(benchmark::kMicrosecond)
              ->UseRealTime();
        }
      }
    }
  }
  benchmark::RunSpecifiedBenchmarks();
}

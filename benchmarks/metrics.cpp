// The metrics, with no tuning flags. With `LABELS.npy SCORES.npy` it times ROC-AUC on those instead.
#include <benchmark/benchmark.h>

#include <anomlet/io/npy.hpp>
#include <anomlet/metrics.hpp>
#include <iostream>

using namespace anomlet;

namespace {

struct labelled_scores {
  std::vector<std::uint8_t> labels;
  std::vector<float> scores;
};

/// The state's arguments are the count, the positives in a hundred, and the distinct scores, or 0 for no ties.
labelled_scores synthetic(const benchmark::State& state) {
  labelled_scores made;
  for (std::uint32_t i = 0; i < state.range(0); ++i) {
    const bool positive = 100 * random::uniform<double>(1, i) < static_cast<double>(state.range(1));
    const float score = random::uniform<float>(2, i) * (positive ? 1 : 0.7F);
    const auto levels = static_cast<float>(state.range(2));
    made.labels.push_back(positive ? 1 : 0);
    made.scores.push_back(levels > 0 ? std::round(score * levels) / levels : score);
  }
  return made;
}

template <class Integrator>
void time_integral(benchmark::State& state, const labelled_scores& data, Integrator sum) {
  double value = 0;
  for ([[maybe_unused]] const auto iteration : state)
    benchmark::DoNotOptimize(value = integrate(metrics::samples(data.labels, data.scores), sum));
  state.SetItemsProcessed(state.iterations() * std::ssize(data.scores));
  state.counters["value"] = value;
}

void roc_area(benchmark::State& state) { time_integral(state, synthetic(state), metrics::roc_area{}); }
void step_pr_area(benchmark::State& state) { time_integral(state, synthetic(state), metrics::step_pr_area{}); }

void bootstrap_over_290_groups(benchmark::State& state) {
  const labelled_scores data = synthetic(state);
  std::vector<std::size_t> groups(data.scores.size());
  for (std::size_t i = 0; i < groups.size(); ++i) groups[i] = i * 290 / groups.size();
  for ([[maybe_unused]] const auto iteration : state) {
    benchmark::DoNotOptimize(
        bootstrap(metrics::grouped_samples(data.labels, data.scores, groups), {}, metrics::roc_area{}));
  }
}

std::vector<float> read(const char* file) {
  std::ifstream in = io::open(file);
  return io::read_npy_values<float>(in, io::read_npy_header(in, file), file);
}

}  // namespace

BENCHMARK(roc_area)->ArgsProduct({{1'000, 100'000, 10'000'000}, {1, 50}, {0, 100}})->Unit(benchmark::kMicrosecond);
BENCHMARK(step_pr_area)->ArgsProduct({{1'000'000}, {1, 50}, {0}})->Unit(benchmark::kMicrosecond);
BENCHMARK(bootstrap_over_290_groups)->Args({70'000, 8, 0})->Unit(benchmark::kMillisecond);

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  labelled_scores given;
  if (argc == 3) {
    const std::vector<float> labels = read(argv[1]);
    given = {{labels.begin(), labels.end()}, read(argv[2])};
    benchmark::ClearRegisteredBenchmarks();
    benchmark::RegisterBenchmark("roc_area", [&](benchmark::State& state) {
      time_integral(state, given, metrics::roc_area{});
    })->UseRealTime();
  }
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& problem) {
  std::cerr << problem.what() << '\n';
  return 1;
}

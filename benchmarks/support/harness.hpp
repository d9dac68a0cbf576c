#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <anomlet/core/error.hpp>
#include <anomlet/io/progress.hpp>
#include <functional>
#include <iostream>

// What every benchmark program shares.
namespace bench {

using namespace anomlet;

/// The command line, besides Google Benchmark's own flags.
struct arguments {
  int threads = 0;
  std::vector<std::string> words;
};

/// The whole of a `main`. `enlist` adds the benchmarks.
inline int run(int argc, char** argv, const std::function<void(const arguments&)>& enlist) noexcept try {
  benchmark::Initialize(&argc, argv);
  arguments given;
  for (const std::string& word : std::vector<std::string>(argv + 1, argv + argc)) {
    if (word.starts_with("--threads=")) {
      given.threads = std::stoi(word.substr(word.find('=') + 1));
    } else {
      require(!word.starts_with('-'), "the flag ", word, " is unknown; see --help, which leaves out --threads=N");
      given.words.push_back(word);
    }
  }
  enlist(given);
  benchmark::RunSpecifiedBenchmarks();
  return 0;
} catch (const std::exception& problem) {
  std::cerr << problem.what() << '\n';
  return 1;
}

/// Times `body` by the wall clock.
inline void add(const std::string& name, const std::function<void(benchmark::State&)>& body,
                benchmark::TimeUnit unit = benchmark::kMicrosecond) {
  benchmark::RegisterBenchmark(name.c_str(), body)->Unit(unit)->UseRealTime();
}

/// Runs the timed loop. Returns the mean seconds of a call.
inline double repeat(benchmark::State& state, const auto& once) {
  const io::stopwatch clock;
  for ([[maybe_unused]] const auto iteration : state) once();
  return clock.seconds() / static_cast<double>(state.iterations());
}

inline double least_seconds(const std::function<void()>& action) {
  double least = 1e9;
  const io::stopwatch all;
  for (int round = 0; round < 3 || all.seconds() < 0.005; ++round) {
    const io::stopwatch one;
    action();
    least = std::min(least, one.seconds());
  }
  return least;
}

/// Adds the throughput of `count` things a call, and `floor_share`: the machine's least time over the time taken.
inline void report(benchmark::State& state, const char* things, index_t count, double floor_share) {
  state.counters[things] = {static_cast<double>(count), benchmark::Counter::kIsIterationInvariantRate};
  state.counters["floor"] = floor_share;
}

}  // namespace bench

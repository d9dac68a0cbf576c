// A video model's training step and scoring, on every back end that it was built for.
// Besides Google Benchmark's flags: [--threads=N] [train|score|live BAGS CROPS TIME WIDTH], to time one size.
// Live, the bags are cameras and the time is the history; a step takes one snippet from each.
#include <benchmark/benchmark.h>

#include <anomlet/core/random.hpp>
#include <anomlet/io/progress.hpp>
#include <anomlet/live/session.hpp>
#include <anomlet/train/family.hpp>
#include <fstream>
#include <iostream>
#include <numeric>

using namespace anomlet;

namespace {

struct workload {
  std::string job;
  index_t bags;
  shape<3> bag;
};

/// The process's peak so far. Unlike `getrusage`, it leaves out what the parent had before `exec`.
double peak_mib() {
  std::ifstream status("/proc/self/status");
  double kib = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kib;
  }
  return kib / 1024;
}

void fill_randomly(float* values, index_t count, index_t seed) {
  const std::uint64_t key = random::branch(0, static_cast<std::uint64_t>(seed));
  for (index_t i = 0; i < count; ++i) values[i] = random::uniform<float>(key, static_cast<std::uint32_t>(i));
}

/// Windows on one array: distinct bags, with no more memory than the batch that a peer is handed.
class synthetic_bags : public bag_source {
 public:
  explicit synthetic_bags(const workload& work) : work_(work), values_(static_cast<std::size_t>(2 * work.bag.size())) {
    fill_randomly(values_.data(), std::ssize(values_), 0);
  }
  [[nodiscard]] index_t size() const override { return work_.bags; }
  [[nodiscard]] shape<3> bag_shape() const override { return work_.bag; }
  void copy(index_t bag, float* into) const override {
    std::copy_n(values_.data() + bag * work_.bag.size() / (work_.bags + 1), work_.bag.size(), into);
  }

 private:
  workload work_;
  std::vector<float> values_;
};

void measure_live(benchmark::State& state, const train::family& models, const workload& work, int threads) {
  const auto [crops, history, width] = work.bag.extents;
  train::settings settings = models.defaults("released");
  settings.update({{"features", width}, {"look-ahead", 2}, {"history", history}});
  const auto net = models.build("released", {settings, threads});
  live::session cameras(net->watch({.cameras = work.bags, .crops = crops, .threads = threads}), work.bags,
                        crops * width);
  std::vector<float> values(static_cast<std::size_t>(work.bags * crops * width));
  fill_randomly(values.data(), std::ssize(values), 0);
  std::vector<live::snippet> batch;
  for (index_t camera = 0; camera < work.bags; ++camera)
    batch.push_back({camera, {values.data() + camera * crops * width, static_cast<std::size_t>(crops * width)}});
  for (index_t warm = 0; warm < history; ++warm) cameras.push(batch);

  std::vector<double> latencies;
  for ([[maybe_unused]] const auto iteration : state) {
    const io::stopwatch clock;
    benchmark::DoNotOptimize(cameras.push(batch).readings.back().score);
    latencies.push_back(1000 * clock.seconds());
  }
  std::ranges::sort(latencies);
  state.counters["median_ms"] = latencies[latencies.size() / 2];
  state.counters["p99_ms"] = latencies[latencies.size() * 99 / 100];
  state.counters["snippets"] = {static_cast<double>(work.bags), benchmark::Counter::kIsIterationInvariantRate};
  state.counters["peak_mib"] = peak_mib();
}

void measure(benchmark::State& state, const train::family& models, const workload& work, int threads) {
  train::settings settings = models.defaults("released");
  settings.update({{"features", work.bag[2]}, {"batch", work.bags / 2}});
  const synthetic_bags bags(work);
  const auto net = models.build("released", {settings, threads});
  std::vector<index_t> batch(static_cast<std::size_t>(work.bags));
  std::iota(batch.begin(), batch.end(), 0);
  std::vector<float> video(static_cast<std::size_t>(work.bag.size()));
  bags.copy(0, video.data());
  if (work.job == "train") net->prepare_training(bags, 0);
  const auto once = [&] {
    return work.job == "train" ? net->step(batch, batch, 1e-4).total
                               : net->score(video.data(), work.bag, false).at("score").values[0];
  };
  once();
  once();  // a GPU records its graph on the second step
  for ([[maybe_unused]] const auto iteration : state) benchmark::DoNotOptimize(once());
  state.counters["snippets"] = {static_cast<double>(work.bags * work.bag.rows()),
                                benchmark::Counter::kIsIterationInvariantRate};
  state.counters["peak_mib"] = peak_mib();
}

std::vector<workload> usual_workloads(const std::string& model) {
  const index_t width = model == "rtfm" ? 2048 : 1024;
  return {{"train", 4, {1, 32, 64}},
          {"train", 6, {5, 37, 1001}},
          model == "rtfm" ? workload{"train", 16, {10, 32, width}} : workload{"train", 32, {1, 200, width}},
          {"score", 1, {1, 1, width}},
          {"score", 1, {1, 32, width}},
          {"score", 1, {5, 77, 1001}},
          {"score", 1, {10, 240, width}},
          {"score", 1, {10, 2400, width}},
          {"live", 1, {1, 32, width}},
          {"live", 16, {1, 32, width}},
          {"live", 160, {1, 32, width}}};
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  std::vector<std::string> words(argv + 1, argv + argc);
  int threads = 0;
  if (!words.empty() && words[0].starts_with("--threads=")) {
    threads = std::stoi(words[0].substr(10));
    words.erase(words.begin());
  }
  require(words.empty() || words.size() == 5, "usage: [--threads=N] [train|score|live BAGS CROPS TIME WIDTH]");
  for (const auto& [backend_name, make_family] : train::registered<train::family>()) {
    const train::family models = make_family();
    const auto size = [&](std::size_t i) -> index_t { return std::stol(words[i]); };
    for (const workload& work : words.empty()
                                    ? usual_workloads(models.name)
                                    : std::vector<workload>{{words[0], size(1), {size(2), size(3), size(4)}}}) {
      const std::string name = message(models.name, '/', work.job, '/', backend_name, '/', work.bags, 'x', work.bag[0],
                                       'x', work.bag[1], 'x', work.bag[2]);
      benchmark::RegisterBenchmark(name.c_str(), work.job == "live" ? measure_live : measure, models, work, threads)
          ->Unit(benchmark::kMillisecond)
          ->UseRealTime();
    }
  }
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& problem) {
  std::cerr << problem.what() << '\n';
  return 1;
}

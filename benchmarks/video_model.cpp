// A video model's training step and scoring, on every back end that it was built for.
// Besides Google Benchmark's flags: [--threads=N] [train|score|live BAGS CROPS TIME WIDTH], to time one size.
// Live, the bags are cameras and the time is the history; a step takes one snippet from each.
#include <anomlet/core/random.hpp>
#include <anomlet/live/session.hpp>
#include <anomlet/train/video/family.hpp>
#include <fstream>
#include <numeric>

#include "support/floor.hpp"

using namespace bench;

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
  const std::uint64_t key = random::fold_in(0, static_cast<std::uint64_t>(seed));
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

/// For a snippet, with the model's formulas as they are written and its usual sizes.
double multiply_adds(const std::string& model, double time, double width) {
  const double encoder = 512 * (3 * width + 2 * (8 * 512 + 3 * time));
  const std::map<std::string, double> counts{{"minimal", 256 * (width + 1)},
                                             {"rtfm", width * (5.625 * width + time / 4 + 512) + 512 * 128},
                                             {"urdmu", encoder + 512 * (4 * 60 + 2 * 512 + 2 * 128)},
                                             {"bn_wvad", encoder + 512 * 32}};
  return counts.at(model);
}

/// One model on one back end, with one workload.
struct trial {
  train::family models;
  std::string backend_name;
  workload work;
  int threads;

  void operator()(benchmark::State& state) const {
    const std::string recipe = models.name == "minimal" ? "default" : "released";
    train::settings settings = models.defaults(recipe);
    settings.update({{"features", work.bag[2]}, {"batch", work.bags / 2}});
    const bool is_live = work.job == "live";
    if (is_live) settings.update({{"look-ahead", 2}, {"history", work.bag[1]}});
    auto net = models.build(recipe, {settings, threads});
    const double seconds =
        is_live ? time_live(state, *net) : time_whole(state, *net, settings.as<video::training_options>());
    state.counters["peak_mib"] = peak_mib();

    const index_t snippets = work.bags * (is_live ? work.bag[0] : work.bag.rows());
    index_t floats = snippets * work.bag[2];
    for (const auto& array : net->weights())
      floats += std::reduce(array.extents.begin(), array.extents.end(), index_t{1}, std::multiplies{});
    net.reset();
    const double arithmetic =
        static_cast<double>(snippets) *
        multiply_adds(models.name, static_cast<double>(work.bag[1]), static_cast<double>(work.bag[2]));
    report(state, "snippets", snippets,
           (work.job == "train" ? 3 : 1) *
               floor_seconds(backend_name, threads, arithmetic, static_cast<double>(floats)) / seconds);
  }

  double time_live(benchmark::State& state, video::detector& net) const {
    const auto [crops, history, width] = work.bag.extents;
    live::session cameras(net.open_scorer({.cameras = work.bags, .crops = crops, .threads = threads}), work.bags,
                          crops * width);
    std::vector<float> values(static_cast<std::size_t>(work.bags * crops * width));
    fill_randomly(values.data(), std::ssize(values), 0);
    std::vector<live::snippet> batch;
    for (index_t camera = 0; camera < work.bags; ++camera)
      batch.push_back({camera, {values.data() + camera * crops * width, static_cast<std::size_t>(crops * width)}});
    for (index_t warm = 0; warm < history; ++warm) cameras.push(batch);

    std::vector<double> latencies;
    const double seconds = repeat(state, [&] {
      const io::stopwatch clock;
      benchmark::DoNotOptimize(cameras.push(batch).readings.back().score);
      latencies.push_back(1000 * clock.seconds());
    });
    std::ranges::sort(latencies);
    state.counters["median_ms"] = latencies[latencies.size() / 2];
    state.counters["p99_ms"] = latencies[latencies.size() * 99 / 100];
    return seconds;
  }

  double time_whole(benchmark::State& state, video::detector& net, const video::training_options& training) const {
    const synthetic_bags bags(work);
    std::vector<index_t> batch(static_cast<std::size_t>(work.bags));
    std::iota(batch.begin(), batch.end(), 0);
    std::vector<float> video(static_cast<std::size_t>(work.bag.size()));
    bags.copy(0, video.data());
    const auto trainer = work.job == "train" ? net.start_training(bags, training, 0) : nullptr;
    const auto once = [&] {
      benchmark::DoNotOptimize(trainer ? trainer->step(batch, batch, 1e-4).total
                                       : net.score(video.data(), work.bag, false).at("score").values[0]);
    };
    once();
    once();  // a GPU records its graph on the second step, and weights are packed on their second use
    return repeat(state, once);
  }
};

std::vector<workload> usual_workloads(const std::string& model) {
  const index_t width = model == "rtfm" ? 2048 : 1024;
  return {{"train", 4, {1, 32, 64}},
          {"train", 6, {5, 37, 1001}},
          model == "rtfm" ? workload{"train", 16, {10, 32, width}} : workload{"train", 32, {1, 200, width}},
          model == "rtfm" ? workload{"train", 160, {10, 32, width}} : workload{"train", 320, {1, 200, width}},
          {"score", 1, {1, 1, width}},
          {"score", 1, {1, 32, width}},
          {"score", 1, {5, 77, 1001}},
          {"score", 1, {10, 240, width}},
          {"score", 1, {10, 2400, width}},
          {"live", 1, {1, 32, width}},
          {"live", 16, {1, 32, width}},
          {"live", 160, {1, 32, width}}};
}

void enlist(const arguments& given) {
  const std::vector<std::string>& words = given.words;
  require(words.empty() || (words.size() == 5 && (words[0] == "train" || words[0] == "score" || words[0] == "live")),
          "usage: [--threads=N] [train|score|live BAGS CROPS TIME WIDTH]");
  const auto size = [&](std::size_t i) -> index_t { return std::stol(words[i]); };
  for (const auto& [backend_name, models] : families_by_backend<train::family>()) {
    for (const workload& work : words.empty()
                                    ? usual_workloads(models.name)
                                    : std::vector<workload>{{words[0], size(1), {size(2), size(3), size(4)}}}) {
      add(message(models.name, '/', work.job, '/', backend_name, '/', work.bags, 'x', work.bag[0], 'x', work.bag[1],
                  'x', work.bag[2]),
          trial{models, backend_name, work, given.threads}, benchmark::kMillisecond);
    }
  }
}

}  // namespace

int main(int argc, char** argv) { return run(argc, argv, enlist); }

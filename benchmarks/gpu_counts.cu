// Counts what the papers' models ask of a GPU in one training step, and to score 32 snippets. It runs on the simulator.
// simulate_counts_PRECISION [--list] [--check] [rtfm|urdmu]
//   --list   prints each launch, in order
//   --check  fails if a training step is over its limits, which are set for tf32
#include <anomlet/backend/cuda.hpp>
#include <cstdio>
#include <numeric>

#include "gpu_simulator/simulator.hpp"
#include "rtfm/family.hpp"
#include "urdmu/family.hpp"

namespace {

using namespace anomlet;
using B = anomlet::cuda<precision::ANOMLET_COUNTED_PRECISION>;
using gpu_simulator::execution;

struct workload {
  train::family models;
  index_t bags;
  shape<3> bag;
  std::int64_t most_launches;
  double most_gigabytes;
};

/// A family with only the authors' recipe, since each of the others would take as long again to compile.
template <class Model>
train::family authors(const char* name, double dropout) {
  return {.name = name, .recipes = {train::make_recipe<B, Model>("released", "", {{"dropout", dropout}})}};
}

std::vector<workload> workloads() {
  return {
      {authors<rtfm::model<B, rtfm::released>>("rtfm", 0.7), 64, {10, 32, 2048}, 180, 8},
      {authors<urdmu::model<B, urdmu::released>>("urdmu", 0.5), 128, {1, 200, 1024}, 280, 7},
  };
}

/// Bags with no values, which nothing that is counted depends on.
class blank_bags : public bag_source {
 public:
  explicit blank_bags(const workload& work) : work_(work) {}
  [[nodiscard]] index_t size() const override { return work_.bags; }
  [[nodiscard]] shape<3> bag_shape() const override { return work_.bag; }
  void copy(index_t, float*) const override {}

 private:
  const workload& work_;
};

struct measurement {
  gpu_simulator::counts calls;
  std::vector<gpu_simulator::sampled_launch> launches;  ///< With fills, and copies within the device.

  [[nodiscard]] double gigabytes_outside_products() const {
    double bytes = 0;
    for (const auto& launch : launches) bytes += launch.flop == 0 ? launch.bytes : 0;
    return bytes / 1e9;
  }

  void print(const std::string& title, bool lists) const {
    double flop = 0;
    int number = 0;
    for (const auto& [name, grid, block, bytes, launch_flop] : launches) {
      flop += launch_flop;
      const std::string sizes =
          grid[0] == 0 ? ""
                       : message(grid[0], 'x', grid[1], 'x', grid[2], " of ", block[0], 'x', block[1], 'x', block[2]);
      if (lists) std::printf("%4d %8.2f MB  %-26s %s\n", ++number, bytes / 1e6, sizes.c_str(), name.c_str());
    }
    std::printf("%s: %zu launches (%ld products, %ld outside graphs), %.1f GFLOP, %.3f GB outside products, ",
                title.c_str(), launches.size(), calls.products, calls.direct_launches, flop / 1e9,
                gigabytes_outside_products());
    std::printf("%ld host waits, %ld uploads, %ld downloads\n", calls.waits(), calls.uploads, calls.downloads);
  }
};

/// Measures `once` when it has settled: weights are packed, and graphs recorded, in its first few calls.
measurement measure(const auto& once) {
  for (int warm_up = 0; warm_up < 4; ++warm_up) once();
  gpu_simulator::set_execution(execution::sampled);
  const gpu_simulator::counts calls = gpu_simulator::count(once);
  gpu_simulator::set_execution(execution::skipped);
  return {calls, gpu_simulator::take_samples()};
}

/// Prints the counts, and returns whether the training step is within its limits.
bool report(const workload& work, bool lists) {
  train::settings settings = work.models.defaults("released");
  settings.update({{"features", work.bag[2]}, {"batch", work.bags / 2}});
  const auto net = work.models.build("released", {.settings = settings, .blank = true});
  const blank_bags bags(work);
  std::vector<index_t> batch(static_cast<std::size_t>(work.bags));
  std::iota(batch.begin(), batch.end(), 0);
  const auto trainer = net->start_training(bags, settings.as<video::training_options>(), 0);
  const measurement step = measure([&] { trainer->step(batch, batch, 1e-4); });
  step.print(message(work.models.name, " train ", shape{work.bags, work.bag[0], work.bag[1], work.bag[2]}), lists);

  const shape<3> extents{work.bag[0], 32, work.bag[2]};
  const std::vector<float> video(static_cast<std::size_t>(extents.size()));
  measure([&] {
    return net->score(video.data(), extents, false);
  }).print(message(work.models.name, " score ", extents), lists);
  return std::ssize(step.launches) <= work.most_launches && step.gigabytes_outside_products() <= work.most_gigabytes;
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::string_view> words(argv + 1, argv + argc);
  const bool lists = std::erase(words, "--list") > 0;
  const bool checks = std::erase(words, "--check") > 0;
  std::vector<workload> chosen = workloads();
  std::erase_if(chosen, [&](const workload& work) { return !words.empty() && work.models.name != words[0]; });
  if (words.size() > 1 || chosen.empty()) {
    std::fprintf(stderr, "usage: %s [--list] [--check] [rtfm|urdmu]\n", argv[0]);
    return 2;
  }
  gpu_simulator::set_execution(execution::skipped);
  int status = 0;
  for (const workload& work : chosen) {
    if (report(work, lists) || !checks) continue;
    std::printf("FAILED: a step of %s may take %ld launches and move %g GB\n", work.models.name.c_str(),
                work.most_launches, work.most_gigabytes);
    status = 1;
  }
  return status;
}

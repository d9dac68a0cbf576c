// TGN at width 172: a recorded stream, live events, training and utility labels, on every back end that it was built
// for. Besides Google Benchmark's flags: [--threads=N] [EVENT_FILE], to time the first 20,000 events of a real stream.
#include <benchmark/benchmark.h>

#include <anomlet/backend/cpu.hpp>
#include <anomlet/data/event_file.hpp>
#include <anomlet/data/synthetic_stream.hpp>
#include <iostream>
#include <tgn/model.hpp>
#include <tgn/settings.hpp>

using namespace anomlet;

namespace {

struct workload {
  std::vector<stream::event> events;
  index_t features;
  std::vector<float> values = std::vector<float>(events.size() + static_cast<std::size_t>(features));

  /// Each event's features are a window on one random array.
  [[nodiscard]] stream::events with_features() {
    for (std::uint32_t i = 0; i < values.size(); ++i) values[i] = random::uniform<float>(1, i);
    for (std::size_t i = 0; i < events.size(); ++i) events[i].features = values.data() + i;
    return events;
  }
};

/// `once` returns how many things it did.
void repeat(benchmark::State& state, const auto& once) {
  std::size_t done = 0;
  for ([[maybe_unused]] const auto iteration : state) done += once();
  state.SetItemsProcessed(static_cast<std::int64_t>(done));
}

void recorded(benchmark::State& state, const std::string& job, tgn::builder on, workload work, int threads) {
  const stream::events all = work.with_features();
  const auto net = on.build(tgn::settings_with({{"features", work.features}, {"learn-time", 1}}), threads);
  if (job == "score") return repeat(state, [&] { return net->play()->run(all).logits.size(); });
  if (job == "label") return repeat(state, [&] { return net->play()->label(all, {}).size(); });
  net->start_training({.stale = job == "train"});
  repeat(state, [&] { return net->epoch(all, {}), all.size(); });
}

void live(benchmark::State& state, workload work, int threads) {
  using B = cpu<float>;
  const stream::events all = work.with_features();
  nn::initialiser init;
  tgn::network<B> net(init, {.feature_width = work.features});
  repeat(state, [&] {
    stream::session<B, tgn::network<B>> session(net, {}, {}, B(threads));
    for (const stream::event& next : all) {
      benchmark::DoNotOptimize(session(std::to_string(next.source), std::to_string(next.target), next.time,
                                       {next.features, static_cast<std::size_t>(work.features)}));
    }
    return all.size();
  });
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  int threads = 0;
  std::map<std::string, std::vector<stream::event>> streams;
  for (const std::string& word : std::vector<std::string>(argv + 1, argv + argc)) {
    if (word.starts_with("--threads=")) {
      threads = std::stoi(word.substr(10));
    } else {
      streams["file"] = data::read_events(word).events;
      streams["file"].resize(std::min<std::size_t>(streams["file"].size(), 20000));
    }
  }
  if (streams.empty()) {
    streams = {{"small", data::synthetic_messages(500, 50, 0)},
               {"usual", data::synthetic_messages(20000, 2000, 0)},
               {"large", data::synthetic_messages(200000, 20000, 0)}};
    // The same events, in a state with a hundred times as many nodes.
    for (stream::event& each : streams["spread"] = streams["usual"])
      each = {100 * each.source, 100 * each.target, each.time};
  }
  const auto add = [](const std::string& name, auto function, auto... arguments) {
    benchmark::RegisterBenchmark(name.c_str(), function, arguments...)->Unit(benchmark::kMillisecond)->UseRealTime();
  };
  for (const auto& [name, events] : streams) {
    for (const index_t features : {1, 172}) {
      for (const auto& [backend_name, make] : train::registered<tgn::builder>()) {
        for (const std::string job : {"score", "train", "train_exact", "label"}) {
          if (job != "label" && backend_name == "cpu/float64") continue;
          add(message("tgn/", job, '/', backend_name, '/', name, '/', features), recorded, job, make(),
              workload{events, features}, threads);
        }
      }
      add(message("tgn/live/cpu/", name, '/', features), live, workload{events, features}, threads);
    }
  }
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& problem) {
  std::cerr << problem.what() << '\n';
  return 1;
}

// TGN at width 172: a recorded stream, live events, training and utility labels, on every back end that it was built
// for. Besides Google Benchmark's flags: [--threads=N] [EVENT_FILE], to time the first 20,000 events of a real stream.
#include <anomlet/backend/cpu.hpp>
#include <anomlet/data/stream/event_file.hpp>
#include <anomlet/data/stream/synthetic.hpp>
#include <anomlet/train/stream/family.hpp>
#include <tgn/model.hpp>

#include "support/floor.hpp"

using namespace bench;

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

/// A gate at this logit skips about a tenth of the writes.
double ninth_decile(std::vector<double> logits) {
  std::ranges::sort(logits);
  return logits[logits.size() * 9 / 10];
}

/// One job on one back end.
struct trial {
  std::string job;
  std::string backend_name;
  train::stream_family models;
  workload work;
  int threads;

  void operator()(benchmark::State& state) {
    const stream::events all = work.with_features();
    std::size_t count = all.size();
    double seconds = 0;
    if (job == "live") {
      seconds = time_live(state, all);
    } else {
      train::settings settings = models.defaults("default");
      settings.update({{"features", work.features}, {"learn-time", 1}});
      const auto net = models.build("default", {settings, threads});
      const auto trainer = job.starts_with("train") ? net->start_training({.stale = job == "train"}) : nullptr;
      const double threshold = job == "gated" ? ninth_decile(net->open_cursor()->run(all).logits) : 0;
      seconds = repeat(state, [&] {
        if (trainer) trainer->epoch(all, {});
        if (job == "score") count = net->open_cursor()->run(all).logits.size();
        if (job == "gated") count = net->open_cursor()->run(all, stream::skip_above{threshold}).logits.size();
        if (job == "label") count = net->open_cursor()->label(all, {}).size();
      });
    }
    // An event's two writes, two embeddings and logit, with no neighbour projected. A label needs at least two of each.
    constexpr double width = 172;
    const auto features = static_cast<double>(work.features);
    const double each = width * (6 * (4 * width + features) + 22 * width + 8 * features);
    const double passes = job == "label" ? 2 : job.starts_with("train") ? 3 : 1;
    report(state, "events", static_cast<index_t>(count),
           floor_seconds(backend_name, threads, passes * each * static_cast<double>(count), 1) / seconds);
  }

  double time_live(benchmark::State& state, stream::events all) const {
    using B = cpu<float>;
    nn::initialiser init;
    tgn::network<B> net(init, {.feature_width = work.features});
    return repeat(state, [&] {
      stream::session<B, tgn::network<B>> session(net, {}, {}, make_device<B>(threads, models.precision));
      for (const stream::event& next : all) {
        benchmark::DoNotOptimize(session(std::to_string(next.source), std::to_string(next.target), next.time,
                                         {next.features, static_cast<std::size_t>(work.features)}));
      }
    });
  }
};

std::map<std::string, std::vector<stream::event>> streams_for(const arguments& given) {
  require(given.words.size() <= 1, "usage: [--threads=N] [EVENT_FILE]");
  if (!given.words.empty()) {
    std::vector<stream::event> events = data::read_events(given.words[0]).events;
    events.resize(std::min<std::size_t>(events.size(), 20000));
    return {{"file", events}};
  }
  const std::vector<stream::event> usual = data::synthetic_messages(20000, 2000, 0);
  std::vector<stream::event> spread = usual;  // in a state with a hundred times as many nodes
  for (stream::event& each : spread) each = {100 * each.source, 100 * each.target, each.time};
  return {{"small", data::synthetic_messages(500, 50, 0)},
          {"usual", usual},
          {"large", data::synthetic_messages(200000, 20000, 0)},
          {"spread", spread},
          {"crowded", data::synthetic_messages(2001, 11, 0)}};
}

void enlist(const arguments& given) {
  for (const auto& [name, events] : streams_for(given)) {
    for (const index_t features : {1, 172}) {
      for (const auto& [backend_name, models] : families_by_backend<train::stream_family>()) {
        for (const std::string job : {"score", "gated", "live", "train", "train_exact", "label"}) {
          if ((job != "label" && backend_name == "cpu/float64") || (job == "live" && !backend_name.starts_with("cpu")))
            continue;
          add(message("tgn/", job, '/', backend_name, '/', name, '/', features),
              trial{job, backend_name, models, {events, features}, given.threads}, benchmark::kMillisecond);
        }
      }
    }
  }
}

}  // namespace

int main(int argc, char** argv) { return run(argc, argv, enlist); }

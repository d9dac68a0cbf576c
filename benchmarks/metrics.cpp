// Every metric, on one thread with no tuning flags. The floor is a copy of the labels and scores.
// With `LABELS.npy SCORES.npy` it times them on those.
#include <anomlet/io/npy.hpp>
#include <anomlet/metrics.hpp>
#include <anomlet/metrics/summary.hpp>

#include "support/harness.hpp"
#include "support/labelled_scores.hpp"

using namespace bench;
using namespace metrics;

namespace {

constexpr std::size_t videos_in_a_test_set = 290;

/// Makes what a metric needs besides the data, and returns what to time, which gives a figure for peers to check.
using preparation = std::function<std::function<double()>(const labelled_scores&)>;

preparation direct(double (*figure)(const labelled_scores&)) {
  return [figure](const labelled_scores& data) { return [figure, &data] { return figure(data); }; };
}

auto integral(const labelled_scores& data, auto sum) {
  return integrate(samples(data.labels, data.scores), std::move(sum));
}

/// Feeds a source a thousand samples at a time.
double streamed(const labelled_scores& data, auto source) {
  for (std::size_t first = 0; first < data.scores.size(); first += 1000) {
    const std::size_t count = std::min<std::size_t>(1000, data.scores.size() - first);
    source.add(std::span(data.labels).subspan(first, count), std::span(data.scores).subspan(first, count));
  }
  return integrate(source, roc_area{});
}

preparation by_video(double (*figure)(const grouped_samples&)) {
  return [figure](const labelled_scores& data) {
    std::vector<std::size_t> groups(data.scores.size());
    for (std::size_t i = 0; i < groups.size(); ++i) groups[i] = i * videos_in_a_test_set / groups.size();
    return [figure, &data, groups] { return figure(grouped_samples(data.labels, data.scores, groups)); };
  };
}

/// Each score covers 16 frames, and each positive is an event.
std::function<double()> every_video_figure(const labelled_scores& data) {
  std::vector<timeline> all(std::min(videos_in_a_test_set, data.scores.size()));
  for (std::size_t i = 0; i < data.scores.size(); ++i) {
    timeline& video = all[i * all.size() / data.scores.size()];
    const index_t start = 16 * std::ssize(video.scores);
    if (data.labels[i] != 0) video.events.push_back({start, start + 16});
    video.scores.push_back(data.scores[i]);
  }
  for (timeline& video : all) {
    video.edges = timeline::even_edges(std::ssize(video.scores), 16, 16 * std::ssize(video.scores));
    video.events = merged(video.events, video.frames());
    video.abnormal = !video.events.empty();
  }
  return [all] { return summary(all, {.bootstrap = {.rounds = 0}}).pooled.roc_auc; };
}

std::vector<std::pair<const char*, preparation>> all_metrics() {
  using data = const labelled_scores&;
  using groups = const grouped_samples&;
  return {{"roc_auc", direct([](data x) { return roc_auc(x.labels, x.scores); })},
          {"average_precision", direct([](data x) { return average_precision(x.labels, x.scores); })},
          {"pr_auc_trapezoid", direct([](data x) { return pr_auc_trapezoid(x.labels, x.scores); })},
          {"weighted_roc_auc", direct([](data x) { return roc_auc(x.labels, x.scores, x.scores); })},
          {"partial_roc_area", direct([](data x) { return integral(x, partial_roc_area(0.1)); })},
          {"at_threshold", direct([](data x) { return integral(x, at_threshold{0.5}).recall; })},
          {"at_false_alarm_rate", direct([](data x) { return integral(x, at_false_alarm_rate(0.1)).recall; })},
          {"best_f1", direct([](data x) { return integral(x, best_f1{}).f1; })},
          {"curve", direct([](data x) { return integral(x, curve{}).back().precision; })},
          {"delong", direct([](data x) { return integral(x, delong()).low; })},
          {"accumulator", direct([](data x) { return streamed(x, accumulator()); })},
          {"histogram", direct([](data x) { return streamed(x, histogram()); })},
          {"bootstrap_100", by_video([](groups x) { return bootstrap(x, {.rounds = 100}, roc_area{})[0].low; })},
          {"compare_100", by_video([](groups x) { return compare(x, x, {.rounds = 100}).p_value; })},
          {"video_summary", every_video_figure}};
}

void measure(benchmark::State& state, const preparation& prepare, const labelled_scores& data) {
  const auto once = prepare(data);
  double value = 0;
  const double seconds = repeat(state, [&] { benchmark::DoNotOptimize(value = once()); });
  state.counters["value"] = value;
  labelled_scores copy = data;
  report(state, "samples", std::ssize(data.scores), least_seconds([&] { copy = data; }) / seconds);
}

std::vector<float> read(const std::string& file) {
  std::ifstream in = io::open(file);
  return io::read_values<float>(in, io::read_npy_header(in, file), file);
}

void enlist(const arguments& given) {
  require(given.words.empty() || given.words.size() == 2, "usage: [LABELS.npy SCORES.npy]");
  for (const auto& metric : all_metrics()) {
    if (!given.words.empty()) {
      add(message(metric.first, "/file"), [=](benchmark::State& state) {
        const std::vector<float> labels = read(given.words[0]);
        measure(state, metric.second, {{labels.begin(), labels.end()}, read(given.words[1])});
      });
      continue;
    }
    for (const score_set& set : score_sets)
      add(message(metric.first, '/', set.name),
          [=](benchmark::State& state) { measure(state, metric.second, set.synthetic()); });
  }
}

}  // namespace

int main(int argc, char** argv) { return run(argc, argv, enlist); }

#include <anomlet/cli/program.hpp>
#include <anomlet/data/evaluation_set.hpp>
#include <anomlet/metrics/video.hpp>

using namespace anomlet;

int main(int argc, char** argv) {
  CLI::App app("Frame-level figures for snippet scores", "evaluate");
  io::path scores;
  data::truth_files truth;
  index_t frames_per_score = 0;
  cli::common_options common;
  app.add_option("--scores", scores, "a folder with a file a video, or one file; npy or csv")->required();
  CLI::Option* labels =
      app.add_option("--labels", truth.labels, "0 or 1 for each frame: a folder with a file a video, or one file");
  app.add_option("--annotations", truth.annotations, "events, as lines of: name [frames] [class] start end ...")
      ->excludes(labels);
  app.add_option("--list", truth.list, "the videos to evaluate, in the order of a joined file");
  CLI::Option* stretch = app.add_flag("--stretch", truth.coverage.stretch,
                                      "spread each video's scores over its frames, for pooled features");
  app.add_option("--frames-per-score", frames_per_score,
                 "the default is 16, or 1 if scores and labels are equally long")
      ->check(CLI::Range(1, 1 << 20))
      ->excludes(stretch);
  common.add_to(app);
  app.footer("Example:\n  evaluate --scores scores --annotations annotations.txt");

  return cli::parse_and_run(app, argc, argv, [&] {
    if (truth.labels.empty() && truth.annotations.empty()) throw CLI::RequiredError("--labels or --annotations");
    if (frames_per_score > 0) truth.coverage.frames_per_score = frames_per_score;
    const data::evaluation_set set = data::read_evaluation_set(scores, truth);
    const auto frames = metrics::pool(set.videos);
    const auto [roc, steps, trapezoids] =
        metrics::integrate(frames, metrics::roc_area{}, metrics::step_pr_area{}, metrics::trapezoid_pr_area{});
    const auto side = [&](std::optional<double> figure) {
      return figure && !set.joined ? nlohmann::ordered_json(*figure) : nullptr;
    };
    if (!set.unscored.empty())
      std::cerr << "evaluate: " << set.unscored.size() << " labelled videos have no scores and are left out, such as "
                << set.unscored.front() << '\n';
    common.print({{"videos", set.videos.size()},
                  {"frames", static_cast<index_t>(frames.total().positives + frames.total().negatives)},
                  {"roc_auc", roc},
                  {"average_precision", steps},
                  {"pr_auc_trapezoid", trapezoids},
                  {"abnormal_roc_auc", side(metrics::abnormal_roc_auc(set.videos))},
                  {"false_alarm_rate", side(metrics::false_alarm_rate(set.videos))}});
    return 0;
  });
}

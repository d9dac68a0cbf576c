#include "support/programs.hpp"

namespace test {
namespace {

struct watching : with_programs {
  void SetUp() override {
    ASSERT_TRUE(succeeds(
        "synthesise --out data --train-videos 120 --test-videos 30 --width 24 --crops 1 --shortest 20 --longest 70"));
  }

  [[nodiscard]] std::vector<path> test_videos() const {
    std::vector<path> files;
    const std::string list = text_of("data/test.list");
    for (const std::string_view line : io::split(list, '\n')) files.push_back(path("data") / line);
    return files;
  }

  [[nodiscard]] double test_auc(const std::string& program, const std::string& options = "") const {
    EXPECT_TRUE(
        succeeds(program + " score --weights run/model.safetensors --list data/test.list --out scores " + options));
    return run("evaluate --scores scores --annotations data/annotations.txt --json --rounds 0").json()["roc_auc"];
  }
};

TEST_F(watching, watch_gives_the_scores_of_score_and_leaves_out_bad_snippets) {
  const path video = test_videos().back();
  const std::string bytes = bytes_of<float>(array_of(video));
  for (const auto& [program, small] : std::map<std::string, std::string>{{"rtfm", " --hidden1 32 --lr 0.003"},
                                                                         {"urdmu", " --width 16 --lr 0.003"},
                                                                         {"bn_wvad", " --width 16 --steps 50"},
                                                                         {"minimal", ""}}) {
    ASSERT_TRUE(succeeds(message(program,
                                 " train --list data/train.list --out run --overwrite --look-ahead 3 --history 6 "
                                 "--batch 8",
                                 small)));
    const double auc = test_auc(program);
    // BN-WVAD learns little at this size; the parity tests hold its training to PyTorch's.
    EXPECT_TRUE(auc > 0.7 || program == "bn_wvad") << program << ' ' << auc;
    const std::vector<float> whole = array_of(path("scores") / video.filename());

    write("stdin", bytes);
    const finished clean = run(program + " watch --weights run/model.safetensors");
    EXPECT_EQ(clean.status, 0);
    std::vector<double> scores;
    for (const auto& line : clean.json_lines()) {
      EXPECT_EQ(line["snippet"], scores.size());
      scores.push_back(line["score"]);
    }
    EXPECT_LE(largest_gap(scores, whole), 1e-4) << program;

    write("stdin",
          message(bytes.substr(0, 96), bytes_of<float>(std::vector(24, std::nanf(""))), bytes.substr(96), "abc"));
    const finished faulty = run(program + " watch --weights run/model.safetensors");
    EXPECT_EQ(faulty.status, 1);
    std::vector<double> others;
    for (const auto& line : faulty.json_lines()) {
      EXPECT_EQ(line["snippet"], others.size() + (others.empty() ? 0 : 1));
      others.push_back(line["score"]);
    }
    EXPECT_EQ(others, scores);
    EXPECT_TRUE(mentions(faulty.err, {"snippet 1: it has a value that is NaN", "3 of 96 bytes"}));
  }
}

TEST_F(watching, a_calibrated_threshold_keeps_its_rate_and_raises_alarms) {
  ASSERT_TRUE(succeeds("minimal train --list data/train.list --out run --steps 200"));
  EXPECT_GT(test_auc("minimal", "--live"), 0.75);
  const std::string calibrate = "minimal calibrate --weights run/model.safetensors --list data/test.list --json ";
  const auto result = run(calibrate + "--far 0.02 --window 8 --out armed.safetensors").json();
  EXPECT_EQ(result["videos"], 15);
  EXPECT_TRUE(fails(calibrate + "--far 5 --out x", {"between 0 and 1"}));
  EXPECT_TRUE(fails(calibrate + "--far 0.02 --out run/checkpoint.safetensors", {"will not be replaced"}));

  double normal = 0;
  double raised = 0;
  std::string files;
  std::string starts;
  for (const path& video : test_videos()) {
    write("stdin", bytes_of<float>(array_of(video)));
    files += ' ' + video.string();
    for (const auto& line : run("minimal watch --weights armed.safetensors").json_lines()) {
      if (!line.contains("score")) continue;  // the end of an alarm that was still raised
      if (line.value("event", "") == "start")
        starts += message(video.stem().string(), ": alarm starts at snippet ", line["since"], '\n');
      if (!video.filename().string().starts_with("Normal")) continue;
      ++normal;
      raised += line["alarm"] ? 1 : 0;
    }
  }
  EXPECT_NEAR(raised / normal, 0.019, 0.001);
  EXPECT_EQ(raised / normal, result["false_alarm_rate"]);

  const finished service = run("embed armed.safetensors" + files);
  EXPECT_GT(std::ranges::count(starts, '\n'), 10);
  for (const std::string_view line : io::split(starts, '\n')) EXPECT_TRUE(mentions(service.out, {message(line, '\n')}));
}

TEST_F(watching, a_default_recipe_does_not_depend_on_the_units_of_its_features) {
  const std::string train = "rtfm train --list data/train.list --out run --overwrite --steps 30 --hidden1 32 --batch 8";
  ASSERT_TRUE(succeeds(train));
  const double before = test_auc("rtfm");
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder / "data")) {
    if (entry.path().extension() != ".npy") continue;
    std::vector<float> values = array_of(entry.path());
    for (float& value : values) value = 1024 * value + 4096;
    write_array(entry.path(), {std::ssize(values) / 24, 24}, values);
  }
  ASSERT_TRUE(succeeds(train));
  EXPECT_NEAR(test_auc("rtfm"), before, 0.01);
}

TEST_F(watching, clips_and_averaged_weights_resume_to_the_same_bits_from_disk) {
  const std::string train =
      "rtfm train --list data/train.list --batch 4 --hidden1 8 --look-ahead 2 --segments 25 --narrow 8 --validation "
      "0.2 --validate-every 6 ";
  ASSERT_TRUE(succeeds(train + "--out one --steps 12"));
  ASSERT_TRUE(succeeds(train + "--out two --steps 6 --cache-mib 0"));
  ASSERT_TRUE(succeeds(train + "--out two --steps 12 --resume"));
  EXPECT_TRUE(same_weights("one", "two"));
  EXPECT_TRUE(succeeds("rtfm score --weights one/model.safetensors --list data/test.list --out scores --details"));
}

TEST_F(watching, the_studies_run_on_any_data_set_and_hold_out_scenes_that_a_list_names) {
  for (const char* const name : {"data/train.list", "data/test.list"}) {
    std::string list = "path,scene\n";
    const std::string old = text_of(name);
    for (int number = 1; const std::string_view line : io::split(old, '\n'))
      list += message(line, ",<gate ", number++ / 2 % 3, ">\n");
    write(name, list);
  }
  const auto tables = run("studies --data data --out s --seeds 1 --steps 2 --width 4 --json").json()["tables"];
  EXPECT_EQ(tables.size(), 12U);
  EXPECT_EQ(tables.at("The distance margin, tested on <gate 1>").size(), 5U);
  EXPECT_TRUE(mentions(text_of("s/studies.md"), {"\\<gate 1\\>", "| pyramid-attention | 0."}));
  EXPECT_TRUE(mentions(text_of("s/studies.html"), {"&#60;gate 1&#62;"}));
}

}  // namespace
}  // namespace test

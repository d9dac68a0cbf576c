#include <csignal>

#include "support/programs.hpp"

namespace test {
namespace {

struct results : with_programs {
  void SetUp() override {
    ASSERT_TRUE(succeeds(
        "synthesise --out data --train-videos 12 --test-videos 6 --width 8 --crops 1 --shortest 20 --longest 30"));
    ASSERT_TRUE(succeeds(train + "--out run"));
  }
  const std::string train = "minimal train --list data/train.list --batch 2 --steps 5 ";
  const std::string score = "minimal score --weights run/model.safetensors ";
  const std::string evaluate = "evaluate --annotations data/annotations.txt --rounds 0 --json --scores ";
  const std::string calibrate = "minimal calibrate --list data/test.list --far 0.1 ";
  const std::string video = "Normal12_synthetic.npy";

  /// Runs a command whose writes fail beyond so many bytes, as on a full disk.
  [[nodiscard]] finished run_with_room(const std::string& command, rlim_t bytes) const {
    rlimit limit{};
    getrlimit(RLIMIT_FSIZE, &limit);
    const rlimit smaller{bytes, limit.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &smaller);
    const pid_t child = start(command);
    setrlimit(RLIMIT_FSIZE, &limit);
    return wait_for(child);
  }
};

TEST_F(results, the_documented_commands_can_be_run_again) {
  for (int round = 0; round < 2; ++round) {
    EXPECT_TRUE(succeeds(train + message("--out run --overwrite --seed ", round)));
    EXPECT_TRUE(succeeds(score + "--list data/test.list --out scores" + (round == 0 ? " --details" : "")));
    EXPECT_EQ(exists("scores/details/selected/" + video), round == 0);
    EXPECT_TRUE(succeeds(evaluate + "scores --report scores/report.html"));
  }
  for (int round = 0; round < 2; ++round)
    EXPECT_TRUE(succeeds(calibrate + "--weights run/model.safetensors --out armed.safetensors"));
}

TEST_F(results, score_keeps_arrays_and_reports_that_are_not_its_own) {
  const std::string labels = npy_bytes("<f4", "2,", bytes_of<float>({0, 1}));
  write("truth/" + video, labels);
  EXPECT_TRUE(fails(score + "--list data/test.list --out truth", {video, "--overwrite"}));
  EXPECT_EQ(text_of("truth/" + video), labels);
  EXPECT_TRUE(fails(score + "--list data/test.list --out data/features --overwrite", {"an input"}));
  EXPECT_TRUE(succeeds(score + "--list data/test.list --out truth --overwrite"));
  write_array("elsewhere/" + video, {20, 1, 8});
  EXPECT_TRUE(fails(score + "--out truth --no-input-checks elsewhere/" + video, {"another folder", "--overwrite"}));
  write("mine.html", "<!doctype html><title>Notes</title>");
  for (const char* page : {"mine.html", "run/training.html"})
    EXPECT_TRUE(fails(evaluate + "truth --report " + page, {page, "--overwrite"}));
}

TEST_F(results, evaluate_refuses_a_folder_that_is_stale_changed_or_half_written) {
  ASSERT_TRUE(succeeds(score + "--list data/test.list --out scores"));
  const std::string first = text_of("scores/" + video);
  ASSERT_TRUE(succeeds(train + "--out other --seed 1"));
  ASSERT_TRUE(succeeds("minimal score --weights other/model.safetensors --out scores data/features/" + video));
  EXPECT_TRUE(fails(evaluate + "scores", {"two models", "Normal12"}));
  ASSERT_TRUE(succeeds("minimal score --weights other/model.safetensors --out scores --list data/test.list"));
  EXPECT_EQ(run(evaluate + "scores").json()["videos"], 6);

  write("scores/" + video, first);
  EXPECT_TRUE(fails(evaluate + "scores", {"Normal12", "not those that its manifest lists"}));
  std::filesystem::remove(folder / "scores" / video);
  EXPECT_TRUE(fails(evaluate + "scores", {"Normal12", "has no file"}));
  std::filesystem::remove(folder / "scores/manifest.json");
  EXPECT_EQ(run(evaluate + "scores").json()["videos"], 5);

  ASSERT_TRUE(succeeds(score + "--list data/test.list --out by-eight --frames-per-score 8"));
  EXPECT_TRUE(fails(evaluate + "by-eight", {"at 8 frames each"}));
}

TEST_F(results, a_write_that_fails_loses_nothing) {
  ASSERT_TRUE(succeeds(score + "--list data/test.list --out scores"));
  const std::string before = text_of("run/checkpoint.safetensors") + text_of("run/model.safetensors") +
                             text_of("run/log.csv") + text_of("scores/" + video);
  ASSERT_TRUE(succeeds(train + "--out other --seed 1"));
  EXPECT_EQ(run_with_room(train + "--out run --overwrite --init run/model.safetensors", 4096).status, 1);
  EXPECT_EQ(
      run_with_room("minimal score --weights other/model.safetensors --list data/test.list --out scores", 512).status,
      1);
  EXPECT_TRUE(fails(train + "--out run --overwrite --lr 1e9", {"diverged", "earlier run is kept"}));
  EXPECT_TRUE(before == text_of("run/checkpoint.safetensors") + text_of("run/model.safetensors") +
                            text_of("run/log.csv") + text_of("scores/" + video));
  EXPECT_TRUE(succeeds(evaluate + "scores"));
  EXPECT_TRUE(succeeds(train + "--out run --overwrite --init run/model.safetensors"));
}

TEST_F(results, a_calibration_is_not_lost_to_resuming_or_to_another_model) {
  ASSERT_TRUE(succeeds(calibrate + "--weights run/model.safetensors --out run/model.safetensors"));
  const std::string armed = text_of("run/model.safetensors");
  std::filesystem::remove(folder / "run/training.html");
  EXPECT_TRUE(succeeds(train + "--out run --resume"));
  EXPECT_TRUE(exists("run/training.html"));
  EXPECT_TRUE(fails("minimal train --list data/train.list --out run --resume --steps 9", {"calibrated"}));
  ASSERT_TRUE(succeeds(train + "--out other --seed 1"));
  EXPECT_TRUE(fails(calibrate + "--weights other/model.safetensors --out run/model.safetensors",
                    {"same model", "--overwrite"}));
  EXPECT_TRUE(text_of("run/model.safetensors") == armed);
}

TEST_F(results, a_bad_folder_is_found_before_training) {
  EXPECT_TRUE(fails(train + "--out rnu --resume", {"rnu", "no such run"}));
  EXPECT_TRUE(fails(train + "--out data/train.list/run", {"cannot make"}));
  write("data/log.csv", text_of("data/train.list"));
  EXPECT_TRUE(fails("minimal train --list data/log.csv --out data --overwrite", {"log.csv", "an input"}));
  EXPECT_TRUE(fails(train + "--out x --segments 1048577", {"1048577", "to 1048576"}));
  for (const char* name : {"wide.npy", "other.npy"}) write_array(name, {1, (1 << 20) + 1});
  write("wide.list", "wide.npy 0\nother.npy 1\n");
  EXPECT_TRUE(fails("minimal train --list wide.list --out x --narrow 1", {"wide.npy", "1048577"}));
  EXPECT_TRUE(fails(train + "--out x --init \x1B[2J", {"\\x1b[2J"}));
}

}  // namespace
}  // namespace test

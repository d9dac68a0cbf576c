#include <anomlet/io/safetensors.hpp>
#include <csignal>

#include "support/programs.hpp"

namespace test {

struct training : with_programs {
  void SetUp() override {
    ASSERT_TRUE(
        succeeds("synthesise --out data --train-videos 24 --test-videos 12 --width 40 --shortest 20 --longest 45"));
  }
  const std::string train = "rtfm train --list data/train.list --batch 4 --hidden1 32 --hidden2 8 ";
  const std::string score = "rtfm score --weights run/model.safetensors --out scores ";

  void wait_for_step(const path& out, std::size_t step) const {
    for (int tries = 0; tries < 60'000 && log_of(out).size() <= step; ++tries)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
};

TEST_F(training, learns_to_find_synthetic_events) {
  std::filesystem::remove_all(folder / "data");
  ASSERT_TRUE(
      succeeds("synthesise --out data --train-videos 300 --test-videos 30 --width 40 --shortest 20 --longest 45"));
  const finished trained = run(train + "--out run --steps 400 --dropout 0.3 --json");
  EXPECT_EQ(trained.json()["steps"], 400);
  EXPECT_TRUE(mentions(trained.err, {"step 400/400", "loss", "left"}));
  EXPECT_EQ(log_of("run").at(0), "step,loss,classification,magnitude,smoothness,sparsity");
  EXPECT_EQ(log_of("run").size(), 401);
  EXPECT_TRUE(mentions(text_of("run/training.html"), {"magnitude", "<polyline"}));
  ASSERT_TRUE(succeeds(score + "--list data/test.list --details"));
  EXPECT_GT(run("evaluate --scores scores --annotations data/annotations.txt --json").json()["roc_auc"], 0.8);
  const auto selected = array_of("scores/details/selected/Normal300_synthetic.npy");
  const auto magnitudes = array_of("scores/details/magnitude/Normal300_synthetic.npy");
  EXPECT_EQ(std::ranges::count(selected, 1), 3);
  EXPECT_EQ(selected.at(std::ranges::max_element(magnitudes) - magnitudes.begin()), 1);
}

TEST_F(training, gives_the_same_bits_at_any_thread_count_and_from_disk) {
  const std::string wide = "rtfm train --list data/train.list --batch 8 --steps 4 --clip 1 ";
  ASSERT_TRUE(succeeds(wide + "--out one --threads 1"));
  ASSERT_TRUE(succeeds(wide + "--out two --threads 2"));
  ASSERT_TRUE(succeeds(wide + "--out five --threads 5 --cache-mib 0"));
  ASSERT_TRUE(succeeds(wide + "--out reseeded --seed 1"));
  EXPECT_TRUE(same_weights("one", "two"));
  EXPECT_TRUE(same_weights("one", "five"));
  EXPECT_FALSE(same_weights("one", "reseeded"));
}

TEST_F(training, has_every_recipe) {
  for (const std::string recipe : {"default", "paper", "baseline", "pyramid", "attention", "pyramid-attention",
                                   "magnitude", "pyramid-magnitude", "attention-magnitude"}) {
    EXPECT_EQ(run(message(train, "--out run --overwrite --epochs 1 --json --recipe ", recipe)).json()["steps"], 3)
        << recipe;
    EXPECT_TRUE(succeeds(score + "--list data/test.list")) << recipe;
  }
  EXPECT_TRUE(fails(train + "--out other --recipe best", {"\"best\"", "released, paper"}));
}

TEST_F(training, resumes_to_the_same_bits_after_any_kind_of_stop) {
  const std::string command = train + "--cosine 300 --validation 0.3 --validate-every 20 --checkpoint-every 7 --steps ";
  ASSERT_TRUE(succeeds(command + "300 --out whole"));
  ASSERT_TRUE(succeeds(command + "20 --out pieces"));
  std::size_t step = 20;
  for (const int signal : {SIGKILL, SIGINT, SIGKILL, SIGTERM}) {
    const pid_t child = start(command + "100000 --out pieces --resume");
    wait_for_step("pieces", step = std::max(step, log_of("pieces").size()) + 11);
    kill(child, signal);
    EXPECT_EQ(wait_for(child).status, signal == SIGKILL ? -SIGKILL : 128 + signal);
  }
  ASSERT_TRUE(succeeds("rtfm train --list data/train.list --out pieces --resume --steps 300"));
  EXPECT_TRUE(same_weights("whole", "pieces"));
  EXPECT_TRUE(text_of("whole/checkpoint.safetensors") == text_of("pieces/checkpoint.safetensors"));
  EXPECT_EQ(log_of("whole"), log_of("pieces"));
  EXPECT_EQ(text_of("whole/validation.csv"), text_of("pieces/validation.csv"));
}

TEST_F(training, keeps_the_weights_that_did_best_on_validation) {
  const std::string command = train + "--validation 0.5 --validate-every 1 --lr 0.05 ";
  const int best = run(command + "--out long --steps 40 --json").json()["best_step"];
  ASSERT_TRUE(succeeds(message(command, "--out short --steps ", best)));
  EXPECT_TRUE(same_weights("long", "short"));
}

TEST_F(training, never_overwrites_or_changes_a_run_unasked) {
  ASSERT_TRUE(succeeds(train + "--out run --steps 3"));
  const std::string before = text_of("run/checkpoint.safetensors");
  EXPECT_TRUE(fails(train + "--out run --steps 3", {"already holds a run", "--resume", "--overwrite"}));
  EXPECT_TRUE(fails(train + "--out run --resume --seed 4", {"--seed is 4", "0"}));
  EXPECT_TRUE(fails(train + "--out run --resume --recipe paper", {"default", "paper"}));
  EXPECT_TRUE(fails(train + "--out run --resume --steps 2", {"already at step 3"}));
  EXPECT_TRUE(fails("rtfm train --list data/test.list --out run --resume --steps 9", {"test.list", "differ"}));
  EXPECT_TRUE(fails("rtfm train --list nowhere.list --out run --overwrite", {"nowhere.list"}));
  EXPECT_TRUE(text_of("run/checkpoint.safetensors") == before);

  const pid_t busy = start(train + "--out run --resume --steps 100000", "busy");
  wait_for_step("run", 5);
  EXPECT_TRUE(fails(train + "--out run --overwrite", {"another run"}));
  kill(busy, SIGTERM);
  EXPECT_TRUE(mentions(wait_for(busy, "busy").err, {"--resume"}));
}

TEST_F(training, keeps_the_last_good_checkpoint_when_the_loss_diverges) {
  ASSERT_TRUE(succeeds(train + "--out run --steps 3"));
  ASSERT_TRUE(succeeds(train + "--out sound --steps 3"));
  for (const char* rate : {"1e30", "1e6"}) {
    EXPECT_TRUE(fails(train + "--out run --resume --steps 9 --checkpoint-every 1 --lr " + rate,
                      {"step 5", "diverged", "step 3 is kept"}));
    EXPECT_TRUE(same_weights("run", "sound"));
  }
  ASSERT_TRUE(succeeds(train + "--out run --resume --steps 6"));
  ASSERT_TRUE(succeeds(train + "--out sound --resume --steps 6"));
  EXPECT_TRUE(same_weights("run", "sound"));
}

TEST_F(training, names_each_bad_file_and_writes_nothing) {
  ASSERT_TRUE(succeeds(train + "--out run --steps 1"));
  std::vector<float> values(index_t{6} * 5 * 40);
  values[(4 * 5 + 2) * 40 + 7] = NAN;
  write_array("data/nan.npy", {6, 5, 40}, values);
  write_array("data/narrow.npy", {6, 5, 39});
  write_array("data/empty.npy", {0, 5, 40});
  write("data/cut.npy", text_of("data/nan.npy").substr(0, 500));
  std::string all = text_of("data/train.list");
  for (const auto& [file, cause] :
       std::map<std::string, std::string>{{"nan.npy", "snippet 4, crop 2, feature 7 is NaN"},
                                          {"narrow.npy", "39 wide"},
                                          {"empty.npy", "empty"},
                                          {"cut.npy", "truncated"},
                                          {"gone.npy", "does not exist"}}) {
    write("data/bad.list", text_of("data/train.list") + file);
    EXPECT_TRUE(fails("rtfm train --list data/bad.list --out bad", {file, cause}));
    EXPECT_TRUE(fails(score + "--list data/bad.list", {file, cause}));
    EXPECT_FALSE(exists("bad") || exists("scores")) << file;
    all += file + '\n';
  }
  write("data/bad.list", all);
  const finished checked = run("rtfm check --list data/bad.list --json");
  EXPECT_EQ(checked.status, 1);
  EXPECT_EQ(nlohmann::json::parse(checked.out)["problems"].size(), 5) << checked.err;

  write("data/one.list", "features/Normal0_synthetic.npy\nfeatures/Normal2_synthetic.npy\n");
  EXPECT_TRUE(fails("rtfm train --list data/one.list --out bad", {"one.list", "one class"}));
  EXPECT_TRUE(succeeds("rtfm train --list data/one.list --out by-position --abnormal-first 1 --steps 1 --batch 1"));
  EXPECT_TRUE(fails(train + "--out bad --dropout 1", {"--dropout is 1"}));
  EXPECT_TRUE(fails(train + "--out bad --steps 1.5", {"--steps", "whole"}));
  write("cut.safetensors", text_of("run/model.safetensors").substr(0, 9000));
  EXPECT_TRUE(fails(train + "--out bad --init cut.safetensors", {"cut.safetensors", "truncated"}));
  EXPECT_TRUE(fails("rtfm score --weights run/model.safetensors --list data/test.list --out data/features",
                    {"would replace an input"}));
}

TEST_F(training, check_finds_videos_that_are_in_both_lists) {
  EXPECT_TRUE(succeeds("rtfm check --list data/train.list --against data/test.list"));
  write("data/features/Normal24_synthetic.npy", text_of("data/features/Normal2_synthetic.npy"));
  const finished checked = run("rtfm check --list data/train.list --against data/test.list");
  EXPECT_EQ(checked.status, 1);
  EXPECT_TRUE(mentions(checked.err, {"Normal24_", "duplicate of", "Normal2_"}));
}

TEST_F(training, takes_pytorchs_weights_and_gives_its_scores_and_losses) {
  io::safetensors_file oracle(path(ANOMLET_FIXTURE_DIR) / "rtfm-released.safetensors");
  std::vector<named_array<float>> weights{
      {"Aggregate.conv_1.2.num_batches_tracked", {}, [] { return std::vector{7.0F}; }, {}}};
  for (const auto& [name, stored] : oracle.tensors) {
    if (name.starts_with("weights/"))
      weights.push_back({name.substr(8), stored.extents, [&, name = name] { return oracle.read<float>(name); }, {}});
  }
  io::write_safetensors(folder / "pytorch.safetensors", weights);
  write_array("video.npy", {10, 45, 16}, oracle.read<float>("video/0"));
  ASSERT_TRUE(succeeds("rtfm score --weights pytorch.safetensors --out scores video.npy"));
  EXPECT_LT(largest_gap(array_of("scores/video.npy"), oracle.read<double>("scores/0")), 1e-5);

  const std::vector<float> batch = oracle.read<float>("batch");
  constexpr index_t bag = index_t{10} * 32 * 16;
  for (index_t i = 0; i < 4; ++i)
    write_array(message(i, ".npy"), {10, 32, 16}, {batch.begin() + i * bag, batch.begin() + (i + 1) * bag});
  write("oracle.list", "2.npy 1\n0.npy 0\n1.npy 0\n3.npy 1\n");
  ASSERT_TRUE(
      succeeds("rtfm train --list oracle.list --out run --recipe released --init pytorch.safetensors --batch 2 "
               "--dropout 0 --lr 1e-4 --no-shuffle --steps 5"));
  const std::vector<std::string> log = log_of("run");
  for (std::size_t step = 0; step < 5; ++step) {
    const auto row = io::split(log.at(step + 1), ',');
    for (std::size_t column = 2; column < 6; ++column) {
      const double expected = oracle.read<double>(message("terms/", io::split(log[0], ',')[column]))[step];
      EXPECT_NEAR(io::plain_number(row[column]), expected, 1e-5 * expected);
    }
  }
  ASSERT_TRUE(succeeds(score + "video.npy"));
  EXPECT_LT(largest_gap(array_of("scores/video.npy"), oracle.read<double>("scores_after")), 1e-5);
  EXPECT_EQ(io::safetensors_file(folder / "run/model.safetensors").tensors.size(), weights.size() - 1);
}

TEST_F(training, says_so_when_it_cannot_use_a_gpu) {
  if (std::filesystem::exists("/dev/nvidiactl")) GTEST_SKIP() << "this machine has a GPU";
  EXPECT_TRUE(fails(train + "--out run --steps 1 --backend cuda", {"CUDA"}));
  EXPECT_FALSE(exists("run"));
}

TEST_F(training, every_program_has_help_with_an_example) {
  for (const std::string command : {"rtfm", "rtfm train", "rtfm score", "rtfm check", "rtfm watch", "rtfm calibrate",
                                    "urdmu", "tgn", "tgn train", "evaluate", "synthesise"}) {
    const finished help = run(command + " --help");
    EXPECT_EQ(help.status, 0);
    EXPECT_TRUE(mentions(help.out, {"Example"})) << command;
  }
}

}  // namespace test

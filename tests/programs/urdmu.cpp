#include "support/programs.hpp"

namespace test {

struct urdmu : with_programs {
  void SetUp() override {
    ASSERT_TRUE(
        succeeds("synthesise --out data --train-videos 300 --test-videos 30 --width 40 --shortest 20 --longest 45"));
  }
  const std::string train =
      "urdmu train --list data/train.list --batch 12 --segments 24 --width 16 --hidden 16 --slots 20 ";

  [[nodiscard]] double test_auc(const std::string& program, const std::string& options = "") const {
    EXPECT_TRUE(
        succeeds(program + " score --weights run/model.safetensors --list data/test.list --out scores " + options));
    return run("evaluate --scores scores --annotations data/annotations.txt --json --rounds 0").json()["roc_auc"];
  }
};

TEST_F(urdmu, learns_under_every_recipe) {
  for (const auto& [recipe, terms] :
       std::map<std::string, std::string>{{"released", ",memory,triplet,kl,distance"},
                                          {"paper", ",memory,triplet,kl,distance"},
                                          {"encoder", ""},
                                          {"dual-memory", ",memory,triplet"},
                                          {"normal-memory", ",memory,triplet,kl,distance"},
                                          {"abnormal-memory", ",memory,triplet,kl,distance"},
                                          {"no-distance", ",memory,triplet,kl,distance"}}) {
    const finished trained = run(message(train,
                                         "--out run --overwrite --json --steps 400 --validate-every 25 --lr 0.002 "
                                         "--dropout 0.1 --validation 0.2 --recipe ",
                                         recipe));
    EXPECT_GT(trained.json()["validation_auc"], 0.7) << recipe;
    EXPECT_EQ(log_of("run").at(0), "step,loss,classification" + terms);
    EXPECT_TRUE(succeeds("urdmu score --weights run/model.safetensors --list data/test.list --out scores --details"))
        << recipe;
  }
}

TEST_F(urdmu, gives_the_same_bits_at_any_thread_count_and_after_resuming) {
  const std::string wide = "urdmu train --list data/train.list --batch 4 --width 96 ";
  ASSERT_TRUE(succeeds(wide + "--out one --threads 1 --steps 4"));
  ASSERT_TRUE(succeeds(wide + "--out two --threads 2 --steps 2 --cache-mib 0"));
  ASSERT_TRUE(succeeds(wide + "--out two --threads 3 --steps 4 --resume"));
  EXPECT_TRUE(same_weights("one", "two"));
  EXPECT_EQ(log_of("one"), log_of("two"));
}

TEST_F(urdmu, shows_its_slots_and_takes_a_second_stream) {
  write("data/all.list", text_of("data/train.list") + text_of("data/test.list"));
  ASSERT_TRUE(succeeds(train + "--out run --steps 2 --second-list data/all.list --validation 0.2"));
  EXPECT_TRUE(
      fails("urdmu score --weights run/model.safetensors --list data/test.list --out scores", {"40 wide", "80"}));
  EXPECT_GT(test_auc("urdmu", "--details --second-list data/all.list"), 0);
  const std::size_t length = array_of("scores/Normal300_synthetic.npy").size();
  EXPECT_EQ(array_of("scores/details/abnormal_slots/Normal300_synthetic.npy").size(), 20 * length);
  EXPECT_TRUE(
      fails("rtfm score --weights run/model.safetensors --list data/test.list --out other", {"urdmu", "not for rtfm"}));
}

TEST_F(urdmu, the_tutorials_program_trains) {
  ASSERT_TRUE(succeeds("tutorial train --list data/train.list --out run --batch 8 --lr 0.01"));
  EXPECT_GT(test_auc("tutorial"), 0.8);
}

}  // namespace test

// `--precision` on the CPU, through every command that runs a model.

#include "programs/stream_fixtures.hpp"
#include "programs/video_fixtures.hpp"

namespace test::precision_test {

const std::map<std::string, double> score_errors{{"int16", 5e-4}, {"bfloat16", 1e-2}};

/// The results must differ, or the precision has not reached the products.
testing::AssertionResult differ_by_rounding(const std::vector<float>& found, const std::vector<float>& exact,
                                            double limit) {
  const double gap = largest_gap(found, exact);
  return gap > 0 && gap <= limit ? testing::AssertionSuccess() : testing::AssertionFailure() << "the gap is " << gap;
}

using video_precision = with_few_videos;

TEST_F(video_precision, rounds_whole_and_live_scores_slightly) {
  ASSERT_TRUE(succeeds(train + "--out run --steps 5 --look-ahead 2"));
  const std::string list = text_of("data/test.list");
  const path video = path("data") / io::split(list, '\n').front();
  const auto scores = [&](const std::string& options) {
    EXPECT_TRUE(succeeds(score + video.string() + options));
    return array_of("scores" / video.filename());
  };
  for (const std::string live : {"", " --live"}) {
    for (const auto& [name, limit] : score_errors)
      EXPECT_TRUE(differ_by_rounding(scores(message(live, " --precision ", name)), scores(live), limit))
          << name << live;
  }
  EXPECT_TRUE(fails(score + video.string() + " --precision tf32", {"tf32", "--backend cuda"}));
  EXPECT_TRUE(fails(score + video.string() + " --precision int16 --backend cuda", {"int16", "--backend cpu"}));
}

TEST_F(video_precision, trains_as_float32_does_and_alike_on_any_threads) {
  const auto losses = [&](const std::string& out, const std::string& options) {
    EXPECT_TRUE(
        succeeds(message("urdmu train --list data/train.list --batch 4 --segments 24 --width 64 --layers 1 "
                         "--steps 8 --lr 0.001 --out ",
                         out, options)));
    return column_of(path(out) / "log.csv", "loss");
  };
  const std::vector<double> exact = losses("float32", "");
  for (const auto& [name, limit] : score_errors) {
    const std::vector<double> rounded = losses(name, " --threads 1 --precision " + name);
    EXPECT_LE(relative_error(rounded, exact), 0.02) << name;
    EXPECT_FALSE(same_weights(name, "float32"));
    EXPECT_EQ(losses(name + "-3", " --threads 3 --precision " + name), rounded);
  }
}

using stream_precision = with_payments;

TEST_F(stream_precision, rounds_logits_slightly_and_alike_on_any_threads) {
  const std::string given = " --events events.csv --weights wide/model.safetensors";
  ASSERT_TRUE(
      succeeds("tgn train --events events.csv --target shop --time at --width 40 --batch 60 --epochs 1 "
               "--out wide --precision bfloat16"));
  const auto scores = [&](const std::string& options) {
    EXPECT_TRUE(succeeds("tgn score --out logits.npy" + given + options));
    return array_of("logits.npy");
  };
  for (const auto& [name, limit] : score_errors) {
    const std::vector<float> rounded = scores(" --threads 1 --precision " + name);
    EXPECT_TRUE(differ_by_rounding(rounded, scores(""), 4 * limit)) << name;
    EXPECT_EQ(scores(" --threads 3 --precision " + name), rounded) << name;
  }
  EXPECT_TRUE(fails("tgn utility --from 10 --to 99 --out u.csv --precision int16" + given, {"float64", "--precision"}));
}

}  // namespace test::precision_test

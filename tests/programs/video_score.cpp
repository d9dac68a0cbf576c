// The `score` command of the video programs.

#include "programs/video_fixtures.hpp"

namespace test::video_score_test {

using video_score_inputs = with_calibrated_model;

// They fill two windows of reading, and the lengths recur in another order than the list's.
TEST_F(video_score_inputs, videos_that_share_a_pass_get_their_own_scores_and_a_bad_one_is_named) {
  const auto name_of = [](index_t video) { return message("clip", video, ".npy"); };
  const auto length_of = [](index_t video) { return video == 20 ? 140'000 : 30 + video % 3; };
  std::string list;
  for (index_t video = 0; video < 40; ++video) {
    write_array(name_of(video), {length_of(video), width}, random_values<float>(length_of(video) * width, video));
    list += name_of(video) + '\n';
  }
  write("clips.list", list);
  ASSERT_TRUE(succeeds(score + "--list clips.list --threads 2"));
  for (const index_t video : {0, 4, 19, 20, 21, 38, 39}) {
    ASSERT_TRUE(succeeds("minimal score --weights run/model.safetensors --out alone " + name_of(video)));
    EXPECT_LE(largest_gap(array_of("scores/" + name_of(video)), array_of("alone/" + name_of(video))), 1e-6) << video;
  }

  const std::vector<float> before = array_of("scores/clip0.npy");
  write_array(name_of(0), {30, width}, random_values<float>(30 * width, 99));
  write_array(name_of(33), {30, width}, std::vector<float>(30 * width, NAN));
  EXPECT_TRUE(fails(score + "--list clips.list --threads 2", {"clip33.npy", "NaN"}));
  EXPECT_EQ(array_of("scores/clip0.npy"), before);
}

TEST_F(video_score_inputs, features_of_another_scale_or_from_a_dead_feed_are_refused_but_an_anomaly_is_scored) {
  std::vector<float> frozen = footage(20);
  for (std::size_t i = width; i < frozen.size(); ++i) frozen[i] = frozen[i - width];
  for (const auto& [cause, values] : std::map<std::string, std::vector<float>>{{"too large", footage(20, 2, 20)},
                                                                               {"too small", footage(20, 2, 0.05F)},
                                                                               {"zeros", footage(20, 0, 0)},
                                                                               {"the same", frozen}}) {
    write_array("odd.npy", {length, width}, values);
    EXPECT_TRUE(fails(score + "odd.npy", {"odd.npy", cause, "--no-input-checks"}));
    EXPECT_TRUE(succeeds(score + "odd.npy --no-input-checks"));
    const finished watched = watch(bytes_of<float>(values));
    EXPECT_EQ(watched.status, 1) << cause;
    EXPECT_EQ(watched.json_lines().at(length - 1)["input"], cause.starts_with("too") ? cause : "dead");
    EXPECT_TRUE(mentions(watched.err, {"scores say nothing"}));
    EXPECT_EQ(watch(bytes_of<float>(values), "--no-input-checks").status, 0);
  }
  write_array("blast.npy", {length, width}, footage(20, 1000));
  EXPECT_TRUE(succeeds(score + "blast.npy"));
  const finished blast = watch(bytes_of<float>(footage(20, 1000)));
  EXPECT_EQ(blast.status, 0) << blast.err;
  EXPECT_EQ(blast.json_lines().at(9)["alarm"], true);
  EXPECT_EQ(watch(bytes_of<float>(footage(20)) + bytes_of<float>(footage(21, 0, 0))).json_lines().back()["input"],
            "dead");
}

TEST_F(video_score_inputs, crops_are_read_as_in_training_or_asked_for) {
  write_array("short.npy", {10, 3, width});
  EXPECT_TRUE(fails(score + "short.npy", {"--layout"}));
  std::string clips;
  for (int i = 0; i < 5; ++i) clips += ' ' + write_array(message("cam_", i, ".npy"), {length, width}).string();
  EXPECT_TRUE(fails(score + clips, {"--separate-files", "--crop-files"}));
  EXPECT_EQ(run(score + "--separate-files" + clips).json()["videos"], 5);
  EXPECT_TRUE(mentions(run(score + "--crop-files" + clips).err, {"5 crops of the video cam"}));

  write_array("a.npy", {7, 3, width});
  write_array("b.npy", {9, 3, width});
  write("three.list", "a.npy 0\nb.npy 1\n");
  ASSERT_TRUE(succeeds(train + "--list three.list --out run --overwrite"));
  EXPECT_EQ(run(score + "short.npy").json()["snippets"], 10);
  EXPECT_TRUE(fails("minimal watch --weights run/model.safetensors", {"3 crops", "--crops"}));
}

TEST_F(video_score_inputs, two_modalities_cannot_change_places) {
  for (const std::string kind : {"one", "two"}) {
    std::string list;
    for (int i = 0; i < 6; ++i) {
      std::vector<float> values = footage(i + (kind == "one" ? 0 : 6));
      for (std::size_t j = 0; j < values.size(); ++j) values[j] += j % 2 == (kind == "one" ? 0U : 1U) ? 0.5F : 0;
      list += message(write_array(message(kind, "/v", i, ".npy"), {length, width}, values).string(), ' ', i / 3, '\n');
    }
    write(kind + ".list", list);
  }
  ASSERT_TRUE(succeeds(train + "--list one.list --second-list two.list --out run --overwrite"));
  EXPECT_TRUE(succeeds(score + "--list one.list --second-list two.list"));
  EXPECT_TRUE(fails(score + "--list two.list --second-list one.list", {"exchange"}));
  // With the folders renamed, only the values tell.
  for (const std::string kind : {"one", "two"}) std::filesystem::rename(folder / kind, folder / ("test-" + kind));
  EXPECT_TRUE(
      fails(score + "--list two.list --root test-two --second-list one.list --second-root test-one", {"exchanged"}));
}

TEST_F(video_score_inputs, a_tables_features_are_matched_by_name) {
  write("a.csv", "time,left,right\n0,1,5\n1,2,7\n");
  write("b.csv", "right,left\n2,6\n1,8\n");
  write("turned.csv", "RIGHT;extra;left\n5;9;1\n7;9;2\n");
  write("other.csv", "left,middle\n1,5\n");
  write("tables.list", "a.csv 0\nb.csv 1\n");
  ASSERT_TRUE(succeeds(train + "--list tables.list --out run --overwrite"));
  ASSERT_TRUE(succeeds(score + "a.csv turned.csv"));
  EXPECT_EQ(array_of("scores/a.npy"), array_of("scores/turned.npy"));
  EXPECT_TRUE(fails(score + "other.csv", {"other.csv", "\"right\""}));
}

using video_score_outputs = with_trained_run;

TEST_F(video_score_outputs, score_keeps_arrays_and_reports_that_are_not_its_own) {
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

using video_score_details = with_many_videos;

TEST_F(video_score_details, shows_its_slots_and_takes_a_second_stream) {
  write("data/all.list", text_of("data/train.list") + text_of("data/test.list"));
  ASSERT_TRUE(succeeds(train + quickly + "--out run --second-list data/all.list --validation 0.2"));
  EXPECT_TRUE(
      fails("urdmu score --weights run/model.safetensors --list data/test.list --out scores", {"40 wide", "80"}));
  EXPECT_GT(test_auc("urdmu", "--details --second-list data/all.list"), 0.75);
  const std::size_t length = array_of("scores/Normal300_synthetic.npy").size();
  EXPECT_EQ(array_of("scores/details/abnormal_slots/Normal300_synthetic.npy").size(), 20 * length);
  EXPECT_TRUE(
      fails("rtfm score --weights run/model.safetensors --list data/test.list --out other", {"urdmu", "not for rtfm"}));
}

}  // namespace test::video_score_test

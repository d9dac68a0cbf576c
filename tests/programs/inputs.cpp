#include <anomlet/core/eigen.hpp>

#include "support/programs.hpp"

namespace test {
namespace {

/// Six videos of noise, the last three with an event in snippets 8 to 11, and calibrated weights for them.
struct trained_inputs : with_programs {
  static constexpr index_t length = 24;
  static constexpr index_t width = 16;

  static std::vector<float> footage(std::uint64_t seed, float event = 0, float scale = 1) {
    std::vector<float> values = random_values<float>(length * width, seed);
    for (index_t i = 0; i < length * width; ++i) values[i] = scale * (values[i] + (i / width / 4 == 2 ? event : 0));
    return values;
  }

  void SetUp() override {
    std::string list;
    for (int i = 0; i < 6; ++i)
      list += message(write_array(message("v", i, ".npy"), {length, width}, footage(i, i < 3 ? 0 : 2)).string(), ' ',
                      i / 3, '\n');
    write("train.list", list);
    ASSERT_TRUE(succeeds(train + "--list train.list --out run --look-ahead 0"));
    write_array("day.npy", {length, width}, footage(10));
    write("normal.list", "day.npy\n");
    ASSERT_TRUE(succeeds(calibrate + "--list normal.list"));
  }

  [[nodiscard]] finished watch(const std::string& bytes, const std::string& options = "") const {
    write("stdin", bytes);
    return run("minimal watch --weights armed.safetensors " + options);
  }

  const std::string train = "minimal train --steps 60 --batch 2 --average 0 --smooth 0 ";
  const std::string score = "minimal score --weights run/model.safetensors --out scores --json ";
  const std::string calibrate =
      "minimal calibrate --weights run/model.safetensors --far 0.05 --out armed.safetensors --json ";
};

TEST_F(trained_inputs, features_of_another_scale_or_from_a_dead_feed_are_refused_but_an_anomaly_is_scored) {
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

TEST_F(trained_inputs, watch_notices_another_number_type) {
  const std::vector<float> values = footage(20, 2);
  std::string text;
  for (const float value : values) text += message(value, ' ');
  for (const std::string& bytes :
       {bytes_of<Eigen::half>(values), bytes_of<double>(values), bytes_of<float>(values, true), text})
    EXPECT_EQ(watch(bytes).status, 1);
  EXPECT_TRUE(mentions(watch(bytes_of<double>(values)).err, {"float64"}));
}

TEST_F(trained_inputs, watch_keeps_the_inputs_numbers_and_ends_an_open_alarm) {
  std::vector<float> values = footage(10, 2);
  values.resize(11 * width);
  values[2 * width] = values[3 * width] = values[6 * width] = std::nanf("");
  const auto lines = watch(bytes_of<float>(values)).json_lines();
  std::vector<int> numbers;
  numbers.reserve(lines.size());
  for (const auto& line : lines) numbers.push_back(line["snippet"]);
  EXPECT_EQ(numbers, (std::vector{0, 1, 4, 5, 7, 8, 9, 10, 11}));
  EXPECT_EQ(lines.at(5)["event"], "start");
  EXPECT_EQ(lines.back(), R"({"snippet":11,"alarm":false,"event":"end","since":8})"_json);
}

TEST_F(trained_inputs, crops_are_read_as_in_training_or_asked_for) {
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

TEST_F(trained_inputs, two_modalities_cannot_change_places) {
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

TEST_F(trained_inputs, a_tables_features_are_matched_by_name) {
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

TEST_F(trained_inputs, calibrate_says_which_videos_it_uses_and_its_threshold_keeps_its_window) {
  write_array("normal_day.npy", {length, width});
  write_array("fight.npy", {length, width});
  write("mixed.list", "normal_day.npy\nday.npy\n");
  EXPECT_TRUE(fails(calibrate + "--list mixed.list", {"line 2", "--normal-videos"}));
  EXPECT_EQ(run(calibrate + "--list mixed.list --normal-videos all").json()["videos"], 2);
  write("mixed.list", "normal_day.npy\nfight.npy\n");
  EXPECT_EQ(run(calibrate + "--list mixed.list").json()["videos_left_out"], 1);
  EXPECT_EQ(run(calibrate + "--list train.list").json()["videos_trained_on"], 3);
  write_array("long.npy", {200, width});
  write("mixed.list", text_of("train.list") + "long.npy 0\n");
  const auto unseen = run(calibrate + "--list mixed.list").json();
  EXPECT_EQ(unseen["videos"], 1);
  EXPECT_EQ(unseen["videos_trained_on"], 0);

  ASSERT_TRUE(succeeds("minimal train --list train.list --out run --overwrite --steps 2"));
  ASSERT_TRUE(succeeds(calibrate + "--list normal.list --overwrite"));
  EXPECT_TRUE(fails("minimal watch --weights armed.safetensors --window 4", {"window of 32", "--window 4"}));
}

TEST_F(trained_inputs, lone_letters_train_only_once_the_normal_one_is_named) {
  std::string list;
  for (int i = 0; i < 6; ++i) list += message('v', i, ".npy,", i < 3 ? "N\n" : "A\n");
  write("letters.list", list);
  const std::string command = train + "--list letters.list --out letters --look-ahead 0";
  EXPECT_TRUE(fails(command, {"\"N\" (3)", "--normal-label"}));
  EXPECT_EQ(run("minimal check --list letters.list").status, 1);
  EXPECT_TRUE(mentions(run(command + " --normal-label N").err, {R"("N" = normal (3), "A" = abnormal (3))"}));
  EXPECT_TRUE(same_weights("run", "letters"));
  ASSERT_TRUE(succeeds(score + "--details v5.npy"));
  EXPECT_EQ(std::ranges::count(array_of("scores/details/selected/v5.npy"), 1), 3);
}

}  // namespace
}  // namespace test

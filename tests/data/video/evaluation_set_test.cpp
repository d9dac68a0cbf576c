#include <anomlet/data/video/evaluation_set.hpp>

#include "support/files.hpp"

namespace test::data_video_evaluation_set_test {

using intervals = std::vector<metrics::interval>;

struct alignment : with_folder {
  /// The timelines for these scores and annotations.
  [[nodiscard]] std::vector<metrics::timeline> aligned(const std::string& scores, const std::string& events,
                                                       const data::frame_mapping& how = {}) const {
    return data::read_evaluation_set(write("cam.csv", scores),
                                     {.annotations = write("events.txt", events), .mapping = how})
        .videos;
  }

  /// A table of so many scores for each video.
  static std::string scores_for(const std::map<std::string, int>& counts) {
    std::string text = "video,score\n";
    for (const auto& [name, count] : counts) {
      for (int i = 0; i < count; ++i) text += name + ",0.5\n";
    }
    return text;
  }
};

TEST_F(alignment, scores_are_put_in_the_order_of_their_index) {
  for (const char* text :
       {"video_id,snippet,score\ncam,2,0.3\ncam,0,0.1\ncam,1,0.2", "snippet,pred\n3,0.3\n1,0.1\n2,0.2",
        ",0\n2,0.3\n0,0.1\n1,0.2", "frame;score\n32;0,3\n0;0,1\n16;0,2", "time,score\n1.06,0.3\n0,0.1\n0.53,0.2",
        "0\n0.1\n0.2\n0.3", "frame,score\n15,0.1\n31,0.2\n47,0.3", "snippet,score\n0,0.1\n16,0.2\n32,0.3",
        "frame,score\n0016.jpg,0.2\n0000.jpg,0.1\n0032.jpg,0.3", "video,window,score\ncam,1,0.2\ncam,0,0.1\ncam,2,0.3",
        "Clip,Score\nx/cam__5.npy,0.1\nx/cam__5.npy,0.2\nx/cam__5.npy,0.3"}) {
    const metrics::timeline video = aligned(text, "cam 48 Fight 16 32").at(0);
    EXPECT_EQ(video.scores, (std::vector{0.1, 0.2, 0.3})) << text;
    EXPECT_EQ(video.edges, (std::vector<index_t>{0, 16, 32, 48})) << text;
  }
  EXPECT_EQ(aligned("score\n0\n0.2\n1.0", "cam 16 40").at(0).scores.size(), 3U);
  EXPECT_EQ(aligned("0\n0.2\n0.3", "cam 48 Fight 16 32").at(0).scores.size(), 3U);
  EXPECT_EQ(aligned("frame,score\n0,0.1\n5,0.2\n10,0.3", "cam 5 12").at(0).frames(), 15);
}

TEST_F(alignment, scores_whose_places_are_in_doubt_are_refused) {
  for (const auto& [text, cause] :
       std::map<std::string, std::string>{{"snippet,score\n0,1\n1,1\n3,1", "missing after snippet 1"},
                                          {"snippet,score\n0,1\n1,1\n0,1", "twice"},
                                          {"frame,score\n16,1\n32,1\n48,1", "--offset"},
                                          {"snippet,score\n1,1\n2,1", "--offset 16"},
                                          {",video,score\n0,cam,1\n2,cam,1\n3,cam,1", "missing after row 0"},
                                          {"part,score\n1,1\n0,1\n2,1\n3,1", "order of the rows"},
                                          {"y_pred,y_proba\n0,0.1", "could be the score"},
                                          {"video,normality_score\ncam,1", "high for what is normal"},
                                          {"take,score\na,1\na,1\nb,1\nb,1", "--video-column"},
                                          {"a,b\n1,2", "--score-column"},
                                          {"video,score\nx/cam.mp4,1\ny/cam.mp4,1", "different names"},
                                          {"score\n0.5\n\"\"\n0.5", "line 3"}}) {
    EXPECT_TRUE(refuses([&, &text = text] { return aligned(text, "cam 48 Fight 16 32"); }, {cause})) << text;
  }
  EXPECT_TRUE(refuses([&] { return aligned("0\n0.1\n0.2\n0.3", "cam 16 40"); }, {"pandas"}));
  EXPECT_TRUE(refuses([&] { return aligned("0\n0\n1\n1", "cam 48 Fight 16 32"); }, {"pandas"}));
}

TEST_F(alignment, one_step_serves_the_whole_call) {
  const auto videos = aligned(scores_for({{"fight", 320}, {"Normal", 300}}), "fight 320 Fight 160 240");
  EXPECT_EQ(videos.at(0).frames() + videos.at(1).frames(), 620);
  EXPECT_TRUE(refuses([&] { return aligned(scores_for({{"a", 64}, {"b", 4}}), "a 64 Fight 1 9\nb 64 Fight 1 9"); },
                      {"a: 64 scores", "--frames-per-score 1 fits"}));
}

TEST_F(alignment, an_assumed_step_is_tested_against_the_events) {
  for (const int step : {1, 4, 8, 12}) {
    std::map<std::string, int> counts;
    std::string events;
    for (int video = 1; video <= 30; ++video) {
      const int frames = 48 * (10 + video);
      counts[message('v', video)] = frames / step;
      events += message('v', video, ' ', 0, ' ', frames * video / 30, '\n');
    }
    EXPECT_TRUE(
        refuses([&] { return aligned(scores_for(counts), events); }, {"within the first", "--frames-per-score"}))
        << step;
    EXPECT_EQ(aligned(scores_for(counts), events, {step}).at(0).frames(), 48 * 11);
  }
  EXPECT_EQ(aligned(scores_for({{"cam", 10}}), "cam 80 120").at(0).frames(), 160);
  EXPECT_TRUE(refuses([&] { return aligned(scores_for({{"a", 32}, {"b", 32}}), "a 9 400\nb 9 99"); },
                      {"exactly 32", "--stretch"}));
  EXPECT_EQ(aligned(scores_for({{"cam", 400}}), "cam 396 403", {1}).at(0).events, (intervals{{396, 400}}));
}

TEST_F(alignment, events_that_may_be_in_seconds_need_their_unit_named) {
  EXPECT_TRUE(refuses([&] { return aligned(scores_for({{"cam", 40}}), "cam 640 Fight 10 20"); },
                      {"in seconds", "start_frame"}));
  EXPECT_EQ(aligned(scores_for({{"cam", 40}}), "video,frames,start_frame,end_frame\ncam,640,10,20").at(0).events,
            (intervals{{10, 20}}));
}

TEST_F(alignment, labels_that_are_some_frames_apart_each_hold_until_the_next) {
  const auto set = data::read_evaluation_set(write_array("cam.npy", {3}),
                                             {.labels = write("cam.csv", "frame,label\n0,0\n16,1\n32,0")});
  EXPECT_EQ(set.videos.at(0).events, (intervals{{16, 32}}));
}

TEST_F(alignment, scores_that_start_late_move_the_labels) {
  const std::string events = "cam 24 Fight 2 10";
  EXPECT_TRUE(refuses([&] { return aligned(scores_for({{"cam", 20}}), events, {1}); }, {"--offset 4"}));
  EXPECT_EQ(aligned(scores_for({{"cam", 20}}), events, {.offset = 4}).at(0).events, (intervals{{0, 6}}));
  for (const int first : {4, 5}) {  // frames count from 0, and then from 1
    std::string table = "frame,score\n";
    for (int i = 0; i < 20; ++i) table += message(first + i, ",0.5\n");
    EXPECT_EQ(aligned(table, events).at(0).events, (intervals{{0, 6}})) << first;
  }
}

TEST_F(alignment, labels_must_agree_with_the_list_and_the_names) {
  for (const char* name : {"gate1", "gate2", "lobby"}) write_array(message("scores/", name, ".npy"), {2});
  write_array("labels/gate1.npy", {2}, {0, 1});
  write_array("labels/gate2.npy", {2}, {0, 0});
  const auto read = [&](const std::string& list) {
    return data::read_evaluation_set(folder / "scores", {.labels = folder / "labels", .list = write("list", list)})
        .videos;
  };
  EXPECT_EQ(read("video-id,label\ngate1,1\ngate2,0\nlobby,0").size(), 3U);
  EXPECT_TRUE(
      refuses([&] { return read("gate1.npy 1\ngate2.npy 1"); }, {"gate2", "no abnormal frame", "list, line 2"}));
  EXPECT_TRUE(refuses([&] { return read("gate1.npy 0"); }, {"gate1", "says that it is normal"}));
  EXPECT_TRUE(refuses([&] { return read("gate1\nlobby"); }, {"nothing for lobby"}));
  EXPECT_TRUE(refuses([&] { return aligned(scores_for({{"Normal1", 2}}), "Normal1 32 Fight 4 9"); },
                      {"Normal1", "abnormal frames"}));
  EXPECT_TRUE(refuses([&] { return aligned(scores_for({{"a", 2}, {"b", 2}}), "a 32 Fight 4 9\nb 32 Theft -1 -1"); },
                      {"b no abnormal frame"}));
  EXPECT_TRUE(refuses([&] { return aligned(scores_for({{"cam", 2}}), "cam 32 Fight 4 9\nCam 32 Fight 20 22"); },
                      {"spell them alike"}));
}

TEST_F(alignment, a_name_matches_however_its_accents_are_stored) {
  EXPECT_EQ(aligned(scores_for({{"caf\u00E9", 2}}), "cafe\u0301.mp4 32 Fight 4 9").at(0).events, (intervals{{4, 9}}));
}

}  // namespace test::data_video_evaluation_set_test

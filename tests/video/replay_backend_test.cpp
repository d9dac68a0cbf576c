#include <anomlet/live/session.hpp>
#include <anomlet/video/make_detector.hpp>

#include "rtfm/model.hpp"
#include "support/backend_under_test.hpp"
#include "support/never_replayed.hpp"

#if defined(__CUDACC__)
#include <thread>

#include "gpu_simulator/simulator.hpp"
#endif

namespace test::video_replay_test {
using namespace anomlet;

constexpr index_t width = 8;
constexpr video::training_options with_average{.batch = 2, .max_grad_norm = 1, .ema_steps = 3};

struct random_bags : bag_source {
  index_t count = 6;
  [[nodiscard]] index_t size() const override { return count; }
  [[nodiscard]] shape<3> bag_shape() const override { return {1, 6, width}; }
  void copy(index_t bag, float* into) const override { std::ranges::copy(random_values<float>(6 * width, bag), into); }
};

std::vector<index_t> batch(index_t step) { return {step % 3, (step + 1) % 3, 3 + step % 2, 5}; }

template <class Model = rtfm::model<B>>
std::unique_ptr<video::detector> small_rtfm(index_t look_ahead = -1) {
  const video::preprocessing_options around{.features = width, .look_ahead = look_ahead, .history = 3, .smooth = 1};
  rtfm::options sizes{.features = width, .hidden1 = 6, .hidden2 = 4};
  sizes.reach = around.reach();
  nn::initialiser init(0, nn::scheme::xavier);
  return video::make_detector<B, Model>(init, {around}, sizes);
}

std::vector<float> score(video::detector& net, index_t length, std::uint64_t seed, bool details = false) {
  const std::vector<float> features = random_values<float>(length * width, seed);
  std::vector<float> all;
  for (const auto& [name, trace] : net.score(features.data(), {1, length, width}, details))
    all.insert(all.end(), trace.values.begin(), trace.values.end());
  return all;
}

live::session open(video::detector& net, index_t cameras) {
  return {net.open_scorer({.cameras = cameras, .window = 3}), cameras, width};
}

/// Gives a snippet to each of the first cameras, and returns the scores that come.
std::vector<float> push(live::session& session, index_t cameras, std::uint64_t seed) {
  const std::vector<float> features = random_values<float>(cameras * width, seed);
  std::vector<live::snippet> snippets;
  for (index_t camera = 0; camera < cameras; ++camera)
    snippets.push_back({camera, std::span(features).subspan(camera * width, width)});
  std::vector<float> scores;
  for (const live::reading& each : session.push(snippets).readings) scores.push_back(each.score);
  return scores;
}

TEST(replayed_scoring, has_the_bits_of_plain_launches_through_training_and_new_lengths) {
  const auto run = [](const std::unique_ptr<video::detector>& net) {
    std::vector<std::vector<float>> found;
    const auto score_some = [&] {
      for (const index_t length : {5, 5, 5, 5, 2, 5, 2, 2, 5}) found.push_back(score(*net, length, found.size()));
    };
    score_some();
    found.push_back(score(*net, 5, 0, true));
    const random_bags bags;
    const auto trainer = net->start_training(bags, with_average, 0);
    for (index_t step = 0; step < 6; ++step) trainer->step(batch(step), {}, 0.01);
    score_some();
    trainer->exchange_average();
    score_some();
    return found;
  };
  EXPECT_EQ(run(small_rtfm()), run(small_rtfm<never_replayed<rtfm::model<B>>>()));
}

TEST(replayed_sessions, have_the_bits_of_plain_launches_as_cameras_and_weights_change) {
  const auto run = [](const std::unique_ptr<video::detector>& net) {
    live::session session = open(*net, 2);
    std::vector<std::vector<float>> found;
    const auto push_some = [&](std::initializer_list<index_t> counts) {
      for (const index_t cameras : counts) found.push_back(push(session, cameras, found.size()));
    };
    push_some({2, 2, 2, 1, 2, 1, 1, 2});
    for (const live::reading& each : session.flush(0)) found.push_back({each.score});
    session.add_camera();  // which moves every camera's history
    push_some({2, 3, 2, 3, 2, 3});
    for (const auto& array : net->weights()) {
      if (array.name.ends_with("weight")) array.write(random_values<float>(std::ssize(array.read()), 1, -0.3, 0.3));
    }
    push_some({2, 2, 2, 2, 2, 2});
    const random_bags bags;
    const auto trainer = net->start_training(bags, with_average, 0);
    trainer->step(batch(0), {}, 0.01);
    push_some({2});
    trainer->exchange_average();
    push_some({2});
    return found;
  };
  for (const index_t look_ahead : {2, -1})
    EXPECT_EQ(run(small_rtfm(look_ahead)), run(small_rtfm<never_replayed<rtfm::model<B>>>(look_ahead))) << look_ahead;
}

/// Scales its input by a number that it finds on the host: from its options, or else by reading the input.
struct host_gain {
  const float* knob;
  host_gain(nn::initialiser&, const float* from) : knob(from) {}
  tensor<B, 2> score(inference<B>& ctx, const tensor<B, 4>& x) const {
    const float gain = knob ? *knob : ops::mean_all(ctx, x).item();
    return ops::reshape(ctx, ctx.sum_rows(x.shape(), gain * each(x)), shape{x.extent(0), x.extent(2)});
  }
  static losses::terms<B> loss(training<B>&, const mil::batch<B>&) { return {}; }
  void visit(auto) {}
};

TEST(replayed_scoring, leaves_out_a_model_that_reads_values_or_forbids_it) {
  nn::initialiser init;
  float knob = 0;
  const video::detector_options options{{.features = 1}};
  const auto reads = video::make_detector<B, host_gain>(init, options, static_cast<const float*>(nullptr));
  const auto forbids = video::make_detector<B, never_replayed<host_gain>>(init, options, &knob);
  for (int step = 1; step <= 6; ++step) {
    knob = static_cast<float>(step);
    for (video::detector* net : {reads.get(), forbids.get()})
      EXPECT_EQ(net->score(&knob, {1, 1, 1}, false).at("score").values[0], knob * knob);
  }
}

/// Adds the length to each score, from a table that it keeps for the latest length.
struct with_table : host_gain {
  using host_gain::host_gain;
  mutable buffer<B, float> table;
  tensor<B, 2> score(inference<B>& ctx, const tensor<B, 4>& x) const {
    if (std::ssize(table) != x.size()) {
      table = buffer<B, float>(static_cast<std::size_t>(x.size()));
      table.write(std::vector<float>(table.size(), static_cast<float>(x.size())));
    }
    const shape extents{1, x.size()};
    return ops::add(ctx, ops::reshape(ctx, x, extents), borrow<B>(table.data(), extents));
  }
};

TEST(replayed_scoring, leaves_out_a_model_that_changes_its_own_members) {
  nn::initialiser init;
  const std::vector<float> ones(3, 1);
  const auto net = video::make_detector<B, with_table>(init, {{.features = 1}}, ones.data());
  for (const index_t length : {2, 2, 2, 3, 2, 3, 2}) {
    EXPECT_EQ(net->score(ones.data(), {1, length, 1}, false).at("score").values,
              std::vector<float>(static_cast<std::size_t>(length), static_cast<float>(length + 1)));
  }
}

#if defined(__CUDACC__)
/// Expects this many graph launches and nothing else to run, with one wait.
void expect_only_graphs(const gpu_simulator::counts& found, int graphs, int uploads) {
  EXPECT_EQ(found.graph_launches, graphs);
  EXPECT_EQ(found.uploads, uploads);
  EXPECT_EQ(found.downloads, graphs);
  EXPECT_EQ(found.direct_launches + found.captures + found.allocations + found.device_waits, 0);
  EXPECT_EQ(found.stream_waits + found.event_waits, 1);
}

TEST(replayed_scoring, is_one_graph_from_the_second_video_of_a_length) {
  const auto net = small_rtfm();
  for (int warm = 0; warm < 4; ++warm) score(*net, 5, 0);
  expect_only_graphs(gpu_simulator::count([&] { score(*net, 5, 1); }), 1, 1);
  EXPECT_EQ(gpu_simulator::count([&] { score(*net, 6, 1); }).captures, 0);
}

TEST(replayed_sessions, take_a_step_as_one_graph_or_one_for_each_sliding_window) {
  for (const index_t look_ahead : {2, -1}) {
    const auto net = small_rtfm(look_ahead);
    live::session session = open(*net, 2);
    for (int warm = 0; warm < 5; ++warm) push(session, 2, 0);
    const auto found = gpu_simulator::count([&] { push(session, 2, 1); });
    const int graphs = session.exact() ? 1 : 2;
    expect_only_graphs(found, graphs, 2 * graphs);
    EXPECT_EQ(found.waits(), 1);
  }
}

TEST(replayed_sessions, wait_for_no_other_stream) {
  gpu_simulator::take_counts();  // only the simulator is sure to leave work undone until it is waited for
  const auto net = small_rtfm(1);
  live::session session = open(*net, 1);
  inference<B> other;
  const buffer<B::staging, float> result(1);
  *result.data() = 0;
  download_async(other.device(), result.data(), other.evaluate(shape{1}, 1).data(), sizeof(float));
  for (std::uint64_t step = 0; step < 3; ++step) push(session, 1, step);
  EXPECT_EQ(*result.data(), 0);
  synchronize(other.device());
  EXPECT_EQ(*result.data(), 1);
}

TEST(replayed_sessions, on_two_threads_give_the_same_scores_with_no_race) {
  const auto net = small_rtfm(1);
  const auto run = [&](std::vector<std::vector<float>>& found) {
    live::session session = open(*net, 1);
    for (std::uint64_t step = 0; step < 6; ++step) found.push_back(push(session, 1, step));
  };
  std::array<std::vector<std::vector<float>>, 3> found;
  run(found[0]);
  std::thread other([&] { run(found[1]); });
  run(found[2]);
  other.join();
  EXPECT_EQ(found[1], found[0]);
  EXPECT_EQ(found[2], found[0]);
}

TEST(replayed_training, waits_once_a_step_and_streams_bags_to_the_same_bits) {
  gpu_simulator::set_free_memory(std::size_t{1} << 30U);
  const auto run = [](index_t count) {
    random_bags bags;
    bags.count = count;
    const auto net = small_rtfm();
    const auto trainer = net->start_training(bags, with_average, 0);
    std::vector<double> losses;
    const auto step = [&](index_t now, index_t next) {
      losses.push_back(trainer->step(batch(now), batch(next), 0.01).total);
    };
    for (index_t warm = 0; warm < 4; ++warm) step(warm, warm + 1);
    for (const index_t now : {4, 5}) {
      const auto found = gpu_simulator::count([&] { step(now, now + 1); });
      expect_only_graphs(found, 1, 3);
      EXPECT_EQ(found.waits(), 1);
      EXPECT_EQ(found.uploaded_bytes > 4 * 6 * width * index_t{sizeof(float)}, count > 6);
    }
    step(2, 2);  // not the batch that was foreseen
    step(2, 3);
    losses.push_back(trainer->evaluate_loss(batch(4)).total);
    step(3, 4);
    step(4, 5);
    return losses;
  };
  EXPECT_EQ(run(index_t{1} << 24U), run(6));
}
#endif

}  // namespace test::video_replay_test

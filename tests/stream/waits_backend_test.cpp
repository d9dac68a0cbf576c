// How the stream models order their devices, and how often they make the host wait for a GPU.
#include <anomlet/stream/make_detector.hpp>

#include "support/stream_networks.hpp"

#if defined(__CUDACC__)
#include <future>

#include "gpu_simulator/simulator.hpp"
#endif

namespace test::stream_waits_backend_test {

using namespace anomlet;
using network = tgn::network<B>;

network small_network() {
  nn::initialiser init(1);
  return {init, {.width = 4, .feature_width = 1, .dropout = 0}};
}

/// 24 events, whose writes form a chain of `levels`: each pair of nodes meets that many times.
std::vector<stream::event> chained_events(stream::node_t levels) {
  static const float feature = 0.5;
  std::vector<stream::event> events(24);
  for (stream::node_t i = 0; i < 24; ++i)
    events[i] = {i / levels * 2, i / levels * 2 + 1, static_cast<double>(i), &feature, i % 5 == 0};
  return events;
}

TEST(stream_devices, may_have_streams_of_their_own) {
  const auto train_and_estimate = [](const auto& device) {
    network net = small_network();
    const std::vector<stream::event> events = chained_events(3);
    const double loss =
        stream::trainer<B, network>(net, {}, {.batch = 8, .stale = false}, device(), device()).epoch(events);
    return std::pair(loss, stream::influence<B, network>(net, {}, device(), device())(events, 6, {}));
  };
  const B parent = make_device<B>(1);
  EXPECT_EQ(train_and_estimate([&] { return fork_device(parent); }),
            train_and_estimate([] { return make_device<B>(1); }));
}

#if defined(__CUDACC__)

/// The counts of the last of three passes over the events, by when the tables have stopped growing.
gpu_simulator::counts warm_counts(stream::node_t levels, const auto& pass) {
  const std::vector<stream::event> events = chained_events(levels);
  pass(events);
  pass(events);
  return gpu_simulator::count([&] { pass(events); });
}

void expect_one_wait_and_copies_independent_of_levels(const auto& batch) {
  const gpu_simulator::counts shallow = warm_counts(2, batch);
  const gpu_simulator::counts deep = warm_counts(12, batch);
  EXPECT_GT(deep.launches(), shallow.launches());
  EXPECT_EQ(deep.uploads, shallow.uploads);
  EXPECT_EQ(deep.downloads, 1);
  EXPECT_EQ(deep.stream_waits + deep.event_waits + deep.device_waits, 1);
}

TEST(stream_waits, an_engine_waits_once_a_batch) {
  const network net = small_network();
  stream::engine<B, network> model(net);
  expect_one_wait_and_copies_independent_of_levels([&](stream::events events) {
    auto state = model.start();
    stream::run(model, state, events, stream::write_all{}, stream::with_previews::yes);
  });
}

TEST(stream_waits, a_trainer_waits_once_a_batch) {
  network net = small_network();
  stream::trainer<B, network> trainer(net, {}, {.batch = 24, .stale = false});
  expect_one_wait_and_copies_independent_of_levels([&](stream::events events) { trainer.epoch(events); });
}

TEST(stream_waits, influence_waits_as_often_for_many_levels_as_for_few) {
  const network net = small_network();
  const auto estimate = [&](stream::events events) { stream::influence<B, network>(net, {})(events, 0, {}); };
  EXPECT_EQ(warm_counts(12, estimate).stream_waits, warm_counts(2, estimate).stream_waits);
}

TEST(stream_detector, serves_a_fresh_thread_from_its_own_gpu_during_a_capture) {
  const auto last_logit = [](stream::detector& detector) {
    const auto session = detector.open_session();
    (*session)("a", "b", 1, std::array{1.F});
    return (*session)("a", "b", 2, std::array{1.F});
  };
  const double expected = last_logit(*stream::make_detector<B>(small_network()));
  int gpus = 0;
  ASSERT_EQ(cudaGetDeviceCount(&gpus), cudaSuccess);
  const anomlet::detail::gpu::gpu_scope last_gpu(gpus - 1);
  const auto detector = stream::make_detector<B>(small_network());
  B().record([&] {
    std::async(std::launch::async, [&] {
      EXPECT_EQ(last_logit(*detector), expected);
      EXPECT_TRUE(std::isfinite(detector->start_training({})->epoch(chained_events(2), {})));
    }).get();
  });
}

#endif

}  // namespace test::stream_waits_backend_test

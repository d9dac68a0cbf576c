#include <anomlet/video/make_detector.hpp>

#include "rtfm/model.hpp"
#include "support/backend_under_test.hpp"

namespace test::video_detector_test {
using namespace anomlet;

struct random_bags : bag_source {
  [[nodiscard]] index_t size() const override { return 20000; }
  [[nodiscard]] shape<3> bag_shape() const override { return {2, 8, 8}; }
  void copy(index_t bag, float* into) const override { std::ranges::copy(random_values<float>(128, bag), into); }
};

struct video_detector : testing::Test {
  struct few_bags : random_bags {
    [[nodiscard]] index_t size() const override { return 12; }
  };
  using weights = std::vector<std::vector<float>>;

  struct run {
    std::unique_ptr<video::detector> net;
    std::unique_ptr<video::trainer> trainer;

    run(const bag_source& bags, index_t steps_done) {
      nn::initialiser init(0, nn::scheme::xavier);
      net = video::make_detector<B, rtfm::model<B>>(
          init, {.preprocessing = {.features = 8}},
          rtfm::options{.features = 8, .hidden1 = 6, .hidden2 = 4, .dropout = 0.7});
      trainer = net->start_training(bags, {.batch = 2, .weight_decay = 5e-3, .max_grad_norm = 1}, steps_done);
    }

    [[nodiscard]] std::vector<named_array<float>> state() const {
      auto all = net->weights();
      std::ranges::move(trainer->optimiser_state(""), std::back_inserter(all));
      return all;
    }
  };

  static std::vector<index_t> batch(index_t step) { return {step, step + 1, 6 + step % 2, 11}; }

  static weights train(const run& of, index_t first, index_t last) {
    for (index_t step = first; step < last; ++step) {
      const double foreseen = step % 2 == 1 ? of.trainer->evaluate_loss(batch(step)).total : 0;
      const double loss = of.trainer->step(batch(step), batch(step + 1), 0.01).total;
      EXPECT_TRUE(step % 2 == 0 ? std::isfinite(loss) : loss == foreseen) << "step " << step;
    }
    weights all;
    for (const auto& array : of.net->weights()) all.push_back(array.read());
    return all;
  }

  static weights train_afresh(const bag_source& bags) { return train(run(bags, 0), 0, 6); }
};

TEST_F(video_detector, resumes_to_the_same_bits) {
  const few_bags bags;
  const run stopped(bags, 0);
  train(stopped, 0, 3);
  const run resumed(bags, 3);
  const auto from = stopped.state();
  const auto to = resumed.state();
  for (std::size_t i = 0; i < from.size(); ++i) to[i].write(from[i].read());
  EXPECT_EQ(train(resumed, 3, 6), train_afresh(bags));
}

#if defined(__CUDACC__)
TEST_F(video_detector, reports_a_full_device) {
  gpu_simulator::set_free_memory(1U << 20U);
  EXPECT_TRUE(refuses([] { train_afresh(few_bags{}); }, {"out of memory"}));
}
#endif

}  // namespace test::video_detector_test

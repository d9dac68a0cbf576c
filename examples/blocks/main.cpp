// The blocks on their own, with your data and your loop: a top-k MIL detector on synthetic bags.
#include <anomlet/backend/cpu.hpp>
#include <anomlet/interop/eigen.hpp>
#include <anomlet/losses.hpp>
#include <anomlet/metrics.hpp>
#include <anomlet/nn.hpp>
#include <anomlet/optim.hpp>
#include <iostream>

using namespace anomlet;
using B = cpu<float>;

constexpr index_t bags = 32;
constexpr index_t times = 20;
constexpr index_t width = 8;

struct synthetic_bags {
  Eigen::MatrixXf snippets = Eigen::MatrixXf::Random(width, bags* times);  // one a column
  Eigen::VectorXi abnormal = Eigen::VectorXi::Zero(bags * times);

  synthetic_bags() {
    for (index_t bag = bags / 2; bag < bags; ++bag) abnormal.segment(bag * times + bag % 16, 3).setOnes();
    snippets.topRows(3).rowwise() += abnormal.cast<float>().transpose();
  }
};

int main() try {
  nn::initialiser init(/*seed=*/0);
  nn::mlp<B, fn::sigmoid> net(init, {width, 16, 1});
  optim::adam<B> adam(nn::named_parameters<B>(net), {.rate = 0.02});
  const mil::classes labels{.normal = bags / 2, .abnormal = bags / 2};

  const synthetic_bags data;
  const auto x = borrow<B>(data.snippets.transpose());  // no copy
  training<B> ctx;
  for (int step = 0; step < 60; ++step) {
    ctx.next_step();
    const auto scores = ops::reshape(ctx, net(ctx, x), shape{bags, times});
    ctx.backward(losses::bce(ctx, mil::top_mean(ctx, scores, mil::fixed{3}), labels));
    adam.step(ctx);
  }

  const synthetic_bags unseen;
  inference<B> scoring;
  const auto scores = net(scoring, borrow<B>(unseen.snippets.transpose()));
  const double auc = roc_auc(unseen.abnormal, as_eigen(scores).col(0));
  std::cout << "snippet ROC-AUC on unseen bags: " << auc << '\n';
  return auc > 0.9 ? 0 : 1;
} catch (const std::exception& problem) {
  std::cerr << problem.what() << '\n';
  return 1;
}

#pragma once

#include <anomlet/mil.hpp>
#include <anomlet/nn/initialiser.hpp>
#include <anomlet/ops.hpp>

#include "support/numbers.hpp"

namespace test {

using namespace anomlet;

/// A move of one input along a random direction.
struct nudge {
  int input = -1;
  std::uint64_t direction = 0;
  double distance = 0;
};

struct case_result {
  std::vector<double> output;
  double loss = 0;  // a fixed random mix of the output
  std::map<int, std::vector<double>> gradients;
};

/// Hands a case its inputs, and takes its output.
template <backend B>
class case_run {
  using T = typename B::scalar;

 public:
  explicit case_run(nudge change) : change_(change) {}
  training<B> ctx;
  nn::initialiser init{3};

  template <std::size_t Rank>
  tensor<B, Rank> in(int number, shape<Rank> extents, double low = -1, double high = 1) {
    std::vector<T> values = random_values<T>(extents.size(), static_cast<std::uint64_t>(number), low, high);
    const std::vector<double> direction = random_values(extents.size(), change_.direction);
    for (std::size_t i = 0; number == change_.input && i < values.size(); ++i)
      values[i] += static_cast<T>(change_.distance * direction[i]);
    auto x = ctx.watch(ctx.upload(values, extents));
    readers_[number] = [this, x] { return ctx.gradient(x).read(); };
    return x;
  }
  tensor<B, 2> scores() { return in(0, shape{4, 7}, 0.125, 0.875); }
  ops::segments<B> segments() { return {ctx, std::array{0, 3, 3, 4, 6}}; }
  positions<B, 1> lengths() { return mil::lengths(ctx, std::vector<position_t>{7, 2, 5, 1}, 7); }
  mil::selected<B> top() {
    return mil::top_k{mil::by_magnitude{}, mil::fixed{3}}(ctx, mil::scored<B>{in(1, shape{4, 2, 7, 5}), scores()},
                                                          lengths());
  }

  template <std::size_t Rank>
  void out(const tensor<B, Rank>& y) {
    const auto loss = ops::sum_all(ctx, ops::multiply(ctx, y, ctx.upload(random_values<T>(y.size(), 99), y.shape())));
    const std::vector<T> values = y.read();
    result = {{values.begin(), values.end()}, loss.item(), {}};
    ctx.backward(loss);
    for (const auto& [number, read] : readers_) {
      const std::vector<T> gradient = read();
      result.gradients[number].assign(gradient.begin(), gradient.end());
    }
  }

  case_result result;

 private:
  nudge change_;
  std::map<int, std::function<std::vector<T>()>> readers_;
};

}  // namespace test

#pragma once

#include <anomlet/autograd.hpp>
#include <anomlet/nn/module.hpp>
#include <anomlet/optim/detail/multi_tensor.hpp>

namespace anomlet::optim {

namespace detail {

template <class T>
struct move_average {
  const T* rate;
  template <class At>
  ANOMLET_KERNEL void operator()(const At& at, std::array<T*, 2> lines) const {
    const auto [mean, latest] = lines;
    const auto before = at.load(mean);
    at.store(mean, before + typename At::value(*rate) * (at.load(latest) - before));
  }
};

struct swap_values {
  ANOMLET_KERNEL void operator()(const auto& at, auto lines) const {
    const auto first = at.load(lines[0]);
    at.store(lines[0], at.load(lines[1]));
    at.store(lines[1], first);
  }
};

}  // namespace detail

/// An exponential moving average (EMA) of a model's parameters and statistics, which often scores better than the last
/// weights. Each step does `mean += (latest - mean) / min(span, 1 + done / 4)`, where `done / 4` is rounded down.
///
/// \code
/// optim::average<B> ema(nn::named_parameters<B>(model), 100);
/// for (index_t done = 0; done < steps; ++done) {
///   ema.set_steps(done);
///   // ... a training step ...
///   ema.step(ctx.device());
/// }
/// ema.exchange(ctx);  // the model now holds the averages
/// \endcode
template <backend B>
class average {
  using T = typename B::scalar;

 public:
  /// Starts each average at its parameter's present value.
  /// \param parameters What to average. Their module must outlive this object, and must not be moved meanwhile.
  /// \param span Roughly how many steps the average reaches back. With 1, it is the latest value.
  /// \throws error if `span` is below 1.
  average(const std::vector<nn::named_parameter<B>>& parameters, index_t span) : span_(span) {
    require(span > 0, "average: the span is ", span, "; it must be at least 1");
    for (const auto& [name, values] : parameters) {
      parameter<B> copy(values->extents(), parameter<B>::role::statistic);
      copy.write(values->read());
      entries_.push_back({name, values, std::move(copy)});
    }
  }

  /// Sets how many steps are `done`. Call it before each `step`, the first included, and outside any recording. Early
  /// on, the span is shortened so that the initial weights soon fade.
  void set_steps(index_t done) { rate_.write(rate_after(done)); }
  /// As `set_steps(done)`, but queued on the device that takes the steps, so that the host does not wait for a GPU.
  void set_steps(B& device, index_t done) { queue_upload(device, rate_.data(), rate_after(done)); }

  /// Moves each average toward its parameter. Call it after the optimiser's step.
  void step(B& device) {
    const auto views_of = [](entry& tracked) {
      return std::array{tracked.mean.modify(), tracked.latest->values().writable()};
    };
    detail::multi_tensor_apply(device, entries_, views_of, detail::move_average<T>{rate_.data()});
  }

  /// Swaps the model's values with their averages, to score with those or save them. A second call undoes the first.
  void exchange(workspace<B>& ctx) {
    const auto views_of = [](entry& tracked) { return std::array{tracked.mean.modify(), tracked.latest->modify()}; };
    detail::multi_tensor_apply(ctx.device(), entries_, views_of, detail::swap_values{});
  }

  /// Lists the averages as `NAME.average`, so that `nn::state_dict` saves and loads them.
  void visit(auto member) {
    for (entry& tracked : entries_) member(tracked.name + ".average", tracked.mean);
  }

 private:
  struct entry {
    std::string name;
    parameter<B>* latest;
    parameter<B> mean;
  };

  [[nodiscard]] std::array<T, 1> rate_after(index_t done) const {
    return {T{1} / static_cast<T>(std::min(span_, 1 + done / 4))};
  }

  index_t span_;
  std::vector<entry> entries_;
  buffer<B, T> rate_{1};
};

}  // namespace anomlet::optim

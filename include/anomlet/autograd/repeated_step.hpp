#pragma once

#include <anomlet/autograd/detail/recorder.hpp>
#include <anomlet/autograd/training.hpp>

namespace anomlet {

/// Runs the same training step many times, as one recorded launch on a `recording_backend`, like `torch.cuda.graph`. On
/// any other back end it simply calls the body.
///
/// The body must launch the same work on every call, read its inputs from the same addresses, and leave its results in
/// memory that the caller owns. Once it is recorded its host code no longer runs. Random numbers and the optimiser's
/// learning rate and step count are read on the device, so they still change from step to step. A body that uploads,
/// reads or frees a `buffer` is never replayed, and runs as it would without this class.
///
/// \code
/// repeated_step<B> repeat(parameters);
/// for (int step = 0; step < 100; ++step) {
///   repeat(ctx, [&] {
///     ctx.backward(ops::mean_all(ctx, ops::square(ctx, net(ctx, x))));
///     optimiser.step(ctx);
///   });
/// }
/// \endcode
template <backend B>
class repeated_step {
 public:
  /// Prepares to repeat a step.
  /// \param changed The parameters that the step writes. They are marked as changed after each replay, and must outlive
  ///   this object.
  explicit repeated_step(std::vector<parameter<B>*> changed) : changed_(std::move(changed)) {}

  /// Runs `ctx.next_step()` and then `body()`, or replays them. Pass the same context and body every time.
  void operator()(training<B>& ctx, const auto& body) {
    const auto step = [&] {
      ctx.next_step();
      body();
    };
    if constexpr (recording_backend<B>) {
      // A tensor that was made since the last step may lie where the recording writes.
      const std::uint64_t lent = ctx.memory().fingerprint();
      if (lent != 0 && lent != lent_after_step_) recorder_.reset();
      if (recorder_.replay(ctx.device(), step)) {
        for (parameter<B>* weights : changed_) static_cast<void>(weights->modify());
      } else {
        step();
      }
      lent_after_step_ = ctx.memory().fingerprint();
    } else {
      step();
    }
  }

 private:
  std::vector<parameter<B>*> changed_;
  detail::recorder<B> recorder_;
  std::uint64_t lent_after_step_ = 0;
};

}  // namespace anomlet

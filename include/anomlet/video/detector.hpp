#pragma once

#include <anomlet/core/named_array.hpp>
#include <anomlet/live/scorer.hpp>
#include <anomlet/video/bag_source.hpp>
#include <anomlet/video/options.hpp>
#include <anomlet/video/traces.hpp>
#include <memory>

namespace anomlet::video {

/// The loss of one batch.
struct loss_report {
  double total = 0;                                        ///< What training minimises.
  std::vector<std::pair<std::string_view, double>> terms;  ///< Each one weighted, so that they add up to the total.
};

/// Trains a `detector`, which it must not outlive. A batch is given as the indices of normal bags, and then of as many
/// abnormal ones. Each report lasts until the next call.
class trainer {
 public:
  virtual ~trainer() = default;

  /// Updates the weights once, and returns the loss from before the update. If the next step's batch is given as
  /// `upcoming`, it is read and uploaded while a GPU works on this one.
  virtual const loss_report& step(std::span<const index_t> batch, std::span<const index_t> upcoming,
                                  double learning_rate) = 0;
  /// Returns what `step` would, and changes nothing.
  virtual const loss_report& evaluate_loss(std::span<const index_t> batch) = 0;
  /// Exchanges the weights with their moving average, if one is kept. A second call undoes the first.
  virtual void exchange_average() = 0;
  /// Adam's moments and the moving average: with the weights, all that is needed to resume. Names start with `prefix`.
  [[nodiscard]] virtual std::vector<named_array<float>> optimiser_state(const std::string& prefix) = 0;
};

/// A model with its preprocessing, on some back end; `make_detector` makes one. It hides both types, so that code which
/// reads files is compiled once, and a GPU's source file holds only the model.
///
/// One thread uses it at a time, except that any number may call `open_scorer`.
class detector {
 public:
  virtual ~detector() = default;

  /// Reads and writes the parameters, under the names and in the shapes that files have them.
  [[nodiscard]] virtual std::vector<named_array<float>> weights() = 0;
  /// Sets what `preprocessing_options::standardise` applies: (x - mean) * factor, with a value for each feature.
  virtual void set_input_scaling(std::span<const float> mean, std::span<const float> factor) = 0;

  /// Scores one video.
  /// \param features In host memory.
  /// \param extents Their shape: [crops, time, features].
  /// \param details Also asks for the traces of the model's `explain`.
  [[nodiscard]] virtual traces score(const float* features, shape<3> extents, bool details) = 0;
  /// Scores several videos of one shape in one pass, which reads the weights once for all of them.
  /// \param features In host memory.
  /// \param extents Their shape: [videos, crops, time, features].
  /// \returns [videos, time]. A video's scores may differ from those of `score` by rounding.
  [[nodiscard]] virtual std::vector<float> score_batch(const float* features, shape<4> extents) = 0;
  /// How many snippets the model selects from a video of this length.
  [[nodiscard]] virtual index_t selected_count(index_t length) const = 0;

  /// Throws if the detector was given a look-ahead, but its live scores would differ from those of the whole video.
  virtual void check_look_ahead() = 0;
  /// What a `live::session` scores with. It must not outlive the detector. All of them share one copy of the weights.
  [[nodiscard]] virtual std::unique_ptr<live::scorer> open_scorer(const live::options& options) = 0;

  /// Starts, or resumes after `steps_done` steps. `bags` must outlive the trainer.
  [[nodiscard]] virtual std::unique_ptr<trainer> start_training(const bag_source& bags, const training_options& options,
                                                                index_t steps_done) = 0;
};

}  // namespace anomlet::video

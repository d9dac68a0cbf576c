#pragma once

#include <anomlet/ops/window.hpp>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace anomlet::video {

/// The steps around any model: see `with_preprocessing`. All are off by default.
struct preprocessing_options {
  index_t features = 0;            ///< The length of a snippet's feature vector.
  index_t look_ahead = -1;         ///< Later snippets that a score may depend on, or -1 for the whole video.
  index_t history = 32;            ///< With a look-ahead, the earlier snippets that each layer may see.
  bool signed_sqrt = false;        ///< Replaces each feature x by sign(x) sqrt(|x|).
  double standardise = 0;          ///< If above 0, features are centred and given this standard deviation.
  double per_channel_scaling = 0;  ///< 0 scales all channels alike, and 1 gives each the same deviation.
  double input_dropout = 0;        ///< The dropout rate on the features.
  index_t narrow = 0;              ///< If above 0, a learned linear layer reduces the features to this many.
  double smooth = 0;               ///< If above 0, scores are averaged in time, with weights exp(-distance / smooth).

  /// The snippets that a score may depend on.
  [[nodiscard]] ops::window reach() const {
    return look_ahead < 0 ? ops::window{} : ops::window{.behind = history, .ahead = look_ahead};
  }

  /// The features that the model itself is given.
  [[nodiscard]] index_t model_features() const { return narrow > 0 ? narrow : features; }

  /// Declares each field as an option: see `train::typed_options`.
  void visit(auto option) {
    option("features", features, {.inferred_from = {"input.narrow.weight", 1}});
    option("look-ahead", look_ahead,
           {.help = "later snippets that a score may see, over all layers, so that it can run live; -1 for the whole "
                    "video",
            .min = -1,
            .max = 1024});
    option("history", history, {.help = "with --look-ahead: earlier snippets that each layer may see", .max = 4096});
    option("roots", signed_sqrt,
           {.help = "first take the inputs' signed square roots, so that a few large ones do not dominate",
            .flag = "signed-sqrt"});
    option("standardise", standardise,
           {.help = "centre the inputs and give them this deviation; 0 leaves them as they are",
            .adds_tensor = "input.mean"});
    option("even-channels", per_channel_scaling,
           {.help = "with --standardise: 0 scales all channels alike, and 1 gives each the same deviation",
            .max = 1,
            .training_only = true,
            .flag = "per-channel-scaling"});
    option("input-dropout", input_dropout, {.help = "dropout rate on the inputs", .max = 0.999, .training_only = true});
    option("narrow", narrow,
           {.help = "first project the inputs to this width; 0 does not", .adds_tensor = "input.narrow.weight"});
    option("smooth", smooth,
           {.help = "average the scores in time, with weights that fade over this many snippets", .max = 1e4});
  }
};

/// What `make_detector` needs besides the model.
struct detector_options {
  preprocessing_options preprocessing{};  ///< The steps around the model.
  int threads = 0;                        ///< On the CPU; 0 for one a core.
  index_t training_length = 0;            ///< Snippets in a bag, if known. The look-ahead is checked at least so far.
  /// The names that files give the parameters: see `nn::renames`.
  std::vector<std::pair<std::string, std::string>> renames{};
  std::string precision{};  ///< On the CPU, "int16" or "bfloat16" in place of the back end's own: see `make_device`.
};

/// How a `trainer` takes its steps.
struct training_options {
  index_t batch = 32;            ///< Normal bags a step, and as many abnormal ones.
  std::uint64_t seed = 0;        ///< Of dropout and other noise.
  double learning_rate = 1e-3;   ///< Adam's, before any schedule.
  double weight_decay = 0;       ///< Adam's.
  bool decoupled_decay = false;  ///< Decays the weights directly, as AdamW does.
  double max_grad_norm = 0;      ///< If above 0, the gradient is clipped to this norm.
  index_t ema_steps = 0;         ///< If above 0, a moving average of the weights is kept, over about this many steps.

  /// Declares each field as an option: see `train::typed_options`.
  void visit(auto option) {
    option("batch", batch,
           {.help = "normal bags a step, and as many abnormal ones", .min = 1, .max = 1 << 16, .training_only = true});
    option("seed", seed,
           {.help = "seeds the weights, batches, dropout and validation split", .max = 1e15, .training_only = true});
    option("lr", learning_rate, {.help = "Adam's learning rate", .adjustable = true});
    option("weight-decay", weight_decay, {.help = "weight decay", .adjustable = true});
    option("decoupled", decoupled_decay, {.help = "decay the weights directly, as AdamW does", .training_only = true});
    option("clip", max_grad_norm, {.help = "limit on the gradient's norm; 0 for none", .adjustable = true});
    option("average", ema_steps,
           {.help = "save the moving average of the weights over about this many steps; 0 saves the latest",
            .max = 1e15,
            .training_only = true});
  }
};

}  // namespace anomlet::video

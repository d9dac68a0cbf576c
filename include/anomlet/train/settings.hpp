#pragma once

#include <anomlet/core/config.hpp>
#include <anomlet/core/error.hpp>
#include <anomlet/ops/window.hpp>
#include <cmath>
#include <cstdint>
#include <iomanip>
#include <map>
#include <string>
#include <vector>

namespace anomlet::train {

/// The numbers that define a model and its training, by the names of their command-line options.
struct settings : std::map<std::string, double, std::less<>> {
  using map::map;

  [[nodiscard]] double number(std::string_view name) const {
    const auto found = find(name);
    require(found != end(), "there is no setting named ", name);
    return found->second;
  }
  [[nodiscard]] index_t whole(std::string_view name) const { return static_cast<index_t>(number(name)); }
  [[nodiscard]] double number(std::string_view name, double otherwise) const {
    return contains(name) ? number(name) : otherwise;
  }

  /// What a snippet's score may depend on. A model that passes this to its temporal blocks takes --look-ahead.
  [[nodiscard]] ops::window reach() const {
    return number("look-ahead", -1) < 0 ? ops::window{} : ops::window{whole("history"), whole("look-ahead")};
  }

  void update(const settings& changes) {
    for (const auto& [name, value] : changes) (*this)[name] = value;
  }
};

struct value_range {
  double least;
  double most;
  bool whole = false;

  [[nodiscard]] bool is_switch() const { return whole && least == 0 && most == 1; }
};

inline constexpr value_range on_or_off{0, 1, true};
inline constexpr value_range a_size{1, 1 << 20, true};
inline constexpr value_range a_count{0, 1e15, true};
inline constexpr value_range a_share{0, 0.999};
inline constexpr value_range an_amount{0, 1e38};

enum class scope : std::uint8_t {
  model,       // travels with the weights
  run,         // fixed once a run has started
  adjustable,  // may change when a run is resumed
};

/// Where a size can be read from a weights file.
struct shape_source {
  std::string tensor;
  std::size_t axis = 0;
};

/// Declares a setting. It becomes the option `--name`, and is saved in checkpoints.
struct option {
  std::string name;
  double usual;  // unless the recipe says otherwise
  value_range range;
  std::string help;
  train::scope scope = scope::run;
  shape_source shown_by{};

  void check(double value, std::string_view where = "--") const {
    require(value >= range.least && value <= range.most && (!range.whole || value == std::floor(value)), where, name,
            " is ", std::setprecision(16), value, "; it must be a ", range.whole ? "whole " : "", "number from ",
            range.least, " to ", range.most);
  }
};

/// The options that every model's training has.
inline std::vector<option> shared_options() {
  return {
      {"steps", 0, {1, 1e15, true}, "train until this step", scope::adjustable},
      {"epochs", 1, a_size, "without --steps: passes over the larger class", scope::adjustable},
      {"batch", 32, {1, 1 << 16, true}, "normal bags a step, and as many abnormal ones"},
      {"segments",
       32,
       {0, 1 << 20, true},
       "each video is resampled to this length, or with --look-ahead cut into clips of it; 0 for the median length, up "
       "to 200"},
      {"look-ahead",
       -1,
       {-1, 1024, true},
       "later snippets that a score may see, over all layers, so that it can run live; -1 for the whole video",
       scope::model},
      {"history", 32, {0, 4096, true}, "with --look-ahead: earlier snippets that each layer may see", scope::model},
      {"roots",
       0,
       {0, 1},
       "above 0: first take the inputs' signed square roots, so that a few large ones do not dominate",
       scope::model},
      {"standardise", 0, an_amount, "centre the inputs and give them this deviation; 0 leaves them as they are",
       scope::model},
      {"even-channels",
       0,
       {0, 1},
       "with --standardise: 0 scales all channels alike, and 1 gives each the same deviation"},
      {"narrow", 0, {0, 1 << 20, true}, "first project the inputs to this width; 0 does not", scope::model},
      {"smooth",
       0,
       {0, 1e4},
       "average the scores in time, with weights that fade over this many snippets",
       scope::model},
      {"input-dropout", 0, a_share, "dropout rate on the inputs"},
      {"average", 0, a_count, "save the moving average of the weights over about this many steps; 0 saves the latest"},
      {"crops-as-bags", 0, on_or_off, "train on each crop as a bag of its own"},
      {"seed", 0, a_count, "seeds the weights, batches, dropout and validation split"},
      {"lr", 1e-3, an_amount, "Adam's learning rate", scope::adjustable},
      {"weight-decay", 0, an_amount, "weight decay", scope::adjustable},
      {"decoupled", 0, on_or_off, "decay the weights directly, as AdamW does"},
      {"warm-up", 0, a_count, "ramp the rate up over this many steps"},
      {"cosine", 0, a_count, "lower the rate to zero along a cosine over this many steps; 0 keeps it constant"},
      {"clip", 0, an_amount, "limit on the gradient's norm; 0 for none", scope::adjustable},
      {"dropout", 0, a_share, "dropout rate"},
      {"noise", 1, an_amount, "scales the latent's sampled noise, if the model has one"},
      {"by-epoch", 0, on_or_off,
       "go through each class before drawing a bag again, instead of drawing afresh each step"},
      {"no-shuffle", 0, on_or_off, "take each class in list order, wrapping round"},
      {"validation", 0, a_share, "share of the list to hold out; the weights that do best on it are kept"},
      {"validate-every", 50, a_size, "steps between validations"},
      {"checkpoint-every", 0, a_count, "steps between checkpoints; 0 for one a minute", scope::adjustable},
  };
}

}  // namespace anomlet::train

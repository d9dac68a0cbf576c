#pragma once

#include <anomlet/stream/write_control/policies.hpp>
#include <limits>
#include <numeric>
#include <string_view>

namespace anomlet::stream {

/// Describes one input of a gate's predictor.
struct gate_feature {
  std::string_view name;  ///< Its name in files and reports.
  std::string_view kind;  ///< The group that it belongs to, for `fit_options::left_out`.
};

/// The inputs of a gate's predictor, in the order of a `feature_row`. "log" means `log(1 + x)`.
inline constexpr std::array<gate_feature, 12> gate_features{{{"logit", "score"},
                                                             {"source_memory_norm", "memory"},
                                                             {"target_memory_norm", "memory"},
                                                             {"memory_cosine", "memory"},
                                                             {"source_log_gap", "gaps"},
                                                             {"target_log_gap", "gaps"},
                                                             {"source_log_activity", "activity"},
                                                             {"target_log_activity", "activity"},
                                                             {"source_is_new", "activity"},
                                                             {"target_is_new", "activity"},
                                                             {"source_update_norm", "update"},
                                                             {"target_update_norm", "update"}}};

/// The values of `gate_features` for one write.
using feature_row = std::array<double, gate_features.size()>;

/// Computes a predictor's inputs from an event's logit and preview.
inline feature_row features_of(const write_features& features) {
  const auto& [memory, update, gap, activity, product] = features.preview;
  return {features.logit,
          memory[0],
          memory[1],
          product / std::max(memory[0] * memory[1], 1e-12),
          std::log1p(std::abs(gap[0])),
          std::log1p(std::abs(gap[1])),
          std::log1p(activity[0]),
          std::log1p(activity[1]),
          activity[0] > 0 ? 0.0 : 1.0,
          activity[1] > 0 ? 0.0 : 1.0,
          update[0],
          update[1]};
}

/// One training example for `fit_logistic` or `fit_mlp`.
struct example {
  feature_row features;  ///< The inputs, from `features_of`.
  bool positive;         ///< The class to predict: for a gate, whether the write was harmful.
  double weight = 1;     ///< Its weight in the loss, relative to the other examples.
};

/// A small model from a write's features to a logit: a logistic regression if it has one layer, and otherwise an MLP
/// with ReLUs. `fit_logistic` and `fit_mlp` make one.
///
/// It is plain numbers that are evaluated on the host in double, so a gate needs no back end or context, and gives the
/// same decisions for the same features wherever the network runs.
struct predictor {
  /// A linear layer, as `[outputs][inputs + 1]`: each row has the weights, then the bias.
  using layer = std::vector<std::vector<double>>;
  /// The layers, in order. The first takes a `feature_row`, and the last has one output. The default always predicts 0.
  std::vector<layer> layers = std::vector(1, layer(1, std::vector<double>(gate_features.size() + 1)));

  /// The logit for one write. The layers' sizes are not checked.
  double operator()(const feature_row& features) const {
    std::vector<double> values(features.begin(), features.end());
    for (const layer& each : layers) {
      std::vector<double> next;
      for (const std::vector<double>& unit : each) {
        const double sum = std::inner_product(values.begin(), values.end(), unit.begin(), unit.back());
        next.push_back(&each == &layers.back() ? sum : std::max(sum, 0.0));
      }
      values = std::move(next);
    }
    return values.front();
  }
};

/// The learned write policy: it skips the writes that it predicts to be harmful. It is a `feature_policy`.
///
/// An event's score says how suspicious it is, not whether remembering it will help to detect later anomalies. The
/// method called AA-FURM (`aa_furm` in results) learns that second decision for a network whose weights are fixed:
/// 1. `label_writes` measures the utility of the writes in one part of a stream, and `verdict_on` classes each.
/// 2. `fit_logistic` or `fit_mlp` learns to tell harmful writes from helpful ones, by what `run` knew before each.
/// 3. `best_threshold` chooses the threshold on a later part of the stream.
/// 4. From then on the gate decides alone, with no labels and no replay.
///
/// A gate does not always beat writing every event, so compare it with `write_all` and `write_at_random`.
/// `data::write_gate` and `data::read_gate` keep one in a file.
struct gate {
  /// The threshold at which no write is ever skipped.
  static constexpr double never = std::numeric_limits<double>::infinity();
  predictor harm;                           ///< Gives the logit of a write being harmful.
  double threshold = never;                 ///< A write is skipped if that logit is above this.
  static constexpr bool order_free = true;  ///< See `order_free_policy`.

  /// True to write the event, false to skip it.
  bool operator()(const write_features& features) const {
    return threshold == never || harm(features_of(features)) <= threshold;
  }
};

/// The class of a write, by its utility.
enum class verdict : std::int8_t {
  neutral = -1,  ///< Too small to count; such writes are left out when a predictor is fitted.
  helpful = 0,   ///< It lowered the risk.
  harmful = 1,   ///< It raised the risk.
};

/// Classes a utility: harmful below `-epsilon`, helpful above `epsilon`, and neutral otherwise. Choose an `epsilon`
/// above the utilities' rounding error.
inline verdict verdict_on(double utility, double epsilon) {
  if (std::abs(utility) <= epsilon) return verdict::neutral;
  return utility < 0 ? verdict::harmful : verdict::helpful;
}

/// The `gate::threshold` with the greatest benefit, which is minus the summed utility of the writes that it would skip.
/// \param harms The predictor's logit for each of some writes, preferably ones that it was not fitted on.
/// \param utilities The utility of each of those writes.
/// \returns A value between two neighbouring predictions, or below them all; or `gate::never` if no threshold has a
///   positive benefit.
/// \throws error If the two sizes differ.
inline double best_threshold(std::span<const double> harms, std::span<const double> utilities) {
  require(harms.size() == utilities.size(), "best_threshold: ", harms.size(), " predictions for ", utilities.size(),
          " utilities");
  std::vector<std::pair<double, double>> ranked;
  for (std::size_t i = 0; i < harms.size(); ++i) ranked.emplace_back(harms[i], -utilities[i]);
  std::ranges::sort(ranked, std::greater{});
  double threshold = gate::never;
  double best = 0;
  double benefit = 0;
  for (auto at = ranked.begin(); at != ranked.end(); ++at) {
    benefit += at->second;
    const double below = at + 1 == ranked.end() ? at->first - 1 : at[1].first;
    if (below == at->first || benefit <= best) continue;
    best = benefit;
    threshold = std::midpoint(below, at->first);
  }
  return threshold;
}

}  // namespace anomlet::stream

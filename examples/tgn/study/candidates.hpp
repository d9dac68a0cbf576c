#pragma once

#include <anomlet/metrics.hpp>
#include <anomlet/stream/detector.hpp>
#include <anomlet/stream/write_control/fit_gate.hpp>
#include <anomlet/train/stream/shares.hpp>
#include <nlohmann/json.hpp>

// From labelled writes to the AA-FURM gate.
namespace tgn::study {

using namespace anomlet;
using json = nlohmann::ordered_json;

/// A share of the stream, with what writing every event gave.
struct share {
  stream::event_range range;
  stream::events events;
  stream::trajectory base;
};

struct candidate {
  stream::write_label label;
  stream::feature_row features;
  stream::verdict verdict;
};
using candidates = std::vector<candidate>;

inline candidates describe(const std::vector<stream::write_label>& labels, const share& of, double epsilon) {
  candidates all;
  for (const stream::write_label& each : labels) {
    all.push_back(
        {each, features_of(of.base[static_cast<std::size_t>(each.event)]), stream::verdict_on(each.utility, epsilon)});
  }
  return all;
}

/// `tried` events were considered.
inline json count_labels(const candidates& all, index_t tried) {
  const auto share_of = [&](stream::verdict kind) {
    return static_cast<double>(std::ranges::count(all, kind, &candidate::verdict)) / static_cast<double>(all.size());
  };
  return {{"eligible", all.size()},
          {"coverage", static_cast<double>(all.size()) / static_cast<double>(tried)},
          {"reach_an_anomaly",
           std::ranges::count_if(all, [](const candidate& each) { return each.label.affected_anomalies > 0; })},
          {"harmful", share_of(stream::verdict::harmful)},
          {"helpful", share_of(stream::verdict::helpful)},
          {"neutral", share_of(stream::verdict::neutral)}};
}

inline std::vector<stream::example> examples_of(const candidates& all) {
  std::vector<stream::example> examples;
  for (const candidate& each : all) {
    if (each.verdict != stream::verdict::neutral)
      examples.push_back({each.features, each.verdict == stream::verdict::harmful});
  }
  return examples;
}

/// How well it tells harmful writes from helpful ones; NaN unless there are both.
inline double predictor_auc(const stream::predictor& harm, const candidates& held_out) {
  std::vector<std::uint8_t> labels;
  std::vector<double> harms;
  for (const stream::example& each : examples_of(held_out)) {
    labels.push_back(each.positive ? 1 : 0);
    harms.push_back(harm(each.features));
  }
  return std::ranges::contains(labels, 0) && std::ranges::contains(labels, 1) ? roc_auc(labels, harms) : std::nan("");
}

inline stream::gate with_threshold(const stream::predictor& harm, std::span<const candidate> held_out) {
  std::vector<double> harms;
  std::vector<double> utilities;
  for (const candidate& each : held_out) {
    harms.push_back(harm(each.features));
    utilities.push_back(each.verdict == stream::verdict::neutral ? 0 : each.label.utility);
  }
  // A predictor that had one class to learn from says nothing.
  const bool constant = std::ranges::adjacent_find(harms, std::not_equal_to{}) == harms.end();
  return {harm, constant ? stream::gate::never : stream::best_threshold(harms, utilities)};
}

/// The share of the events that a policy would skip, going by the write_features of writing them all.
inline double skip_share(const stream::feature_policy auto& policy, const share& of) {
  double skips = 0;
  for (std::size_t i = 0; i < of.events.size(); ++i) skips += policy(of.base[i]) ? 0 : 1;
  return skips / static_cast<double>(of.events.size());
}

/// The predictor's ROC-AUC with each kind of feature left out.
inline json ablations(const candidates& fitting, const candidates& held_out) {
  json found;
  for (const auto& [name, kind] : stream::gate_features) {
    if (!found.contains(kind))
      found[std::string(kind)] =
          predictor_auc(stream::fit_logistic(examples_of(fitting), {.left_out = kind}), held_out);
  }
  return found;
}

/// The threshold that each fifth of the held-out candidates would choose alone, as the share of events it skips.
inline json stability(const stream::predictor& harm, const candidates& held_out, const share& of) {
  json shares = json::array();
  for (std::size_t fifth = 0; fifth < 5; ++fifth) {
    const std::span part(held_out.data() + fifth * held_out.size() / 5,
                         held_out.data() + (fifth + 1) * held_out.size() / 5);
    shares.push_back(skip_share(with_threshold(harm, part), of));
  }
  return shares;
}

inline std::string candidates_header() {
  std::string header = "event,share,utility,label,affected,affected_anomalies";
  for (const stream::gate_feature& each : stream::gate_features) header += message(',', each.name);
  return header + '\n';
}

/// `rows` are the file's rows of the share's events.
inline std::string candidates_as_csv(const candidates& all, const char* share_name, const index_t* rows) {
  std::ostringstream text;
  text.precision(8);
  for (const auto& [label, features, verdict] : all) {
    text << rows[label.event] << ',' << share_name << ',' << label.utility << ',' << static_cast<int>(verdict) << ','
         << label.affected << ',' << label.affected_anomalies;
    for (const double feature : features) text << ',' << feature;
    text << '\n';
  }
  return text.str();
}

}  // namespace tgn::study

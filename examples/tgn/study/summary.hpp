#pragma once

#include <anomlet/report/chart.hpp>

#include "seed.hpp"

// Results over seeds, as JSON and as a page. A figure that the data cannot give is null.
namespace tgn::study {

inline json summarise(stream::events some, const std::vector<seed_result>& seeds,
                      std::vector<policy_run> seed_result::* share) {
  const std::vector<std::uint8_t> labels = train::labels_of(some);
  const auto count = static_cast<double>(seeds.size());
  std::vector<metrics::grouped_samples> baseline;
  json policies;
  for (std::size_t policy = 0; policy < (seeds.front().*share).size(); ++policy) {
    std::vector<metrics::grouped_samples> runs;
    std::vector<double> aucs;
    double precision = 0;
    double write_rate = 0;
    for (const seed_result& seed : seeds) {
      const policy_run& run = (seed.*share)[policy];
      const bool scorable = stream::has_both_classes(some);
      aucs.push_back(scorable ? roc_auc(labels, run.scores) : std::nan(""));
      precision += scorable ? average_precision(labels, run.scores) : std::nan("");
      write_rate += run.write_rate;
      runs.push_back(by_source(some, run.scores));
    }
    json& entry = policies[(seeds.front().*share)[policy].name];
    entry = {{"roc_auc", std::reduce(aucs.begin(), aucs.end()) / count},
             {"average_precision", precision / count},
             {"write_rate", write_rate / count},
             {"difference", nullptr},
             {"interval", nullptr},
             {"roc_auc_by_seed", aucs}};
    if (policy == 0) baseline = runs;
    if (!comparable(some)) continue;
    const metrics::estimate gap = metrics::compare(runs, baseline).difference;
    entry["difference"] = gap.value;
    entry["interval"] = {gap.low, gap.high};
  }
  return policies;
}

using rows = std::vector<std::vector<std::string>>;

inline std::string shown(const json& value, int decimals = 4) {
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "no";
  if (value.is_number_integer()) return value.dump();
  return report::fixed(
      value.is_number() && !std::isnan(value.get<double>()) ? std::optional(value.get<double>()) : std::nullopt,
      decimals);
}

inline rows policy_rows(const json& policies) {
  rows table{{"Policy", "ROC-AUC", "Minus write_all", "95% interval", "Average precision", "Write rate", "Worst seed",
              "Best seed"}};
  for (const auto& each : policies.items()) {
    const json& of = each.value();
    const auto [worst, best] = std::minmax_element(of["roc_auc_by_seed"].begin(), of["roc_auc_by_seed"].end());
    table.push_back({each.key(), shown(of["roc_auc"]), shown(of["difference"]),
                     of["interval"].is_null() ? "n/a" : shown(of["interval"][0]) + " to " + shown(of["interval"][1]),
                     shown(of["average_precision"], 5), shown(of["write_rate"], 3), shown(*worst), shown(*best)});
  }
  return table;
}

/// A row for each seed, and a column for each heading and the JSON pointer to its figure.
inline std::string by_seed(const json& seeds, const std::vector<std::pair<std::string, std::string>>& columns) {
  rows table{{"Seed"}};
  for (const auto& [heading, pointer] : columns) table[0].push_back(heading);
  for (const json& seed : seeds) {
    table.push_back({shown(seed["seed"])});
    for (const auto& [heading, pointer] : columns) {
      const json::json_pointer at(pointer);
      table.back().push_back(seed.contains(at) ? shown(seed[at], 3) : "n/a");
    }
  }
  return report::table(table);
}

inline std::string conclusion(const json& policies) {
  std::string text;
  for (const char* const name : {"aa_furm", "stakes"}) {
    const json& interval = policies[name]["interval"];
    if (interval.is_null())
      return "This share lacks anomalies, normal events or a second source, so policies cannot be compared.";
    text += message(name,
                    interval[0] > 0   ? " beats"
                    : interval[1] < 0 ? " loses to"
                                      : " cannot be told from",
                    " writing everything. ");
  }
  return text + "Figures are means over seeds; intervals are from a paired bootstrap over source nodes.";
}

inline std::string page(const json& results) {
  using report::section;
  const json& seeds = results["seeds"];
  std::string body = section("Validation: 50% to 70% of the stream", conclusion(results["validation"]),
                             report::table(policy_rows(results["validation"])));
  body +=
      results.contains("test")
          ? section("Test: the last 30%", conclusion(results["test"]), report::table(policy_rows(results["test"])))
          : section("Test: the last 30%", "Shut. --open-test opens it, once several seeds agree on validation.", "");
  body += section(
      "The policies",
      "aa_furm skips writes that a logistic regression predicts to be harmful, and aa_furm_mlp those that an MLP does. "
      "random skips as many as aa_furm, and skip_highest about as many of the highest scores. stakes weighs writes by "
      "their estimated "
      "effect on the whole ranking, and writes everything unless that won on 40% to 50%; stakes_unchecked never falls "
      "back. "
      "write_all_features gives the gate's features to the scorer. count ranks by fewest earlier events from the "
      "source.",
      "");
  std::string parts;
  for (std::size_t i = 0; i < seeds[0]["windows"].size(); ++i) {
    const std::string at = message("/windows/", i, '/');
    parts += section(message("Labels with a window of ", seeds[0]["windows"][i]["window"]),
                     "Candidates in 30% to 40%; the predictor is judged on 40% to 50%.",
                     by_seed(seeds, {{"Coverage", at + "candidates/coverage"},
                                     {"Reach an anomaly", at + "candidates/reach_an_anomaly"},
                                     {"Harmful", at + "candidates/harmful"},
                                     {"Helpful", at + "candidates/helpful"},
                                     {"Neutral", at + "candidates/neutral"},
                                     {"ROC-AUC", at + "predictor_roc_auc"}}));
  }
  std::vector<std::pair<std::string, std::string>> ablated{{"All", "/windows/0/predictor_roc_auc"},
                                                           {"MLP", "/mlp_roc_auc"}};
  for (const auto& kind : seeds[0]["roc_auc_without"].items())
    ablated.emplace_back("No " + kind.key(), "/roc_auc_without/" + kind.key());
  parts += section("Features", "The predictor's ROC-AUC with each kind left out.", by_seed(seeds, ablated));
  std::vector<std::pair<std::string, std::string>> fifths{{"Threshold", "/threshold"}, {"Skips", "/skip_share"}};
  for (int i = 0; i < 5; ++i) fifths.emplace_back(message("Fifth ", i + 1), message("/skip_share_by_fifth/", i));
  parts += section("The threshold over time",
                   "The share of events skipped at the threshold that each fifth of 40% to 50% would choose.",
                   by_seed(seeds, fifths));
  parts += section("The stakes gate",
                   "Its best gain in ROC-AUC on 40% to 50%, and how its largest estimates agree with exact replay.",
                   by_seed(seeds, {{"Skips", "/stakes/skip_share"},
                                   {"Gain", "/stakes/gain"},
                                   {"At least", "/stakes/least_gain"},
                                   {"Used", "/stakes/accepted"},
                                   {"Same sign", "/estimates/same_sign"},
                                   {"Cosine", "/estimates/cosine"}}));
  parts += section("Headroom",
                   "The gain in ROC-AUC when a tenth of the writes are skipped with knowledge of the validation "
                   "labels, true and shuffled.",
                   by_seed(seeds, {{"Hindsight", "/headroom/hindsight"}, {"Shuffled", "/headroom/shuffled"}}));
  return report::page("Write control",
                      message(results["source"].get<std::string>(), ": ", results["events"], " events, ", seeds.size(),
                              seeds.size() == 1 ? " seed." : " seeds."),
                      body + report::side_by_side(parts));
}

}  // namespace tgn::study

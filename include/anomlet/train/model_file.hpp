#pragma once

#include <anomlet/io/weights.hpp>
#include <anomlet/train/family.hpp>

namespace anomlet::train {

/// Weights and checkpoints are safetensors files. The metadata entry "anomlet" is a JSON object with this version.
inline constexpr int format_version = 1;

/// How far a run has got, and what it has learned about itself.
struct run_state {
  index_t step = 0;
  double first_loss = 0;
  index_t best_step = 0;  // 0 until there has been a validation
  double best_auc = 0;
  std::string data;  // a fingerprint of the training bags and their labels
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(run_state, step, first_loss, best_step, best_auc, data)

/// Which model a file holds.
struct description {
  std::string recipe;
  train::settings settings;
  std::optional<run_state> run{};  // checkpoints only
};

/// The settings that travel with weights.
inline settings model_settings(const family& models, const settings& all) {
  settings kept{{"features", all.number("features")}};
  for (const option& each : models.all_options()) {
    if (each.scope == scope::model) kept[each.name] = all.number(each.name);
  }
  return kept;
}

inline void save(const io::path& file, const family& models, const description& about,
                 const std::vector<named_array<float>>& arrays) {
  nlohmann::json notes{{"version", format_version}, {"model", models.name}, {"recipe", about.recipe}};
  for (const auto& [name, value] : about.settings) notes["settings"][name] = value;
  if (about.run) notes["run"] = *about.run;
  io::write_safetensors(file, arrays, {{"format", "pt"}, {"anomlet", notes.dump()}});
}

namespace detail {

inline void read_notes(const std::string& text, const std::string& source, const family& models, description& into) {
  try {
    const nlohmann::json notes = io::parse_shallow_json(text, source);
    require(notes.at("version").get<double>() <= format_version, source, ": it has format version ",
            notes.at("version"), ", but this release reads up to ", format_version);
    const auto name = notes.at("model").get<std::string>();
    require(name == models.name, source, ": these are weights for ", io::excerpt(name), ", not for ", models.name);
    into.recipe = notes.at("recipe").get<std::string>();
    for (const auto& entry : notes.at("settings").items()) into.settings[entry.key()] = entry.value().get<double>();
    if (notes.contains("run")) into.run = notes.at("run").get<run_state>();
  } catch (const nlohmann::json::exception& problem) {
    fail(source, ": its metadata is malformed: ", io::excerpt(problem.what()));
  }
}

}  // namespace detail

/// A file that has no metadata of ours, such as one from PyTorch, holds the recipe `unmarked`. Sizes are read from
/// the shapes either way.
inline description describe(const io::safetensors_file& file, const family& models,
                            const std::string& unmarked = "released") {
  description about{unmarked, {}};
  if (const auto notes = file.metadata.find("anomlet"); notes != file.metadata.end()) {
    detail::read_notes(notes->second, file.source(), models, about);
  }
  std::vector<option> options = models.all_options();
  options.push_back({"features", 0, a_size, "", scope::model, models.features});
  for (const option& each : options) {
    const auto& [tensor, axis] = each.shown_by;
    if (!tensor.empty() && (each.name == "features" || file.tensors.contains(tensor))) {
      require(file.tensors.contains(tensor) && axis < file.at(tensor).extents.size(), file.source(),
              ": these are not weights for ", models.name, ", which has a matrix named ", tensor);
      about.settings[each.name] = static_cast<double>(file.at(tensor).extents[axis]);
    }
    if (about.settings.contains(each.name)) each.check(about.settings.number(each.name), file.source() + ": its ");
  }
  return about;
}

struct loaded_model {
  description about;
  std::unique_ptr<model> net;
};

/// A model for scoring, from weights or a checkpoint.
inline loaded_model load_model(const io::path& weights, const family& models, int threads = 0,
                               const std::string& unmarked = "released") {
  io::safetensors_file file(weights);
  description about = describe(file, models, unmarked);
  settings all = models.defaults(about.recipe);
  all.update(about.settings);
  about.settings = all;
  std::unique_ptr<model> net = models.build(about.recipe, {all, threads, true});
  io::load_weights(file, net->weights(), optimiser_prefix);
  return {std::move(about), std::move(net)};
}

}  // namespace anomlet::train

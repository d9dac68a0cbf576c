#pragma once

#include <algorithm>
#include <anomlet/train/settings.hpp>
#include <memory>

namespace anomlet::train {

/// The option that holds the number of features in a snippet or an event. The data decides it, so it has no flag.
inline constexpr const char* features_key = "features";

/// What a recipe is built with.
struct build_request {
  train::settings settings;  ///< Every option's value, the number of features included.
  int threads = 0;           ///< On the CPU; 0 for one a core.
  bool blank = false;        ///< Weights are about to be loaded, so they need no starting values.
  std::vector<std::pair<std::string, std::string>> renames{};  ///< The family's; its `build` fills them in.
  std::string precision{};                                     ///< The family's too.
};

/// One model type, with the settings that go with it. `make_recipe` makes one.
template <class Detector>
struct basic_recipe {
  std::string name;                                          ///< What `--recipe` and weights files call it.
  std::string summary;                                       ///< For `--help`.
  train::settings settings;                                  ///< The values that differ from the options' defaults.
  std::vector<option> options;                               ///< Those of the task, and then the model's own.
  std::unique_ptr<Detector> (*build)(const build_request&);  ///< Makes an untrained detector.
};

/// The shape of each tensor in a weights file, by name.
using tensor_shapes = std::map<std::string, std::vector<index_t>>;

/// What a family can tell about a weights file from its tensors alone: see `basic_family::inspect`.
struct inspection {
  std::string recipe{};                       ///< If not empty, the recipe that the weights are for.
  train::settings settings{};                 ///< Values that the shapes show.
  std::vector<std::string> unused_tensors{};  ///< The starts of the names of tensors that the model has no use for.
  bool negate_head = false;  ///< A stream model's head gives ordinary events the high logit, so its sign must change.
};

/// The recipes that one program offers, on one back end. Use it as `family` or `stream_family`.
template <class Detector>
struct basic_family {
  /// The type of its recipes.
  using recipe_type = basic_recipe<Detector>;

  std::string name;                  ///< The program's. Weights record it, and only this family opens them.
  std::string summary;               ///< For `--help`.
  std::vector<recipe_type> recipes;  ///< The first is the default.
  /// More options, for models that are constructed from `settings` and so cannot declare their own.
  std::vector<option> options{};
  /// For such models, where weights show the number of features. Only weights with no metadata need it.
  shape_source features{};
  /// The names that files give the parameters, if they are not the model's own: see `nn::renames`.
  std::vector<std::pair<std::string, std::string>> renames{};
  /// Optional, for weights that `option_spec::inferred_from` cannot describe. It throws to refuse a file.
  inspection (*inspect)(const tensor_shapes&) = nullptr;
  /// On the CPU, "int16" or "bfloat16" to run its models at that precision, in place of the back end's own.
  std::string precision{};

  /// Whether one of the recipes has this name.
  [[nodiscard]] bool has_recipe(std::string_view recipe) const {
    return std::ranges::find(recipes, recipe, &recipe_type::name) != recipes.end();
  }

  /// The recipe of this name; "default" is the first, unless one has that name. It throws if there is none.
  [[nodiscard]] const recipe_type& find(std::string_view recipe) const {
    std::string names;
    for (const recipe_type& each : recipes) {
      if (each.name == recipe) return each;
      names += (names.empty() ? "" : ", ") + each.name;
    }
    require(recipe == "default" && !recipes.empty(), name, " has no recipe \"", recipe, "\"; it has ", names);
    return recipes.front();
  }

  /// The options of one recipe, less the number of features.
  [[nodiscard]] std::vector<option> options_for(std::string_view recipe) const {
    std::vector<option> all = find(recipe).options;
    std::erase_if(all, [](const option& each) { return each.name == features_key; });
    all.insert(all.end(), options.begin(), options.end());
    for (const option& each : all) {
      require(std::ranges::count(all, each.flag, &option::flag) == 1 &&
                  std::ranges::count(all, each.name, &option::name) == 1,
              "its recipe ", recipe, " has two options named ", each.name, "; give the model's own another name");
    }
    return all;
  }

  /// The options of all the recipes, each once.
  [[nodiscard]] std::vector<option> all_options() const {
    std::vector<option> all;
    for (const recipe_type& recipe : recipes) {
      for (const option& each : options_for(recipe.name)) {
        if (std::ranges::find(all, each.name, &option::name) == all.end()) all.push_back(each);
      }
    }
    return all;
  }

  /// Where a recipe's weights may show the number of features. The first tensor that a file has decides, and the last
  /// source is the model's own, whose tensor is empty if the model names none.
  [[nodiscard]] std::vector<shape_source> feature_sources(std::string_view recipe) const {
    std::vector<shape_source> sources;
    for (const option& each : find(recipe).options) {
      if (each.name == features_key) sources.push_back(each.inferred_from);
    }
    if (sources.empty() || !features.tensor.empty()) sources.push_back(features);
    return sources;
  }

  /// Every option's value under a recipe. It throws if the recipe sets something that is no option, or is out of range.
  [[nodiscard]] settings defaults(std::string_view recipe) const {
    const std::vector<option> known = options_for(recipe);
    settings values;
    for (const option& each : known) values[each.name] = each.default_value;
    for (const auto& setting : find(recipe).settings) {
      const auto found = std::ranges::find_if(
          known, [&](const option& each) { return each.name == setting.first || each.flag == setting.first; });
      require(found != known.end(), "its recipe ", recipe, " sets \"", setting.first,
              "\", which is not one of its options; check the spelling, or declare it in the model's options");
      found->check(setting.second, message("in its recipe ", recipe, ", "));
      values[found->name] = setting.second;
    }
    return values;
  }

  /// Makes an untrained detector.
  [[nodiscard]] std::unique_ptr<Detector> build(std::string_view recipe, build_request request) const {
    request.renames = renames;
    request.precision = precision;
    return find(recipe).build(request);
  }
};

}  // namespace anomlet::train

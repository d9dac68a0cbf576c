#pragma once

#include <anomlet/data/event_file.hpp>
#include <anomlet/io/weights.hpp>
#include <anomlet/train/notes.hpp>

#include "settings.hpp"

namespace tgn {

struct model {
  train::settings settings;
  std::unique_ptr<stream::detector> net;
  bool has_link_head = false;  // from weights that are not ours, or that only link pre-training has made
};

inline void save(const io::path& file, const model& trained) {
  train::description about{trained.has_link_head ? "link" : "anomaly", {}};
  for (const train::option& each : model_options()) {
    if (each.scope == train::scope::model) about.settings[each.name] = trained.settings.number(each.name);
  }
  io::write_safetensors(file, trained.net->weights(), train::notes_on("tgn", about));
}

/// Sizes come from the shapes. `given` may set what the file does not.
inline model load(const io::path& weights, const data::event_file& events, const builder& on, int threads,
                  train::settings given = {}) {
  io::safetensors_file file(weights);
  train::description about{"link", {}};
  train::read_notes(file, "tgn", about);
  const bool is_jodie = file.tensors.contains("drift.weight");
  const char* const update = is_jodie ? "remember.weight" : "memory_updater.memory_updater.weight_ih";
  require(file.tensors.contains(update) && file.at(update).extents.size() == 2, file.source(),
          ": these are not weights for tgn, which has a matrix named ", update);
  const std::vector<index_t>& extents = file.at(update).extents;
  const index_t width = extents[0] / (is_jodie ? 1 : 3);
  const index_t features = extents[1] - (is_jodie ? 2 * width + 1 : 3 * width);
  require(features == events.feature_width, events.source, ": its events have ", events.feature_width,
          " features, but ", file.source(), " takes ", features, "; --columns can say which columns to use");
  about.settings.update({{"width", width}, {"features", features}, {"jodie", is_jodie}});
  for (const auto& [name, value] : about.settings) {
    require(given.try_emplace(name, value).first->second == value, file.source(), ": its ", name, " is ", value,
            ", which --", name, " cannot change");
  }

  // The authors' checkpoints also hold their last memory, the time encoder twice, and a norm that is never applied.
  std::erase_if(file.tensors, [](const auto& tensor) {
    return std::ranges::any_of(std::array{"memory.", "memory_updater.memory.", "memory_updater.layer_norm.",
                                          "embedding_module.memory.", "embedding_module.time_encoder."},
                               [&](const char* start) { return tensor.first.starts_with(start); });
  });
  model loaded{settings_with(given, file.source() + ": its "), nullptr, about.recipe == "link"};
  loaded.net = on.build(loaded.settings, threads);
  io::load_weights(file, loaded.net->weights());
  return loaded;
}

}  // namespace tgn

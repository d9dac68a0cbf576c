#pragma once

#include <anomlet/stream/detector.hpp>
#include <anomlet/train/registry.hpp>
#include <anomlet/train/settings.hpp>

namespace tgn {

using namespace anomlet;

/// Makes models on one back end. The settings include "features", the number that an event has.
struct builder {
  std::string_view name;
  std::unique_ptr<stream::detector> (*build)(const train::settings&, int threads);
};

inline std::vector<train::option> model_options() {
  using train::scope;
  return {
      {"width", 172, {1, 4096, true}, "of memory, embeddings and the time encoding", scope::model},
      {"heads", 2, {1, 4096, true}, "attention heads", scope::model},
      {"neighbours", 10, {0, 1000, true}, "recent events that a node attends to", scope::model},
      {"mean-messages", 0, train::on_or_off, "average a node's messages in a time group; by default the last wins",
       scope::model},
      {"group-duration", 0, train::an_amount, "length of a time group; 0 makes each timestamp one", scope::model},
      {"forget-skipped", 0, train::on_or_off, "leave skipped events out of the neighbour history too", scope::model},
      {"jodie", 0, train::on_or_off, "use the small JODIE model in place of TGN", scope::model},
      {"epochs", 5, train::a_size, "passes over the training share"},
      {"link-epochs", 0, {0, 1 << 20, true}, "passes of link pre-training before those; it needs no labels"},
      {"batch", 200, train::a_size, "events a step"},
      {"exact-memory", 0, train::on_or_off,
       "train on memory as each event sees it, not as of its batch's start; it is slower"},
      {"lr", 3e-4, train::an_amount, "Adam's learning rate"},
      {"weight-decay", 0, train::an_amount, "weight decay"},
      {"dropout", 0.1, train::a_share, "dropout on attention"},
      {"ranking-weight", 0, train::an_amount, "weight of the pairwise ranking loss in training"},
      {"train-skips", 0, train::a_share, "share of writes skipped at random in training"},
      {"learn-time", 0, train::on_or_off, "learn the time encoding's rates too, as the authors do"},
      {"seed", 0, train::a_count, "seeds the weights, dropout and sampling"},
  };
}

/// The defaults, with `given` checked and laid over them.
inline train::settings settings_with(const train::settings& given, std::string_view where = "--") {
  train::settings all = given;
  for (const train::option& each : model_options())
    each.check(all.try_emplace(each.name, each.usual).first->second, where);
  return all;
}

}  // namespace tgn

#pragma once

#include <anomlet/io/progress.hpp>
#include <anomlet/metrics.hpp>

#include "weights.hpp"

namespace tgn {

inline std::vector<std::uint8_t> labels_of(stream::events some) {
  std::vector<std::uint8_t> labels(some.size());
  std::ranges::transform(some, labels.begin(), &stream::event::anomalous);
  return labels;
}

/// The shares of the stream at which training, and then the choice of epoch, end.
struct training_shares {
  double train = 0.24;
  double choose = 0.30;
};

inline double training_class_weight(const data::event_file& file, stream::segment share, std::string_view hint) {
  require(file.labelled, file.source, ": it has no labels", hint);
  const stream::events some = share.of<stream::event>(file.events);
  require(stream::has_both_classes(some), file.source, ": ", stream::count_anomalous(some), " of its first ",
          some.size(), " events are anomalous, and the class weight needs both kinds", hint);
  return stream::class_weight(some);
}

struct fit_result {
  std::string log = "epoch,task,loss,validation_roc_auc,seconds\n";
  index_t epoch = 0;
  std::optional<double> roc_auc;  // on the share that chose the epoch
};

/// Replaces the head with that of a model that has not been trained.
inline void reset_head(model& trained, stream::detector& fresh) {
  const auto starts = fresh.weights();
  for (const named_array<float>& array : trained.net->weights()) {
    if (array.name.starts_with("affinity_score."))
      array.write(std::ranges::find(starts, array.name, &named_array<float>::name)->read());
  }
}

/// Link pre-training, then supervised training. The epoch with the best exact ROC-AUC on the second share is kept, or
/// the last if that share lacks a class. A file with no labels gets link training alone.
inline fit_result fit(model& learner, const builder& on, const data::event_file& file, training_shares shares) {
  const train::settings& with = learner.settings;
  stream::detector& net = *learner.net;
  const stream::segment first = net.groups().between(file.events, 0, shares.train);
  const stream::events taught = first.of<stream::event>(file.events);
  const stream::events held =
      net.groups().between(file.events, shares.train, shares.choose).of<stream::event>(file.events);
  require(!taught.empty(), file.source, ": its training share holds no events");
  stream::training_options options{
      .batch = with.whole("batch"),
      .stale = with.whole("exact-memory") == 0,
      .rate = with.number("lr"),
      .weight_decay = with.number("weight-decay"),
      .positive_weight = file.labelled ? training_class_weight(file, first, "; try a larger --split") : 1,
      .ranking_weight = with.number("ranking-weight"),
      .skip_rate = with.number("train-skips"),
      .seed = static_cast<std::uint64_t>(with.whole("seed"))};

  fit_result result;
  const io::stopwatch clock;
  const auto train_for = [&](stream::task goal, index_t epochs, const auto& validate) {
    const bool link = goal == stream::task::link;
    options.goal = goal;
    net.start_training(options);
    io::progress progress(stderr, link ? "link training, event" : "training, event", 0, epochs * first.size());
    for (index_t epoch = 0; epoch < epochs; ++epoch) {
      const double loss = net.epoch(
          taught, [&](index_t done, double mean) { progress.update(epoch * first.size() + done, "loss", mean); });
      const std::optional<double> auc = validate(epoch + 1);
      result.log += message(epoch + 1, link ? ",link," : ",anomaly,", loss, ',', auc ? message(*auc) : "", ',',
                            clock.seconds(), '\n');
    }
    learner.has_link_head = link;
  };

  if (const index_t epochs = with.whole(file.labelled || with.whole("link-epochs") > 0 ? "link-epochs" : "epochs");
      epochs > 0) {
    train_for(stream::task::link, epochs, [&](index_t epoch) { return result.epoch = epoch, std::nullopt; });
  }
  if (!file.labelled) return result;

  if (learner.has_link_head) reset_head(learner, *on.build(with, 1));
  const std::vector<named_array<float>> arrays = net.weights();
  std::vector<std::vector<float>> best(arrays.size());
  train_for(stream::task::anomaly, with.whole("epochs"), [&](index_t epoch) {
    std::optional<double> auc;
    if (stream::has_both_classes(held)) {
      const auto place = net.play();
      place->advance(taught);
      auc = roc_auc(labels_of(held), place->run(held).logits);
    }
    if (!auc || auc > result.roc_auc) {
      std::ranges::transform(arrays, best.begin(), [](const auto& array) { return array.read(); });
      result.epoch = epoch;
      result.roc_auc = auc;
    }
    return auc;
  });
  for (std::size_t i = 0; i < arrays.size(); ++i) arrays[i].write(best[i]);
  return result;
}

}  // namespace tgn

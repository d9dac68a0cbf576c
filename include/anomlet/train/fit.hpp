#pragma once

#include <anomlet/data/bags.hpp>
#include <anomlet/data/moments.hpp>
#include <anomlet/train/loop.hpp>

namespace anomlet::train {

struct labelled_videos {
  std::string source;  // the list, for messages
  std::vector<data::video> videos;
  std::vector<bool> abnormal;
};

struct environment {
  int threads = 0;
  index_t cache_bytes = index_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE) / 2;
  std::FILE* messages = stderr;  // null for silence
  std::function<bool()> stop_requested = [] { return false; };
};

inline void require_width(const data::video& video, const settings& of_model, const std::string& weights) {
  require(video.width() == of_model.whole("features"), video.source(), ": its features are ", video.width(),
          " wide, but the weights in ", weights, " are for a width of ", of_model.whole("features"));
}

/// Sets a model's input scaling from its training bags.
inline void fit_scaling(model& net, const bag_source& bags, const data::bags_by_class& training, const settings& with) {
  std::vector<index_t> all = training[0];
  all.insert(all.end(), training[1].begin(), training[1].end());
  const auto [mean, factor] = data::standardising(bags, all, with.number("standardise"), with.number("even-channels"),
                                                  with.number("roots") > 0);
  for (const named_array<float>& array : net.weights()) {
    if (array.name == "input.mean") array.write(mean);
    if (array.name == "input.factor") array.write(factor);
  }
}

/// Starts or resumes a run. Its folder is not touched until the settings, weights and every feature file have passed.
inline run_outcome fit(const family& models, const run_request& request, labelled_videos list,
                       const environment& with = {}) {
  run_folder folder(request.out);
  run_plan plan = plan_run(models, request, folder);
  settings& values = plan.about.settings;
  data::split parts = data::hold_out(list.videos, list.abnormal, values.number("validation"),
                                     static_cast<std::uint64_t>(values.whole("seed")), list.source);
  if (plan.start) require_width(list.videos.front(), values, plan.start->source());
  values["features"] = static_cast<double>(list.videos.front().width());
  if (values.whole("segments") == 0 ||
      (values.reach().limited() && !plan.resumed() && !request.given.contains("segments"))) {
    values["segments"] = static_cast<double>(data::usual_clip_length(list.videos));
  }
  if (values.whole("steps") == 0) {
    const index_t larger = std::max(std::ssize(parts.training[0]), std::ssize(parts.training[1])) *
                           (values.whole("crops-as-bags") != 0 ? list.videos.front().crops() : 1);
    values["steps"] = static_cast<double>(ceil_div(values.whole("epochs") * larger, values.whole("batch")));
  }
  run_state state = plan.about.run.value_or(run_state{});
  require(state.step <= values.whole("steps"), request.out.string(), ": its run is already at step ", state.step,
          ", past --steps ", values.whole("steps"));
  // Declared first, since the model refers to them.
  std::optional<data::video_bags> bags;
  std::optional<data::crop_bags> crops;
  const std::unique_ptr<model> net = models.build(plan.about.recipe, {values, with.threads, plan.start.has_value()});
  if (plan.start) io::load_weights(*plan.start, net->weights(), optimiser_prefix);

  {
    io::progress reading(with.messages, "reading video", 0, std::ssize(list.videos));
    bags.emplace(
        std::move(list.videos), values.whole("segments"), with.cache_bytes, [&](index_t done) { reading.update(done); },
        values.reach().limited() ? data::fitting::clips : data::fitting::pooled);
    reading.say(message(models.name, ", ", plan.about.recipe, " recipe: ", parts.training[0].size(), " normal and ",
                        parts.training[1].size(), " abnormal videos as [crops, segments, width] = ", bags->bag_shape(),
                        "; ", parts.validation[0].size() + parts.validation[1].size(), " more held out",
                        plan.resumed() ? message("; resuming after step ", state.step) : ""));
  }
  std::uint64_t fingerprint = bags->fingerprint();
  for (const bool label : list.abnormal) fingerprint = random::branch(fingerprint, label ? 1 : 0);
  const std::string before = std::exchange(state.data, message(std::hex, fingerprint));
  require(!plan.resumed() || before == state.data, list.source,
          ": its videos, labels or order differ from those that the run in ", request.out.string(),
          " started with; to train on new data, give that run's weights as --init");

  for (std::vector<index_t>& members : parts.training) members = bags->bags_of(members);
  if (!plan.start && values.number("standardise") > 0) fit_scaling(*net, *bags, parts.training, values);
  if (values.whole("crops-as-bags") != 0) {
    crops.emplace(*bags);
    for (std::vector<index_t>& members : parts.training) members = crops->of_videos(members);
  }
  net->prepare_training(crops ? static_cast<const bag_source&>(*crops) : *bags, state.step);
  if (state.step > 0) io::read_weights(plan.start.value(), net->optimiser_state());
  folder.claim();
  require(plan.resumed() || request.overwrite || !folder.holds_run(), request.out.string(),
          ": another run has appeared in this folder");
  if (!plan.resumed()) folder.clear();
  plan.about.run = state;
  return loop(models, plan.about, *net, *bags, std::move(parts), folder, with.messages).run(with.stop_requested);
}

}  // namespace anomlet::train

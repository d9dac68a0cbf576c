#pragma once

#include <anomlet/cli/video/detail/video_flags.hpp>
#include <anomlet/cli/video/detail/weights_command.hpp>
#include <anomlet/data/video/labels.hpp>
#include <anomlet/io/progress.hpp>
#include <anomlet/train/video/detail/input_check.hpp>
#include <anomlet/train/video/scoring.hpp>

namespace anomlet::cli::detail {

class calibrate_command final : public weights_command {
 public:
  explicit calibrate_command(const video_program& parent)
      : weights_command(parent, "calibrate", "Copy weights, adding the alarm threshold for a false-alarm rate",
                        "calibrate --weights run/model.safetensors --list normal.list --far 0.01 --out "
                        "calibrated.safetensors",
                        "Use normal footage that the model was not trained on.") {
    videos_.add_to(*app_)->required();
    app_->add_option("--far", rate_, "the share of normal snippets during which the alarm may be raised")->required();
    app_->add_option("--out", out_, "the new weights file")->required();
    add_overwrite(*app_, overwrite_, "replace --out even if it holds another model");
    app_->add_option("--normal-videos", normal_videos_,
                     "in a list with no labels: all of them, or those that are named as normal")
        ->check(CLI::IsMember({"all", "named"}));
    app_->add_option("--hysteresis", rule_.hysteresis,
                     "an alarm lasts until a score is below the threshold by this share of it")
        ->check(CLI::Range(0.0, 0.999))
        ->capture_default_str();
    app_->add_option("--min-duration", rule_.shortest, "scores in a row at or above the threshold, to start an alarm")
        ->check(CLI::Range(1, 1 << 20))
        ->capture_default_str();
  }

  [[nodiscard]] int run() override {
    require(rate_ > 0 && rate_ < 1, "--far is ", rate_, "; it is a share between 0 and 1, such as 0.01");
    const train::loaded_model model = load();
    const std::vector<data::video> listed = videos_.open(model.inputs);
    check_output(model, listed);
    const std::vector<data::video> normal = normal_among(listed);
    for (const data::video& video : normal) train::detail::require_width(video, model.metadata, weights_.string());
    io::progress progress(stderr, "watching video", 0, std::ssize(normal));
    train::detail::input_check check(videos_.no_input_checks ? std::nullopt : model.inputs, videos_.tables.options());
    auto scores = train::score_live(
        model, normal, session_options(model), [&](index_t done) { progress.update(done); }, std::ref(check));
    check.finish();
    const std::size_t trained_on = prefer_unseen(scores, check);
    const live::alarm_rule rule = live::calibrate(rule_, scores, rate_);

    train::model_metadata stored = train::for_weights(family(), model.metadata);
    stored.settings.update(train::calibration{rule, rate_, session_options(model).window});
    io::make_folder(io::folder_of(out_));
    train::save(out_, stored, model.detector->weights());
    common_.print({{"out", out_.string()},
                   {"videos", scores.size()},
                   {"videos_left_out", listed.size() - scores.size()},
                   {"videos_trained_on", trained_on},
                   {"threshold", rule.threshold},
                   {"false_alarm_rate", live::alarm_share(rule, scores)}});
    return 0;
  }

 private:
  /// Without labels, a video counts as normal unless names say otherwise. Where some are named as normal and others as
  /// nothing, it could be either.
  [[nodiscard]] std::vector<data::video> normal_among(const std::vector<data::video>& listed) const {
    const bool has_labels = data::has_labels(listed);
    require(!has_labels || normal_videos_.empty(),
            "--normal-videos is for lists with no labels, and this one has them");
    const auto named = has_labels || normal_videos_ == "all" ? std::vector<std::optional<bool>>(listed.size())
                                                             : data::classes_by_name(listed);
    const bool some_named_normal = std::ranges::contains(named, std::optional(false));
    std::vector<data::video> normal;
    std::vector<std::string> left_out;
    for (std::size_t i = 0; i < listed.size(); ++i) {
      const data::video& video = listed[i];
      require(named[i] || !some_named_normal || !normal_videos_.empty(), video.entry.place, ": the name ", video.name,
              " does not say whether it is normal, as others do; give --normal-videos all or --normal-videos named, or "
              "add labels");
      const bool abnormal =
          has_labels ? *video.entry.abnormal : (some_named_normal || normal_videos_ == "named") && named[i] != false;
      require(abnormal || named[i] != true, video.entry.place, ": the name ", video.name,
              " says that it is abnormal; take it out of the list, or give --normal-videos all");
      abnormal ? left_out.push_back(video.name) : normal.push_back(video);
    }
    require(!normal.empty(), videos_.list, ": it has no normal videos");
    if (!left_out.empty())
      say(videos_.list, ": ", left_out.size(), " abnormal videos are left out, such as ", left_out.front());
    if (!has_labels && left_out.empty())
      say(videos_.list, ": it has no labels, so all of its videos are taken as normal");
    return normal;
  }

  /// A model gives its training videos too low scores, so those are dropped if the others can show the rate: they must
  /// hold ten false alarms. It returns how many are kept.
  std::size_t prefer_unseen(std::vector<std::vector<float>>& scores, const train::detail::input_check& check) const {
    std::vector<std::vector<float>> unseen;
    double snippets = 0;
    for (std::size_t i = 0; i < scores.size(); ++i) {
      if (!check.trained_on(i)) snippets += static_cast<double>(unseen.emplace_back(scores[i]).size());
    }
    const std::size_t trained_on = scores.size() - unseen.size();
    if (trained_on == 0) return 0;
    const bool enough = snippets * rate_ >= 10;
    say(videos_.list, ": the model was trained on ", trained_on, " of its ", scores.size(), " normal videos, so ",
        enough ? "only the others are used"
               : "new footage will raise more false alarms than --far; calibrate on videos that it has not seen");
    if (enough) scores = std::move(unseen);
    return enough ? 0 : trained_on;
  }

  /// The same model's weights may be replaced, as the input itself or an earlier calibration. A checkpoint may not.
  void check_output(const train::loaded_model& model, const std::vector<data::video>& listed) const {
    io::output_guard guard(overwrite_);
    videos_.add_inputs(guard, listed);
    if (model.metadata.run) guard.add_input(weights_);
    guard.check(out_, "a copy of the same model's weights", [&](const io::path& file) {
      const train::family models = family();
      train::weights_file there{io::safetensors_file(file), models, recipe_};
      return !there.metadata().run && there.fingerprint(models) == model.fingerprint;
    });
  }

  video_flags videos_;
  double rate_ = 0;
  live::alarm_rule rule_;
  io::path out_;
  bool overwrite_ = false;
  std::string normal_videos_;
};

}  // namespace anomlet::cli::detail

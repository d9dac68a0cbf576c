#pragma once

#include <anomlet/cli/video_options.hpp>
#include <anomlet/cli/weights_options.hpp>
#include <anomlet/train/fit.hpp>

namespace anomlet::cli {

class calibrate_command {
 public:
  calibrate_command(CLI::App& app, const std::string& program)
      : command_(app.add_subcommand("calibrate", "Copy weights, adding the alarm threshold for a false-alarm rate")) {
    options_.add_to(*command_);
    videos_.add_to(*command_)->required();
    command_->add_option("--far", rate_, "the share of normal snippets during which the alarm may be raised")
        ->required();
    command_->add_option("--out", out_, "the new weights file")->required();
    command_
        ->add_option("--hysteresis", rule_.hysteresis,
                     "an alarm lasts until a score is below the threshold by this share of it")
        ->check(CLI::Range(0.0, 0.999))
        ->capture_default_str();
    command_
        ->add_option("--min-duration", rule_.shortest, "scores in a row at or above the threshold, to start an alarm")
        ->check(CLI::Range(1, 1 << 20))
        ->capture_default_str();
    command_->footer(
        "Use normal footage that the model was not trained on.\n\nExample:\n  " + program +
        " calibrate --weights run/model.safetensors --list normal.list --far 0.01 --out calibrated.safetensors");
  }

  [[nodiscard]] bool chosen() const { return command_->parsed(); }

  [[nodiscard]] int run() const {
    require(rate_ > 0 && rate_ < 1, "--far is ", rate_, "; it is a share between 0 and 1, such as 0.01");
    const train::loaded_model detector = options_.load();
    require_replaceable(detector);
    const std::vector<data::video> normal = normal_videos();
    for (const data::video& video : normal)
      train::require_width(video, detector.about.settings, options_.weights.string());
    io::progress progress(stderr, "watching video", 0, std::ssize(normal));
    const auto scores =
        train::score_live(detector, normal, options_.for_session(), [&](index_t done) { progress.update(done); });
    const live::alarm_rule rule = live::calibrate(rule_, scores, rate_);

    const train::family models = options_.backend.family();
    train::settings stored = train::model_settings(models, detector.about.settings);
    stored.update({{"threshold", rule.threshold},
                   {"hysteresis", rule.hysteresis},
                   {"min-duration", rule.shortest},
                   {"far", rate_},
                   {"window", train::window_for(detector, options_.for_session())}});
    train::save(out_, models, {detector.about.recipe, stored}, detector.net->weights());
    options_.common.print({{"out", out_.string()},
                           {"videos", normal.size()},
                           {"threshold", rule.threshold},
                           {"false_alarm_rate", live::alarm_share(rule, scores)}});
    return 0;
  }

 private:
  /// A list that says nothing of its videos, by label or by name, is taken to be all normal.
  [[nodiscard]] std::vector<data::video> normal_videos() const {
    std::vector<data::video> videos = videos_.open();
    const data::label_reader is_abnormal(videos);
    if (is_abnormal.has_labels() || !std::ranges::all_of(videos, is_abnormal)) {
      std::erase_if(videos, is_abnormal);
    } else {
      std::cerr << videos_.list << " has no labels, so all of its videos are taken as normal\n";
    }
    require(!videos.empty(), videos_.list, ": it has no normal videos");
    return videos;
  }

  /// Only the same weights, or an earlier calibration, may be written over.
  void require_replaceable(const train::loaded_model& detector) const {
    if (!std::filesystem::exists(out_)) return;
    const io::safetensors_file there(out_);
    train::description about;
    train::read_notes(there, options_.backend.family().name, about);
    require(about.settings.contains("threshold") ||
                (std::filesystem::equivalent(out_, options_.weights) && !detector.about.run),
            out_.string(), ": it holds other weights or a checkpoint, so it will not be replaced");
  }

  CLI::App* command_;
  weights_options options_;
  video_options videos_;
  double rate_ = 0;
  live::alarm_rule rule_;
  io::path out_;
};

}  // namespace anomlet::cli

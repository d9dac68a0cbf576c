#pragma once

#include <anomlet/cli/stop_signal.hpp>
#include <anomlet/cli/video/detail/video_flags.hpp>
#include <anomlet/cli/video/detail/weights_command.hpp>
#include <anomlet/data/video/score_manifest.hpp>
#include <anomlet/io/progress.hpp>
#include <anomlet/train/video/detail/input_check.hpp>
#include <anomlet/train/video/scoring.hpp>

namespace anomlet::cli::detail {

class score_command final : public weights_command {
 public:
  explicit score_command(const video_program& parent)
      : weights_command(parent, "score", "Score each snippet of some videos",
                        "score --weights run/model.safetensors --list test.list --out scores") {
    app_->add_option("--out", out_, "the folder for <video>.npy: float32, one crop-averaged score a snippet")
        ->required();
    add_overwrite(*app_, overwrite_);
    videos_.with_labels = false;
    CLI::Option* list = videos_.add_to(*app_);
    app_->add_option("files", videos_.files, "feature files, in place of a list")->excludes(list);
    app_->add_flag("--details", details_, "also write what else the model says, as details/<trace>/<video>.npy");
    app_->add_flag("--live", live_, "give the scores that watch would")->excludes("--details");
    app_->add_option("--frames-per-score", frames_per_score_,
                     "the frames in a snippet, for evaluate to find in manifest.json")
        ->check(CLI::Range(1, 1 << 20));
  }

  [[nodiscard]] int run() override {
    if (videos_.list.empty() && videos_.files.empty()) throw CLI::RequiredError("--list or a feature file");
    const train::loaded_model model = load();
    const std::vector<data::video> videos = distinct(videos_.open(model.inputs));
    const io::output_folder folder(out_);
    io::output_guard guard(overwrite_);
    guard.add_input(weights_);
    videos_.add_inputs(guard, videos);
    guard.check(out_ / data::score_manifest::file_name, "a manifest of scores", data::score_manifest::is_one);
    for (const data::video& video : videos) {
      train::detail::require_width(video, model.metadata, weights_.string());
      guard.check(out_ / file_of(video), "a file of scores that this command wrote",
                  [](const io::path& file) { return io::is_own_npy(file); });
    }
    data::score_manifest manifest(out_);
    manifest.remove_if([&](const std::string& video) { return !std::filesystem::exists(out_ / (video + ".npy")); });

    // Nothing takes its place until all is written, so a bad file, a full disk or a signal leaves the folder as it was.
    const std::vector<video::traces> results = score(model, videos);
    const data::score_manifest::origin made_by = origin_of(model);
    index_t snippets = 0;
    stop_signal::start_catching();
    for (std::size_t i = 0; i < videos.size(); ++i) {
      if (stop_signal::requested()) return stop_signal::status();
      for (const auto& [name, trace] : results[i]) {
        if (name != "score")
          guard.check(out_ / file_of(videos[i], name), "a trace that this command wrote", is_own_trace);
        io::write_npy(folder.staged(file_of(videos[i], name)), trace.values, trace.extents);
      }
      const std::string from =
          std::filesystem::absolute(videos[i].source()).lexically_normal().parent_path().filename();
      require(manifest.add(videos[i].name, from, results[i].at("score").values, made_by) || overwrite_,
              (out_ / file_of(videos[i])).string(),
              ": these are the scores of a video of that name from another folder; score ", videos[i].source(),
              " into another --out, or give --overwrite");
      snippets += videos[i].length();
    }
    io::atomic_file listed(folder.staged(data::score_manifest::file_name));
    listed.write(manifest.text());
    listed.commit(io::durability::survives_kill);
    folder.commit(old_traces(videos));

    if (const index_t others = manifest.count_others(made_by); others > 0)
      say(out_.string(), ": it also holds ", others,
          " videos from another model or settings, which evaluate will not mix with these");
    common_.print({{"out", out_.string()}, {"videos", videos.size()}, {"snippets", snippets}});
    return 0;
  }

 private:
  static io::path file_of(const data::video& video, const std::string& trace = "score") {
    return (trace == "score" ? io::path() : io::path("details") / trace) / (video.name + ".npy");
  }

  static bool is_own_trace(const io::path& file) { return io::is_own_npy(file, 2); }

  [[nodiscard]] std::vector<video::traces> score(const train::loaded_model& model,
                                                 const std::vector<data::video>& videos) const {
    train::detail::input_check check(videos_.no_input_checks ? std::nullopt : model.inputs, videos_.tables.options());
    std::vector<video::traces> results;
    io::progress progress(stderr, "scoring video", 0, std::ssize(videos));
    const auto show = [&](index_t done) { progress.update(done); };
    if (live_) {
      for (std::vector<float>& scores : train::score_live(model, videos, session_options(model), show, std::ref(check)))
        results.push_back({{"score", {{std::ssize(scores)}, std::move(scores)}}});
    } else {
      results = train::score_videos(*model.detector, videos, {details_, common_.threads != 1, std::ref(check), show});
    }
    check.finish();
    return results;
  }

  [[nodiscard]] data::score_manifest::origin origin_of(const train::loaded_model& model) const {
    const bool slides = live_ && !model.metadata.settings.reach().limited();
    return {message(model.metadata.model, ' ', io::printable(model.metadata.recipe),
                    slides ? message(", live with a window of ", session_options(model).window) : ""),
            model.fingerprint, frames_per_score_};
  }

  /// They belong to the scores that are being replaced, and a report would draw them beside the new ones.
  [[nodiscard]] std::vector<io::path> old_traces(const std::vector<data::video>& videos) const {
    std::vector<io::path> found;
    std::error_code missing;
    for (const io::path& trace : std::filesystem::directory_iterator(out_ / "details", missing)) {
      for (const data::video& video : videos) {
        const io::path name = file_of(video, trace.filename().string());
        if (std::filesystem::is_regular_file(out_ / name, missing) &&
            io::output_guard::recognises(is_own_trace, out_ / name))
          found.push_back(name);
      }
    }
    return found;
  }

  /// Drops repeats of a file, and refuses different files whose scores would share a name.
  static std::vector<data::video> distinct(std::vector<data::video> videos) {
    std::map<std::string, std::string> sources;
    std::erase_if(videos, [&](const data::video& video) {
      const auto [first, is_new] = sources.try_emplace(video.name, video.source());
      require(is_new || first->second == video.source(), video.source(), " and ", first->second,
              " would both be scored as ", video.name, ".npy; score them into different folders");
      return !is_new;
    });
    return videos;
  }

  video_flags videos_;
  io::path out_;
  std::optional<index_t> frames_per_score_;
  bool overwrite_ = false;
  bool live_ = false;
  bool details_ = false;
};

}  // namespace anomlet::cli::detail

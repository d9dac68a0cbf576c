#pragma once

#include <anomlet/cli/video_options.hpp>
#include <anomlet/cli/weights_options.hpp>
#include <anomlet/train/fit.hpp>

namespace anomlet::cli {

class score_command {
 public:
  score_command(CLI::App& app, const train::family& models)
      : command_(app.add_subcommand("score", "Score each snippet of some videos")) {
    options_.add_to(*command_);
    command_->add_option("--out", out_, "the folder for <video>.npy: float32, one crop-averaged score a snippet")
        ->required();
    CLI::Option* list = videos_.add_to(*command_);
    command_->add_option("files", files_, "feature files, in place of a list")->excludes(list);
    command_->add_flag("--details", details_, "also write what else the model says, as details/<trace>/<video>.npy");
    command_->add_flag("--live", live_, "give the scores that watch would")->excludes("--details");
    command_->footer("Example:\n  " + models.name +
                     " score --weights run/model.safetensors --list test.list --out scores");
  }

  [[nodiscard]] bool chosen() const { return command_->parsed(); }

  [[nodiscard]] int run() const {
    if (videos_.list.empty() && files_.empty()) throw CLI::RequiredError("--list or a feature file");
    const std::vector<data::video> videos = distinct(videos_.open(files_));
    const train::loaded_model detector = options_.load();
    for (const data::video& video : videos) {
      train::require_width(video, detector.about.settings, options_.weights.string());
      require_replaceable(score_file(video));
    }

    // Nothing is written until every video has scored, so a bad file leaves no partial set.
    std::vector<train::traces> results;
    index_t snippets = 0;
    io::progress progress(stderr, "scoring video", 0, std::ssize(videos));
    const auto show = [&](index_t done) { progress.update(done); };
    auto watched =
        live_ ? train::score_live(detector, videos, options_.for_session(), show) : std::vector<std::vector<float>>{};
    for (const data::video& video : videos) {
      results.push_back(live_ ? train::traces{{"score", {{video.length()}, std::move(watched[results.size()])}}}
                              : train::score_video(*detector.net, video, details_));
      snippets += video.length();
      if (!live_) show(std::ssize(results));
    }
    for (std::size_t i = 0; i < videos.size(); ++i) {
      remove_old_details(videos[i]);
      for (const auto& [name, trace] : results[i]) {
        const io::path file =
            name == "score" ? score_file(videos[i]) : out_ / "details" / name / (videos[i].name + ".npy");
        io::make_folder(file.parent_path());
        io::write_npy(file, trace.values, trace.extents);
      }
    }
    options_.common.print({{"out", out_.string()}, {"videos", videos.size()}, {"snippets", snippets}});
    return 0;
  }

 private:
  [[nodiscard]] io::path score_file(const data::video& video) const { return out_ / (video.name + ".npy"); }

  /// They belong to the scores that are being replaced, and a report would draw them beside the new ones.
  void remove_old_details(const data::video& video) const {
    if (!std::filesystem::exists(score_file(video)) || !std::filesystem::is_directory(out_ / "details")) return;
    for (const auto& trace : std::filesystem::directory_iterator(out_ / "details")) {
      if (trace.is_directory()) std::filesystem::remove(trace.path() / (video.name + ".npy"));
    }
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

  /// Scores take their video's name, so an --out that holds features or frame labels would lose them.
  static void require_replaceable(const io::path& file) {
    if (!std::filesystem::exists(file)) return;
    std::ifstream in = io::open(file);
    const io::npy_header header = io::read_npy_header(in, file.string());
    require(header.extents.size() == 1 && header.type.kind == 'f' && header.type.bytes == 4, file.string(),
            ": this is not an earlier score file, so it will not be replaced; give another --out");
  }

  CLI::App* command_;
  video_options videos_;
  weights_options options_;
  io::path out_;
  std::vector<std::string> files_;
  bool live_ = false;
  bool details_ = false;
};

}  // namespace anomlet::cli

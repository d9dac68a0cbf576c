#pragma once

#include <anomlet/data/fingerprint.hpp>
#include <anomlet/data/video/series_set.hpp>
#include <anomlet/io/format_version.hpp>
#include <anomlet/io/output.hpp>
#include <anomlet/io/safetensors.hpp>
#include <anomlet/io/unicode.hpp>

namespace anomlet::data {

/// The record, in a folder of scores, of which model scored each video and what it wrote.
///
/// `read_evaluation_set` checks a folder against it, so that stale, mixed or half-written scores are never evaluated.
class score_manifest {
 public:
  static constexpr const char* file_name = "manifest.json";  ///< Its name in the folder.
  static constexpr int version = 1;  ///< The format version that this release writes, and the newest that it reads.

  /// What made a video's scores. Only those with the same origin belong in one evaluation.
  struct origin {
    std::string model;                          ///< The program, its recipe, and how it scored.
    std::string weights;                        ///< A fingerprint of the weights.
    std::optional<index_t> frames_per_score{};  ///< The frames that a score covers, if that is known.
    /// Compares all the fields.
    bool operator==(const origin&) const = default;
  };

  /// Returns whether a file is a manifest, of any version.
  static bool is_one(const io::path& file) { return io::read_start(file, 64).contains(R"("anomlet scores")"); }

  /// Reads the manifest in `folder`, or makes an empty one if the folder has none.
  ///
  /// \throws error if the manifest is damaged or has a newer format.
  explicit score_manifest(const io::path& folder) : folder_(folder.string()) {
    const io::path file = folder / file_name;
    if (!std::filesystem::is_regular_file(file) || !is_one(file)) return;
    try {
      const nlohmann::json all = io::parse_shallow_json(io::read_text(file), file.string());
      io::require_version(all, version, file.string());
      for (const nlohmann::json& each : all.at("videos")) {
        const nlohmann::json& step = each.at("frames_per_score");
        require(step.is_null() || (step >= 1 && step <= 1 << 20), file.string(), ": frames_per_score is out of range");
        videos_[each.at("video").get<std::string>()] = {
            {each.at("model").get<std::string>(), each.at("weights").get<std::string>(),
             step.is_null() ? std::nullopt : std::optional(step.get<index_t>())},
            each.at("snippets").get<index_t>(),
            each.at("checksum").get<std::string>(),
            each.at("folder").get<std::string>()};
      }
    } catch (const nlohmann::json::exception& problem) {
      fail(file.string(), ": it is damaged; delete it, and score again: ", io::excerpt(problem.what()));
    }
  }

  /// Records a video's scores, in place of any earlier ones under its name.
  ///
  /// \param video The video's name.
  /// \param folder The name of the folder that holds its features.
  /// \param scores Its scores, of which the count and a checksum are kept.
  /// \param made_by What made them.
  /// \returns False if the scores that they replace seem to be another video's: they have the same origin, but other
  /// values and another folder.
  bool add(const std::string& video, const std::string& folder, std::span<const float> scores, const origin& made_by) {
    const entry added{made_by, std::ssize(scores), in_hex(fingerprint(scores)), io::printable(folder)};
    const entry before = std::exchange(videos_[io::printable(video)], added);
    return before.made_by != made_by || before.checksum == added.checksum || before.folder == added.folder;
  }

  /// Forgets the videos for which `is_gone(name)`.
  void remove_if(const std::predicate<const std::string&> auto& is_gone) {
    std::erase_if(videos_, [&](const auto& each) { return is_gone(each.first); });
  }

  /// Returns the number of videos whose origin is not `made_by`.
  [[nodiscard]] index_t count_others(const origin& made_by) const {
    return std::ranges::count_if(videos_, [&](const auto& each) { return each.second.made_by != made_by; });
  }

  /// Returns the contents of the manifest's file: JSON, with a line for each video.
  [[nodiscard]] std::string text() const {
    std::vector<std::string> lines;
    for (const auto& [name, recorded] : videos_) {
      nlohmann::ordered_json line{{"video", name},
                                  {"folder", recorded.folder},
                                  {"snippets", recorded.snippets},
                                  {"frames_per_score", nullptr},
                                  {"model", recorded.made_by.model},
                                  {"weights", recorded.made_by.weights},
                                  {"checksum", recorded.checksum}};
      if (recorded.made_by.frames_per_score) line["frames_per_score"] = *recorded.made_by.frames_per_score;
      lines.push_back(line.dump());
    }
    return message(R"({"format":"anomlet scores","version":)", version, ",\"videos\":[\n", io::join(lines, ",\n"),
                   "\n]}\n");
  }

  /// Checks that one model scored all the named videos, and that their scores are still what it wrote.
  ///
  /// \param scores The scores that were read from the folder.
  /// \param names The videos to check.
  /// \param all_files Whether `names` should be the whole folder, so that every video in the manifest must be among
  /// them.
  /// \returns The frames that a score covers, if the manifest records that.
  /// \throws error if a check fails, or scoring into the folder has not finished. An empty manifest has only the last
  /// check.
  [[nodiscard]] std::optional<index_t> verify(const series_set& scores, const std::vector<std::string>& names,
                                              bool all_files) const {
    require(!io::output_folder::is_half_written(folder_), folder_,
            ": scoring into it is under way, or was cut short; score again");
    if (videos_.empty()) return std::nullopt;
    const auto refuse = [&](const auto&... cause) {
      fail(folder_, ": ", cause..., "; score again into an empty folder, choose videos with --list, or delete ",
           file_name, " to evaluate the files as they are");
    };
    auto missing = videos_;
    const std::pair<const std::string, entry>* first = nullptr;
    for (const std::string& name : names) {
      if (!scores.contains(name)) continue;
      const auto found = videos_.find(io::printable(name));
      if (found == videos_.end()) refuse("its manifest does not list ", name, ", whose scores are from somewhere else");
      const std::vector<float> values(scores.at(name).values.begin(), scores.at(name).values.end());
      if (in_hex(fingerprint(values)) != found->second.checksum)
        refuse("the scores of ", name,
               " are not those that its manifest lists: they were changed, or scoring was cut short");
      if (!first) first = &*found;
      if (found->second.made_by != first->second.made_by)
        refuse("it mixes the scores of two models or settings: those of ", name, " and of ", first->first,
               " are from different runs");
      missing.erase(found->first);
    }
    if (all_files && !missing.empty()) refuse("its manifest lists ", missing.begin()->first, ", which has no file");
    return first ? first->second.made_by.frames_per_score : std::nullopt;
  }

 private:
  struct entry {
    origin made_by;
    index_t snippets = 0;
    std::string checksum;
    std::string folder;
  };

  std::string folder_;
  std::map<std::string, entry> videos_;
};

}  // namespace anomlet::data

#pragma once

#include <anomlet/cli/program.hpp>
#include <anomlet/data/open.hpp>
#include <anomlet/data/second_stream.hpp>

namespace anomlet::cli {

/// The options that say where features are and how to read them.
struct video_options {
  std::string list;
  std::string root;
  std::string second_list;
  std::string second_root;
  std::string layout;
  bool separate_files = false;

  CLI::Option* add_to(CLI::App& command) {
    CLI::Option* list_option = command.add_option(
        "--list", list, "a text or csv file with a feature file a line, each with an optional label");
    command.add_option("--root", root, "look for the list's files under this folder")->needs(list_option);
    CLI::Option* second = command.add_option(
        "--second-list", second_list, "more features for the same videos, such as audio or flow, to concatenate");
    command.add_option("--second-root", second_root, "as --root, for the second list")->needs(second);
    command.add_option("--layout", layout, "the first two axes of three-axis files, where their sizes do not tell")
        ->check(CLI::IsMember({"time,crop", "crop,time"}));
    command.add_flag("--separate-files", separate_files, "x_0, x_1, ... are separate videos, not crops of x");
    return list_option;
  }

  /// The list's videos, or else those of `files`.
  [[nodiscard]] std::vector<data::video> open(const std::vector<std::string>& files = {},
                                              std::function<void(const std::string&)> report = {}) const {
    std::vector<data::list_entry> entries;
    if (files.empty()) entries = data::read_list(list, root);
    for (const std::string& file : files) entries.push_back({.written = file, .file = file});
    data::open_options options{.separate_files = separate_files, .report = std::move(report)};
    if (!layout.empty()) options.layout = layout == "time,crop" ? data::layout::time_crop : data::layout::crop_time;
    std::vector<data::video> videos = data::open_videos(entries, options);
    if (!second_list.empty()) {
      const auto others = data::open_videos(data::read_list(second_list, second_root), options);
      data::add_second_stream(videos, others, second_list, options);
    }
    return videos;
  }
};

}  // namespace anomlet::cli

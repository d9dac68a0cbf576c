#pragma once

#include <anomlet/data/sampler.hpp>
#include <anomlet/data/video.hpp>
#include <set>

namespace anomlet::data {

struct split {
  bags_by_class training;
  bags_by_class validation;
};

/// Holds out a share of each class. A video's crops, and any repeats of it in the list, stay on one side.
inline split hold_out(const std::vector<video>& videos, const std::vector<bool>& abnormal, double share,
                      std::uint64_t seed, const std::string& source) {
  split parts;
  for (const std::size_t label : {0, 1}) {
    const char* const kind = label == 1 ? "abnormal" : "normal";
    std::vector<std::string> files;
    std::set<std::string> seen;
    for (std::size_t i = 0; i < videos.size(); ++i) {
      if (abnormal[i] == (label == 1) && seen.insert(videos[i].source()).second) files.push_back(videos[i].source());
    }
    require(
        !files.empty(), source, ": the list has only one class: none of its ", videos.size(), " videos is ", kind,
        ". Training needs both; add a label column, put Normal in normal videos' names, or give --abnormal-first N");
    const auto count =
        share > 0
            ? std::max<std::size_t>(1, static_cast<std::size_t>(std::lround(share * static_cast<double>(files.size()))))
            : 0;
    require(count < files.size(), source, ": holding out ", count, " of its ", files.size(), ' ', kind,
            " videos leaves none to train on");
    random::shuffle(files, random::branch(seed ^ 0xC0DEU, label));
    const std::set<std::string> held(files.begin(), files.begin() + static_cast<index_t>(count));
    for (std::size_t i = 0; i < videos.size(); ++i) {
      if (abnormal[i] != (label == 1)) continue;
      (held.contains(videos[i].source()) ? parts.validation : parts.training)[label].push_back(static_cast<index_t>(i));
    }
  }
  return parts;
}

}  // namespace anomlet::data

#pragma once

#include <anomlet/data/open.hpp>
#include <anomlet/data/sketch.hpp>

namespace anomlet::data {

/// Reads videos through, and collects what would stop a run instead of throwing at the first thing.
class audit {
 public:
  std::vector<std::string> problems;
  std::vector<std::pair<std::string, std::string>> duplicates;  // files with like features, from different lists
  index_t videos = 0;                                           // these three count the sound videos
  index_t abnormal = 0;
  index_t snippets = 0;

  void add_list(const std::vector<video>& list, const std::function<void(index_t)>& on_progress = {}) {
    if (usual_width_ == 0) usual_width_ = commonest(list, &video::width);
    const index_t usual_crops = commonest(list, &video::crops);
    const label_reader label_of(list);
    sketch_index own;
    index_t done = 0;
    for (const video& each : list) {
      const std::size_t problems_before = problems.size();
      bool is_abnormal = false;
      attempt([&] {
        require(each.width() == usual_width_, each.source(), ": its features are ", each.width(),
                " wide, but most are ", usual_width_);
      });
      attempt([&] {
        require(each.crops() == usual_crops, each.source(), ": it has ", each.crops(), " crops, but most have ",
                usual_crops);
      });
      attempt([&] { is_abnormal = label_of(each); });
      attempt([&] {
        const sketch features(each);
        own.add(features, each.source());
        if (const auto twin = earlier_.find(features)) duplicates.emplace_back(*twin, each.source());
      });
      if (problems.size() == problems_before) {
        ++videos;
        abnormal += is_abnormal ? 1 : 0;
        snippets += each.length();
      }
      if (on_progress) on_progress(++done);
    }
    earlier_.merge(own);
  }

 private:
  void attempt(const auto& action) {
    detail::attempt({.report = [this](const std::string& problem) { problems.push_back(problem); }}, action);
  }

  static index_t commonest(const std::vector<video>& list, index_t (video::*size)() const) {
    std::map<index_t, index_t> counts;
    index_t best = 0;
    for (const video& each : list) {
      const index_t count = ++counts[(each.*size)()];
      if (count > counts[best]) best = (each.*size)();
    }
    return best;
  }

  index_t usual_width_ = 0;
  sketch_index earlier_;
};

}  // namespace anomlet::data

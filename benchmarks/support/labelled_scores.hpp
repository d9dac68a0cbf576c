#pragma once

#include <anomlet/core/random.hpp>
#include <cmath>
#include <vector>

namespace bench {

struct labelled_scores {
  std::vector<std::uint8_t> labels;
  std::vector<float> scores;
};

struct score_set {
  const char* name;
  std::uint32_t count;
  float positives;  // their share
  float levels;     // that scores are rounded to, or 0 for no ties

  [[nodiscard]] labelled_scores synthetic() const {
    labelled_scores made;
    for (std::uint32_t i = 0; i < count; ++i) {
      const bool positive = anomlet::random::uniform<float>(1, i) < positives;
      const float score = anomlet::random::uniform<float>(2, i) * (positive ? 1 : 0.7F);
      made.labels.push_back(positive ? 1 : 0);
      made.scores.push_back(levels > 0 ? std::round(score * levels) / levels : score);
    }
    return made;
  }
};

inline constexpr score_set score_sets[] = {{"small", 1000, 0.1F, 0},
                                           {"usual", 1'000'000, 0.1F, 0},
                                           {"large", 10'000'000, 0.1F, 0},
                                           {"odd", 30'011, 0.01F, 100}};

}  // namespace bench

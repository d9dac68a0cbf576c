#pragma once

#include <anomlet/metrics/samples.hpp>

namespace anomlet::metrics {

/// An exact source that is filled in batches. Give each thread or shard one, and `merge` them. Its memory grows with
/// the number of distinct scores; a batch that is refused leaves it as it was.
class accumulator {
 public:
  void add(const numbers auto& labels, const numbers auto& scores, const numbers auto&... weights) {
    add_groups(samples(labels, scores, weights...));
  }

  /// Some weight of each class at one score.
  void add_tied(double score, double positives, double negatives) {
    require(score == score && positives >= 0 && negatives >= 0, "accumulator: a NaN score or a negative weight");
    append(score, positives, negatives);
    compact_if_due();
  }

  void merge(const accumulator& other) { add_groups(other); }

  [[nodiscard]] point total() const { return total_; }
  [[nodiscard]] bool has_both_classes() const { return total_.positives > 0 && total_.negatives > 0; }
  void sweep(const auto& visit) const { samples(labels_, scores_, weights_).sweep(visit); }

 private:
  void append(double score, double positives, double negatives) {
    for (const auto& [label, weight] : {std::pair{1, positives}, std::pair{0, negatives}}) {
      if (weight == 0) continue;
      labels_.push_back(static_cast<std::uint8_t>(label));
      scores_.push_back(score);
      weights_.push_back(weight);
    }
    total_.positives += positives;
    total_.negatives += negatives;
  }

  template <class Source>
  void append_groups(const Source& from) {
    for_each_group(from,
                   [&](double score, double positives, double negatives) { append(score, positives, negatives); });
  }

  void add_groups(const auto& from) {
    append_groups(from);
    compact_if_due();
  }

  void compact_if_due() {
    if (scores_.size() < compact_at_) return;
    accumulator distinct;
    distinct.append_groups(*this);
    distinct.compact_at_ += 4 * distinct.scores_.size();
    *this = std::move(distinct);
  }

  std::vector<std::uint8_t> labels_;
  std::vector<double> scores_;
  std::vector<double> weights_;
  std::size_t compact_at_ = 1U << 18U;
  point total_;
};

}  // namespace anomlet::metrics

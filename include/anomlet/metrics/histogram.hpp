#pragma once

#include <anomlet/metrics/samples.hpp>

namespace anomlet::metrics {

/// A source in fixed memory, 16 bytes a bin, that needs no range given: its bins are runs of neighbouring float32
/// values, and double in length whenever the scores outgrow them. Samples in one bin count as tied. The result does not
/// depend on the order of batches or merges.
class histogram {
  using order = detail::descending_key<float>;

 public:
  explicit histogram(std::size_t bins = 1U << 16U) : bins_(bins) {
    require(bins >= 2, "histogram: it needs at least 2 bins");
  }

  void add(const numbers auto& labels, const numbers auto& scores, const numbers auto&... weights) {
    static_cast<void>(samples(labels, scores, weights...));  // refuses a bad batch before anything changes
    for (std::size_t i = 0; i < static_cast<std::size_t>(std::size(scores)); ++i) {
      const double weight = (1.0 * ... * static_cast<double>(detail::value_at(weights, i)));
      const bool positive = static_cast<bool>(detail::value_at(labels, i));
      if (weight > 0)
        add_at(order::of(static_cast<float>(detail::value_at(scores, i))),
               {positive ? weight : 0, positive ? 0 : weight});
    }
  }

  void merge(histogram other) {
    require(other.bins_.size() == bins_.size(), "histogram: ", other.bins_.size(), " bins cannot merge with ",
            bins_.size());
    if (other.least_ > other.most_) return;
    cover(other.least_, other.most_);
    other.cover(least_, most_);
    other.for_each_bin([&](std::uint32_t key, const bin& part) { add_at(key, part); });
  }

  [[nodiscard]] point total() const { return total_; }

  /// Each threshold is the lowest score of its bin.
  void sweep(const auto& visit) const {
    point reached;
    for_each_bin([&](std::uint32_t key, const bin& part) {
      reached = {order::score(key), reached.positives + part.positives, reached.negatives + part.negatives};
      visit(reached);
    });
  }

  /// The exact ROC-AUC is certain to be within this of the one integrated here: only pairs that share a bin are in
  /// doubt.
  [[nodiscard]] double roc_auc_error() const {
    require_both_classes(total_);
    double doubtful = 0;
    for (const bin& part : bins_) doubtful += part.positives * part.negatives;
    return doubtful / (2 * total_.positives * total_.negatives);
  }

 private:
  struct bin {
    double positives = 0;
    double negatives = 0;
  };

  /// The bins form a ring, so a wider range moves nothing until they have to double.
  [[nodiscard]] std::size_t place(std::uint64_t run) const { return run % bins_.size(); }

  void for_each_bin(const auto& visit) const {
    for (std::uint64_t run = least_ >> shift_; least_ <= most_ && run <= most_ >> shift_; ++run) {
      const bin& part = bins_[place(run)];
      const std::uint64_t last = ((run + 1) << shift_) - 1;
      if (part.positives + part.negatives > 0) visit(last < most_ ? static_cast<std::uint32_t>(last) : most_, part);
    }
  }

  void cover(std::uint32_t low, std::uint32_t high) {
    low = low < least_ ? low : least_;
    high = high > most_ ? high : most_;
    int shift = shift_;
    while ((high >> shift) - (low >> shift) >= bins_.size()) ++shift;
    if (shift > shift_) {
      std::vector<bin> longer(bins_.size());
      for_each_bin([&](std::uint32_t key, const bin& part) {
        longer[place(key >> shift)].positives += part.positives;
        longer[place(key >> shift)].negatives += part.negatives;
      });
      bins_ = std::move(longer);
    }
    least_ = low;
    most_ = high;
    shift_ = shift;
  }

  void add_at(std::uint32_t key, const bin& part) {
    if (key < least_ || key > most_) cover(key, key);
    bin& into = bins_[place(key >> shift_)];
    into.positives += part.positives;
    into.negatives += part.negatives;
    total_.positives += part.positives;
    total_.negatives += part.negatives;
  }

  std::vector<bin> bins_;
  std::uint32_t least_ = ~std::uint32_t{0};
  std::uint32_t most_ = 0;
  int shift_ = 0;
  point total_;
};

}  // namespace anomlet::metrics

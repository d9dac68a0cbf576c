#pragma once

#include <algorithm>
#include <anomlet/metrics/detail/descending_key.hpp>
#include <anomlet/metrics/detail/elements.hpp>
#include <anomlet/metrics/detail/radix_sort.hpp>
#include <anomlet/metrics/detail/tie_table.hpp>
#include <anomlet/metrics/sweep.hpp>
#include <limits>
#include <memory>
#include <vector>

namespace anomlet::metrics::detail {

/// Stands for the weights of samples that have none.
struct unweighted {};

/// A sample within its bucket. `bits` has the part of its key that the bucket does not fix, shifted left by one, and
/// its label as the lowest bit.
template <class Key>
struct counted_item {
  Key bits;
  [[nodiscard]] Key key() const { return bits >> 1U; }
};

#pragma pack(push, 4)

/// A counted_item with a weight. It is packed, so that with a 32-bit key it takes 12 bytes and not 16.
template <class Key>
struct weighted_item {
  Key bits;
  double weight;
  [[nodiscard]] Key key() const { return bits >> 1U; }
};
#pragma pack(pop)

/// Checks and sorts the arrays behind `samples`.
///
/// A sweep scatters the samples into buckets by the top bits of their keys, then sorts and walks each bucket while it
/// is in the cache. If there are few distinct scores, it counts them in a hash table and sorts only those.
template <class Labels, class Scores, class Weights>
class bucket_sweep {
  static constexpr bool weighted = !std::is_same_v<Weights, unweighted>;
  using given = element_t<Scores>;
  static_assert(sizeof(given) <= sizeof(double) || !std::is_arithmetic_v<given>, "scores may be at most 64 bits wide");
  using score = std::conditional_t<std::is_arithmetic_v<given>, given, double>;
  using order = descending_key<score>;
  using key = typename order::type;
  using item = std::conditional_t<weighted, weighted_item<key>, counted_item<key>>;

 public:
  /// Finds the range of the keys and counts the classes, in one pass that vectorises. `weights` is null if there are
  /// none.
  bucket_sweep(const Labels& labels, const Scores& scores, const Weights* weights, std::size_t weight_count)
      : labels_(&labels), scores_(&scores), weights_(weights), size_(length_of(scores, "scores")) {
    require(length_of(labels, "labels") == size_, "there are ", std::size(labels), " labels but ", size_, " scores");
    require(!weighted || weight_count == size_, "there are ", weight_count, " weights but ", size_, " scores");
    require(size_ <= std::numeric_limits<std::uint32_t>::max(), "there are ", size_,
            " samples; the limit for one call is 2^32 - 1, and an accumulator takes more");
    key least = ~key{0};
    key most = 0;
    std::uint32_t positives = 0;
    std::uint32_t negatives = 0;
    const std::size_t size = size_;
#if defined(_OPENMP) || defined(ANOMLET_OPENMP_SIMD)
#pragma omp simd reduction(min : least) reduction(max : most) reduction(+ : positives, negatives)
#endif
    for (std::size_t i = 0; i < size; ++i) {
      const key sample_key = key_of(scores, i);
      least = sample_key < least ? sample_key : least;
      most = sample_key > most ? sample_key : most;
      const auto label = value_at(labels, i);
      positives += label == static_cast<decltype(label)>(1) ? 1 : 0;
      negatives += label == static_cast<decltype(label)>(0) ? 1 : 0;
    }
    least_ = least;
    most_ = most;
    total_ = {order::decode(most), static_cast<double>(positives), static_cast<double>(negatives)};
    const double top = order::decode(least);
    if (weighted || positives + negatives != size || top != top || total_.threshold != total_.threshold) check_each();
  }

  [[nodiscard]] point total() const { return total_; }

  void sweep(const auto& visit) const {
    if (size_ == 0 || (!weighted && sweep_few_keys(visit))) return;
    const auto size_bits = static_cast<int>(std::bit_width(size_));
    const auto range_bits = static_cast<int>(std::bit_width(static_cast<key>(most_ - least_)));
    // A small input has one bucket, or two if its keys span every bit: an item needs one bit for the label.
    const int bucket_bits =
        size_bits < 14 ? range_bits / std::numeric_limits<key>::digits : std::min(size_bits - 7, 13);
    const int shift = range_bits > bucket_bits ? range_bits - bucket_bits : 0;

    std::vector<std::uint32_t> ends((static_cast<key>(most_ - least_) >> shift) + 1);
    const auto items = std::make_unique_for_overwrite<item[]>(size_);
    const std::size_t largest = scatter(shift, ends, items.get());
    const auto spare = std::make_unique_for_overwrite<item[]>(largest);
    std::vector<std::uint32_t> tallies;
    point reached;
    for (std::size_t bucket = 0, first = 0; bucket < ends.size(); first = ends[bucket++]) {
      const std::size_t count = ends[bucket] - first;
      if (count == 0) continue;
      const key base = least_ + (static_cast<key>(bucket) << shift);
      const auto [low, high] =
          ends.size() == 1 ? std::pair<key, key>{0, most_ - least_} : key_range(items.get() + first, count);
      if (!weighted && high - low < count / 2) {
        tallies.assign(2 * (high - low + 1), 0);
        walk_tallies(items.get() + first, count, base, low, tallies, reached, visit);
      } else {
        walk(radix_sort(items.get() + first, spare.get(), count, low, high), count, base, reached, visit);
      }
    }
  }

 private:
  /// Throws for the first bad sample, and totals the weights. Unweighted input that is valid never gets here.
  void check_each() {
    total_.positives = total_.negatives = 0;
    for (std::size_t i = 0; i < size_; ++i) {
      const auto label = static_cast<double>(value_at(*labels_, i));
      const auto value = static_cast<double>(value_at(*scores_, i));
      require(label == 0 || label == 1, "label ", i, " is ", label, "; labels must be 0 or 1");
      require(value == value, "score ", i, " is NaN");
      if constexpr (weighted) {
        const auto weight = static_cast<double>(value_at(*weights_, i));
        require(weight >= 0 && weight <= 1e100, "weight ", i, " is ", weight, "; weights must be from 0 to 1e100");
        (label == 1 ? total_.positives : total_.negatives) += weight;
      }
    }
  }

  static key key_of(const Scores& scores, std::size_t i) {
    return order::encode(static_cast<score>(value_at(scores, i)));
  }

  /// Sweeps by counting ties in a hash table. Returns false, having visited nothing, if that would not pay.
  [[nodiscard]] bool sweep_few_keys(const auto& visit) const {
    const auto groups = tally_ties<key>(
        size_, [&scores = *scores_](std::size_t i) { return key_of(scores, i); },
        [&labels = *labels_](std::size_t i) { return static_cast<bool>(value_at(labels, i)); });
    point reached;
    for (const auto& [group_key, counts] : groups)
      visit(reached = {order::decode(group_key), reached.positives + counts[1], reached.negatives + counts[0]});
    return !groups.empty();
  }

  /// Writes the samples to `items`, grouped by bucket. Leaves the end of each bucket in `ends`, and returns the size of
  /// the largest.
  std::size_t scatter(int shift, std::vector<std::uint32_t>& ends, item* items) const {
    const Scores& scores = *scores_;
    const Labels& labels = *labels_;
    const key least = least_;
    const std::size_t size = size_;
    const key rest = (key{1} << shift) - 1;
    const auto item_at = [&](std::size_t i, key sample_key) {
      const key bits = (sample_key & rest) << 1U | static_cast<key>(static_cast<bool>(value_at(labels, i)));
      if constexpr (weighted) {
        return item{bits, static_cast<double>(value_at(*weights_, i))};
      } else {
        return item{bits};
      }
    };
    if (ends.size() == 1) {
      for (std::size_t i = 0; i < size; ++i) items[i] = item_at(i, key_of(scores, i) - least);
      return ends[0] = static_cast<std::uint32_t>(size);
    }
    std::uint32_t* const next = ends.data();
    for (std::size_t i = 0; i < size; ++i) ++next[static_cast<key>(key_of(scores, i) - least) >> shift];
    std::uint32_t largest = 0;
    std::uint32_t start = 0;
    for (std::uint32_t& end : ends) {
      largest = end > largest ? end : largest;
      start += std::exchange(end, start);
    }
    for (std::size_t i = 0; i < size; ++i) {
      const key sample_key = key_of(scores, i) - least;
      items[next[sample_key >> shift]++] = item_at(i, sample_key);
    }
    return largest;
  }

  /// Sweeps a bucket whose keys span a small range, by counting each key and label instead of sorting.
  static void walk_tallies(const item* items, std::size_t count, key base, key low, std::vector<std::uint32_t>& tallies,
                           point& reached, const auto& visit) {
    for (std::size_t i = 0; i < count; ++i) ++tallies[items[i].bits - 2 * low];
    for (std::size_t i = 0; i < tallies.size(); i += 2) {
      if (tallies[i] + tallies[i + 1] == 0) continue;
      reached = {order::decode(base + low + static_cast<key>(i / 2)), reached.positives + tallies[i + 1],
                 reached.negatives + tallies[i]};
      visit(reached);
    }
  }

  /// Sweeps a sorted bucket whose keys start at `base`, and adds its counts to `reached`.
  static void walk(const item* sorted, std::size_t count, key base, point& reached, const auto& visit) {
    if constexpr (weighted) {
      bool moved = false;  // whether the group has any weight; if not, it is not visited
      for (std::size_t i = 0; i < count; ++i) {
        const double positive = sorted[i].weight * static_cast<double>(sorted[i].bits & 1U);
        reached.positives += positive;
        reached.negatives += sorted[i].weight - positive;
        moved |= sorted[i].weight > 0;
        if ((i + 1 < count && sorted[i + 1].key() == sorted[i].key()) || !std::exchange(moved, false)) continue;
        reached.threshold = order::decode(base + sorted[i].key());
        visit(reached);
      }
    } else {
      // A branch on the end of a group would be mispredicted, so the ends are first listed without one, in blocks.
      constexpr std::size_t stretch = 256;
      const point start = reached;
      std::uint32_t positives = 0;
      for (std::size_t first = 0; first < count; first += stretch) {
        std::uint32_t ends[stretch];
        std::uint32_t positives_at[stretch];
        std::size_t groups = 0;
        for (std::size_t i = first, last = first + stretch < count ? first + stretch : count; i < last; ++i) {
          positives_at[groups] = positives += static_cast<std::uint32_t>(sorted[i].bits & 1U);
          ends[groups] = static_cast<std::uint32_t>(i);
          groups += i + 1 == count || (sorted[i + 1].bits ^ sorted[i].bits) > 1 ? 1 : 0;
        }
        for (std::size_t group = 0; group < groups; ++group) {
          visit(point{order::decode(base + sorted[ends[group]].key()), start.positives + positives_at[group],
                      start.negatives + (ends[group] + 1 - positives_at[group])});
        }
      }
      reached.positives += positives;
      reached.negatives += static_cast<double>(count - positives);
    }
  }

  const Labels* labels_;
  const Scores* scores_;
  const Weights* weights_;
  std::size_t size_;
  key least_ = 0;
  key most_ = 0;
  point total_;
};

}  // namespace anomlet::metrics::detail

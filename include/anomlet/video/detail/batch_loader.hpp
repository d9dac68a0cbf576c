#pragma once

#include <anomlet/autograd/training.hpp>
#include <anomlet/ops/layout.hpp>
#include <anomlet/ops/ragged.hpp>
#include <anomlet/video/bag_source.hpp>
#include <variant>

namespace anomlet::video::detail {

/// Writes these bags one after another to host memory.
inline void assemble(const bag_source& source, std::span<const index_t> bags, float* into) {
  for (const index_t bag : bags) source.copy(bag, std::exchange(into, into + source.bag_shape().size()));
}

/// Puts each batch together where the host computes on it.
template <backend B>
class host_bags {
 public:
  host_bags(const B&, const bag_source& source, shape<4> extents)
      : source_(&source), shape_(extents), values_(static_cast<std::size_t>(extents.size())) {}

  std::size_t load(B&, std::span<const index_t> bags) {
    assemble(*source_, bags, values_.data());
    return 0;
  }
  void prefetch(std::span<const index_t>) {}
  [[nodiscard]] tensor<B, 4> batch(training<B>&) const { return borrow<B>(values_.data(), shape_); }

 private:
  const bag_source* source_;
  shape<4> shape_;
  buffer<B, float> values_;
};

/// Keeps all the bags on a GPU, so that a step uploads only their numbers.
template <backend B>
class resident_bags {
 public:
  resident_bags(const B&, const bag_source& source, shape<4> extents)
      : all_{1, source.size(), source.bag_shape().size()},
        shape_(extents),
        values_(static_cast<std::size_t>(all_.size())),
        chosen_(static_cast<std::size_t>(extents[0])) {
    const buffer<typename B::staging, float> staged(static_cast<std::size_t>(all_.cols()));
    for (index_t bag = 0; bag < source.size(); ++bag) {
      source.copy(bag, staged.data());
      B::upload(values_.data() + bag * all_.cols(), staged.data(), staged.size() * sizeof(float));
    }
  }

  std::size_t load(B& device, std::span<const index_t> bags) {
    numbers_.clear();
    for (const index_t bag : bags) numbers_.push_back(static_cast<position_t>(bag));
    queue_upload(device, chosen_.data(), numbers_);
    return 0;
  }
  void prefetch(std::span<const index_t>) {}
  /// A product needs its rows evenly spaced, so the bags are copied.
  [[nodiscard]] tensor<B, 4> batch(training<B>& ctx) const {
    const auto chosen = borrow<B>(chosen_.data(), shape{1, shape_[0]});
    return ops::reshape(ctx, ops::gather(ctx, borrow<B>(values_.data(), all_), chosen), shape_);
  }

 private:
  shape<3> all_;
  shape<4> shape_;
  buffer<B, float> values_;
  buffer<B, position_t> chosen_;
  std::vector<position_t> numbers_;
};

/// Puts the next batch together and uploads it on a second stream, while a GPU works on this one.
template <backend B>
class streamed_bags {
 public:
  streamed_bags(const B& device, const bag_source& source, shape<4> extents)
      : source_(&source), shape_(extents), copier_(fork_device(device)) {}

  std::size_t load(B& device, std::span<const index_t> bags) {
    wait_for(copier_, device);  // for the steps that read what it will overwrite
    if (!std::ranges::equal(bags, slots_[current_].bags)) {
      prefetch(bags);
      wait_for(device, copier_);
      current_ = 1 - current_;
      spare_is_uploading_ = false;
    }
    return current_;
  }

  void prefetch(std::span<const index_t> bags) {
    if (std::ranges::any_of(slots_, [&](const slot& each) { return std::ranges::equal(bags, each.bags); })) return;
    if (std::exchange(spare_is_uploading_, true)) synchronize(copier_);  // a batch that was foreseen, but never came
    slot& spare = slots_[1 - current_];
    spare.bags.clear();  // so that a failed read leaves no half-filled batch marked as ready
    assemble(*source_, bags, spare.staged.data());
    upload_async(copier_, spare.values.data(), spare.staged.data(), spare.staged.size() * sizeof(float));
    spare.bags.assign(bags.begin(), bags.end());
  }

  [[nodiscard]] tensor<B, 4> batch(training<B>&) const { return borrow<B>(slots_[current_].values.data(), shape_); }

 private:
  struct slot {
    explicit slot(index_t size) : values(static_cast<std::size_t>(size)), staged(values.size()) {}
    buffer<B, float> values;
    buffer<typename B::staging, float> staged;
    std::vector<index_t> bags;
  };

  const bag_source* source_;
  shape<4> shape_;
  std::array<slot, 2> slots_{slot(shape_.size()), slot(shape_.size())};
  std::size_t current_ = 0;
  bool spare_is_uploading_ = false;
  B copier_;  // last, so that it finishes its copies before the slots are freed
};

/// Brings each step's bags to the device. On a GPU, they all stay there if they fit in half its free memory.
template <backend B>
  requires std::same_as<typename B::scalar, float>
class batch_loader {
 public:
  /// A batch is at one of this many addresses.
  static constexpr std::size_t places = 2;

  batch_loader(const B& device, const bag_source& source, index_t batch_size)
      : batch_size_(batch_size), way_(choose(device, source, batch_size)) {}

  /// Call before a step, once the host has waited for the one before. It returns the batch's place.
  std::size_t load(B& device, std::span<const index_t> bags) {
    require(std::ssize(bags) == batch_size_, "batch_loader: ", bags.size(), " bags given for a batch of ", batch_size_);
    return std::visit([&](auto& way) { return way.load(device, bags); }, way_);
  }
  /// Call once a step is queued, with the next one's bags if they are known.
  void prefetch(std::span<const index_t> bags) {
    if (std::ssize(bags) == batch_size_) std::visit([&](auto& way) { way.prefetch(bags); }, way_);
  }
  /// Call within the step.
  [[nodiscard]] tensor<B, 4> batch(training<B>& ctx) const {
    return std::visit([&](const auto& way) { return way.batch(ctx); }, way_);
  }

 private:
  using ways = std::conditional_t<B::host_accessible, std::variant<host_bags<B>>,
                                  std::variant<streamed_bags<B>, resident_bags<B>>>;

  static ways choose(const B& device, const bag_source& source, index_t batch_size) {
    const shape<3> bag = source.bag_shape();
    const shape extents{batch_size, bag[0], bag[1], bag[2]};
    if constexpr (!B::host_accessible) {
      if (static_cast<std::size_t>(source.size() * bag.size()) * sizeof(float) <= B::free_bytes() / 2)
        return ways(std::in_place_type<resident_bags<B>>, device, source, extents);
    }
    return ways(std::in_place_index<0>, device, source, extents);
  }

  index_t batch_size_;
  ways way_;
};

}  // namespace anomlet::video::detail

#pragma once

#include <anomlet/autograd/detail/gradient_slot.hpp>
#include <new>

namespace anomlet::detail {

/// The operations of one training step, in the order they ran. Their backward functions are stored in pages that the
/// next step uses again, so recording allocates nothing after the first step.
template <backend B, class Context>
class tape {
 public:
  tape() = default;
  tape(const tape&) = delete;
  tape& operator=(const tape&) = delete;
  ~tape() { rewind(); }

  /// Adds a slot for a parameter or a watched tensor. It keeps its gradient until `rewind`.
  gradient_slot<B>* add_leaf(shape<2> extents) { return &append(extents, 0)->slot; }

  /// Adds a slot for an operation's output. `run` passes its gradient to `backward(context, gradient)`.
  /// With `TakesFactors`, that may be a tensor of factors.
  template <bool TakesFactors = false, class Backward>
  gradient_slot<B>* add(shape<2> extents, Backward backward) {
    static_assert(sizeof(Backward) <= page_size - closure_offset && alignof(Backward) <= alignment);
    node* const added = append(extents, sizeof(Backward));
    new (added->closure()) Backward(std::move(backward));
    if constexpr (TakesFactors) added->slot.rounded.wanted = true;
    added->call = [](void* closure, Context& ctx, gradient_slot<B>& slot) {
      Backward& function = *std::launder(static_cast<Backward*>(closure));
      if constexpr (TakesFactors) {
        if (slot.rounded.factors) function(ctx, std::exchange(slot.rounded.factors, {}));
      }
      if (slot.sum) function(ctx, std::exchange(slot.sum, {}));
    };
    added->destroy = [](void* closure) { std::launder(static_cast<Backward*>(closure))->~Backward(); };
    return &added->slot;
  }

  /// Moves the latest operation to just after the one that made `input`, so that `run` reaches it as late as possible.
  void postpone_latest(const gradient_slot<B>* input) {
    node* const moved = last_;
    node* later = moved;
    while (&later->previous->slot != input) later = later->previous;
    if (later == moved) return;
    last_ = std::exchange(moved->previous, later->previous);
    later->previous = moved;
  }

  /// Runs and destroys every backward function, latest first. One whose output got no gradient is not called.
  void run(Context& ctx) {
    for (node* current = last_; current; current = current->previous) {
      if (!current->destroy) continue;
      current->slot.spent = true;
      // The closure goes at once, even if it throws, so that the tensors which it holds give their memory back.
      const std::unique_ptr<void, void (*)(void*)> closure(current->closure(),
                                                           std::exchange(current->destroy, nullptr));
      current->call(closure.get(), ctx, current->slot);
    }
  }

  /// Destroys every slot, and any backward functions that have not run. The pages are kept.
  void rewind() {
    while (node* current = last_) {
      last_ = current->previous;
      if (current->destroy) current->destroy(current->closure());
      current->~node();
    }
    used_ = 0;
  }

 private:
  /// An operation's closure lies just after its node. Only `call` and `destroy` know its type, so that all else is
  /// compiled once.
  struct node {
    gradient_slot<B> slot;
    node* previous = nullptr;
    void (*call)(void* closure, Context&, gradient_slot<B>&) = nullptr;
    void (*destroy)(void* closure) = nullptr;  // null for a leaf, and once the closure has gone

    void* closure() { return reinterpret_cast<std::byte*>(this) + closure_offset; }
  };

  static constexpr std::size_t page_size = 1U << 16U;
  static constexpr std::size_t alignment = alignof(std::max_align_t);
  static constexpr std::size_t closure_offset = (sizeof(node) + alignment - 1) / alignment * alignment;

  [[gnu::noinline]] node* append(shape<2> extents, std::size_t closure_bytes) {
    const std::size_t bytes = closure_offset + (closure_bytes + alignment - 1) / alignment * alignment;
    if (used_ % page_size + bytes > page_size) used_ += page_size - used_ % page_size;
    if (used_ / page_size == pages_.size()) pages_.emplace_back(page_size);
    auto* added = new (pages_[used_ / page_size].data() + used_ % page_size) node;
    used_ += bytes;
    added->slot.extents = extents;
    added->previous = std::exchange(last_, added);
    return added;
  }

  std::vector<std::vector<std::byte>> pages_;
  std::size_t used_ = 0;
  node* last_ = nullptr;
};

}  // namespace anomlet::detail

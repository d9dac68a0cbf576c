#pragma once

#include "gpu_simulator/ptx/lanewise.hpp"

namespace gpu_simulator {

inline state_space take_space(operation& op) {
  if (op.take("global") || op.take("const")) return state_space::global;
  if (op.take("shared") || op.take("shared::cta")) return state_space::shared;
  if (op.take("local")) return state_space::local;
  return op.take("param") ? state_space::param : state_space::generic;
}

/// The memory operand of an instruction.
struct reference {
  reference(operation& op, std::size_t index)
      : base(op[index]),
        offset(op.operands[index].offset),
        space(take_space(op)),
        is_atomic(!op.take_any({"volatile", "relaxed", "acquire", "release", "acq_rel"}).empty()) {
    op.take_any({"cta", "gpu", "sys"});
  }

  /// The generic address. Parameters have theirs already, since those of a call lie in local memory.
  [[nodiscard]] u64 address(const warp& threads, unsigned lane) const {
    const u64 named = threads[base][lane] + static_cast<u64>(offset);
    return space == state_space::shared || space == state_space::local ? window(space) + static_cast<u32>(named)
                                                                       : named;
  }

  slot base;
  s64 offset;
  state_space space;
  bool is_atomic;
};

/// Checks and makes the accesses of one instruction, a lane at a time.
template <class Word>
class memory_port {
 public:
  memory_port(const warp& threads, const reference& at, std::size_t words)
      : threads_(threads), at_(at), bytes_(words * sizeof(Word)) {}

  void load(unsigned lane, Word* to) {
    if (const u8* const own = find(lane)) return void(std::memcpy(to, own, bytes_));
    races_->read(memory_->history, offset_, bytes_, lane, at_.is_atomic);
    for (std::size_t i = 0; i < bytes_; i += sizeof(Word)) *to++ = memory_->template load<Word>(offset_ + i);
  }

  void store(unsigned lane, const Word* from) {
    if (find(lane)) return void(std::memcpy(local(lane), from, bytes_));
    races_->write(memory_->history, offset_, bytes_, lane, at_.is_atomic);
    for (std::size_t i = 0; i < bytes_; i += sizeof(Word)) memory_->store(offset_ + i, *from++);
  }

 private:
  void require_within(std::size_t size, const char* space) const {
    if (offset_ + bytes_ > size) throw fault{fault_kind::address, text("an access outside ", space)};
  }

  [[nodiscard]] u8* local(unsigned lane) const { return threads_.local + lane * threads_.local_bytes + offset_; }

  /// Returns the bytes if no other thread can write them. Otherwise, it sets the members for the access.
  const u8* find(unsigned lane) {
    const u64 address = at_.address(threads_, lane);
    const state_space space = space_of(address);
    launch_state& launch = *threads_.launch;
    offset_ = address - window(space);
    if ((address & (bytes_ - 1)) != 0)
      throw fault{fault_kind::alignment, text("a misaligned access of ", bytes_, " bytes")};
    if (space == state_space::param) {
      require_within(launch.parameters.size(), "the parameters");
      return &launch.parameters[offset_];
    }
    if (space == state_space::local) {
      require_within(threads_.local_bytes, "local memory");
      return local(lane);
    }
    if (space == state_space::shared) {
      require_within(launch.shared ? launch.shared->size : 0, "shared memory");
      memory_ = &*launch.shared;
      races_ = &launch.shared_races;
      return nullptr;
    }
    if (!memory_ || !memory_->holds(address, bytes_)) memory_ = &the<address_space>().reach(address, bytes_);
    offset_ = address - memory_->base;
    races_ = &launch.global_races;
    if (at_.is_atomic) launch.order.meet_at(address, lane);
    return nullptr;
  }

  const warp& threads_;
  const reference& at_;
  std::size_t bytes_;
  allocation* memory_ = nullptr;
  race_detector* races_ = nullptr;
  std::size_t offset_ = 0;
};

}  // namespace gpu_simulator

// Loads, stores, atomics and fences.
#include "gpu_simulator/ptx/lanewise.hpp"

namespace gpu_simulator {
namespace {

state_space take_space(operation& op) {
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

/// Puts a fence before an instruction that releases.
action with_release(bool releases, const action& access) {
  if (!releases) return access;
  return [=](const warp& threads, lane_mask lanes) {
    threads.launch->order.fence(lanes);
    access(threads, lanes);
  };
}

template <class T>
action decode_load(operation& op) {
  return [at = reference(op, 1), to = op.operands[0].parts](const warp& threads, lane_mask lanes) {
    memory_port<std::make_unsigned_t<T>> port(threads, at, to.size());
    std::array<std::make_unsigned_t<T>, 4> words{};
    const bool is_uniform = at.base.is_constant && space_of(threads[at.base][0]) == state_space::param;
    if (is_uniform) port.load(0, words.data());
    for_each_lane(lanes, [&](unsigned lane) {
      if (!is_uniform) port.load(lane, words.data());
      for (std::size_t i = 0; i < to.size(); ++i) threads.result(to[i])[lane] = to_bits(static_cast<T>(words[i]));
    });
  };
}

template <class Word>
action decode_store(operation& op) {
  return [at = reference(op, 0), from = op.operands[1].parts](const warp& threads, lane_mask lanes) {
    memory_port<Word> port(threads, at, from.size());
    std::array<Word, 4> words{};
    for_each_lane(lanes, [&](unsigned lane) {
      for (std::size_t i = 0; i < from.size(); ++i) words[i] = static_cast<Word>(threads[from[i]][lane]);
      port.store(lane, words.data());
    });
  };
}

template <class T>
auto atomic_update(operation& op) -> T (*)(T old, T b, T c) {
  if (op.take("add")) return [](T old, T b, T) { return old + b; };
  if (op.take("min")) return [](T old, T b, T) { return std::min(old, b); };
  if (op.take("max")) return [](T old, T b, T) { return std::max(old, b); };
  if (op.take("exch")) return [](T, T b, T) { return b; };
  if constexpr (std::unsigned_integral<T>) {
    if (op.take("cas")) return [](T old, T b, T c) { return old == b ? c : old; };
    if (op.take("inc")) return [](T old, T b, T) { return old >= b ? 0 : old + 1; };
    if (op.take("dec")) return [](T old, T b, T) { return old == 0 || old > b ? b : old - 1; };
    if (op.take("and")) return [](T old, T b, T) { return old & b; };
    if (op.take("or")) return [](T old, T b, T) { return old | b; };
    if (op.take("xor")) return [](T old, T b, T) { return old ^ b; };
  }
  op.refuse();
}

/// `atom`, and `red`, which returns nothing.
template <class T>
action decode_atomic(operation& op) {
  using word = std::conditional_t<sizeof(T) == 4, u32, u64>;
  const std::size_t first = op.name == "atom" ? 1 : 0;
  reference at(op, first);
  at.is_atomic = true;
  return [=, update = atomic_update<T>(op), to = op[0], b = op[first + 1], c = op[op.operands.size() - 1]](
             const warp& threads, lane_mask lanes) {
    memory_port<word> port(threads, at, 1);
    for_each_lane(lanes, [&](unsigned lane) {
      word old = 0;
      port.load(lane, &old);
      const auto updated = static_cast<word>(
          to_bits(update(from_bits<T>(old), from_bits<T>(threads[b][lane]), from_bits<T>(threads[c][lane]))));
      port.store(lane, &updated);
      if (first == 1) threads.result(to)[lane] = old;
    });
  };
}

action decode_access(operation& op) {
  std::string type(op.take_type());
  if (op.name == "atom" || op.name == "red") {
    return with_type<u32, s32, u64, s64, float, double>(op, type, [&]<class T>(T) { return decode_atomic<T>(op); });
  }
  op.take_any({"v2", "v4"});
  op.take_any({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  op.take("nc");
  if (type.starts_with('f') || (op.name == "st" && type.starts_with('s'))) type[0] = 'b';
  if (op.name == "st") return with_type<u8, u16, u32, u64>(op, type, [&]<class T>(T) { return decode_store<T>(op); });
  return with_type<u8, s8, u16, s16, u32, s32, u64, s64>(op, type, [&]<class T>(T) { return decode_load<T>(op); });
}

action decode_cvta(operation& op) {
  op.take_type();
  const state_space space = take_space(op);
  const u64 start = space == state_space::shared || space == state_space::local ? window(space) : 0;
  const u64 added = (op.take("to") ? -start : start) + static_cast<u64>(op.operands.at(1).offset);
  return lanewise<u64>(op, [added](u64 address) { return address + added; });
}

}  // namespace

action decode_memory(operation& op) {
  const action nothing = [](const warp&, lane_mask) {};
  if (op.name == "cvta") return decode_cvta(op);
  if (op.name == "ld" || op.name == "st" || op.name == "atom" || op.name == "red") {
    const bool releases = op.has("release") || op.has("acq_rel");
    return with_release(releases, decode_access(op));
  }
  if (op.name == "membar" || op.name == "fence") {
    op.take_any({"sc", "acq_rel"});
    return with_release(op.take_any({"cta", "gl", "gpu", "sys"}) != "cta", nothing);
  }
  if (op.name != "prefetch" && op.name != "nanosleep") return {};
  while (!op.take_any({"global", "L1", "L2", "u32"}).empty()) continue;
  return nothing;
}

}  // namespace gpu_simulator

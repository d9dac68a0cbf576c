// Loads, stores, atomics and fences.
#include "gpu_simulator/ptx/memory_port.hpp"

namespace gpu_simulator {
namespace {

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
  const auto nothing = [](const warp&, lane_mask) {};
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

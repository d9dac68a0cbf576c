// Instructions that the threads of a warp or of a block execute together.
#include "gpu_simulator/ptx/lanewise.hpp"

namespace gpu_simulator {
namespace {

/// The lane that `shfl` reads, or nothing if that is out of range. `mode` is the first letter of its name.
std::optional<unsigned> source_lane(char mode, unsigned own, u64 b, u64 c) {
  const auto lane = static_cast<int>(own);
  const auto distance = static_cast<int>(b & 31U);
  const auto segment = static_cast<int>(c >> 8U & 31U);
  const int limit = (lane & segment) | (static_cast<int>(c & 31U) & ~segment);
  if (mode == 'u') return lane - distance >= limit ? std::optional<unsigned>(lane - distance) : std::nullopt;
  const int source = mode == 'd'   ? lane + distance
                     : mode == 'b' ? lane ^ distance
                                   : (lane & segment) | (distance & ~segment);
  return source <= limit ? std::optional<unsigned>(source) : std::nullopt;
}

action decode_shuffle(operation& op) {
  return [mode = op.take_any({"up", "down", "bfly", "idx"}).at(0), to = op.operands[0].parts, a = op[1], b = op[2],
          c = op[3], members = op[4]](const warp& threads, lane_mask lanes) {
    const lane_values values = threads[a];
    for_each_lane(lanes, [&](unsigned lane) {
      const std::optional<unsigned> in_range = source_lane(mode, lane, threads[b][lane], threads[c][lane]);
      const unsigned source = in_range.value_or(lane);
      // What an absent lane gives is undefined, which is harmless unless it is used. So it gives NaN.
      const bool is_present = ((lanes & threads[members][lane]) >> source & 1U) != 0;
      threads.result(to[0])[lane] = is_present ? values[source] : ~u64{0};
      if (to.size() == 2) threads.result(to[1])[lane] = to_bits(in_range.has_value());
    });
  };
}

/// The action that gives each lane `combine(the lanes of its group, their operands, its own lane)`.
action across_lanes(const operation& op, auto combine) {
  return [combine, to = op[0], from = op[1], members = op[2]](const warp& threads, lane_mask lanes) {
    const lane_values values = threads[from];
    for_each_lane(lanes, [&](unsigned lane) {
      threads.result(to)[lane] = to_bits(combine(lanes & static_cast<lane_mask>(threads[members][lane]), values, lane));
    });
  };
}

action decode_vote(operation& op) {
  return across_lanes(
      op, [mode = op.take_any({"all", "any", "uni", "ballot"})](lane_mask group, const lane_values& values, unsigned) {
        lane_mask ayes = 0;
        for_each_lane(group, [&](unsigned lane) { ayes |= static_cast<lane_mask>(values[lane] & 1U) << lane; });
        if (mode == "ballot") return u64{ayes};
        return to_bits(mode == "any" ? ayes != 0 : ayes == group || (mode == "uni" && ayes == 0));
      });
}

action decode_redux(operation& op, bool is_signed) {
  return across_lanes(op, [is_signed, mode = op.take_any({"add", "min", "max"})](
                              lane_mask group, const lane_values& values, unsigned own) {
    const auto value = [&](unsigned lane) {
      return is_signed ? s64{static_cast<s32>(values[lane])} : s64{static_cast<u32>(values[lane])};
    };
    s64 total = value(own);
    for_each_lane(group & ~(1U << own), [&](unsigned lane) {
      total = mode == "add"   ? total + value(lane)
              : mode == "min" ? std::min(total, value(lane))
                              : std::max(total, value(lane));
    });
    return total;
  });
}

/// `__syncthreads`, and its forms that count a predicate. Barriers for a part of a block are not supported.
instruction decode_barrier(operation& op) {
  op.take("cta");
  op.take("aligned");
  if (op.take("sync") && op.operands.size() == 1) return {.then = flow::block_barrier};
  if (!op.take("red") || op.operands.size() != 3) op.refuse();
  op.take_type();
  const auto arrive = [predicate = op[2]](const warp& threads, lane_mask lanes) {
    threads.launch->barrier_arrivals += std::popcount(lanes);
    threads.launch->barrier_votes += std::popcount(threads.where(predicate, lanes));
  };
  const auto leave = [mode = op.take_any({"popc", "and", "or"}), to = op[0]](const warp& threads, lane_mask lanes) {
    const unsigned votes = threads.launch->barrier_votes;
    const u64 result =
        mode == "popc" ? votes : to_bits(mode == "or" ? votes > 0 : votes == threads.launch->barrier_arrivals);
    for_each_lane(lanes, [&](unsigned lane) { threads.result(to)[lane] = result; });
  };
  return {.run = arrive, .then = flow::block_barrier, .on_release = leave};
}

}  // namespace

std::optional<instruction> decode_collective(operation& op) {
  if (op.name == "bar" && op.take("warp") && op.take("sync")) {
    const auto meet = [](const warp& threads, lane_mask lanes) { threads.launch->order.synchronise_lanes(lanes); };
    return instruction{.run = meet, .then = flow::warp_barrier, .members = op[0]};
  }
  if (op.name == "bar" || op.name == "barrier") return decode_barrier(op);
  if (op.name == "activemask" && op.take("b32")) {
    return instruction{[to = op[0]](const warp& threads, lane_mask lanes) {
      for_each_lane(lanes, [&](unsigned lane) { threads.result(to)[lane] = lanes; });
    }};
  }
  if (!op.take("sync")) return std::nullopt;
  const std::string_view type = op.take_type();
  instruction made{.then = flow::collective, .members = op[op.operands.size() - 1]};
  if (op.name == "shfl") made.run = decode_shuffle(op);
  if (op.name == "vote") made.run = decode_vote(op);
  if (op.name == "redux") made.run = decode_redux(op, type == "s32");
  if (!made.run) op.refuse();
  return made;
}

}  // namespace gpu_simulator

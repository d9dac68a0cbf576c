#pragma once

#include <span>

#include "gpu_simulator/device/memory.hpp"

namespace gpu_simulator {

/// One register of every lane. A value of any type lies in the low bits.
using lane_values = std::array<std::uint64_t, warp_size>;

/// Where an operand is: in a register of the warp, or among the kernel's constants.
struct slot {
  std::uint32_t index = 0;
  bool is_constant = false;
};

/// The first registers of every warp.
inline constexpr std::array<std::string_view, 18> special_registers{
    "%tid.x",  "%tid.y",       "%tid.z",       "%ctaid.x",     "%ctaid.y",     "%ctaid.z",
    "%ntid.x", "%ntid.y",      "%ntid.z",      "%nctaid.x",    "%nctaid.y",    "%nctaid.z",
    "%laneid", "%lanemask_eq", "%lanemask_lt", "%lanemask_le", "%lanemask_gt", "%lanemask_ge"};

/// What the threads of a launch have in common.
struct launch_state {
  std::span<const std::uint8_t> parameters;
  thread_order order;
  race_detector global_races{&order, fault_kind::thread_race};
  race_detector shared_races{&order, fault_kind::shared_race};

  // Of the running block.
  std::optional<allocation> shared;
  unsigned barrier_arrivals = 0;  ///< Threads at a barrier that reduces a predicate.
  unsigned barrier_votes = 0;     ///< Those of them whose predicate holds.
};

/// What an instruction works on.
struct warp {
  launch_state* launch;
  lane_values* registers;
  const lane_values* constants;
  std::uint8_t* local;  ///< `local_bytes` for each lane.
  std::size_t local_bytes;

  const lane_values& operator[](slot from) const { return (from.is_constant ? constants : registers)[from.index]; }
  [[nodiscard]] lane_values& result(slot to) const { return registers[to.index]; }

  /// Those of `lanes` in which a predicate holds.
  [[nodiscard]] lane_mask where(slot predicate, lane_mask lanes) const {
    const lane_values& values = (*this)[predicate];
    lane_mask found = 0;
    for_each_lane(lanes, [&](unsigned lane) { found |= static_cast<lane_mask>(values[lane] & 1U) << lane; });
    return found;
  }
};

}  // namespace gpu_simulator

#pragma once

#include <concepts>
#include <utility>

#include "gpu_simulator/ptx/instruction.hpp"

namespace gpu_simulator {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using s8 = std::int8_t;
using s16 = std::int16_t;
using s32 = std::int32_t;
using s64 = std::int64_t;

template <class T>
T from_bits(u64 bits) {
  if constexpr (std::same_as<T, float>) {
    return std::bit_cast<float>(static_cast<u32>(bits));
  } else if constexpr (std::same_as<T, double>) {
    return std::bit_cast<double>(bits);
  } else {
    return static_cast<T>(std::same_as<T, bool> ? bits & 1U : bits);
  }
}

inline u64 to_bits(float value) { return std::bit_cast<u32>(value); }
inline u64 to_bits(double value) { return std::bit_cast<u64>(value); }
u64 to_bits(std::integral auto value) { return static_cast<u64>(value); }

/// The action that sets the first operand to `function` of the others, which it reads as `Inputs`.
template <class... Inputs>
action lanewise(const operation& op, auto function) {
  if (op.operands.size() != sizeof...(Inputs) + 1) op.refuse();
  return [&]<std::size_t... index>(std::index_sequence<index...>) -> action {
    return [function, to = op[0], from = std::array{op[index + 1]...}](const warp& threads, lane_mask lanes) {
      lane_values& result = threads.result(to);
      const std::array inputs{threads[from[index]].data()...};
      for_each_lane(
          lanes, [&](unsigned lane) { result[lane] = to_bits(function(from_bits<Inputs>(inputs[index][lane])...)); });
    };
  }(std::index_sequence_for<Inputs...>{});
}

/// Returns `make(T{})`, where `T` is the one of `Types` that PTX calls `type`. Bit types count as unsigned.
template <class... Types>
action with_type(const operation& op, std::string_view type, const auto& make) {
  action made;
  const auto try_type = [&]<class T>(T zero) {
    const std::string_view letters = std::floating_point<T> ? "f" : std::is_signed_v<T> ? "s" : "ub";
    if (type.find_first_of(letters) == 0 && type.substr(1) == std::to_string(8 * sizeof(T))) made = make(zero);
  };
  (try_type(Types{}), ...);
  if (!made) op.refuse();
  return made;
}

/// The same for the integers and floats that arithmetic has.
action with_number_type(operation& op, const auto& make) {
  return with_type<u16, s16, u32, s32, u64, s64, float, double>(op, op.take_type(), make);
}

}  // namespace gpu_simulator

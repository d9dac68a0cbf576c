// Moves, selections, comparisons and conversions.
#include "gpu_simulator/device/rounding.hpp"
#include "gpu_simulator/ptx/directed_rounding.hpp"
#include "gpu_simulator/ptx/lanewise.hpp"

namespace gpu_simulator {
namespace {

/// `mov`, which may also pack a vector into a register, or unpack one.
action decode_mov(operation& op) {
  const std::string_view type = op.take_type();
  const std::vector<slot> to = op.operands.at(0).parts;
  const std::vector<slot> from = op.operands.at(1).parts;
  if (to.size() == from.size()) return lanewise<u64>(op, [added = op.operands[1].offset](u64 a) { return a + added; });
  const std::size_t width = std::stoul(std::string(type.substr(1))) / std::max(to.size(), from.size());
  return [=](const warp& threads, lane_mask lanes) {
    for_each_lane(lanes, [&](unsigned lane) {
      u64 whole = from.size() == 1 ? threads[from[0]][lane] : 0;
      for (std::size_t i = 0; from.size() > 1 && i < from.size(); ++i) {
        whole |= (threads[from[i]][lane] & ((u64{1} << width) - 1)) << i * width;
      }
      for (std::size_t i = 0; i < to.size(); ++i) threads.result(to[i])[lane] = whole >> i * width;
    });
  };
}

action decode_setp(operation& op) {
  // A comparison is the set of outcomes that it accepts.
  enum outcome : std::uint8_t { less = 1, equal = 2, greater = 4, unordered = 8 };
  unsigned accepted = 0;
  const std::initializer_list<std::string_view> in_order_of_set{"lt",  "eq",  "le",  "gt",  "ne",  "ge",  "num",
                                                                "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"};
  const std::string_view comparison = op.take_any(in_order_of_set);
  if (comparison.empty()) op.refuse();
  while (in_order_of_set.begin()[accepted++] != comparison) continue;
  return with_number_type(op, [&]<class T>(T) {
    return lanewise<T, T>(op, [accepted](T a, T b) {
      return (accepted & (a < b ? less : a == b ? equal : a > b ? greater : unordered)) != 0;
    });
  });
}

template <class To>
To saturate(double whole) {
  using limits = std::numeric_limits<To>;
  if (std::isnan(whole)) return sizeof(To) == 8 ? static_cast<To>(u64{1} << 63U) : 0;
  if (whole >= static_cast<double>(limits::max())) return limits::max();
  return static_cast<To>(std::max(whole, static_cast<double>(limits::min())));
}

template <class To, class From>
action decode_conversion(operation& op) {
  if constexpr (std::integral<From> && std::integral<To>) {
    return lanewise<From>(op, [](From a) { return static_cast<To>(a); });
  } else if constexpr (std::integral<From>) {
    return lanewise<From>(op, [mode = take_rounding(op)](From a) { return round_to<To>(a, mode); });
  } else {
    if (const std::string_view word = op.take_any({"rni", "rzi", "rmi", "rpi"}); !word.empty()) {
      return lanewise<From>(op, [mode = rounding_named(word)](From a) {
        if constexpr (std::integral<To>) return saturate<To>(round_to_integer(a, mode));
        return static_cast<To>(round_to_integer(a, mode));
      });
    }
    if constexpr (std::floating_point<To>) {
      if (op.take("sat")) return lanewise<From>(op, [](From a) { return a > 0 ? std::min(To(a), To{1}) : 0; });
      const rounding mode = take_rounding(op);
      if (mode == rounding::nearest) return lanewise<From>(op, [](From a) { return static_cast<To>(a); });
      return lanewise<From>(op, [mode](From a) { return round_to<To>(a, mode); });
    }
    return {};
  }
}

action decode_cvt(operation& op) {
  const std::string_view to = op.take_type();
  const std::string_view from = op.take_type();
  if (to == "f32" && from == "bf16") return lanewise<u16>(op, from_bfloat16);
  if (to == "bf16" && from == "f32" && op.take("rn")) return lanewise<float>(op, to_bfloat16);
  if (to == "bf16x2" && from == "f32" && op.take("rn")) {
    return lanewise<float, float>(
        op, [](float high, float low) { return u32{to_bfloat16(high)} << 16U | to_bfloat16(low); });
  }
  const auto with_any_type = [&](std::string_view type, const auto& make) {
    return with_type<u8, s8, u16, s16, u32, s32, u64, s64, float, double>(op, type, make);
  };
  return with_any_type(to, [&]<class To>(To) {
    return with_any_type(from, [&]<class From>(From) { return decode_conversion<To, From>(op); });
  });
}

}  // namespace

action decode_move(operation& op) {
  if (op.name == "mov") return decode_mov(op);
  if (op.name == "setp") return decode_setp(op);
  if (op.name == "cvt") return decode_cvt(op);
  if (op.name != "selp") return {};
  op.take_type();
  return lanewise<u64, u64, bool>(op, [](u64 a, u64 b, bool takes_a) { return takes_a ? a : b; });
}

}  // namespace gpu_simulator

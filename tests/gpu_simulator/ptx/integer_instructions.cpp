// Integer arithmetic, logic and bit fields.
#include "gpu_simulator/ptx/lanewise.hpp"

namespace gpu_simulator {
namespace {

__extension__ using s128 = __int128;
__extension__ using u128 = unsigned __int128;

constexpr u64 low_bits(u32 count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }

/// Instructions whose low bits depend only on their operands' low bits, so that one width serves for all.
action decode_any_width(operation& op) {
  if (op.name == "add") return lanewise<u64, u64>(op, std::plus{});
  if (op.name == "sub") return lanewise<u64, u64>(op, std::minus{});
  if (op.name == "neg") return lanewise<u64>(op, std::negate{});
  if (op.name == "and") return lanewise<u64, u64>(op, std::bit_and{});
  if (op.name == "or") return lanewise<u64, u64>(op, std::bit_or{});
  if (op.name == "xor") return lanewise<u64, u64>(op, std::bit_xor{});
  if (op.name == "not") return lanewise<u64>(op, std::bit_not{});
  if (op.name == "shl") return lanewise<u64, u32>(op, [](u64 a, u32 by) { return by < 64 ? a << by : 0; });
  if (op.name == "mul" && op.take("lo")) return lanewise<u64, u64>(op, std::multiplies{});
  if (op.name == "mad" && op.take("lo")) {
    return lanewise<u64, u64, u64>(op, [](u64 a, u64 b, u64 c) { return a * b + c; });
  }
  if (op.name == "bfi") {
    return lanewise<u64, u64, u8, u8>(op, [](u64 field, u64 into, u8 first, u8 length) {
      const u64 mask = low_bits(first + length) & ~low_bits(first);
      return (into & ~mask) | (field << first % 64U & mask);
    });
  }
  return {};
}

u32 permute_bytes(u32 low, u32 high, u32 selectors) {
  u32 result = 0;
  for (u32 place = 0; place < 4; ++place, selectors >>= 4U) {
    const auto byte = static_cast<u8>((u64{high} << 32U | low) >> 8 * (selectors & 7U));
    const bool wants_sign = (selectors & 8U) != 0;
    result |= (wants_sign ? byte / 128U * 255U : byte) << 8 * place;
  }
  return result;
}

u32 look_up_bits(u32 a, u32 b, u32 c, u32 table) {
  u32 result = 0;
  for (u32 row = 0; row < 8; ++row) {
    const auto matches = [&](u32 input, u32 bit) { return (row & bit) != 0 ? input : ~input; };
    if ((table >> row & 1U) != 0) result |= matches(a, 4) & matches(b, 2) & matches(c, 1);
  }
  return result;
}

/// Instructions that exist only for 32 bits.
action decode_word(operation& op) {
  if (op.name == "prmt") return lanewise<u32, u32, u32>(op, permute_bytes);
  if (op.name == "lop3") return lanewise<u32, u32, u32, u32>(op, look_up_bits);
  if (op.name != "shf" && op.name != "bmsk") return {};
  const auto limit = [wraps = op.take_any({"wrap", "clamp"}) == "wrap"](u32 count) {
    return wraps ? count % 32 : std::min(count, 32U);
  };
  if (op.name == "bmsk") {
    return lanewise<u32, u32>(op, [=](u32 first, u32 length) { return low_bits(limit(length)) << limit(first); });
  }
  return lanewise<u32, u32, u32>(op, [=, is_left = op.take_any({"l", "r"}) == "l"](u32 low, u32 high, u32 by) {
    return (u64{high} << 32U | low) >> (is_left ? 32 - limit(by) : limit(by));
  });
}

template <class T>
action decode_bit_counts(operation& op) {
  using bits = std::make_unsigned_t<T>;
  if (op.name == "popc") return lanewise<bits>(op, [](bits a) { return std::popcount(a); });
  if (op.name == "clz") return lanewise<bits>(op, [](bits a) { return std::countl_zero(a); });
  if (op.name == "bfind") {
    return lanewise<T>(op, [wants_shift = op.take("shiftamt")](T a) {
      const auto magnitude = static_cast<bits>(std::cmp_less(a, 0) ? ~a : a);
      if (magnitude == 0) return -1;
      return wants_shift ? std::countl_zero(magnitude) : static_cast<int>(std::bit_width(magnitude)) - 1;
    });
  }
  if (op.name != "brev") return {};
  return lanewise<bits>(op, [](u64 a) {
    u64 reversed = 0;
    for (std::size_t bit = 0; bit < 8 * sizeof(T); ++bit) reversed = reversed << 1U | (a >> bit & 1U);
    return reversed;
  });
}

template <class T>
action decode_typed(operation& op) {
  using wide = std::conditional_t<std::is_signed_v<T>, s64, u64>;
  using widest = std::conditional_t<std::is_signed_v<T>, s128, u128>;
  constexpr u32 width = 8 * sizeof(T);
  constexpr auto shift_right = [](wide a, u32 by) { return static_cast<wide>(widest{a} >> std::min(by, 64U)); };

  if (op.name == "min") return lanewise<T, T>(op, [](T a, T b) { return std::min(a, b); });
  if (op.name == "max") return lanewise<T, T>(op, [](T a, T b) { return std::max(a, b); });
  if (op.name == "abs") return lanewise<T>(op, [](T a) { return std::cmp_less(a, 0) ? -to_bits(a) : to_bits(a); });
  if (op.name == "shr") return lanewise<T, u32>(op, shift_right);
  if (op.name == "div" || op.name == "rem") {
    return lanewise<T, T>(op, [is_quotient = op.name == "div"](wide a, wide b) {
      if (b == 0) throw fault{fault_kind::trap, "an integer division by zero"};
      return is_quotient ? a / b : a % b;
    });
  }
  if (op.name == "mul" || op.name == "mad") {
    const auto product = [dropped = op.take_any({"hi", "wide"}) == "hi" ? width : 0](T a, T b) {
      return static_cast<u64>(widest{a} * b >> dropped);
    };
    if (op.name == "mul") return lanewise<T, T>(op, product);
    return lanewise<T, T, u64>(op, [=](T a, T b, u64 c) { return product(a, b) + c; });
  }
  if (op.name == "bfe") {
    return lanewise<T, u8, u8>(op, [=](T a, u8 first, u8 length) {
      const u32 unused = 64 - std::min<u32>(length, 64);
      return length == 0 ? 0 : shift_right(static_cast<wide>(to_bits(shift_right(a, first)) << unused), unused);
    });
  }
  return decode_bit_counts<T>(op);
}

}  // namespace

action decode_integer(operation& op) {
  const std::string_view type = op.take_type();
  if (type.starts_with("bf")) op.refuse();
  if (action made = decode_any_width(op)) return made;
  if (action made = decode_word(op)) return made;
  return with_type<u16, s16, u32, s32, u64, s64>(op, type, [&]<class T>(T) { return decode_typed<T>(op); });
}

}  // namespace gpu_simulator

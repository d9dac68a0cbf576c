#pragma once

#include <cstdint>

#include "gpu_simulator/ptx/warp.hpp"

namespace gpu_simulator {

/// What an instruction does, in those lanes of a warp that execute it.
using action = std::function<void(const warp&, lane_mask)>;

/// Where the lanes that execute an instruction go.
enum class flow : std::uint8_t {
  next,
  branch,
  exit,
  collective,     ///< It waits until all the lanes in `members` have reached it.
  warp_barrier,   ///< The same, but they may meet at different instructions.
  block_barrier,  ///< It runs, waits for the whole block, and then runs `on_release`.
};

/// An instruction that is ready to run.
struct instruction {
  action run{};
  flow then = flow::next;
  slot members{};
  action on_release{};
  std::size_t target = 0;
  std::optional<slot> guard{};
  bool is_guard_negated = false;
};

/// An instruction whose operands have their slots, and which is yet to be given its meaning.
class operation {
 public:
  struct operand {
    std::vector<slot> parts;
    std::int64_t offset;
  };

  explicit operation(std::string_view opcode) : opcode_(opcode) {
    for (std::size_t dot = 0; dot != std::string_view::npos; opcode.remove_prefix(dot + 1)) {
      dot = opcode.find('.');
      words_.push_back(opcode.substr(0, dot));
    }
    name = words_.front();
    words_.erase(words_.begin());
  }

  [[nodiscard]] bool has(std::string_view modifier) const { return std::ranges::contains(words_, modifier); }

  /// Whether it has a modifier. That then counts as understood.
  bool take(std::string_view modifier) { return !take_any({modifier}).empty(); }

  /// The first modifier that is one of `choices`, or nothing.
  std::string_view take_any(std::initializer_list<std::string_view> choices) {
    const auto found = std::ranges::find_first_of(words_, choices);
    if (found == words_.end()) return {};
    const std::string_view word = *found;
    words_.erase(found);
    return word;
  }

  std::string_view take_type() {
    return take_any({"pred", "b8", "u8", "s8", "b16", "u16", "s16", "b32", "u32", "s32", "b64", "u64", "s64", "f32",
                     "f64", "bf16", "bf16x2"});
  }

  [[nodiscard]] bool is_floating() const { return has("f32") || has("f64"); }
  [[nodiscard]] bool has_modifiers() const { return !words_.empty(); }
  [[noreturn]] void refuse() const { unsupported(text("the PTX instruction ", opcode_)); }

  /// The slot of an operand that is no vector.
  slot operator[](std::size_t index) const {
    if (index >= operands.size() || operands[index].parts.size() != 1) refuse();
    return operands[index].parts.front();
  }

  std::string_view name;
  std::vector<operand> operands;

 private:
  std::string_view opcode_;
  std::vector<std::string_view> words_;
};

// Each gives the meaning of one family of instructions, and nothing for any other.
action decode_memory(operation& op);
std::optional<instruction> decode_collective(operation& op);
action decode_move(operation& op);
action decode_float(operation& op);
action decode_integer(operation& op);

}  // namespace gpu_simulator

#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace gpu_simulator {

/// One operand: `a`, `!a`, the vector `{a, b}`, the pair `a|b`, the list `(a, b)`, or the address `[a+8]`.
struct operand_text {
  std::vector<std::string_view> names;
  std::int64_t offset = 0;
  bool is_negated = false;
};

/// A declaration, such as `.shared .align 4 .b8 sums[32]`.
struct variable {
  std::string_view space{};
  std::string_view name{};
  std::size_t alignment = 1;
  std::size_t bytes = 0;  ///< Zero for dynamic shared memory.
  std::vector<std::uint8_t> initial{};
  bool is_numbered = false;  ///< As in `.reg .b32 %r<9>`, which declares `%r0` to `%r8`.
};

/// One statement of a function's body.
struct statement {
  enum class form : std::uint8_t { instruction, label, declaration, open_scope, close_scope };
  form is = form::instruction;
  std::string_view name;  ///< A label, or an opcode with its modifiers.
  operand_text guard;
  std::vector<operand_text> operands;
  std::vector<variable> declared;
};

/// A kernel or a device function. Its body is parsed only if it is used.
struct function_text {
  bool is_kernel = false;
  std::vector<variable> results, parameters;
  unsigned max_threads = 1024;
  std::string_view body;
};

/// The PTX of one source file. It points into the text that it was parsed from.
struct module_text {
  int architecture = 0;  ///< Such as 90.
  std::map<std::string_view, function_text> functions;
  std::map<std::string_view, variable> variables;
};

module_text parse_module(std::string_view ptx);
std::vector<statement> parse_body(std::string_view body);

/// The bits of a literal, such as `-3`, `0x1FU` or `0f3F800000`.
std::uint64_t parse_literal(std::string_view literal);

}  // namespace gpu_simulator

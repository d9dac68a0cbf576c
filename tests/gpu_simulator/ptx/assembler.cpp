// Turns a kernel's statements into a program: it places variables, resolves names and inlines calls.
#include <deque>
#include <set>

#include "gpu_simulator/ptx/program.hpp"

namespace gpu_simulator {
namespace {

/// Makes room for a variable at the end of a space, and returns its offset.
std::size_t place(const variable& declared, std::size_t& end) {
  const std::size_t offset = (end + declared.alignment - 1) / declared.alignment * declared.alignment;
  end = offset + declared.bytes;
  return offset;
}

instruction decode(operation& op) {
  if (std::optional<instruction> made = decode_collective(op)) return *made;
  if (action made = decode_memory(op)) return {made};
  if (action made = decode_move(op)) return {made};
  return {op.is_floating() ? decode_float(op) : decode_integer(op)};
}

instruction trap(std::string_view why) {
  return {[why](const warp&, lane_mask) { throw fault{fault_kind::trap, text("a call of ", why)}; }};
}

class assembler {
 public:
  assembler(loaded_module& source, const function_text& kernel) : source_(source) {
    scope parameters;
    for (const variable& declared : kernel.parameters) {
      made.parameters.push_back({place(declared, made.parameter_bytes), declared.bytes});
      parameters[declared.name] = constant(window(state_space::param) + made.parameters.back().offset);
    }
    made.constants.emplace_back();
    dynamic_shared_ = {static_cast<std::uint32_t>(made.constants.size() - 1), true};
    add_function(kernel, parameters);
    made.code.push_back({.then = flow::exit});
    made.constants[dynamic_shared_.index].fill(place({.alignment = 16}, made.shared_bytes));
  }

  program made;

 private:
  using scope = std::map<std::string_view, slot>;
  /// The names and jumps of one copy of a function.
  struct frame {
    std::deque<scope> scopes;                     ///< The innermost first.
    std::set<std::string_view> register_stems{};  ///< A numbered register is made where it is first used.
    std::map<std::string_view, std::size_t> labels{};
    std::vector<std::pair<std::size_t, std::string_view>> jumps{};
  };
  static constexpr std::string_view return_label = "the end";

  slot new_register() { return {made.registers++, false}; }

  slot constant(std::uint64_t bits) {
    const auto [found, is_new] = constants_.try_emplace(bits, static_cast<std::uint32_t>(made.constants.size()));
    if (is_new) made.constants.emplace_back().fill(bits);
    return {found->second, true};
  }

  slot declare(const variable& declared) {
    if (declared.space.starts_with(".reg")) return new_register();
    if (declared.space == ".local") return constant(place(declared, made.local_bytes));
    if (declared.space == ".param") return constant(window(state_space::local) + place(declared, made.local_bytes));
    if (declared.space == ".shared") {
      if (declared.bytes == 0) return dynamic_shared_;
      const auto [found, is_new] = shared_.try_emplace(declared.name);
      return is_new ? found->second = constant(place(declared, made.shared_bytes)) : found->second;
    }
    const auto [found, is_new] = source_.addresses.try_emplace(declared.name);
    if (is_new) {
      allocation& memory = the<address_space>().allocate(memory_kind::module_variable, 0, declared.bytes);
      memory.store(0, declared.initial.data(), declared.initial.size());
      found->second = memory.base;
    }
    return constant(found->second);
  }

  slot resolve(std::string_view name, frame& function) {
    for (const scope& inner : function.scopes) {
      if (const auto found = inner.find(name); found != inner.end()) return found->second;
    }
    if (const auto* special = std::ranges::find(special_registers, name); special != special_registers.end()) {
      return {static_cast<std::uint32_t>(special - special_registers.begin()), false};
    }
    const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    if (function.register_stems.contains(stem) || name == "_") return function.scopes.back()[name] = new_register();
    const auto found = source_.text.variables.find(name);
    if (found != source_.text.variables.end()) return declare(found->second);
    return constant(name == "WARP_SZ" ? warp_size : parse_literal(name));
  }

  operation::operand resolve(const operand_text& written, frame& function) {
    operation::operand found{{}, written.offset};
    for (const std::string_view name : written.names) found.parts.push_back(resolve(name, function));
    if (!written.is_negated) return found;
    operation negation("not.pred");
    negation.operands = {{{new_register()}, 0}, found};
    made.code.push_back(decode(negation));
    return negation.operands.front();
  }

  void add_function(const function_text& function, const scope& parameters) {
    frame current{{parameters}};
    for (const statement& next : parse_body(function.body)) {
      if (next.is == statement::form::open_scope) current.scopes.emplace_front();
      if (next.is == statement::form::close_scope) current.scopes.pop_front();
      if (next.is == statement::form::label) current.labels[next.name] = made.code.size();
      if (next.is == statement::form::instruction) add_instruction(next, current);
      for (const variable& declared : next.declared) {
        if (declared.is_numbered) current.register_stems.insert(declared.name);
        if (!declared.is_numbered) current.scopes.front()[declared.name] = declare(declared);
      }
    }
    current.labels[return_label] = made.code.size();
    for (const auto& [from, label] : current.jumps) made.code[from].target = current.labels.at(label);
  }

  /// `call (results), function, (arguments)`, where either list may be absent.
  void add_call(const statement& call, frame& caller) {
    const bool has_results = call.operands.size() == 3;
    const std::string_view name = call.operands.at(has_results ? 1 : 0).names.at(0);
    if (!call.guard.names.empty()) unsupported(text("a predicated call of ", name));
    if (name == "__assertfail") return made.code.push_back(trap(name));
    const auto callee = source_.text.functions.find(name);
    if (callee == source_.text.functions.end()) {
      return made.code.push_back({[name](const warp&, lane_mask) { unsupported(text("a call of ", name)); }});
    }
    scope parameters;
    const auto bind = [&](const std::vector<variable>& formal, const operand_text& actual) {
      for (std::size_t i = 0; i < formal.size(); ++i) parameters[formal[i].name] = resolve(actual.names.at(i), caller);
    };
    bind(callee->second.results, call.operands.front());
    bind(callee->second.parameters, call.operands.back());
    add_function(callee->second, parameters);
  }

  void add_instruction(const statement& written, frame& function) {
    operation op(written.name);
    if (op.name == "call") return add_call(written, function);
    instruction next;
    if (op.name == "bra" || op.name == "ret") {
      op.take("uni");
      next.then = flow::branch;
      function.jumps.emplace_back(made.code.size(), op.name == "bra" ? written.operands.at(0).names[0] : return_label);
    } else if (op.name == "exit") {
      next.then = flow::exit;
    } else if (op.name == "trap") {
      next = trap("__trap");
    } else {
      for (const operand_text& operand : written.operands) op.operands.push_back(resolve(operand, function));
      next = decode(op);
    }
    if (op.has_modifiers()) op.refuse();
    if (!written.guard.names.empty()) next.guard = resolve(written.guard.names[0], function);
    next.is_guard_negated = written.guard.is_negated;
    made.has_block_barrier |= next.then == flow::block_barrier;
    made.code.push_back(std::move(next));
  }

  loaded_module& source_;
  std::map<std::uint64_t, std::uint32_t> constants_;
  scope shared_;
  slot dynamic_shared_;
};

}  // namespace

program assemble(loaded_module& source, const function_text& kernel) { return assembler(source, kernel).made; }

}  // namespace gpu_simulator

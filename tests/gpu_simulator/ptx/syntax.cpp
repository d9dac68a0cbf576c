#include "gpu_simulator/ptx/syntax.hpp"

#include "gpu_simulator/ptx/tokens.hpp"

namespace gpu_simulator {
namespace {

/// The size of a type such as `.f32`, or zero for any other directive.
std::size_t type_bytes(std::string_view word) {
  const bool is_type = word.size() > 2 && std::isdigit(word[2]) != 0 && word[1] != 'v';
  return is_type ? std::stoul(std::string(word.substr(2))) / 8 : 0;
}

variable parse_variable(token_reader& tokens) {
  variable found;
  found.space = tokens.take();
  std::size_t element = 1;
  bool is_pointer = false;  // then the alignment is that of its target
  while (tokens.peek().starts_with('.')) {
    const std::string_view word = tokens.take();
    is_pointer |= word.starts_with(".ptr");
    if (word.ends_with(".align")) {
      const std::size_t alignment = parse_literal(tokens.take());
      if (!is_pointer) found.alignment = alignment;
    }
    element = std::max(element, type_bytes(word));
  }
  found.alignment = std::max(found.alignment, element);
  found.name = tokens.take();
  found.bytes = element;
  if (tokens.take_if("[")) {
    found.bytes *= tokens.peek() == "]" ? 0 : parse_literal(tokens.take());
    tokens.expect("]");
  }
  if (!tokens.take_if("=")) return found;
  while (tokens.peek() != ";") {
    const std::string_view word = tokens.take();
    if (word == "{" || word == "," || word == "}") continue;
    const std::uint64_t bits = parse_literal(word);
    for (std::size_t i = 0; i < element; ++i) found.initial.push_back(static_cast<std::uint8_t>(bits >> (8 * i)));
  }
  return found;
}

std::vector<variable> parse_parameters(token_reader& tokens) {
  std::vector<variable> parameters;
  if (!tokens.take_if("(")) return parameters;
  while (!tokens.take_if(")")) {
    parameters.push_back(parse_variable(tokens));
    tokens.take_if(",");
  }
  return parameters;
}

void parse_function(token_reader& tokens, module_text& into) {
  function_text found;
  found.is_kernel = tokens.take() == ".entry";
  found.results = parse_parameters(tokens);
  const std::string_view name = tokens.take();
  found.parameters = parse_parameters(tokens);
  while (tokens.peek() != "{") {
    const std::string_view word = tokens.take();
    if (word == ";") return;  // only a prototype
    if (word != ".maxntid") continue;
    found.max_threads = 1;
    do {
      found.max_threads *= static_cast<unsigned>(parse_literal(tokens.take()));
    } while (tokens.take_if(","));
  }
  found.body = tokens.take_braces();
  into.functions[name] = found;
}

operand_text parse_operand(token_reader& tokens) {
  operand_text found;
  found.is_negated = tokens.take_if("!");
  if (tokens.take_if("{") || tokens.take_if("(")) {
    while (!tokens.take_if("}") && !tokens.take_if(")")) {
      found.names.push_back(tokens.take());
      tokens.take_if(",");
    }
    return found;
  }
  const bool is_address = tokens.take_if("[");
  do {
    found.names.push_back(tokens.take());
  } while (tokens.take_if("|"));
  if (tokens.take_if("+")) found.offset = static_cast<std::int64_t>(parse_literal(tokens.take()));
  if (is_address) tokens.expect("]");
  return found;
}

statement parse_declaration(token_reader& tokens) {
  statement found;
  found.is = statement::form::declaration;
  if (tokens.peek() != ".pragma") found.declared.push_back(parse_variable(tokens));
  while (tokens.take_if(",")) {
    found.declared.push_back(found.declared.front());
    found.declared.back().name = tokens.take();
  }
  if (tokens.peek() == "<") found.declared.back().is_numbered = true;
  while (!tokens.take_if(";")) tokens.take();
  return found;
}

statement parse_statement(token_reader& tokens) {
  if (tokens.peek().starts_with('.')) return parse_declaration(tokens);
  statement found;
  if (tokens.take_if("@")) found.guard = parse_operand(tokens);
  found.name = tokens.take();
  if (found.name == "{") {
    found.is = statement::form::open_scope;
  } else if (found.name == "}") {
    found.is = statement::form::close_scope;
  } else if (found.name.ends_with(':')) {
    found.is = statement::form::label;
    found.name.remove_suffix(1);
  } else if (!tokens.take_if(";")) {
    do {
      found.operands.push_back(parse_operand(tokens));
    } while (tokens.take_if(","));
    tokens.expect(";");
  }
  return found;
}

}  // namespace

module_text parse_module(std::string_view ptx) {
  module_text found;
  for (token_reader tokens(ptx); !tokens.peek().empty();) {
    const std::string_view word = tokens.peek();
    if (word == ".entry" || word == ".func") {
      parse_function(tokens, found);
    } else if (word == ".global" || word == ".const" || word == ".shared") {
      const variable declared = parse_variable(tokens);
      found.variables[declared.name] = declared;
    } else if (tokens.take().starts_with("sm_")) {
      found.architecture = std::stoi(std::string(word.substr(3)));
    }
  }
  return found;
}

std::vector<statement> parse_body(std::string_view body) {
  std::vector<statement> statements;
  for (token_reader tokens(body); !tokens.peek().empty();) {
    if (!tokens.take_if(";")) statements.push_back(parse_statement(tokens));
  }
  return statements;
}

std::uint64_t parse_literal(std::string_view literal) {
  if (literal.find_first_of("-0123456789") != 0 || literal.contains('.')) {
    unsupported(text("the PTX operand ", literal));
  }
  const bool is_float = literal.size() > 2 && literal[0] == '0' && std::string_view("fFdD").find(literal[1]) < 4;
  return std::stoull(std::string(literal.substr(is_float ? 2 : 0)), nullptr, is_float ? 16 : 0);
}

}  // namespace gpu_simulator

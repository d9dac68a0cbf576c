#pragma once

#include <cxxabi.h>

#include <cctype>
#include <cstdlib>
#include <string>

namespace gpu_simulator {

/// A kernel's C++ name, without its parameters, or nothing but the symbol if that is not mangled.
inline std::string demangle(const std::string& symbol) {
  char* const demangled = abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr);
  std::string name = demangled ? demangled : symbol;
  std::free(demangled);
  if (name.starts_with("void ")) name.erase(0, 5);
  for (int depth = 0; name.ends_with(')') || depth > 0;) {
    const char last = name.back();
    name.pop_back();
    depth += (last == ')' ? 1 : 0) - (last == '(' ? 1 : 0);
    if (depth == 0) break;
  }
  return name;
}

/// The same without namespaces and `<float>`, which are most of its length.
inline std::string shorten(const std::string& name) {
  std::string kept;
  const auto drop = [&](std::string_view ending) {
    const bool has_it = kept.ends_with(ending);
    if (has_it) kept.resize(kept.size() - ending.size());
    return has_it;
  };
  for (const char letter : name) {
    if (letter == '>') drop(" ");
    kept += letter;
    if (drop("<float>") || drop("(anonymous namespace)::") || kept.ends_with(">::") || !drop("::")) continue;
    while (!kept.empty() && (std::isalnum(kept.back()) != 0 || kept.back() == '_')) kept.pop_back();
  }
  return kept;
}

}  // namespace gpu_simulator

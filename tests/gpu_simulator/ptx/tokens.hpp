#pragma once

#include <cctype>
#include <string_view>

#include "gpu_simulator/state.hpp"

namespace gpu_simulator {

/// Reads PTX as words and single marks, without its comments. A label keeps its colon, and a number its sign.
class token_reader {
 public:
  explicit token_reader(std::string_view ptx) : rest_(ptx) { take(); }

  /// The next token; empty at the end.
  [[nodiscard]] std::string_view peek() const { return next_; }

  std::string_view take() {
    const std::string_view taken = next_;
    skip_space();
    std::size_t length = 0;
    while (length < rest_.size() && is_in_word(rest_[length])) ++length;
    next_ = rest_.substr(0, std::max<std::size_t>(length, 1));
    rest_.remove_prefix(next_.size());
    return taken;
  }

  bool take_if(std::string_view token) { return next_ == token && !take().empty(); }

  void expect(std::string_view token) {
    if (!take_if(token)) unsupported(text("the PTX near \"", next_, rest_.substr(0, 80), '"'));
  }

  /// Takes everything up to the brace that closes the next token, and returns what lies between them.
  std::string_view take_braces() {
    std::size_t end = 0;
    for (int depth = 1; depth > 0; ++end) depth += (rest_.at(end) == '{' ? 1 : 0) - (rest_[end] == '}' ? 1 : 0);
    const std::string_view inside = rest_.substr(0, end - 1);
    rest_.remove_prefix(end);
    take();
    return inside;
  }

 private:
  static bool is_in_word(char letter) {
    return std::isalnum(letter) != 0 || std::string_view("_$%.:-").contains(letter);
  }

  void skip_space() {
    while (true) {
      rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\r\n")));
      if (!rest_.starts_with("//") && !rest_.starts_with(".loc\t") && !rest_.starts_with(".loc ")) return;
      rest_.remove_prefix(std::min(rest_.size(), rest_.find('\n')));
    }
  }

  std::string_view rest_;
  std::string_view next_;
};

}  // namespace gpu_simulator

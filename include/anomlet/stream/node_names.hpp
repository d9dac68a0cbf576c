#pragma once

#include <anomlet/stream/event.hpp>
#include <charconv>
#include <string>
#include <unordered_map>
#include <vector>

namespace anomlet::stream {

/// Numbers nodes in the order that their names first appear.
class node_names {
 public:
  node_t operator()(std::string_view name) {
    // Most files number their nodes, and a table is far quicker than a hash.
    std::size_t whole = 0;
    const char* const end = name.data() + name.size();
    if (name.empty() || name.size() > 6 || name.front() == '0' || std::from_chars(name.data(), end, whole).ptr != end)
      return look_up(name);
    if (whole >= by_number_.size()) by_number_.resize(whole + 1, -1);
    if (by_number_[whole] < 0) by_number_[whole] = look_up(name);
    return by_number_[whole];
  }

  [[nodiscard]] index_t size() const { return std::ssize(numbers_); }

  [[nodiscard]] std::vector<std::string> in_order() const {
    std::vector<std::string> names(numbers_.size());
    for (const auto& [name, number] : numbers_) names[static_cast<std::size_t>(number)] = name;
    return names;
  }

 private:
  node_t look_up(std::string_view name) {
    if (const auto found = numbers_.find(name); found != numbers_.end()) return found->second;
    return numbers_.emplace(name, static_cast<node_t>(numbers_.size())).first->second;
  }

  struct hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  std::unordered_map<std::string, node_t, hash, std::equal_to<>> numbers_;
  std::vector<node_t> by_number_;
};

}  // namespace anomlet::stream

#pragma once

#include <anomlet/stream/event.hpp>
#include <string>
#include <unordered_map>
#include <vector>

namespace anomlet::stream {

/// Numbers nodes in the order that their names first appear.
class node_names {
 public:
  node_t operator()(std::string_view name) {
    if (const auto found = numbers_.find(name); found != numbers_.end()) return found->second;
    return numbers_.emplace(name, static_cast<node_t>(numbers_.size())).first->second;
  }

  [[nodiscard]] index_t size() const { return std::ssize(numbers_); }

  [[nodiscard]] std::vector<std::string> in_order() const {
    std::vector<std::string> names(numbers_.size());
    for (const auto& [name, number] : numbers_) names[static_cast<std::size_t>(number)] = name;
    return names;
  }

 private:
  struct hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  std::unordered_map<std::string, node_t, hash, std::equal_to<>> numbers_;
};

}  // namespace anomlet::stream

#pragma once

#include <anomlet/io/text.hpp>
#include <array>

/// What a file's name says about its video.
namespace anomlet::data {

inline bool has_known_extension(std::string_view file) {
  constexpr std::array extensions{".npy", ".txt", ".csv", ".mp4", ".avi", ".mkv", ".mov"};
  return file.size() > 4 && std::ranges::count(extensions, io::lower(file.substr(file.size() - 4))) > 0;
}

/// The name without its folders (of any system), its extensions and `_i3d`. Other dots belong to the name.
inline std::string stem_of(std::string_view file) {
  std::string_view name = file.substr(file.find_last_of("/\\") + 1);
  while (has_known_extension(name) || (name.size() > 4 && name.ends_with("_i3d"))) name.remove_suffix(4);
  return std::string(name);
}

/// The class of anomaly that a name gives: `Arson` for `Arson011_x264`, and the first after XD-Violence's `_label_`.
inline std::string category_in(std::string_view name) {
  if (const std::size_t mark = name.rfind("_label_"); mark != std::string_view::npos) {
    name.remove_prefix(mark + 7);
    return std::string(name.substr(0, name.find('-')));
  }
  return name.ends_with("_x264") ? std::string(io::trim(name.substr(0, name.find_first_of("0123456789")), "_")) : "";
}

/// A name that ends in `_7` or `__7`, taken apart. Whether the number is a crop depends on the files beside it.
struct numbered_name {
  std::string base;
  int underscores = 0;  // 0 if the name has no such ending
  int number = 0;       // 10 stands for any number of several digits
};

inline numbered_name split_number(const std::string& stem) {
  const std::size_t last = stem.find_last_not_of("0123456789");
  if (last == std::string::npos || last == 0 || last + 1 == stem.size() || stem[last] != '_') return {stem};
  const int underscores = stem[last - 1] == '_' ? 2 : 1;
  return {stem_of(stem.substr(0, last + 1 - static_cast<std::size_t>(underscores))), underscores,
          last + 2 == stem.size() ? stem.back() - '0' : 10};
}

namespace detail {

/// The last word of `text`, in small letters. A capital beside a small letter starts a word.
inline std::string last_word(std::string_view text) {
  text = io::trim(text, "_- ");
  const auto letter = [&](std::size_t back) { return static_cast<unsigned char>(text[text.size() - back]); };
  std::size_t length = 0;
  while (length < std::min<std::size_t>(text.size(), 8) && std::isalpha(letter(length + 1)) != 0) {
    ++length;
    const bool small_after = length > 1 && std::islower(letter(length - 1)) != 0;
    const bool small_before = length < text.size() && std::islower(letter(length + 1)) != 0;
    if (std::isupper(letter(length)) != 0 && (small_after || small_before)) break;
  }
  return io::lower(text.substr(text.size() - length));
}

}  // namespace detail

/// XD-Violence marks normal videos `_label_A`; other sets put the word "normal" in their names.
inline bool named_normal(std::string_view name) {
  if (const std::size_t mark = name.rfind("_label_"); mark != std::string_view::npos) {
    return name.substr(mark + 7).starts_with('A');
  }
  const std::string small = io::lower(name);
  for (std::size_t at = small.find("normal"); at != std::string::npos; at = small.find("normal", at + 1)) {
    const std::string before = detail::last_word(name.substr(0, at));
    const bool joined = at > 0 && std::isalpha(static_cast<unsigned char>(name[at - 1])) != 0;
    const bool within_word = joined && (name[at] == 'n' || std::isupper(static_cast<unsigned char>(name[at - 1])) != 0);
    const bool negated = before == "non" || before == "not" || (joined && (before == "ab" || before == "un")) ||
                         (within_word && before.ends_with("ab")) || (before == "a" && joined && name[at] == 'n');
    if (!negated && small.compare(at, 7, "normali") != 0) return true;
  }
  return false;
}

/// Whether a label means abnormal: 0 or 1, a word for normal, or the name of any anomaly class.
inline std::optional<bool> parse_label(std::string_view label) {
  if (const auto number = io::parse_number(label)) {
    return *number == 0 || *number == 1 ? std::optional(*number == 1) : std::nullopt;
  }
  const std::string word = io::lower(label);
  const auto is_one_of = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::count(words, word) > 0;
  };
  if (word.empty() || std::isalpha(static_cast<unsigned char>(word[0])) == 0 ||
      is_one_of({"n/a", "na", "null", "none", "unknown"})) {
    return std::nullopt;
  }
  return !(named_normal(label) || is_one_of({"a", "a-0-0", "false", "no", "negative", "benign"}));
}

}  // namespace anomlet::data

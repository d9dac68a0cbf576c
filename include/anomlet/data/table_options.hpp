#pragma once

#include <anomlet/data/vocabulary.hpp>
#include <anomlet/io/number.hpp>
#include <functional>
#include <map>
#include <memory>
#include <set>

namespace anomlet::data {

/// What a user can say about a table, where its own text does not settle it.
struct table_options {
  /// The name of a column, by its role. For the label, "none" says that there is no such column.
  std::map<role, std::string> columns{};
  /// The same, for names that count only where the table has them.
  std::map<role, std::string> columns_if_present{};
  /// The labels that mean normal. Every other label then means abnormal.
  std::vector<std::string> normal_labels{};
  std::optional<io::decimal_mark> decimal{};
  std::string encoding{};  // see `io::text_buffer`
  /// Told each choice that a reader makes: the file, and a sentence.
  std::function<void(std::string_view source, const std::string& text)> on_note{};

  /// The same options for a set of files that are alike: only the first few notes are passed on, and none twice.
  [[nodiscard]] table_options for_many_files() const {
    table_options quieter = *this;
    if (!on_note) return quieter;
    quieter.on_note = [tell = on_note, said = std::make_shared<std::set<std::string>>()](std::string_view source,
                                                                                         const std::string& text) {
      if (said->size() < 6 && said->insert(text).second) tell(source, text);
    };
    return quieter;
  }

  void note(std::string_view source, const auto&... parts) const {
    if (on_note) on_note(source, message(parts...));
  }
};

}  // namespace anomlet::data

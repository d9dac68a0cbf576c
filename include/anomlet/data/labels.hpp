#pragma once

#include <anomlet/data/detail/column_names.hpp>
#include <anomlet/data/detail/label_spelling.hpp>
#include <anomlet/data/table_options.hpp>
#include <unordered_map>

namespace anomlet::data {

/// Returns whether a label means abnormal, judged by itself.
///
/// It knows 0 and 1, true and false, and words such as `benign`, `NonViolence` and `fraud`. For any other label the
/// result is empty; `label_set` can judge those by the rest of their column.
inline std::optional<bool> means_abnormal(std::string_view label) {
  if (label.size() > 64) return std::nullopt;
  const std::string word = detail::canonical_label(label);
  if (const std::optional<bool> truth = detail::truth_in(word)) return truth;
  if (word == "-") return false;
  const std::vector<std::string> words = words_in(label);
  if (detail::negates(words, vocabulary::abnormal) || detail::negates(words, vocabulary::incidents)) return false;
  if (detail::negates(words, vocabulary::normal) || io::is_listed(io::join(words, ""), vocabulary::abnormal))
    return true;
  const bool is_normal = io::is_listed(word, vocabulary::normal) || io::is_listed(word, vocabulary::ordinary) ||
                         detail::has_word_of(words, vocabulary::plainly_normal);
  return is_normal && !detail::has_word_of(words, " ab ") ? std::optional(false) : std::nullopt;
}

/// Decides which labels of one column mean normal and which mean abnormal.
///
/// A word such as `Arson` has a meaning only beside the column's other labels. So first `add` every label, then call
/// `resolve`, and then ask about each.
///
/// \code
/// data::label_set labels;
/// labels.add("Normal", {"labels.csv", 1});
/// const std::size_t arson = labels.add("Arson", {"labels.csv", 2});
/// labels.resolve("labels.csv", {}, {});
/// const bool abnormal = labels.is_abnormal(arson);  // true
/// \endcode
class label_set {
 public:
  static constexpr std::size_t max_labels = 1000;  ///< The most different labels that a column may have.

  /// What is known of the column, besides its labels.
  struct context {
    std::string column{};           ///< The column's name. Under one such as `is_normal`, 1 means normal.
    bool names_events = false;      ///< Whether every row is an anomaly, so that no label need mean normal.
    bool from_xd_violence = false;  ///< Whether the videos are named as in XD-Violence, where `A` means normal.
  };

  /// Counts one occurrence of a label, and returns the number that identifies it in this set.
  ///
  /// \param written The label as the file has it. Spellings that differ only in case or padding get the same number.
  /// \param place Its file and line, for error messages.
  /// \throws error if the set would have more than `max_labels` labels.
  std::size_t add(std::string_view written, io::text_place place) {
    // Most files have a few labels, and comparing with them is quicker than a hash.
    const auto recent = std::ranges::find_if(recent_, [written](const auto& each) { return each.first == written; });
    const std::size_t number = recent != recent_.end() ? recent->second : look_up(written, place);
    ++labels_[number].count;
    return number;
  }

  /// Decides the class of each label that was added, and reports the classes through `options.on_note`.
  ///
  /// \param source The file's name, for that note.
  /// \param options Its `normal_labels`, if any, take the place of the built-in words.
  /// \param known What else is known about the column.
  /// \throws error if an unknown word could mean either class.
  void resolve(std::string_view source, const table_options& options, const context& known) {
    for (label& each : labels_) {
      if (each.word == "none" && known.names_events) {
        each.abnormal = false;  // no event
      } else if (io::is_missing(each.word)) {
        each.problem = each.word.empty()
                           ? "is empty"
                           : "does not say which class this is; if it is normal, name it with --normal-label";
      }
    }
    applies(options.normal_labels) ? settle_as_given(options.normal_labels) : settle_by_vocabulary(known);
    std::vector<std::string> parts;
    for (const label& each : labels_) {
      if (each.abnormal)
        parts.push_back(
            message(io::excerpt(each.written), " = ", *each.abnormal ? "abnormal" : "normal", " (", each.count, ')'));
    }
    if (!parts.empty()) options.note(source, "labels: ", io::join(parts));
  }

  /// Returns whether a label is abnormal, after `resolve`. The result is empty for a label of neither class.
  [[nodiscard]] std::optional<bool> abnormal(std::size_t number) const { return labels_[number].abnormal; }
  /// Returns a message that says why a label is of neither class, and where it first occurs.
  [[nodiscard]] std::string problem(std::size_t number) const {
    const label& unclear = labels_[number];
    return message(unclear.place, ": the label ", unclear.written.empty() ? "" : io::excerpt(unclear.written) + ' ',
                   unclear.problem);
  }
  /// Like `abnormal`, but throws `error` for a label of neither class.
  [[nodiscard]] bool is_abnormal(std::size_t number) const {
    if (!abnormal(number)) fail(problem(number));
    return *abnormal(number);
  }

 private:
  struct label {
    std::string word;  // as `canonical_label` gives it
    std::string written;
    std::string place;
    index_t count = 0;
    std::optional<bool> abnormal{};
    std::string problem{};
  };

  std::size_t look_up(std::string_view written, io::text_place place) {
    std::string word = detail::canonical_label(written);
    const auto [found, is_new] = numbers_.try_emplace(word, labels_.size());
    if (is_new) {
      require(labels_.size() < max_labels, place, ": its label column has more than ", max_labels, " different values");
      labels_.push_back({std::move(word), std::string(written), message(place)});
    }
    if (recent_.size() == 6) recent_.pop_back();
    recent_.emplace_back(written, found->second);
    return found->second;
  }

  /// Whether the user's normal labels are meant for this column. One option serves several files, and a word such as
  /// `N` says nothing about a file whose labels are 0 and 1.
  [[nodiscard]] bool applies(const std::vector<std::string>& normal_labels) const {
    const auto is_word = [](const std::string& given) {
      return !io::is_number(given) && !detail::truth_in(detail::canonical_label(given)) && given != "none";
    };
    const bool has_words =
        count_where([](const label& each) { return each.problem.empty() && !detail::truth_in(each.word); }) > 0;
    return !normal_labels.empty() && (has_words || !std::ranges::all_of(normal_labels, is_word));
  }

  void settle_as_given(const std::vector<std::string>& normal_labels) {
    for (label& each : labels_) {
      const bool given = std::ranges::contains(normal_labels, each.word, detail::canonical_label);
      const bool says_normal = !detail::truth_in(each.word) && means_abnormal(each.written) == false;
      if (!each.abnormal && (given || each.problem.empty())) each.abnormal = !given && !says_normal;
    }
  }

  /// The number of rows whose label satisfies a predicate.
  [[nodiscard]] index_t count_where(const std::predicate<const label&> auto& predicate) const {
    index_t count = 0;
    for (const label& each : labels_) count += predicate(each) ? each.count : 0;
    return count;
  }

  /// Whether the labels are these two letters and no others.
  [[nodiscard]] bool are_just(std::string_view no, std::string_view yes) const {
    return numbers_.contains(std::string(no)) && numbers_.contains(std::string(yes)) &&
           count_where(
               [&](const label& each) { return each.problem.empty() && each.word != no && each.word != yes; }) == 0;
  }

  void settle_by_vocabulary(const context& known) {
    const bool truth_is_abnormal = !detail::true_means_normal(known.column);
    const bool initials = are_just("n", "y") || are_just("f", "t");
    const bool xd_codes =
        count_where([](const label& each) { return !detail::is_xd_code(each.word); }) == 0 &&
        (known.from_xd_violence || count_where([](const label& each) { return each.word.size() > 1; }) > 0);
    for (label& each : labels_) {
      if (!each.problem.empty() || each.abnormal) continue;
      const std::optional<bool> truth = initials ? each.word == "y" || each.word == "t" : detail::truth_in(each.word);
      each.abnormal = truth ? *truth == truth_is_abnormal : means_abnormal(each.written);
      if (xd_codes) each.abnormal = !each.word.starts_with('a');
      if (!each.abnormal && io::is_number(each.word))
        each.problem = "is not 0 or 1; if other numbers are classes, name the normal one with --normal-label";
    }
    settle_unknown_words(known);
  }

  /// Beside a word for normal, any other word is a class of anomaly, such as `Arson`, unless there is cause for doubt.
  void settle_unknown_words(const context& known) {
    const auto is_unknown = [](const label& each) { return !each.abnormal && each.problem.empty(); };
    const index_t normal = count_where([](const label& each) { return each.abnormal == false; });
    const index_t abnormal = count_where([](const label& each) { return each.abnormal == true; });
    const index_t unknown = count_where(is_unknown);
    const bool are_truths = 2 * count_where([](const label& each) { return detail::truth_in(each.word).has_value(); }) >
                            normal + abnormal + unknown;
    for (label& each : labels_) {
      if (!is_unknown(each)) continue;
      const std::vector<std::string> words = words_in(each.written);
      const bool is_incident =
          detail::has_word_of(words, vocabulary::incidents) || detail::has_word_of(words, vocabulary::abnormal);
      const bool misspelt = each.word.contains("normal") || detail::is_one_slip_from(each.word, "normal") ||
                            detail::is_one_slip_from(each.word, "benign");
      const bool doubtful = misspelt || detail::has_word_of(words, vocabulary::negations) ||
                            (each.word.size() == 1 && (!known.names_events || labels_.size() > 1)) ||
                            (normal == 0 && !known.names_events);
      if (words.empty() || (!is_incident && normal > 0 && (abnormal > unknown || (are_truths && words.size() > 1)))) {
        each.problem =
            "is neither of the two classes that the other rows have; if it is abnormal, name the normal "
            "label with --normal-label";
      } else if (doubtful && !is_incident) {
        fail(each.place, ": the label ", io::excerpt(each.written), " could mean normal or abnormal; of ", listed(),
             ", name those that are normal with --normal-label");
      } else {
        each.abnormal = true;
      }
    }
  }

  [[nodiscard]] std::string listed() const {
    std::vector<std::string> parts;
    for (const label& each : labels_) {
      if (parts.size() < 8) parts.push_back(message(io::excerpt(each.written), " (", each.count, ')'));
    }
    return io::join(parts) + (labels_.size() > parts.size() ? " and more" : "");
  }

  std::vector<label> labels_;
  std::unordered_map<std::string, std::size_t> numbers_;
  std::vector<std::pair<std::string, std::size_t>> recent_;  // the latest spellings and their numbers
};

}  // namespace anomlet::data

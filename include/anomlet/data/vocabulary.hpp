#pragma once

#include <anomlet/io/unicode.hpp>
#include <array>
#include <optional>

// The words that users' files have for columns and classes. Every reader goes by these lists and no others.
namespace anomlet::data {

/// The case-folded words of a name. They end at punctuation, where letters meet digits, and as in `camelCase`.
inline std::vector<std::string> words_in(std::string_view name) {
  const auto is_capital = [&](std::size_t i) { return name[i] >= 'A' && name[i] <= 'Z'; };
  const auto is_small = [&](std::size_t i) {
    return i < name.size() && ((name[i] >= 'a' && name[i] <= 'z') || (name[i] & 0x80) != 0);
  };
  const auto in_word = [&](std::size_t i) { return is_capital(i) || is_small(i) || io::is_digit(name[i]); };
  const auto starts_word = [&](std::size_t i) {
    return io::is_digit(name[i]) != io::is_digit(name[i - 1]) ||
           (is_capital(i) && (is_small(i - 1) || is_small(i + 1)));
  };
  std::vector<std::string> words;
  for (std::size_t start = 0, end = 1; start < name.size(); start = end++) {
    if (!in_word(start)) continue;
    while (end < name.size() && in_word(end) && !starts_word(end)) ++end;
    words.push_back(io::casefold(name.substr(start, end - start)));
  }
  return words;
}

/// A name without its case or punctuation: `Video-ID` and `video_id` are both `videoid`.
inline std::string plain_name(std::string_view name) { return io::join(words_in(name), ""); }

namespace vocabulary {

inline constexpr std::string_view normal =
    " normal normals benign negative ok okay good legit legitimate genuine clean nominal healthy inlier ham ";
/// More labels for normal, which mean nothing of the kind in a column's name.
inline constexpr std::string_view ordinary =
    " background baseline calm harmless ordinary peaceful regular safe typical usual valid ";
/// For an anomaly of any kind.
inline constexpr std::string_view abnormal =
    " abnormal anomaly anomalies anomalous anormal attack attacks fraud fraudulent malicious malware outlier spam "
    "laundering suspicious illicit intrusion violence violent fault faulty failure defect defective bad positive ";
/// Kinds of anomaly, as video data sets name them.
inline constexpr std::string_view incidents =
    " abuse accident accidents arrest arson assault burglary collision crash crime explosion fall fight fighting "
    "fights "
    "fire incident riot robbery shooting shoplifting smoke stealing theft vandalism ";
inline constexpr std::string_view negations = " non not no un ";
/// Words that make a column's name that of a label, or of something that is derived from one.
inline constexpr std::string_view labelling = " label labels labeled labelled class truth gt flag flagged ";
/// Words that end the name of an identifier.
inline constexpr std::string_view identifying =
    " id ids uid uuid guid key no nr number index idx seq sequence ref reference code hash zip postcode ip ";

}  // namespace vocabulary

/// What a column holds.
enum class role : std::uint8_t {
  path,
  video,
  scene,
  split,
  label,
  category,
  score,
  frame,
  snippet,
  row,
  source,
  target,
  time,
  day,
  frame_count,
  fps,
  start,
  end,
  duration,
  feature,
};

struct role_names {
  std::string_view name;
  std::string_view spellings;       // as `plain_name` gives them
  std::string_view last_resorts{};  // spellings that count only where no column has one of the others
};

inline const role_names& names_of(role which) {
  static constexpr std::array<role_names, 20> all{{
      {"path", " path paths file files filename filepath featurefile featurepath npy ", " feature features "},
      {"video", " video videos videoid videoname videofile videopath vid clip clipid clipname movie recording ",
       " name path file filename filepath sequence seq "},
      {"scene", " scene sceneid camera cameraid cam "},
      {"split", " split subset fold partition set "},
      {"label", " label labels statelabel gt groundtruth truth ytrue ", " y class target "},
      {"category", " class category classname anomalyclass anomalytype eventtype ", " type event "},
      {"score", " score scores anomalyscore anomalyscores yscore ",
       " prediction predictions pred ypred prob proba probability yprob yproba predscore confidence logit logits "},
      {"frame", " frame frameid frameidx frameindex frameno framenr framenum framenumber startframe framestart "},
      {"snippet",
       " snippet snippetid snippetidx snippetindex snippetno snippetnr snippetnum snippetnumber segmentno segmentnr "
       "segmentnum segmentnumber segment segmentid segmentidx segmentindex clipidx clipindex ",
       " step timestep position order start window windowid windowidx chunk chunkid chunkidx seg clip clipid "},
      {"row", " row index idx id unnamed0 "},
      {"source", " source src u from sender user userid sourceid srcid fromnodeid sourcenode srcip sourceip ",
       " account accountid customer customerid payer senderid fromaccount nameorig origin srcnode srcaddr fromid "
       "sourceaccount "},
      {"target",
       " target dst i to destination dest receiver recipient item itemid targetid dstid tonodeid destinationid "
       "targetnode dstip destinationip ",
       " merchant merchantid payee receiverid toaccount namedest dstnode dstaddr toid destinationaccount targetaccount "
       "v "},
      {"time", " time ts t timestamp datetime unixts unixtime ", " seconds sec timesec times eventtime createdat "},
      {"date", " date ", " day "},
      {"frame count", " frames framecount numframes nframes totalframes ", " length "},
      {"frame rate", " fps framerate "},
      {"start", " start begin from onset first s "},
      {"end", " end stop to finish offset last e "},
      {"duration", " duration dur len length "},
      {"feature", " feature features rating weight "},
  }};
  return all.at(static_cast<std::size_t>(which));
}

/// Whether the words have a negation, or start with one, just before one from a list: `no_anomaly`, `nonviolence`.
inline bool negates(const std::vector<std::string>& words, std::string_view list) {
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (i > 0 && io::is_listed(words[i - 1], vocabulary::negations) && io::is_listed(words[i], list)) return true;
    for (const std::string_view negation : {"non", "not", "no", "un"}) {
      if (words[i].starts_with(negation) && io::is_listed(words[i].substr(negation.size()), list)) return true;
    }
  }
  return false;
}

inline bool has_word_of(const std::vector<std::string>& words, std::string_view list) {
  return std::ranges::any_of(words, [list](const std::string& word) { return io::is_listed(word, list); });
}

/// Whether a column's name says that it is true for an anomaly (`is_attack`, `edge_label`) or for what is normal
/// (`is_normal`, `not_fraud`). It is empty if the name says neither.
inline std::optional<bool> true_means_abnormal(std::string_view column) {
  std::vector<std::string> words = words_in(column);
  if (words.size() == 1 && words[0].starts_with("is")) words.push_back(words[0].substr(2));
  if (negates(words, vocabulary::abnormal)) return false;
  if (has_word_of(words, vocabulary::abnormal) || negates(words, vocabulary::normal)) return true;
  if (has_word_of(words, vocabulary::normal)) return false;
  if (has_word_of(words, " label labels truth gt ")) return true;
  return std::nullopt;
}

/// For a column that is known to be the label: whether 1, true and yes mean normal in it.
inline bool true_means_normal(std::string_view column) {
  const std::optional<bool> abnormal = true_means_abnormal(column);
  const std::vector<std::string> words = words_in(column);
  return abnormal == false ||
         (!abnormal && has_word_of(words, vocabulary::ordinary) && !negates(words, vocabulary::ordinary));
}

/// Whether a column's name is that of a label, or of something that could give one away, such as `fraud_type`.
inline bool is_label_like(std::string_view column) {
  return true_means_abnormal(column).has_value() || has_word_of(words_in(column), vocabulary::labelling);
}

/// Whether a column's name is that of an identifier or a row number, such as `transaction_id`.
inline bool is_id_like(std::string_view column) {
  const std::vector<std::string> words = words_in(column);
  if (words.empty() || io::is_listed(words.back(), vocabulary::identifying) || words.front() == "id" ||
      words.front() == "unnamed")
    return true;
  const bool joined =
      words.back().size() > 3 && words.back().ends_with("id") &&  // as in `cardid`
      !io::is_listed(
          words.back(),
          " acid android bid fluid grid humid hybrid invalid liquid paid prepaid rapid solid unpaid valid void ");
  return joined || io::is_listed(plain_name(column), " row level0 ");
}

}  // namespace anomlet::data

#pragma once

#include <anomlet/io/text.hpp>
#include <cmath>
#include <cstdint>

namespace anomlet::io {

enum class decimal_mark : std::uint8_t { point, comma };

/// The number that is the whole of `text` under one convention, or NaN. Its thousands may be set apart by the other
/// mark, a space or an apostrophe: 1,234.5 has a decimal point, and 1.234,5 and 1 234,5 have a decimal comma.
inline double number_with(decimal_mark mark, std::string_view text) {
  if (text.starts_with("\u2212") && text.size() > 3 && is_digit(text[3]))
    return -number_with(mark, text.substr(3));  // a typeset minus
  const bool comma = mark == decimal_mark::comma;
  const std::size_t sign = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  const std::size_t lead = std::min(text.find_first_not_of(digits, sign), text.size());
  std::string plain(text.substr(0, lead));
  std::string_view rest = text.substr(lead);
  if (lead > sign && lead <= sign + 3 && text[sign] != '0') {
    for (const std::string_view gap : {comma ? "." : ",", " ", "'", "\u00A0", "\u202F"}) {
      const auto starts_with_group = [&] {
        return rest.starts_with(gap) &&
               std::min(rest.find_first_not_of(digits, gap.size()), rest.size()) == gap.size() + 3;
      };
      for (; starts_with_group(); rest.remove_prefix(gap.size() + 3)) plain += rest.substr(gap.size(), 3);
    }
  }
  if (comma && rest.starts_with('.')) return std::nan("");
  if (comma && rest.starts_with(',')) return plain_number(plain.append(".").append(rest.substr(1)));
  return plain_number(plain.append(rest));
}

/// Whether the text is a number under either convention.
inline bool is_number(std::string_view text) {
  if (!std::isnan(plain_number(text))) return true;
  return text.find_first_of(digits) < 4 &&
         !(std::isnan(number_with(decimal_mark::point, text)) && std::isnan(number_with(decimal_mark::comma, text)));
}

/// Whether the text is what people and programs write for a value that they do not have.
inline bool is_missing(std::string_view text) {
  return text.empty() || (text.size() <= 8 && is_listed(lower(text),
                                                        " ? na n/a nan -nan nat null none unknown <na> #n/a #div/0! "
                                                        "#value! #ref! #num! #name? #null! "));
}

}  // namespace anomlet::io

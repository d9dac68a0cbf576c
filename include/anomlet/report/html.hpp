#pragma once

#include <anomlet/io/file.hpp>
#include <anomlet/io/unicode.hpp>
#include <cstdio>
#include <optional>
#include <string>
#include <vector>

/// Builds HTML reports that are one file each, with inline styles and SVG charts, and no scripts.
///
/// The functions return HTML as strings, which you join with `+` and pass to page(). A parameter that is described as
/// text is escaped for you. One that is described as HTML is inserted as it is.
namespace anomlet::report {

/// Turns text into HTML that shows it literally. Control characters and invalid UTF-8 are shown as io::printable()
/// shows them.
inline std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : io::printable(text)) {
    if (!std::string_view("<>&\"'").contains(letter)) {
      safe += letter;
    } else {
      safe += "&#" + std::to_string(int{letter}) + ';';
    }
  }
  return safe;
}

/// Formats a number with a fixed count of decimals, or gives `n/a` if there is none.
inline std::string fixed(std::optional<double> value, int decimals = 4) {
  if (!value) return "n/a";
  char text[400];
  std::snprintf(text, sizeof text, "%.*f", decimals, *value);
  return text;
}

/// Returns a table whose cells are text. The first row is the header.
inline std::string table(const std::vector<std::vector<std::string>>& rows) {
  std::string html = "<table>";
  for (const auto& row : rows) {
    const char* const tag = &row == rows.data() ? "th" : "td";
    html += "<tr>";
    for (const std::string& cell : row) html += message('<', tag, '>', escaped(cell), "</", tag, '>');
    html += "</tr>\n";
  }
  return html + "</table>";
}

/// Returns a section with a heading.
///
/// \param title The heading, as text.
/// \param note A line of explanation under it, as text.
/// \param body The contents, as HTML.
inline std::string section(std::string_view title, std::string_view note, std::string_view body) {
  return message("<section><h2>", escaped(title), "</h2><p>", escaped(note), "</p>", body, "</section>\n");
}

/// Lays out HTML sections or figures in as many columns as fit the window.
inline std::string side_by_side(std::string_view parts) { return message("<div class=grid>", parts, "</div>"); }

/// Returns a complete HTML document, which follows the reader's light or dark theme.
///
/// \code
/// const std::string body = report::section("Results", "", report::table({{"Model", "AUC"}, {"ours", "0.81"}}));
/// io::write_text("report.html", report::page("My study", "Three seeds each.", body));
/// \endcode
///
/// \param title The title and main heading, as text.
/// \param subtitle A line under the heading, as text.
/// \param body The contents, as HTML.
inline std::string page(std::string_view title, std::string_view subtitle, std::string_view body) {
  return message(R"(<!doctype html><html lang=en><meta charset=utf-8>
<meta name=viewport content="width=device-width,initial-scale=1">
<meta http-equiv=Content-Security-Policy content="default-src 'none'; style-src 'unsafe-inline'">
<title>)",
                 escaped(title), R"(</title><style>
:root{color-scheme:light dark;--ink:#1c2430;--soft:#5d6878;--rule:#dde2e8;--paper:#fff}
@media(prefers-color-scheme:dark){:root{--ink:#e6eaf0;--soft:#9aa5b4;--rule:#333b47;--paper:#15191f}}
body{font:15px/1.45 system-ui,sans-serif;color:var(--ink);background:var(--paper);max-width:1180px;margin:24px auto;padding:0 20px}
h1{font-size:24px;margin:0}h2{font-size:17px;margin:24px 0 0}p{color:var(--soft);margin:2px 0 10px;overflow-wrap:anywhere}
section{min-width:0;overflow-x:auto}table{border-collapse:collapse;width:100%;font-size:13px;font-variant-numeric:tabular-nums}
td,th{text-align:right;white-space:nowrap;padding:4px 8px;border-bottom:1px solid var(--rule)}th{color:var(--soft);font-weight:500}
td:first-child,th:first-child{text-align:left;padding-left:0}
.grid{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(100%,460px),1fr));gap:8px 40px}
figure{margin:0;min-width:0}figcaption{font-size:13px;overflow-wrap:anywhere}figcaption span{margin-left:10px;white-space:nowrap}
svg{display:block;width:100%}text{font-size:11px;fill:var(--soft)}.axis{stroke:var(--rule);fill:none}
.line{fill:none;stroke-width:1.6;stroke-linejoin:round}.event{fill:#e5484d;opacity:.2}
</style><h1>)",
                 escaped(title), "</h1><p>", escaped(subtitle), "</p>\n", body, "</html>\n");
}

/// Tells whether page() wrote this file, with a title that starts with `title`. Use it with io::output_guard, so that a
/// program replaces only its earlier reports.
inline bool is_page(const io::path& file, std::string_view title) {
  const std::string blank = page(title, "", "");
  const std::string start = blank.substr(0, blank.find("</title>"));
  return io::read_start(file, start.size()) == start;
}

}  // namespace anomlet::report

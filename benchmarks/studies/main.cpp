#include <anomlet/cli/program.hpp>

#include "questions.hpp"

using namespace anomlet;

namespace {

/// Users' names of classes and scenes stay text.
std::string as_markdown(const studies::table& of) {
  const auto plain = [](const std::string& text) {
    std::string safe;
    for (const char letter : text)
      safe += !std::string_view("\\|<>*_`!&").contains(letter) ? std::string{letter} : std::string{'\\', letter};
    return safe;
  };
  std::string text = "### " + plain(of.title) + "\n\n";
  for (const auto& row : of.rows) {
    for (const std::string& cell : row) text += "| " + plain(cell) + ' ';
    text += "|\n";
    for (std::size_t i = 0; &row == of.rows.data() && i <= row.size(); ++i)
      text += i == 0 ? "|---" : i < row.size() ? "|--:" : "|\n";
  }
  return text + '\n';
}

struct request {
  io::path data;
  studies::bench on;
  std::vector<std::string> only;
  bool overwrite = false;
  cli::common_options common;

  void add_to(CLI::App& app) {
    std::vector<std::string> names;
    names.reserve(studies::questions.size());
    for (const auto& [name, answer] : studies::questions) names.push_back(name);
    app.add_option("--data", data, "a folder with train.list, test.list and annotations.txt")->required();
    app.add_option("--out", on.out,
                   "a folder for studies.md, studies.html and the runs; a stopped study goes on from there")
        ->required();
    app.add_option("--only", only, "some of the studies")->delimiter(',')->check(CLI::IsMember(names));
    app.add_option("--seeds", on.seeds, "for each row")->check(CLI::Range(1, 100))->capture_default_str();
    app.add_option("--steps", on.steps, "of each run, in place of 200 for RTFM and 250 for UR-DMU")
        ->check(CLI::PositiveNumber);
    app.add_option("--width", on.width,
                   "of UR-DMU; RTFM's inputs are narrowed to twice that; 0 for the published widths")
        ->check(CLI::Range(0, 1 << 16))
        ->capture_default_str();
    app.add_flag("--stretch", on.mapping.stretch, "spread a video's scores over its frames, for pooled features");
    app.add_option("--frames-per-score", on.mapping.frames_per_score, "the default is 16")
        ->check(CLI::Range(1, 1 << 20));
    cli::add_overwrite(app, overwrite);
    on.backend.add_to(app);
    common.add_to(app);
    app.footer("Example:\n  studies --data ucf-crime --stretch --out studies");
  }

  int operator()() {
    on.threads = common.threads;
    on.open(data);
    const io::output_folder folder(on.out);
    const io::output_guard guard(overwrite);
    // The two are written together, so the page vouches for both.
    const auto is_own = [&](const io::path&) { return report::is_page(on.out / "studies.html", "Studies"); };
    for (const char* name : {"studies.md", "studies.html"})
      guard.check(on.out / name, "an earlier result of the studies", is_own);
    std::string markdown;
    std::string html;
    nlohmann::ordered_json result{{"report", (on.out / "studies.html").string()}};
    for (const auto& [name, answer] : studies::questions) {
      if (!only.empty() && !std::ranges::contains(only, name)) continue;
      for (const studies::table& each : answer(on)) {
        markdown += as_markdown(each);
        html += report::section(each.title, "", report::table(each.rows));
        result["tables"][each.title] = each.rows;
      }
    }
    io::write_text(folder.staged("studies.md"), markdown);
    io::write_text(folder.staged("studies.html"),
                   report::page("Studies",
                                message("Means over ", on.seeds,
                                        " seeds, with their range in round brackets. Square brackets are 95% intervals "
                                        "from a paired bootstrap over the test videos."),
                                html));
    folder.commit();
    common.print(result);
    return 0;
  }
};

}  // namespace

int main(int argc, char** argv) {
  request wanted;
  return cli::run_program("studies", "Trains and compares variants of RTFM and UR-DMU on a data set", argc, argv,
                          [&](CLI::App& app) {
                            wanted.add_to(app);
                            return std::ref(wanted);
                          });
}

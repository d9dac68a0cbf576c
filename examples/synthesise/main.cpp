#include <anomlet/cli/program.hpp>
#include <anomlet/data/synthetic.hpp>

using namespace anomlet;

int main(int argc, char** argv) {
  io::path out;
  data::synthetic_options options;
  cli::common_options common;
  const auto write = [&] {
    require(!std::filesystem::exists(out) || std::filesystem::is_empty(out), out.string(),
            ": this folder is not empty");
    data::synthetic_videos(options).write(out);
    common.print({{"out", out.string()}, {"videos", options.train_videos + options.test_videos}});
    return 0;
  };
  return cli::run_program("synthesise", "Writes seeded synthetic video features, with lists and annotations", argc,
                          argv, [&](CLI::App& app) {
                            const auto add_size = [&](const char* name, index_t& value, const char* help) {
                              app.add_option(name, value, help)->check(CLI::Range(1, 1 << 20))->capture_default_str();
                            };
                            app.add_option("--out", out, "a new or empty folder")->required();
                            add_size("--train-videos", options.train_videos, "half of them abnormal");
                            add_size("--test-videos", options.test_videos, "half of them abnormal");
                            add_size("--width", options.width, "of a feature");
                            add_size("--crops", options.crops, "of each snippet");
                            add_size("--shortest", options.shortest, "video, in snippets");
                            add_size("--longest", options.longest, "video, in snippets");
                            app.add_option("--seed", options.seed, "of everything")->capture_default_str();
                            common.add_to(app);
                            app.footer("Example:\n  synthesise --out data --width 64");
                            return write;
                          });
}

#include "study/command.hpp"
#include "train_command.hpp"

int main(int argc, char** argv) {
  std::vector<std::unique_ptr<tgn::command>> commands;
  const auto set_up = [&](CLI::App& app) {
    app.require_subcommand(1);
    app.footer(
        "Example:\n  tgn train --events wikipedia.csv --out run\n"
        "  tgn score --events wikipedia.csv --weights run/model.safetensors --out logits.npy\n\n"
        "Each command has its own --help.");
    commands.push_back(std::make_unique<tgn::train_command>(app));
    commands.push_back(std::make_unique<tgn::score_command>(app));
    commands.push_back(std::make_unique<tgn::utility_command>(app));
    commands.push_back(std::make_unique<tgn::study_command>(app));
    return [&] { return (*std::ranges::find_if(commands, &tgn::command::chosen))->run(); };
  };
  return anomlet::cli::run_program("tgn", "TGN: anomaly scores for timed edges, with a learned gate on memory writes",
                                   argc, argv, set_up);
}

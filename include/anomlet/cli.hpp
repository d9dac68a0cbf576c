#pragma once

#include <anomlet/cli/check_command.hpp>
#include <anomlet/cli/score_command.hpp>
#include <anomlet/cli/train_command.hpp>

namespace anomlet::cli {

/// The whole of a video model's `main`, for the family that `anomlet_add_model` has linked in.
inline int run_video_model(int argc, const char* const* argv) noexcept {
  const train::family models = train::registered<train::family>().begin()->second();
  std::optional<train_command> train;
  std::optional<score_command> score;
  std::optional<check_command> check;
  return run_program(models.name.c_str(), models.summary.c_str(), argc, argv, [&](CLI::App& app) {
    app.require_subcommand(1);
    app.footer(
        "Example:\n  " + models.name + " train --list train.list --out run --steps 400\n  " + models.name +
        " score --weights run/model.safetensors --list test.list --out scores\n\nEach command has its own --help.");
    return [training = &train.emplace(app, models), scoring = &score.emplace(app, models),
            checking = &check.emplace(app, models.name)] {
      if (training->chosen()) return training->run();
      return scoring->chosen() ? scoring->run() : checking->run();
    };
  });
}

}  // namespace anomlet::cli

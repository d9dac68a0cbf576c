#pragma once

#include <anomlet/cli/check_command.hpp>
#include <anomlet/cli/score_command.hpp>
#include <anomlet/cli/train_command.hpp>

namespace anomlet::cli {

/// The whole of a video model's `main`, for the family that `anomlet_add_model` has linked in.
inline int run_video_model(int argc, const char* const* argv) {
  const train::family models = backend_options{}.family();
  CLI::App app(models.summary, models.name);
  app.require_subcommand(1);
  train_command train(app, models);
  score_command score(app, models);
  check_command check(app, models.name);
  app.footer(
      "Example:\n  " + models.name + " train --list train.list --out run --steps 400\n  " + models.name +
      " score --weights run/model.safetensors --list test.list --out scores\n\nEach command has its own --help.");
  return parse_and_run(app, argc, argv, [&] {
    return train.chosen() ? train.run() : score.chosen() ? score.run() : check.run();
  });
}

}  // namespace anomlet::cli

#pragma once

#include <anomlet/cli/backend_options.hpp>
#include <anomlet/cli/setting_options.hpp>
#include <anomlet/cli/video_options.hpp>
#include <anomlet/report/training.hpp>
#include <anomlet/train/fit.hpp>
#include <csignal>

namespace anomlet::cli {

class train_command {
 public:
  train_command(CLI::App& app, const train::family& models)
      : command_(app.add_subcommand("train", "Train on videos that are labelled only as a whole")) {
    videos_.add_to(*command_)->required();
    command_->add_option("--out", request_.out, "the run's folder: model.safetensors, log.csv and a checkpoint")
        ->required();
    std::string recipes = "which composition to train:";
    for (const train::recipe& each : models.recipes) recipes += "\n  " + each.name + ": " + each.summary;
    command_->add_option("--recipe", request_.recipe, recipes + "\nthe default is " + models.recipes.front().name);
    command_->add_option("--init", request_.init, "start from these weights");
    CLI::Option* resume =
        command_->add_flag("--resume", request_.resume, "continue the run in --out, with its own settings");
    command_->add_flag("--overwrite", request_.overwrite, "replace the run in --out")->excludes(resume);
    command_
        ->add_option("--abnormal-first", abnormal_first_,
                     "for a list with no labels: its first N videos are the abnormal ones")
        ->check(CLI::PositiveNumber);
    command_
        ->add_option("--cache-mib", cache_mib_,
                     "memory for bags, beyond which they are read from disk; the default is half the machine's")
        ->check(CLI::Range(0, 1 << 30));
    const train::settings usual = models.defaults("default");
    for (const train::option& each : models.all_options())
      add_setting(*command_, each, usual.number(each.name), request_.given);
    backend_.add_to(*command_);
    common_.add_to(*command_);
    command_->footer("The values after = are the default recipe's.\n\nExample:\n  " + models.name +
                     " train --list train.list --out run --steps 400 --validation 0.1");
  }

  [[nodiscard]] bool chosen() const { return command_->parsed(); }

  [[nodiscard]] int run() const {
    const train::family models = backend_.family();
    train::labelled_videos list{videos_.list, videos_.open(), {}};
    list.abnormal =
        data::video_labels(list.videos, abnormal_first_ > 0 ? std::optional(abnormal_first_) : std::nullopt);
    train::environment with{.threads = common_.threads, .stop_requested = stop_requested};
    if (cache_mib_ >= 0) with.cache_bytes = cache_mib_ << 20U;
    const auto [state, loss, interrupted] = train::fit(models, request_, std::move(list), with);
    if (interrupted) {
      std::cerr << models.name << ": stopped after step " << state.step << "; add --resume to continue\n";
      return 128 + caught_signal;
    }
    if (loss) {
      const std::string curves = report::loss_curves(request_.out / "log.csv");
      io::write_text(request_.out / "training.html", report::page(models.name, message(state.step, " steps."), curves));
    }
    nlohmann::ordered_json result{{"weights", (request_.out / "model.safetensors").string()}, {"steps", state.step}};
    if (loss) result["loss"] = *loss;
    if (state.best_step > 0) {
      result["best_step"] = state.best_step;
      result["validation_auc"] = state.best_auc;
    }
    common_.print(result);
    return 0;
  }

 private:
  /// From the first step on, a first Ctrl-C or SIGTERM waits for a checkpoint. A second one ends the program at once.
  static bool stop_requested() {
    [[maybe_unused]] static const bool installed = [] {
      struct sigaction action {};
      action.sa_handler = [](int number) { caught_signal = number; };
      action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
      return sigaction(SIGINT, &action, nullptr) == 0 && sigaction(SIGTERM, &action, nullptr) == 0;
    }();
    return caught_signal != 0;
  }

  inline static volatile std::sig_atomic_t caught_signal = 0;
  CLI::App* command_;
  video_options videos_;
  backend_options backend_;
  common_options common_;
  train::run_request request_;
  index_t abnormal_first_ = 0;
  index_t cache_mib_ = -1;
};

}  // namespace anomlet::cli

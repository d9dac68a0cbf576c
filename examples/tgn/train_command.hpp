#pragma once

#include <anomlet/cli/run_options.hpp>

#include "checkpoint.hpp"
#include "command.hpp"

namespace tgn {

class train_command : public command {
 public:
  explicit train_command(CLI::App& program)
      : command(program, "train", "Train on the start of a stream",
                "the run's folder: model.safetensors, log.csv and a checkpoint",
                "train --events wikipedia.csv --out run") {
    app_->add_option("--init", weights_path_, "start from these weights; a link head is refitted");
    app_->add_option("--split", split_, "the shares at which training, and the choice of epoch, end")
        ->delimiter(',')
        ->expected(1, 2)
        ->check(CLI::Range(0.0, 1.0))
        ->default_str("0.24,0.3");
    cli::add_run_options(*app_, earlier_);
    add_settings();
  }

 private:
  void claim_outputs(io::output_guard& guard) override {
    require(split_.empty() || split_.front() <= split_.back(), "--split gives where each share ends, as in 0.7,0.85");
    if (folder_.emplace(out_, earlier_, guard).resumes()) weights_path_ = folder_->checkpoint();
  }

  nlohmann::ordered_json work_on(const data::event_file& file) override {
    train::run_folder& folder = *folder_;
    require(folder.resumes() || !weights_ || !weights_->about().run, weights_path_.string(),
            ": this is a checkpoint; give --resume, or start from its run's model.safetensors");
    const auto on = backend_.family<builder>();
    model learner = open_model(file, on);
    fit_state state = folder.resumes() ? read_checkpoint(*weights_, file) : fit_state{};
    if (!split_.empty()) {
      const training_shares given{split_.front(), split_.back()};
      require(!folder.resumes() || given == state.shares, "--split is not that of the run in ", folder.name());
      state.shares = given;
    }
    if (!file.labelled)
      cli::say(file.source, " has no labels, so the model learns to tell its events from random ones");

    fitter run(learner, on, file, std::move(state));
    if (!folder.resumes()) learner.inputs = train::record_inputs(file, reading_, run.events_used(), learner.inputs);
    const auto save_run = [&] {
      write_checkpoint(folder.checkpoint(), learner, run.state(), file);
      if (run.state().epochs_done == 0) return;
      io::write_safetensors(folder.weights(), run.chosen_weights(), train::notes_on("tgn", learner.description()));
      io::write_text(folder.log(), run.state().log);
      folder.keep();
    };
    if (folder.resumes()) run.restore_optimiser(weights_->file());
    save_run();
    cli::stop_signal::start_catching();
    if (!run.to_the_end(save_run, cli::stop_signal::requested)) {
      cli::say("tgn: stopped after ", run.state().epochs_done, " whole epochs; ",
               folder.replaces() ? "the earlier run is kept" : "add --resume to continue");
      return nullptr;
    }
    nlohmann::ordered_json result{
        {"weights", folder.weights().string()}, {"epoch", run.state().epoch}, {"validation_roc_auc", nullptr}};
    if (run.state().roc_auc) result["validation_roc_auc"] = *run.state().roc_auc;
    return result;
  }

  std::vector<double> split_;
  train::earlier_run earlier_ = train::earlier_run::refuse;
  std::optional<train::run_folder> folder_;
};

}  // namespace tgn

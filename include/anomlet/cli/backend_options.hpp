#pragma once

#include <anomlet/cli/program.hpp>
#include <anomlet/train/linked.hpp>

namespace anomlet::cli {

/// `--backend` and `--precision`, which choose where a model runs.
struct backend_options {
  std::string backend = "cpu";        ///< "cpu" or "cuda".
  std::string precision = "float32";  ///< Of matrix products.

  /// Adds both flags. This object must outlive the parsing.
  void add_to(CLI::App& command) {
    command.add_option("--backend", backend, "where the model runs")
        ->check(CLI::IsMember({"cpu", "cuda"}))
        ->capture_default_str();
    command
        .add_option("--precision", precision,
                    "of matrix products; int16 is the fastest on the CPU, and tf32 needs a GPU")
        ->check(CLI::IsMember({"float32", "int16", "tf32", "bfloat16"}))
        ->capture_default_str();
  }

  /// The first family on the chosen back end, or the one of this name. It throws if the program has none there.
  template <class Family>
  [[nodiscard]] Family choose(const train::backend_families<Family>& families, std::string_view name = {}) const {
    require(backend != "cpu" || precision != "tf32", "--precision tf32 needs --backend cuda");
    require(backend == "cpu" || precision != "int16", "--precision int16 needs --backend cpu");
    for (Family& each : train::families_on(backend + '/' + precision, families)) {
      if (name.empty() || each.name == name) return std::move(each);
    }
    fail("this program was built without --backend ", backend, " at ", precision,
         "; add its model with anomlet_add_model, and configure it with -DANOMLET_CUDA_PROGRAMS=ON on a machine with "
         "nvcc");
  }
};

}  // namespace anomlet::cli

#pragma once

#include <anomlet/cli/program.hpp>
#include <anomlet/train/family.hpp>

namespace anomlet::cli {

struct backend_options {
  std::string backend = "cpu";
  std::string precision = "float32";

  void add_to(CLI::App& command) {
    command.add_option("--backend", backend, "where the model runs")
        ->check(CLI::IsMember({"cpu", "cuda"}))
        ->capture_default_str();
    command.add_option("--precision", precision, "of matrix products on the GPU")
        ->check(CLI::IsMember({"float32", "tf32", "bfloat16"}))
        ->capture_default_str();
  }

  /// A program that holds several families names the one it wants.
  template <class Family = train::family>
  [[nodiscard]] Family family(std::string_view name = {}) const {
    require(backend != "cpu" || precision == "float32", "--precision ", precision, " needs --backend cuda");
    const auto [first, last] =
        train::registered<Family>().equal_range(backend == "cpu" ? backend : backend + '/' + precision);
    for (auto each = first; each != last; ++each) {
      if (Family made = each->second(); name.empty() || made.name == name) return made;
    }
    fail("this program was built without --backend ", backend, " at ", precision,
         "; configure it with -DANOMLET_CUDA_PROGRAMS=ON on a machine with nvcc");
  }
};

}  // namespace anomlet::cli

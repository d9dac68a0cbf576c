#pragma once

#include <any>
#include <string>
#include <vector>

namespace anomlet::train {

/// A family of models on one back end.
template <class Family>
struct backend_family {
  std::string backend;  ///< "cpu", or "cuda/" and a precision, as `--backend` and `--precision` choose it.
  Family (*make)();     ///< Such as `rtfm::family<cpu<float>>`.
};

/// The families that a program has, on every back end that it was built for.
template <class Family>
using backend_families = std::vector<backend_family<Family>>;

/// A `backend_family` of any type.
struct linked_model {
  std::string backend;  ///< See `backend_family::backend`.
  std::any make;        ///< A pointer to a function with no arguments.
};

/// The models that CMake's `anomlet_add_model` and `anomlet_link_models` have given a target. Those functions write its
/// definition, so a program that calls it and has no model does not link.
std::vector<linked_model> linked_models();

/// Those of `linked_models` that are of one type, such as `family`.
template <class Family>
backend_families<Family> linked_families() {
  backend_families<Family> found;
  for (const linked_model& each : linked_models()) {
    if (const auto* const make = std::any_cast<Family (*)()>(&each.make)) found.push_back({each.backend, *make});
  }
  return found;
}

/// Makes the families that are on this back end. Those on "cpu" also serve "cpu/int16" and "cpu/bfloat16".
template <class Family>
std::vector<Family> families_on(std::string_view backend, const backend_families<Family>& all) {
  if (backend == "cpu/float32") backend = "cpu";
  std::vector<Family> made;
  for (const backend_family<Family>& each : all) {
    if (each.backend == backend) made.push_back(each.make());
  }
  if constexpr (requires { made.front().precision; }) {
    if (made.empty() && (backend == "cpu/int16" || backend == "cpu/bfloat16")) {
      made = families_on("cpu", all);
      for (Family& each : made) each.precision = backend.substr(4);
    }
  }
  return made;
}

}  // namespace anomlet::train

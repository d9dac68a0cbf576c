#pragma once

#include <map>
#include <string>

namespace anomlet::train {

/// A program's families of models on each back end that it was built for, such as "cpu" or "cuda/tf32".
template <class Family>
std::multimap<std::string, Family (*)()>& registered() {
  static std::multimap<std::string, Family (*)()> families;
  return families;
}

/// The source files that `anomlet_add_model` generates call this.
template <class Family>
bool enrol(const std::string& backend_name, Family (*make)()) {
  registered<Family>().emplace(backend_name, make);
  return true;
}

}  // namespace anomlet::train

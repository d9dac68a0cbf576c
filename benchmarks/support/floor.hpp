#pragma once

#include <anomlet/train/linked.hpp>
#include <cmath>
#include <map>

#include "harness.hpp"
#include "yardsticks.hpp"

namespace bench {

/// Each linked family with the name of its back end, and the CPU's at its 16-bit precisions too.
template <class Family>
std::vector<std::pair<std::string, Family>> families_by_backend() {
  const auto linked = train::linked_families<Family>();
  std::vector<std::pair<std::string, Family>> all;
  for (const auto& each : linked) {
    if (each.backend != "cpu") all.emplace_back(each.backend, each.make());
  }
  for (const char* name : {"cpu/float32", "cpu/int16", "cpu/bfloat16"})
    all.emplace_back(name, train::families_on(name, linked).front());
  return all;
}

/// The time of so many multiply-adds at the rate of a back end's best product, or of a copy that reads and writes so
/// many floats if that is longer. Work that does less arithmetic than its formula can beat this.
inline double floor_seconds(const std::string& backend_name, int threads, double multiply_adds, double floats) {
  // The host has one pair of yardsticks for all of its precisions.
  const std::string device = backend_name.starts_with("cpu") ? "cpu" : backend_name;
  const yardsticks of = train::families_on(device, train::linked_families<yardsticks>()).front();
  static std::map<std::string, double> product_seconds;
  if (!product_seconds.contains(device)) product_seconds[device] = least_seconds(of.multiply(threads));
  return std::max(multiply_adds / of.multiply_adds * product_seconds[device],
                  least_seconds(of.copy(std::llround(std::ceil(floats / 2)), threads)));
}

}  // namespace bench

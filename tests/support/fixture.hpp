#pragma once

#include <anomlet/core/config.hpp>
#include <map>
#include <string>
#include <vector>

namespace test {

struct fixture_array {
  std::vector<anomlet::index_t> extents;
  std::vector<double> values;

  template <class T>
  [[nodiscard]] std::vector<T> as() const {
    return {values.begin(), values.end()};
  }
};
using fixture = std::map<std::string, fixture_array>;

/// A file made by tests/reference/make_fixtures.py, from the folder in ANOMLET_FIXTURES or else tests/fixtures.
fixture read_fixture(const std::string& name);

}  // namespace test

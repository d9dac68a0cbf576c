#include <anomlet/backend/cpu.hpp>

#include "support/operation_cases.hpp"

test::case_result test::run_case_exactly(const std::string& name, nudge change) {
  return run_case<cpu<double>>(name, change);
}

#include "support/backend_under_test.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  try {
    const test::B device;
  } catch (const anomlet::error& problem) {
    const bool required = std::getenv("ANOMLET_REQUIRE_GPU") != nullptr;
    std::printf("%s: %s\n", required ? "FAILED, since ANOMLET_REQUIRE_GPU is set" : "SKIPPED", problem.what());
    return required ? 1 : 77;
  }
  return RUN_ALL_TESTS();
}

#include "support/fixture.hpp"

#include <anomlet/io/safetensors.hpp>

test::fixture test::read_fixture(const std::string& name) {
  const char* const folder = std::getenv("ANOMLET_FIXTURES");
  anomlet::io::safetensors_file file(anomlet::io::path(folder ? folder : ANOMLET_FIXTURE_DIR) /
                                     (name + ".safetensors"));
  fixture arrays;
  for (const auto& [key, stored] : file.tensors) arrays[key] = {stored.extents, file.read<double>(key)};
  return arrays;
}

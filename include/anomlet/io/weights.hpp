#pragma once

#include <anomlet/io/safetensors.hpp>
#include <set>

namespace anomlet::io {

/// Fills `arrays` from the tensors of the same names. Names and shapes are checked before anything changes.
template <std::floating_point T>
void read_weights(safetensors_file& file, const std::vector<named_array<T>>& arrays) {
  for (const named_array<T>& array : arrays) {
    const std::vector<index_t>& found = file.at(array.name).extents;
    require(found == array.extents, file.source(), ": ", array.name, " is ", describe(found), ", but the model needs ",
            describe(array.extents));
  }
  for (const named_array<T>& array : arrays) {
    const std::vector<T> values = file.read<T>(array.name);
    const index_t bad = first_not_finite<T>(values);
    require(bad < 0, file.source(), ": value ", bad, " of ", array.name, " is NaN or infinite");
    array.write(values);
  }
}

/// As `read_weights`, for a file that must hold nothing else, besides tensors that start with `ignored_prefix`.
template <std::floating_point T>
void load_weights(safetensors_file& file, const std::vector<named_array<T>>& arrays,
                  std::string_view ignored_prefix = {}) {
  std::set<std::string> wanted;
  for (const named_array<T>& array : arrays) wanted.insert(array.name);
  for (const auto& [name, stored] : file.tensors) {
    // PyTorch's batch norm keeps a count that it needs only without momentum.
    const bool ignored =
        name.ends_with("num_batches_tracked") || (!ignored_prefix.empty() && name.starts_with(ignored_prefix));
    require(ignored || wanted.contains(name), file.source(), ": the model has no place for its tensor ", excerpt(name));
  }
  read_weights(file, arrays);
}

template <std::floating_point T>
void load_weights(const path& file, const std::vector<named_array<T>>& arrays) {
  safetensors_file opened(file);
  load_weights(opened, arrays);
}

}  // namespace anomlet::io

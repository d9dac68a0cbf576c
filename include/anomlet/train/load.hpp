#pragma once

#include <anomlet/train/checkpoint.hpp>
#include <anomlet/train/linked.hpp>

namespace anomlet::train {

/// Weights to load: a path, or the bytes of a whole file. Both convert to this by themselves.
class weights_source {
 public:
  /// Opens a file.
  template <std::convertible_to<io::path> Path>
  weights_source(const Path& path) : file_(io::path(path)) {}
  /// Takes a copy of the bytes, such as a `std::vector<std::byte>` or `std::as_bytes` of other memory.
  template <std::convertible_to<std::span<const std::byte>> Bytes>
  weights_source(const Bytes& bytes) : file_(std::span<const std::byte>(bytes)) {}

  /// The open file.
  [[nodiscard]] io::safetensors_file& file() { return file_; }

 private:
  io::safetensors_file file_;
};

/// How `load_model` loads.
struct load_options {
  int threads = 0;  ///< On the CPU, for scoring whole videos or streams; 0 for one a core.
  /// The recipe of weights that have no metadata. The default is "released", or else the family's first.
  std::string recipe{};
  /// Which of the linked back ends to use, if no family is given: "cpu", or "cpu/" or "cuda/" and a precision.
  std::string backend = "cpu";
};

/// The family that a file is for, by its metadata. A file with none must have the input layer of exactly one of them.
template <class Detector>
const basic_family<Detector>& family_for(const io::safetensors_file& file,
                                         const std::vector<basic_family<Detector>>& families) {
  require(!families.empty(), file.source(), ": this program has no model of that kind on that back end");
  if (families.size() == 1) return families.front();
  const std::optional<model_metadata> metadata = read_metadata(file);
  std::vector<const basic_family<Detector>*> fitting;
  std::string names;
  for (const basic_family<Detector>& each : families) {
    names += (names.empty() ? "" : ", ") + each.name;
    if (metadata ? metadata->model == each.name : file.tensors.contains(each.feature_sources("default").back().tensor))
      fitting.push_back(&each);
  }
  if (metadata && fitting.empty())
    fail(file.source(), ": these are weights for ", io::excerpt(metadata->model), ", but this program has ", names);
  require(metadata || fitting.size() == 1, file.source(), ": it has no metadata, and its tensors do not say which of ",
          names, " it is for; load it with that family alone");
  return *fitting.front();
}

}  // namespace anomlet::train

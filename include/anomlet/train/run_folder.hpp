#pragma once

#include <sys/file.h>

#include <anomlet/io/file.hpp>
#include <anomlet/io/text.hpp>
#include <array>

namespace anomlet::train {

/// A csv file that gains a row at a time. Its first column is the step.
class step_log {
 public:
  /// Keeps the rows up to `last_step`: a killed run has later ones, and maybe half of one, which it will write again.
  step_log(io::path file, index_t last_step) : file_(std::move(file)) {
    if (!std::filesystem::exists(file_)) return;
    const std::string text = io::read_text(file_);
    std::size_t kept = 0;
    for (std::size_t end = 0; (end = text.find('\n', kept)) != std::string::npos; kept = end + 1) {
      const auto step = io::parse_number(std::string_view(text).substr(kept, text.find(',', kept) - kept));
      if (kept > 0 && (!step || *step > static_cast<double>(last_step))) break;
    }
    std::filesystem::resize_file(file_, kept);
    has_header_ = kept > 0;
  }

  /// `for_each_column(column)` calls `column(name, value)` for the columns after the step.
  void append(index_t step, const auto& for_each_column) {
    if (!out_.is_open()) out_.open(file_, std::ios::app | std::ios::binary);
    if (!std::exchange(has_header_, true)) {
      out_ << "step";
      for_each_column([&](std::string_view name, double) { out_ << ',' << name; });
      out_ << '\n';
    }
    out_.precision(9);
    out_ << step;
    for_each_column([&](std::string_view, double value) { out_ << ',' << value; });
    if (!(out_ << '\n' << std::flush)) fail(file_.string(), ": cannot write it: ", io::last_system_error());
  }

 private:
  io::path file_;
  std::ofstream out_;
  bool has_header_ = false;
};

/// The files of one training run.
class run_folder {
 public:
  explicit run_folder(io::path folder) : folder_(std::move(folder)) {
    if (std::filesystem::is_directory(folder_)) claim();
  }
  run_folder(const run_folder&) = delete;
  run_folder& operator=(const run_folder&) = delete;
  ~run_folder() {
    if (lock_ >= 0) ::close(lock_);
  }

  [[nodiscard]] io::path weights() const { return folder_ / "model.safetensors"; }
  [[nodiscard]] io::path checkpoint() const { return folder_ / "checkpoint.safetensors"; }
  [[nodiscard]] io::path log() const { return folder_ / "log.csv"; }
  [[nodiscard]] io::path validation_log() const { return folder_ / "validation.csv"; }

  [[nodiscard]] bool holds_run() const {
    return std::ranges::any_of(files(), [](const io::path& file) { return std::filesystem::exists(file); });
  }

  /// Makes the folder, and keeps every other run out of it for as long as this process lives.
  void claim() {
    if (lock_ >= 0) return;
    io::make_folder(folder_);
    lock_ = ::open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock_ >= 0 && ::flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      ::close(std::exchange(lock_, -1));
      fail(folder_.string(), ": another run is training in this folder");
    }
  }

  void clear() const {
    for (const io::path& file : files()) std::filesystem::remove(file);
  }

 private:
  [[nodiscard]] std::array<io::path, 4> files() const { return {log(), validation_log(), weights(), checkpoint()}; }

  io::path folder_;
  int lock_ = -1;
};

}  // namespace anomlet::train

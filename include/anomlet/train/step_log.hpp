#pragma once

#include <anomlet/io/file.hpp>
#include <anomlet/io/text.hpp>

namespace anomlet::train {

/// A csv file that gains a row at a time. Its first column is the step.
class step_log {
 public:
  /// Keeps the rows up to `last_step`: a killed run has later ones, and maybe half of one, which it will write again.
  step_log(const io::path& file, index_t last_step) {
    if (!std::filesystem::exists(file)) return;
    const std::string text = io::read_text(file);
    std::size_t kept = 0;
    for (std::size_t end = 0; (end = text.find('\n', kept)) != std::string::npos; kept = end + 1) {
      const double step = io::plain_number(std::string_view(text).substr(kept, text.find(',', kept) - kept));
      if (kept > 0 && !(step <= static_cast<double>(last_step))) break;
    }
    std::filesystem::resize_file(file, kept);
    has_header_ = kept > 0;
  }

  /// `file` is where the log is now. `for_each_column(column)` calls `column(name, value)` for the columns after the
  /// step.
  void append(const io::path& file, index_t step, const auto& for_each_column) {
    if (!out_.is_open()) out_.open(file, std::ios::app | std::ios::binary);
    if (!std::exchange(has_header_, true)) {
      out_ << "step";
      for_each_column([&](std::string_view name, double) { out_ << ',' << name; });
      out_ << '\n';
    }
    out_.precision(9);
    out_ << step;
    for_each_column([&](std::string_view, double value) { out_ << ',' << value; });
    if (!(out_ << '\n' << std::flush)) fail(file.string(), ": cannot write it: ", io::last_system_error());
  }

 private:
  std::ofstream out_;
  bool has_header_ = false;
};

}  // namespace anomlet::train

#pragma once

#include <unistd.h>

#include <anomlet/core/config.hpp>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <string>

namespace anomlet::io {

class stopwatch {
 public:
  [[nodiscard]] double seconds() const { return std::chrono::duration<double>(clock::now() - start_).count(); }

 private:
  using clock = std::chrono::steady_clock;
  clock::time_point start_ = clock::now();
};

/// "what 12/400  loss 0.93  1:05 left": one line that a terminal redraws, or a line every few seconds in a log.
class progress {
 public:
  /// A null stream shows nothing.
  progress(std::FILE* stream, const char* what, index_t done, index_t total)
      : stream_(stream),
        what_(what),
        first_(done),
        total_(total),
        redraws_(stream != nullptr && isatty(fileno(stream)) != 0) {}
  progress(const progress&) = delete;
  progress& operator=(const progress&) = delete;
  ~progress() { end_line(); }

  /// A `figure` also makes the first and last update show, however quick the work is.
  void update(index_t done, const char* figure = nullptr, double value = 0) {
    const double now = clock_.seconds();
    const bool due = now - shown_at_ >= (redraws_ ? 0.2 : 5);
    const bool is_first = done == first_ + 1 && figure != nullptr;
    const bool is_last = done == total_ && (figure != nullptr || shown_at_ > 0);
    if (!stream_ || (!due && !is_first && !is_last)) return;
    shown_at_ = now;
    const auto left = std::lround(now / static_cast<double>(done - first_) * static_cast<double>(total_ - done));
    std::fprintf(stream_, "%s%s %td/%td", redraws_ ? "\r\33[K" : "", what_, done, total_);
    if (figure) std::fprintf(stream_, "  %s %.4f", figure, value);
    std::fprintf(stream_, "  %ld:%02ld:%02ld left%s", left / 3600, left / 60 % 60, left % 60, redraws_ ? "" : "\n");
    std::fflush(stream_);
    line_open_ = redraws_;
  }

  void say(const std::string& message) {
    end_line();
    if (stream_) std::fprintf(stream_, "%s\n", message.c_str());
  }

 private:
  void end_line() {
    if (line_open_) std::fputc('\n', stream_);
    line_open_ = false;
  }

  std::FILE* stream_;
  const char* what_;
  index_t first_;
  index_t total_;
  bool redraws_;
  bool line_open_ = false;
  double shown_at_ = 0;
  stopwatch clock_;
};

}  // namespace anomlet::io

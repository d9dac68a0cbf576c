#pragma once

#include <iconv.h>

#include <anomlet/io/unicode.hpp>
#include <istream>

namespace anomlet::io {

/// A stream's text as UTF-8, a block of whole lines at a time, so that a file of any length needs little memory.
class text_buffer {
 public:
  static constexpr std::size_t longest_row = 16U << 20U;

  /// `encoding` is a name that iconv knows. If it is empty, the text is UTF-8, or UTF-16 by its byte-order mark.
  text_buffer(std::istream& in, std::string source, std::string encoding)
      : in_(&in), source_(std::move(source)), encoding_(std::move(encoding)) {
    const int first = in.peek();  // no UTF-8 holds these two bytes
    if (first == 0xFF || first == 0xFE) encoding_ = "UTF-16";
    if (!encoding_.empty()) {
      iconv_t opened = iconv_open("UTF-8", encoding_.c_str());
      require(reinterpret_cast<std::intptr_t>(opened) != -1, "--encoding ", excerpt(encoding_),
              " is unknown; iconv -l lists the names");
      converter_.reset(opened);
    }
    read_more(1);
  }

  /// The unread lines that are in memory. The last one has its line end, even if the file lacks it.
  [[nodiscard]] std::string_view lines() const { return {text_.data() + start_, whole_ - start_}; }
  void consume(std::size_t bytes) { start_ += bytes; }
  /// Whether `lines` is all that is left.
  [[nodiscard]] bool complete() const { return complete_; }

  /// Adds a block to `lines`, which moves. `line` is the number of the first of them.
  void read_more(index_t line) {
    text_.erase(0, start_);
    const std::size_t checked = whole_ -= std::exchange(start_, 0);
    while (whole_ == checked && !complete_) {
      require(text_.size() <= longest_row, text_place{source_, line},
              ": the limit for a row is 16 MiB; is a closing quote missing?");
      const std::size_t before = text_.size();
      while (*in_ && text_.size() < before + block) read_piece();
      require(!in_->bad(), source_, ": cannot read it");
      complete_ = !*in_;
      if (complete_) text_ += undecoded_.empty() ? "\n" : "\xFF\n";  // half a letter is an error, below
      // A final CR may be half of a line's end.
      whole_ = std::max(checked, text_.find_last_of("\r\n", text_.size() - (text_.back() == '\r' ? 2 : 1)) + 1);
      const std::string_view fresh = std::string_view(text_).substr(before);
      if (const std::size_t nul = fresh.find('\0'); nul != std::string_view::npos) refuse(before + nul, line);
    }
    const std::size_t valid = checked + valid_utf8_length(lines().substr(checked));
    if (valid < whole_) refuse(valid, line);
  }

 private:
  static constexpr std::size_t block = 1U << 18U;
  static constexpr std::size_t piece = 1U << 14U;

  void read_piece() {
    std::string& raw = converter_ ? undecoded_ : text_;
    const std::size_t kept = raw.size();
    const std::size_t wanted = std::clamp(kept, piece, block);  // a small file clears little memory
    raw.resize(kept + wanted);
    in_->read(raw.data() + kept, static_cast<std::streamsize>(wanted));
    raw.resize(kept + static_cast<std::size_t>(in_->gcount()));
    if (!converter_) return;

    char* from = raw.data();
    std::size_t left = raw.size();
    std::size_t room = 4 * left;
    text_.resize(text_.size() + room);
    char* to = text_.data() + text_.size() - room;
    const bool invalid =
        iconv(converter_.get(), &from, &left, &to, &room) == static_cast<std::size_t>(-1) && errno == EILSEQ;
    text_.resize(text_.size() - room);
    raw.erase(0, raw.size() - left);
    if (invalid) in_->setstate(std::ios::failbit);
  }

  [[noreturn]] void refuse(std::size_t at, index_t line) const {
    line += std::count(text_.begin(), text_.begin() + static_cast<index_t>(at), '\n');
    fail(text_place{source_, line}, ": this is not ", encoding_.empty() ? "UTF-8" : encoding_, " text",
         text_[at] == '\0' ? " (it holds a NUL)" : "",
         "; save it as UTF-8, or name its encoding, as in --encoding cp1252");
  }

  std::istream* in_;
  std::string source_;
  std::string encoding_;
  std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)> converter_{nullptr, iconv_close};
  std::string undecoded_;
  std::string text_;
  std::size_t start_ = 0;  // of what is unread
  std::size_t whole_ = 0;  // the end of the last whole line
  bool complete_ = false;
};

}  // namespace anomlet::io

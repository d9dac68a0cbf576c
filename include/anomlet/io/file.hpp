#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <anomlet/core/config.hpp>
#include <anomlet/core/error.hpp>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <span>
#include <string_view>
#include <utility>

namespace anomlet::io {

using std::filesystem::path;

inline std::string last_system_error() { return std::generic_category().message(errno); }

/// `buffer`, if given, must outlive the stream.
inline std::ifstream open(const path& file, std::span<char> buffer = {}) {
  require(!std::filesystem::is_directory(file), file.string(), ": this is a folder, not a file");
  std::ifstream in;
  if (!buffer.empty()) in.rdbuf()->pubsetbuf(buffer.data(), std::ssize(buffer));
  in.open(file, std::ios::binary);
  if (!in) fail(file.string(), ": cannot open it: ", last_system_error());
  return in;
}

/// The stream's length in bytes. It is left at its start.
inline index_t length_of(std::istream& in) {
  const index_t length = in.seekg(0, std::ios::end).tellg();
  in.seekg(0);
  return length;
}

inline void read_exactly(std::istream& in, void* into, index_t bytes, std::string_view source) {
  require(static_cast<bool>(in.read(static_cast<char*>(into), bytes)), source, ": the file is truncated");
}

/// For text that is held whole in memory, or whose rows are.
inline constexpr std::size_t longest_text = std::size_t{1} << 30U;

/// As `open`, refusing at once a file that is longer than `longest_text`.
inline std::ifstream open_text(const path& file) {
  std::error_code unsized;  // a pipe
  const std::uintmax_t size = std::filesystem::file_size(file, unsized);
  require(unsized || size <= longest_text, file.string(), ": the limit for a text file is 1 GiB");
  return open(file);
}

inline std::string read_text(const path& file) {
  std::ifstream in = open_text(file);
  std::string text;
  for (char piece[1U << 16U]; in.read(piece, sizeof piece).gcount() > 0;) {
    text.append(piece, static_cast<std::size_t>(in.gcount()));
    require(text.size() <= longest_text, file.string(), ": the limit for a text file is 1 GiB");
  }
  return text;
}

/// The file's first bytes, or all of them if it has fewer.
inline std::string read_start(const path& file, std::size_t bytes) {
  std::string start(bytes, '\0');
  start.resize(static_cast<std::size_t>(open(file).read(start.data(), std::ssize(start)).gcount()));
  return start;
}

/// The folder that a file is in, which is "." for a bare name.
inline path folder_of(const path& file) { return file.has_parent_path() ? file.parent_path() : "."; }

/// Waits until the folder's new names are on the disk. Some file systems cannot, and need not.
inline void sync_folder(const path& folder) {
  const int descriptor = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  ::fsync(descriptor);
  ::close(descriptor);
}

enum class durability : std::uint8_t {
  survives_kill,       // the name never shows part of a file while the system stays up
  survives_power_cut,  // nor after it goes down; this waits for the disk
};

/// A file that appears under its name whole, on `commit`, or not at all. Until then it has a hidden name of its own, so
/// two writers never mix. It replaces only a regular file, and keeps that one's permissions.
class atomic_file {
 public:
  static constexpr std::string_view partial_prefix = ".anomlet-partial-";

  explicit atomic_file(path target) : target_(std::move(target)) {
    struct stat old {};
    const bool replaces = ::lstat(target_.c_str(), &old) == 0;
    require(!replaces || S_ISREG(old.st_mode), target_.string(),
            ": this is not a regular file, so it will not be replaced");
    for (int attempt = 0; attempt == 0 || (descriptor_ < 0 && errno == EEXIST); ++attempt) {
      partial_ = folder_of(target_) / message(partial_prefix, ::getpid(), '-', attempt);
      descriptor_ =
          ::open(partial_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? old.st_mode & 0777 : 0666);
    }
    check(descriptor_ >= 0);
    if (replaces) ::fchmod(descriptor_, old.st_mode & 0777);
  }
  atomic_file(const atomic_file&) = delete;
  atomic_file& operator=(const atomic_file&) = delete;
  ~atomic_file() {
    if (descriptor_ >= 0) ::close(descriptor_);
    if (!committed_) ::unlink(partial_.c_str());
  }

  void write(const void* data, std::size_t bytes) {
    for (const char* next = static_cast<const char*>(data); bytes > 0;) {
      const ssize_t written = ::write(descriptor_, next, bytes);
      if (written < 0 && errno == EINTR) continue;
      check(written > 0);
      next += written;
      bytes -= static_cast<std::size_t>(written);
    }
  }
  void write(std::string_view text) { write(text.data(), text.size()); }

  void commit(durability level = durability::survives_power_cut) {
    if (level == durability::survives_power_cut) check(::fsync(descriptor_) == 0);
    check(::close(std::exchange(descriptor_, -1)) == 0);
    check(::rename(partial_.c_str(), target_.c_str()) == 0);
    committed_ = true;
    if (level == durability::survives_power_cut) sync_folder(folder_of(target_));
  }

 private:
  void check(bool succeeded) const {
    if (!succeeded) fail(target_.string(), ": cannot write it: ", last_system_error());
  }

  path target_;
  path partial_;
  int descriptor_ = -1;
  bool committed_ = false;
};

inline void write_text(const path& file, std::string_view text) {
  atomic_file out(file);
  out.write(text);
  out.commit();
}

inline void make_folder(const path& folder) {
  std::error_code problem;
  std::filesystem::create_directories(folder, problem);
  if (problem) fail(folder.string(), ": cannot make this folder: ", problem.message());
}

}  // namespace anomlet::io

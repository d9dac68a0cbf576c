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

/// Files: NumPy's npy format, safetensors weights, writes that cannot be left half done, and the parsing of text.
///
/// A failure is thrown as anomlet::error, with a message that starts with the file's name. A function that reads a
/// stream takes that name as `source`, and uses it only in messages. The code needs POSIX and a little-endian machine.
namespace anomlet::io {

using std::filesystem::path;

/// Returns the system's description of the current `errno`.
inline std::string last_system_error() { return std::generic_category().message(errno); }

/// Opens a file for reading, in binary mode.
///
/// \param file The file's path.
/// \param buffer If it is not empty, the stream uses it in place of its default buffer. It must outlive the stream.
/// \throws error if the path is a folder or cannot be opened, with the system's reason.
inline std::ifstream open(const path& file, std::span<char> buffer = {}) {
  require(!std::filesystem::is_directory(file), file.string(), ": this is a folder, not a file");
  std::ifstream in;
  if (!buffer.empty()) in.rdbuf()->pubsetbuf(buffer.data(), std::ssize(buffer));
  in.open(file, std::ios::binary);
  if (!in) fail(file.string(), ": cannot open it: ", last_system_error());
  return in;
}

/// Returns a seekable stream's length in bytes, and leaves the stream at its start.
inline index_t length_of(std::istream& in) {
  const index_t length = in.seekg(0, std::ios::end).tellg();
  in.seekg(0);
  return length;
}

/// Reads the stream's next `bytes` bytes to `into`, and throws that `source` is truncated if there are fewer.
inline void read_exactly(std::istream& in, void* into, index_t bytes, std::string_view source) {
  require(static_cast<bool>(in.read(static_cast<char*>(into), bytes)), source, ": the file is truncated");
}

/// The size limit, in bytes, for a text file that is held in memory, or whose rows all are: 1 GiB.
inline constexpr std::size_t longest_text = std::size_t{1} << 30U;

/// Opens a file as open() does, but first refuses one that is longer than longest_text. A pipe is not checked.
inline std::ifstream open_text(const path& file) {
  std::error_code unsized;  // a pipe
  const std::uintmax_t size = std::filesystem::file_size(file, unsized);
  require(unsized || size <= longest_text, file.string(), ": the limit for a text file is 1 GiB");
  return open(file);
}

/// Returns all the bytes of a file or pipe, unchanged, and throws if there are more than longest_text.
inline std::string read_text(const path& file) {
  std::ifstream in = open_text(file);
  std::string text;
  for (char piece[1U << 16U]; in.read(piece, sizeof piece).gcount() > 0;) {
    text.append(piece, static_cast<std::size_t>(in.gcount()));
    require(text.size() <= longest_text, file.string(), ": the limit for a text file is 1 GiB");
  }
  return text;
}

/// Returns the first `bytes` bytes of a file, or all of them if it has fewer.
inline std::string read_start(const path& file, std::size_t bytes) {
  std::string start(bytes, '\0');
  start.resize(static_cast<std::size_t>(open(file).read(start.data(), std::ssize(start)).gcount()));
  return start;
}

/// Returns the folder that a file is in, which is `.` for a bare name.
inline path folder_of(const path& file) { return file.has_parent_path() ? file.parent_path() : "."; }

/// Waits until changes to a folder's list of names are on the disk. Failure is ignored, since some file systems do not
/// support this.
inline void sync_folder(const path& folder) {
  const int descriptor = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  ::fsync(descriptor);
  ::close(descriptor);
}

/// What an atomic_file must survive without its name showing part of a file.
enum class durability : std::uint8_t {
  survives_kill,       ///< The death of the process, while the system stays up.
  survives_power_cut,  ///< A crash of the system too. This waits for the disk, so it is slower.
};

/// Writes a file that appears under its name complete, or not at all.
///
/// The bytes go to a hidden file in the same folder, and commit() renames that. Until then, readers see the old file,
/// if there is one. Two writers of one path never mix their bytes: the last to commit wins.
///
/// \code
/// io::atomic_file out("result.csv");
/// out.write("step,loss\n");
/// out.commit();  // without this, nothing is left behind
/// \endcode
class atomic_file {
 public:
  /// How the hidden file's name starts. The writer's process id follows.
  static constexpr std::string_view partial_prefix = ".anomlet-partial-";

  /// Starts to write a file.
  ///
  /// \param target Its final path, in a folder that exists. If it replaces a file, it takes that file's permissions.
  /// \throws error if `target` exists and is not a regular file (a symbolic link is not), or the folder is not
  ///   writable.
  explicit atomic_file(path target) : target_(std::move(target)) {
    struct stat old{};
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

  /// Deletes what was written, unless it was committed.
  ~atomic_file() {
    if (descriptor_ >= 0) ::close(descriptor_);
    if (!committed_) ::unlink(partial_.c_str());
  }

  /// Appends bytes, without buffering, and throws if that fails.
  void write(const void* data, std::size_t bytes) {
    for (const char* next = static_cast<const char*>(data); bytes > 0;) {
      const ssize_t written = ::write(descriptor_, next, bytes);
      if (written < 0 && errno == EINTR) continue;
      check(written > 0);
      next += written;
      bytes -= static_cast<std::size_t>(written);
    }
  }

  /// Appends text, without buffering, and throws if that fails.
  void write(std::string_view text) { write(text.data(), text.size()); }

  /// Closes the file and gives it its final name. Call it once, after the last write.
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

/// Writes `text` as a file's entire contents, through an atomic_file.
inline void write_text(const path& file, std::string_view text) {
  atomic_file out(file);
  out.write(text);
  out.commit();
}

/// Makes a folder and any missing parents, as `mkdir -p` does, and throws if it cannot.
inline void make_folder(const path& folder) {
  std::error_code problem;
  std::filesystem::create_directories(folder, problem);
  if (problem) fail(folder.string(), ": cannot make this folder: ", problem.message());
}

}  // namespace anomlet::io

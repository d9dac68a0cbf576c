#pragma once

#include <sys/file.h>

#include <anomlet/io/file.hpp>
#include <anomlet/io/text.hpp>
#include <csignal>
#include <functional>
#include <set>

/// \file
/// Lets a program write its results without destroying other files or leaving a half-written set.

namespace anomlet::io {

/// Decides whether a program may write a file, so that a mistyped path cannot destroy data.
///
/// It only checks, and writes nothing. Ask it before the work starts, so that a bad path wastes no time. Its messages
/// tell the user to give `--overwrite`, so a program that uses it should have that flag.
///
/// \code
/// io::output_guard guard(overwrite);
/// guard.add_input(features);
/// guard.check(out, "a score file", [](const io::path& file) { return io::is_own_npy(file); });
/// \endcode
class output_guard {
 public:
  /// Makes a guard that knows of no inputs.
  ///
  /// \param overwrite Whether to allow replacing files that the program did not write. Inputs are protected even so.
  explicit output_guard(bool overwrite = false) : overwrite_(overwrite) {}

  /// Returns the constructor's `overwrite`.
  [[nodiscard]] bool overwrites() const { return overwrite_; }

  /// Protects a file that the program reads, under all of its names, including links.
  ///
  /// \param input A file or a folder. A path that is empty or does not exist is ignored.
  /// \param extensions For a folder, which of the files directly in it to protect: lower-case extensions in the form
  ///   that is_listed() takes, such as `" .npy .csv "`.
  void add_input(const path& input, std::string_view extensions = {}) {
    const auto add = [this](const path& file) {
      struct stat status{};
      if (::stat(file.c_str(), &status) == 0) inputs_.emplace(status.st_dev, status.st_ino);
    };
    add(input);
    if (extensions.empty()) return;
    std::error_code not_a_folder;
    for (const path& file : std::filesystem::directory_iterator(input, not_a_folder)) {
      if (is_listed(lower(file.extension().string()), extensions)) add(file);
    }
  }

  /// Checks a path for a result that a second run of the program may replace without asking.
  ///
  /// \param file The path to be written. Its folder need not exist yet.
  /// \param what What the program writes, such as `"a score file"`. It completes the message "this is not ...".
  /// \param is_earlier_output Tells whether an existing file is one that this program wrote.
  /// \throws error if the path is an input, exists and is not a regular file, or cannot be written. Unless overwriting
  ///   is allowed, it also throws for an existing file that is neither empty nor an earlier output.
  void check(const path& file, std::string_view what, const std::function<bool(const path&)>& is_earlier_output) const {
    struct stat status{};
    if (::lstat(file.c_str(), &status) != 0) return require_writable(folder_of(file), file);
    require(S_ISREG(status.st_mode), file.string(),
            ": this is a folder, link, pipe or device, so it will not be replaced");
    require(!inputs_.contains({status.st_dev, status.st_ino}), file.string(),
            ": writing it would replace an input; choose another place");
    require(overwrite_ || status.st_size == 0 || recognises(is_earlier_output, file), file.string(), ": this is not ",
            what, ", so it will not be replaced; choose another place, or give --overwrite");
    require_writable(folder_of(file), file);
  }

  /// Checks a path for a result that is too costly to replace without asking, such as trained weights.
  ///
  /// \throws error as the other overload does, but with no exception for the program's earlier output.
  void check(const path& file) const {
    check(file, "", [](const path&) { return true; });
    std::error_code missing;
    require(overwrite_ || !std::filesystem::exists(file, missing) || std::filesystem::is_empty(file), file.string(),
            ": this exists; choose another place, or give --overwrite");
  }

  /// Returns `is_earlier_output(file)`, or false if that throws anomlet::error, as a reader does for another format.
  static bool recognises(const std::function<bool(const path&)>& is_earlier_output, const path& file) {
    try {
      return is_earlier_output(file);
    } catch (const error&) {
      return false;
    }
  }

 private:
  /// Throws unless the nearest ancestor of `file` that exists is a writable folder, so that the rest can be made.
  static void require_writable(path folder, const path& file) {
    std::error_code missing;
    while (!std::filesystem::exists(folder, missing) && folder != folder_of(folder)) folder = folder_of(folder);
    require(std::filesystem::is_directory(folder, missing), file.string(), ": cannot write it: ", folder.string(),
            " is not a folder");
    if (::access(folder.c_str(), W_OK | X_OK) != 0) fail(file.string(), ": cannot write it: ", last_system_error());
  }

  bool overwrite_;
  std::set<std::pair<dev_t, ino_t>> inputs_;
};

/// An exclusive lock on a file or folder, held until this object is destroyed or the process ends.
///
/// It is advisory (`flock`): it keeps out other locks, not readers or writers. On a file system that has no locks, it
/// does nothing.
class path_lock {
 public:
  /// Takes the lock, without waiting.
  ///
  /// \param target A file or folder that exists.
  /// \param busy The message to throw if it is already locked.
  /// \throws error if it is already locked or cannot be opened.
  path_lock(const path& target, const std::string& busy) : descriptor_(::open(target.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) fail(target.string(), ": cannot open it: ", last_system_error());
    if (::flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
      return;  // some file systems have no locks
    ::close(descriptor_);
    fail(busy);
  }
  path_lock(const path_lock&) = delete;
  path_lock& operator=(const path_lock&) = delete;
  ~path_lock() { ::close(descriptor_); }

 private:
  int descriptor_;
};

/// A locked folder in which a set of files is replaced together.
///
/// Files are first written to a hidden staging folder, and commit() moves them into place. If the process dies before
/// commit(), the old files are untouched. If it dies while they are being moved, the next output_folder that opens the
/// folder moves the rest, and until then is_half_written() is true.
///
/// \code
/// const io::output_folder out("results");
/// io::write_npy(out.staged("a.npy"), a, {std::ssize(a)});
/// io::write_npy(out.staged("details/b.npy"), b, {std::ssize(b)});
/// out.commit();
/// \endcode
class output_folder {
 public:
  /// Makes the folder if need be, locks it, and clears up after any process that died while writing to it.
  ///
  /// \throws error if the folder cannot be made, or another output_folder has it.
  explicit output_folder(path folder)
      : folder_(std::move(folder)),
        made_(make(folder_)),
        lock_(folder_, folder_.string() + ": another run is writing to this folder") {
    move_into_place();
    remove_abandoned();
  }
  output_folder(const output_folder&) = delete;
  output_folder& operator=(const output_folder&) = delete;

  /// Discards the staged files that were not committed, and removes the folders that it made if they are still empty.
  ~output_folder() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_ / staging, ignored);
    for (const path& each : made_) ::rmdir(each.c_str());
  }

  /// Tells whether a commit to this folder is under way or was cut short, so that it may mix old files with new.
  static bool is_half_written(const path& folder) { return std::filesystem::exists(folder / ready); }

  /// Returns the folder's path.
  [[nodiscard]] const path& where() const { return folder_; }

  /// Returns the path at which to write the file that commit() will move to `name`, and makes its parent folders.
  ///
  /// \param name A path relative to the folder.
  [[nodiscard]] path staged(const path& name) const {
    path file = folder_ / staging / name;
    make_folder(file.parent_path());
    return file;
  }

  /// Moves all the staged files into place. A file that replaces another takes its permissions.
  ///
  /// \param obsolete Paths, relative to the folder, of old files to delete if no staged file replaces them.
  void commit(const std::vector<path>& obsolete = {}) const {
    make_folder(folder_ / staging);
    std::filesystem::rename(folder_ / staging, folder_ / ready);
    for (const path& name : obsolete) {
      if (!std::filesystem::exists(folder_ / ready / name)) std::filesystem::remove(folder_ / name);
    }
    move_into_place();
  }

 private:
  static constexpr const char* staging = ".anomlet-staged";
  static constexpr const char* ready = ".anomlet-ready";

  /// Returns the folders that it had to make, innermost first.
  static std::vector<path> make(const path& folder) {
    std::vector<path> made;
    std::error_code missing;
    for (path each = folder; !std::filesystem::exists(each, missing) && each != folder_of(each); each = folder_of(each))
      made.push_back(each);
    make_folder(folder);
    return made;
  }

  /// Moves the files of a commit that has begun, if there is one, to their final names.
  void move_into_place() const {
    const path from = folder_ / ready;
    if (!std::filesystem::exists(from)) return;
    const std::vector<std::filesystem::directory_entry> entries(std::filesystem::recursive_directory_iterator(from),
                                                                {});
    for (const std::filesystem::directory_entry& entry : entries) {
      const path target = folder_ / entry.path().native().substr(from.native().size() + 1);
      if (entry.is_directory()) {
        make_folder(target);
        continue;
      }
      if (const auto old = std::filesystem::status(target); std::filesystem::exists(old))
        std::filesystem::permissions(entry, old.permissions());
      std::filesystem::rename(entry, target);
    }
    std::filesystem::remove_all(from);
  }

  /// Deletes the staged files and the partial atomic files of processes that have died.
  void remove_abandoned() const {
    std::filesystem::remove_all(folder_ / staging);
    for (const path& file : std::filesystem::directory_iterator(folder_)) {
      const std::string name = file.filename().string();
      if (!name.starts_with(atomic_file::partial_prefix)) continue;
      pid_t writer = 0;
      std::from_chars(name.data() + atomic_file::partial_prefix.size(), name.data() + name.size(), writer);
      if (writer > 0 && ::kill(writer, 0) != 0 && errno == ESRCH) std::filesystem::remove(file);
    }
  }

  path folder_;
  std::vector<path> made_;
  path_lock lock_;
};

}  // namespace anomlet::io

#pragma once

#include <sys/file.h>

#include <anomlet/io/file.hpp>
#include <anomlet/io/text.hpp>
#include <csignal>
#include <functional>
#include <set>

// Writing a command's results without losing anything else.
namespace anomlet::io {

/// Decides whether a command may write a file. Ask before the work starts, so that a bad path wastes none.
class output_guard {
 public:
  /// With `overwrite`, files that the command did not write may be replaced too.
  explicit output_guard(bool overwrite = false) : overwrite_(overwrite) {}

  [[nodiscard]] bool overwrites() const { return overwrite_; }

  /// A file that the command reads, under any of its names; or those files of a folder that have one of the
  /// `extensions`, as `is_listed` takes them. An empty path is none.
  void add_input(const path& place, std::string_view extensions = {}) {
    const auto add = [this](const path& file) {
      struct stat about {};
      if (::stat(file.c_str(), &about) == 0) inputs_.emplace(about.st_dev, about.st_ino);
    };
    add(place);
    if (extensions.empty()) return;
    std::error_code not_a_folder;
    for (const path& file : std::filesystem::directory_iterator(place, not_a_folder)) {
      if (is_listed(lower(file.extension().string()), extensions)) add(file);
    }
  }

  /// Refuses an input and anything but a regular file, always; and another file that is there already, unless it is
  /// empty or `is_own(file)` finds that the same command wrote it. `what` it writes completes "this is not ...".
  void check(const path& file, std::string_view what, const std::function<bool(const path&)>& is_own) const {
    struct stat about {};
    if (::lstat(file.c_str(), &about) != 0) return require_writable(folder_of(file), file);
    require(S_ISREG(about.st_mode), file.string(),
            ": this is a folder, link, pipe or device, so it will not be replaced");
    require(!inputs_.contains({about.st_dev, about.st_ino}), file.string(),
            ": writing it would replace an input; choose another place");
    require(overwrite_ || about.st_size == 0 || recognises(is_own, file), file.string(), ": this is not ", what,
            ", so it will not be replaced; choose another place, or give --overwrite");
    require_writable(folder_of(file), file);
  }

  /// The same for a result that takes too long to make for even the same command to replace it unasked.
  void check(const path& file) const {
    check(file, "", [](const path&) { return true; });
    std::error_code missing;
    require(overwrite_ || !std::filesystem::exists(file, missing) || std::filesystem::is_empty(file), file.string(),
            ": this exists; choose another place, or give --overwrite");
  }

  /// `is_own(file)`, or false if that throws, as a reader does for a file of another format.
  static bool recognises(const std::function<bool(const path&)>& is_own, const path& file) {
    try {
      return is_own(file);
    } catch (const error&) {
      return false;
    }
  }

 private:
  /// The nearest of its folders that exists must let the rest be made.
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

/// Keeps other processes from locking the same file or folder, for as long as it or this process lives.
class path_lock {
 public:
  /// `place` must exist. `busy` is the message if another process has it.
  path_lock(const path& place, const std::string& busy) : descriptor_(::open(place.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) fail(place.string(), ": cannot open it: ", last_system_error());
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

/// A folder that one command writes at a time. Files that belong together are staged, and then take their places at
/// once: if the process dies after `commit` has begun, the next command to open the folder completes it.
class output_folder {
 public:
  /// Makes and locks the folder. If it is new and stays empty, it is removed again.
  explicit output_folder(path folder)
      : folder_(std::move(folder)),
        made_(make(folder_)),
        lock_(folder_, folder_.string() + ": another run is writing to this folder") {
    move_into_place();
    remove_abandoned();
  }
  output_folder(const output_folder&) = delete;
  output_folder& operator=(const output_folder&) = delete;
  ~output_folder() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_ / staging, ignored);
    for (const path& each : made_) ::rmdir(each.c_str());
  }

  /// Whether a `commit` to this folder is under way, or was cut short.
  static bool is_half_written(const path& folder) { return std::filesystem::exists(folder / ready); }

  [[nodiscard]] const path& where() const { return folder_; }

  /// Where to write the file that `commit` will move to `name` within the folder.
  [[nodiscard]] path staged(const path& name) const {
    path file = folder_ / staging / name;
    make_folder(file.parent_path());
    return file;
  }

  /// Moves the staged files into place, and removes the `obsolete` ones that they do not replace.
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

  /// What a killed process left.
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

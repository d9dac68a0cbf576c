#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <initializer_list>
#include <utility>

namespace anomlet::cli {

/// Lets a command finish what must not be cut short. Once it is caught, a first Ctrl-C, SIGTERM or SIGHUP only asks the
/// program to stop; a second one of the same kind ends it at once.
class stop_signal {
 public:
  /// From now on, the signals only ask.
  static void start_catching() {
    struct sigaction action{};
    action.sa_handler = [](int number) {
      const int interrupted_errno = errno;
      caught = number;
      if (nothing >= 0) ::dup2(nothing, STDIN_FILENO);  // the read starts again, and finds the end
      errno = interrupted_errno;
    };
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
      struct sigaction before{};
      sigaction(number, nullptr, &before);
      if (number != SIGHUP || before.sa_handler != SIG_IGN) sigaction(number, &action, nullptr);  // as nohup asks
    }
  }

  /// A function that says whether a signal has come, and that starts catching when it is first called. Until then, a
  /// signal ends the program at once, which is right while there is nothing to save.
  [[nodiscard]] static auto catching() {
    return [started = false]() mutable {
      if (!std::exchange(started, true)) start_catching();
      return requested();
    };
  }

  /// For a command that reads standard input for ever: the signal also ends that input, and a closed output is an error
  /// to handle, not a signal.
  static void start_ending_input() {
    nothing = ::open("/dev/null", O_RDONLY | O_CLOEXEC);
    std::signal(SIGPIPE, SIG_IGN);
    start_catching();
  }

  /// Whether one has come.
  [[nodiscard]] static bool requested() { return caught != 0; }
  /// The exit status that a shell gives a program which the signal ends.
  [[nodiscard]] static int status() { return 128 + caught; }

 private:
  inline static volatile std::sig_atomic_t caught = 0;
  inline static volatile std::sig_atomic_t nothing = -1;
};

}  // namespace anomlet::cli

#pragma once

#include <sstream>
#include <stdexcept>

namespace anomlet {

/// Every failure that the library reports.
class error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The parts, streamed in order.
template <class... Parts>
std::string message(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts&... parts) {
  throw error(message(parts...));
}

/// The message is built only on failure, so a check costs a warm step no allocation.
template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) fail(parts...);
}

}  // namespace anomlet

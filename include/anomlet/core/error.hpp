#pragma once

#include <sstream>
#include <stdexcept>

namespace anomlet {

/// The exception that the library throws. Its `what()` says what went wrong, in words meant for the user.
class error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

/// A part of a message, of any type. Messages are everywhere, so the code that joins them is compiled only once.
class message_part {
 public:
  template <class T>
  explicit message_part(const T& value)
      : value_(static_cast<const void*>(&value)),
        write_([](std::ostream& out, const void* part) { out << *static_cast<const T*>(part); }) {}

  void write_to(std::ostream& out) const { write_(out, value_); }

 private:
  const void* value_;
  void (*write_)(std::ostream&, const void*);
};

[[gnu::noinline]] inline std::string join(std::initializer_list<message_part> parts) {
  std::ostringstream text;
  for (const message_part& part : parts) part.write_to(text);
  return text.str();
}

/// String literals of all lengths become one type, a function such as `std::hex` a pointer, and a number a copy.
template <class T>
using as_part = std::conditional_t<std::is_array_v<T> || std::is_function_v<T> || std::is_arithmetic_v<T>,
                                   std::decay_t<const T>, const T&>;

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void throw_joined(Parts... parts) {
  throw error(join({message_part(parts)...}));
}

}  // namespace detail

/// Joins `parts` into a string, by writing each to a stream with `<<`.
template <class... Parts>
std::string message(const Parts&... parts) {
  return detail::join({detail::message_part(static_cast<detail::as_part<Parts>>(parts))...});
}

/// Throws an `error` whose text is `message(parts...)`.
template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  detail::throw_joined<detail::as_part<Parts>...>(parts...);
}

/// Throws an `error` unless `condition` holds, like `TORCH_CHECK`. It checks in every build, unlike `assert`.
///
/// The text is put together only on failure, so a check that passes allocates nothing. The arguments themselves are
/// always evaluated, so pass the parts and not a ready-made string.
///
/// \code
/// require(x.cols() == width, "my_block: the input ", x.shape(), " should be ", width, " wide");
/// \endcode
template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) detail::throw_joined<detail::as_part<Parts>...>(parts...);
}

}  // namespace anomlet

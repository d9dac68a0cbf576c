#pragma once

#include <anomlet/core/backend.hpp>
#include <span>
#include <variant>

/// \file
/// Copies that the host does not wait for, and ways to order two devices. Each function also works on a back end that
/// is no `async_backend`, where a copy has finished when it returns and so there is nothing to wait for.

namespace anomlet {

/// Selects the constructor of an `async_backend` that `fork_device` calls.
struct fork_t {};

/// A back end whose devices each queue their work and copies on a stream, as CUDA's do. The CUDA back end models it.
///
/// Call its members through the functions of the same names, which serve any back end. Besides what `backend` asks for,
/// it requires all of these:
///
/// | Member | Must |
/// |---|---|
/// | `upload_async(to, staged, bytes)` | queue a copy from `B::staging` memory |
/// | `download_async(staged, from, bytes)` | queue a copy to `B::staging` memory |
/// | `write(to, from, bytes)` | queue a copy from any host memory, which is free again on return; for `ctx.upload` |
/// | `read_rows(to, from)` | copy a view of bytes to the host, after the device's work; for `tensor::read` |
/// | `download_rows(to, from)`, static | do the same after all queued work, as `download` does |
/// | `synchronize()` | return when the device's queued work has finished |
/// | `B(fork_t{}, parent)` | make a device beside `parent`; see `fork_device` |
/// | `event`, with `synchronize()` | be default-constructible; see `device_event` |
/// | `record_event(event)`, `wait_event(event)` | set an event to the end of the queued work, and hold later work for
/// it |
template <class B>
concept async_backend = backend<B> && std::default_initializable<typename B::event> &&
                        requires(B device, const B constant, void* memory, std::size_t bytes,
                                 view<const std::byte> rows, typename B::event point) {
                          device.upload_async(memory, memory, bytes);
                          device.download_async(memory, memory, bytes);
                          device.write(memory, memory, bytes);
                          constant.read_rows(memory, rows);
                          B::download_rows(memory, rows);
                          constant.synchronize();
                          B(fork_t{}, constant);
                          constant.record_event(point);
                          device.wait_event(point);
                          point.synchronize();
                        };

/// Queues a copy from the host, in order with the device's work. On an `async_backend` it can be recorded, and each
/// replay then reads `staged` again.
///
/// \param device The device whose work it follows.
/// \param to Memory of the device.
/// \param staged Memory from `B::staging`. Leave it unchanged until `synchronize` or a later event has returned.
/// \param bytes The size of the copy.
template <backend B>
void upload_async(B& device, void* to, const void* staged, std::size_t bytes) {
  if constexpr (async_backend<B>) {
    device.upload_async(to, staged, bytes);
  } else {
    B::upload(to, staged, bytes);
  }
}

/// Queues a copy from any host memory, in order with the device's work, as `ctx.upload` does. It cannot be recorded.
///
/// \param device The device whose work it follows.
/// \param to Memory of the device, with room for the values.
/// \param values They may change as soon as it returns.
template <backend B, class T>
void queue_upload(B& device, T* to, std::span<const std::type_identity_t<T>> values) {
  if constexpr (async_backend<B>) {
    device.write(to, values.data(), values.size_bytes());
  } else {
    B::upload(to, values.data(), values.size_bytes());
  }
}

/// Queues a copy to the host, in order with the device's work. On an `async_backend` it can be recorded.
///
/// \param device The device whose work it follows.
/// \param staged Memory from `B::staging`. Read it only after `synchronize` or a later event has returned.
/// \param from Memory of the device.
/// \param bytes The size of the copy.
template <backend B>
void download_async(B& device, void* staged, const void* from, std::size_t bytes) {
  if constexpr (async_backend<B>) {
    device.download_async(staged, from, bytes);
  } else {
    B::download(staged, from, bytes);
  }
}

/// Blocks the host until the copies and, on an `async_backend`, all other work queued on a device have finished.
/// \throws error if any of it failed.
template <backend B>
void synchronize(const B& device) {
  if constexpr (async_backend<B>) device.synchronize();
}

/// Makes a second device in the same place and of the same precision as `parent`, whose work can overlap that of other
/// devices.
///
/// On a GPU it has a stream of its own, which starts behind the work that `parent` has queued so far. From then on,
/// only `wait_for` and events order its work with another device's. Several threads may fork one idle parent at once.
///
/// \param parent The device to start from.
/// \param threads As in `make_device`.
template <backend B>
B fork_device(const B& parent, int threads = 1) {
  if constexpr (async_backend<B>) {
    return B(fork_t{}, parent);
  } else if constexpr (requires {
                         { parent.with_threads(threads) } -> std::same_as<B>;
                       }) {
    return parent.with_threads(threads);
  } else {
    return make_device<B>(threads);
  }
}

namespace detail {
struct no_scope {
  ~no_scope() {}  // NOLINT(modernize-use-equals-default): if it were trivial, compilers would call a scope unused
};
}  // namespace detail

/// Makes a device's GPU the calling thread's current one, for as long as the result lives, like `torch.cuda.device`.
///
/// A context does this itself. Use it around what allocates or makes a device with no context: a `buffer`, a
/// `parameter`, `B()`. It calls the back end's optional `make_current()`, and does nothing if there is none.
///
/// \code
/// const auto scope = make_current(ctx.device());
/// buffer<B, float> results(100);  // on the context's GPU, from any thread
/// \endcode
template <class Device>
[[nodiscard]] auto make_current(const Device& device) {
  if constexpr (requires { device.make_current(); }) {
    return device.make_current();
  } else {
    return detail::no_scope{};
  }
}

/// Returns `make()`, called with the GPU of `device` current. It suits the initialiser of a member.
///
/// \code
/// buffer<B, float> results_ = made_on(ctx_.device(), [] { return buffer<B, float>(100); });
/// \endcode
template <class Device, std::invocable Make>
auto made_on(const Device& device, const Make& make) {
  const auto scope = make_current(device);
  return make();
}

namespace detail {
template <class B>
struct event_of : std::type_identity<std::monostate> {};
template <async_backend B>
struct event_of<B> : std::type_identity<typename B::event> {};
}  // namespace detail

/// A point in a device's queued work, like `torch.cuda.Event`. Until it is first recorded, nothing waits for it.
///
/// \code
/// upload_async(copier, batch.data(), staged.data(), bytes);
/// uploaded.record(copier);
/// uploaded.wait(ctx.device());  // the context's later work sees the batch
/// uploaded.synchronize();       // `staged` may be filled again
/// \endcode
template <backend B>
class device_event {
 public:
  /// Moves the point to the end of the work queued on `device` so far. Always pass devices of the same GPU.
  void record(const B& device) {
    if constexpr (async_backend<B>) device.record_event(event_);
  }
  /// Holds back the work that is queued on `device` from now on, until the point is reached. The host does not wait.
  void wait(B& device) const {
    if constexpr (async_backend<B>) device.wait_event(event_);
  }
  /// Blocks the host until the point is reached.
  void synchronize() const {
    if constexpr (async_backend<B>) event_.synchronize();
  }

 private:
  typename detail::event_of<B>::type event_;
};

/// Puts the work that is queued on `device` from now on after all that is queued on `other` so far, like PyTorch's
/// `Stream.wait_stream`. The host does not wait.
template <backend B>
void wait_for(B& device, const B& other) {
  device_event<B> reached;
  reached.record(other);
  reached.wait(device);
}

}  // namespace anomlet

#pragma once

#include <anomlet/autograd/tensor.hpp>
#include <map>

namespace anomlet {
template <backend B>
class workspace;
}  // namespace anomlet

namespace anomlet::detail {

/// Uploads many small arrays in one copy. While it lives, `ctx.upload` of any of them copies nothing, and returns a
/// part of that copy. So operations that take row numbers or times on the host need no second form for a GPU.
///
/// It does nothing unless the back end is an `async_backend`.
template <backend B>
class preload {
 public:
  /// \param list Called with a function that takes any number of vectors. They must not change while this lives.
  preload(workspace<B>& ctx, [[maybe_unused]] const auto& list) : ctx_(&ctx) {
    if constexpr (async_backend<B>) {
      std::vector<std::byte> joined;
      list([&](const auto&... arrays) { (append(joined, std::as_bytes(std::span(arrays))), ...); });
      copy_ = ctx.memory_.borrow(std::ssize(joined));
      ctx.device().write(copy_.data(), joined.data(), joined.size());
      outer_ = std::exchange(ctx.preloaded_, this);
    }
  }
  preload(const preload&) = delete;
  preload& operator=(const preload&) = delete;
  ~preload() { ctx_->preloaded_ = outer_; }

  /// The copy of `values`, or an empty tensor if they were not listed.
  template <class T, std::size_t Rank>
  [[nodiscard]] tensor<B, Rank, T> find(std::span<const T> values, shape<Rank> extents) const {
    const auto found = offsets_.find({reinterpret_cast<std::uintptr_t>(values.data()), values.size_bytes()});
    if (found == offsets_.end()) return {};
    void* const part = static_cast<std::byte*>(copy_.data()) + found->second;
    return {static_cast<T*>(part), extents, extents.cols(), copy_};
  }

 private:
  void append(std::vector<std::byte>& joined, std::span<const std::byte> array) {
    if (array.empty()) return;
    constexpr index_t widest_load = 16;
    joined.resize(static_cast<std::size_t>(round_up(std::ssize(joined), widest_load)));
    offsets_[{reinterpret_cast<std::uintptr_t>(array.data()), array.size()}] = joined.size();
    joined.insert(joined.end(), array.begin(), array.end());
  }

  workspace<B>* ctx_;
  const preload* outer_ = nullptr;
  typename arena<B>::lease copy_;
  std::map<std::pair<std::uintptr_t, std::size_t>, std::size_t> offsets_;  // by an array's address and size
};

}  // namespace anomlet::detail

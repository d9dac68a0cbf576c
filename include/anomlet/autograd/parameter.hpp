#pragma once

#include <anomlet/autograd/tensor.hpp>
#include <atomic>

namespace anomlet {

namespace detail {
/// A non-zero number that no other call in this process returns.
inline std::uint64_t unique_stamp() {
  static std::atomic<std::uint64_t> last{0};
  return ++last;
}

/// A number that is new whenever a parameter's values are, with the latest of these numbers on the back end `B`.
template <class B>
class parameter_version {
 public:
  parameter_version() { renew(); }
  parameter_version(parameter_version&&) noexcept = default;
  parameter_version& operator=(parameter_version&& other) noexcept {
    value_ = other.value_;
    latest = unique_stamp();  // a model now has other values, at another address
    return *this;
  }

  void renew() { latest = value_ = unique_stamp(); }
  [[nodiscard]] std::uint64_t value() const { return value_; }

  static inline std::atomic<std::uint64_t> latest{0};

 private:
  std::uint64_t value_ = 0;
};
}  // namespace detail

/// An array of weights that a model owns, like `torch.nn.Parameter`.
///
/// It holds no gradient: a `training` context keeps that for the length of a step. Get one from an `nn::initialiser`,
/// list it in the model's `visit`, and read it with `ctx.use`. It can be moved but not copied. Several threads may read
/// it at once, while none changes it.
///
/// **Layout.** `extents()`, `read` and `write` use PyTorch's order, such as `[out, in, taps]`. In memory the axes are
/// reversed and the values form a matrix, here `[taps * in, out]`, which is the order in which products read them. This
/// is called the stored order.
template <backend B>
class parameter {
 public:
  /// The element type.
  using scalar = typename B::scalar;
  /// What training does with a parameter.
  enum class role : std::uint8_t {
    learned,    ///< Trained by an optimiser, as a PyTorch parameter is.
    statistic,  ///< Saved with the model but given no gradient, as a PyTorch buffer is.
  };

  /// An absent parameter, such as the bias of a layer that has none.
  parameter() = default;
  /// Allocates a parameter and leaves its values unset.
  /// \param extents The shape, in PyTorch's order. `read` and `write` support up to three axes.
  /// \param kind Whether it is trained.
  /// \throws error if an extent is not positive, or there would be more than 2^32 values.
  explicit parameter(std::vector<index_t> extents, role kind = role::learned)
      : extents_(std::move(extents)), role_(kind) {
    constexpr index_t limit = index_t{1} << 32U;
    index_t count = 1;
    for (const index_t extent : extents_) {
      require(extent > 0 && extent <= limit / count, "parameter: an extent of ", extent,
              " is empty or gives more than 2^32 values");
      count *= extent;
    }
    values_ = buffer<B, scalar>(static_cast<std::size_t>(count));
  }

  /// Whether the parameter is present.
  explicit operator bool() const { return values_.data() != nullptr; }
  /// The shape, in PyTorch's order.
  [[nodiscard]] const std::vector<index_t>& extents() const { return extents_; }
  /// Whether its role is `role::learned`.
  [[nodiscard]] bool learned() const { return role_ == role::learned; }
  /// The number of elements.
  [[nodiscard]] index_t size() const { return static_cast<index_t>(values_.size()); }

  /// Whether a model's `visit` or an optimiser has listed it. A parameter that nothing lists is neither trained nor
  /// saved, which `workspace::require_listed_parameters` reports.
  [[nodiscard]] bool listed() const { return std::atomic_ref(listed_).load(std::memory_order_relaxed); }
  /// Notes that the parameter has been listed.
  void mark_listed() { std::atomic_ref(listed_).store(true, std::memory_order_relaxed); }

  /// The values as a constant matrix in the stored order, or an empty tensor if the parameter is absent. No gradient
  /// reaches the parameter through it: a model reads a learned parameter with `ctx.use`.
  [[nodiscard]] tensor<B, 2> values() const {
    if (!*this) return {};
    const index_t cols = extents_.empty() ? 1 : extents_.front();
    tensor<B, 2> matrix(values_.data(), {size() / cols, cols}, cols);
    matrix.version = version_.value();
    return matrix;
  }

  /// The values in the stored order, to change in place. Call it again for every change, because the call is what tells
  /// inference contexts that their packed copies are stale.
  [[nodiscard]] view<scalar> modify() {
    version_.renew();
    return values().writable();
  }

  /// Copies the values to the host, in PyTorch's order.
  [[nodiscard]] std::vector<scalar> read() const {
    const std::vector<index_t> stored(extents_.rbegin(), extents_.rend());
    if constexpr (B::host_accessible) return reverse_axes({values_.data(), values_.size()}, stored);
    return reverse_axes(values_.read(), stored);
  }
  /// Sets the values from the host, in PyTorch's order.
  /// \throws error unless there are exactly `size()` of them.
  void write(std::span<const scalar> values) {
    require(std::ssize(values) == size(), "parameter: ", values.size(), " values given for ", size(), " elements");
    if constexpr (B::host_accessible) {
      reverse_axes(values, extents_, modify().data);
    } else {
      write_stored(reverse_axes(values, extents_));
    }
  }
  /// As `write`, for values that are already in the stored order.
  void write_stored(std::span<const scalar> values) {
    values_.write(values);
    version_.renew();
  }

  /// A number that is new whenever any parameter on this back end is made, changed or assigned to.
  [[nodiscard]] static std::uint64_t latest_version() { return detail::parameter_version<B>::latest; }

 private:
  /// Reverses the axes of an array of rank 3 or less, by swapping the first with the last.
  static void reverse_axes(std::span<const scalar> from, const std::vector<index_t>& extents, scalar* to) {
    require(extents.size() <= 3, "parameter: ", extents.size(), " axes; the limit is 3");
    if (extents.size() < 2) return void(std::ranges::copy(from, to));
    const index_t first = extents.front();
    const index_t last = extents.back();
    const index_t middle = std::ssize(from) / first / last;
    const index_t rest = middle * last;
    // Rows of either array often share their cache sets, so each block passes through a small one whose rows do not.
    constexpr index_t side = 64;
    scalar block[side][side + 4];
    for (index_t row = 0; row < first; row += side) {
      const index_t rows = std::min(side, first - row);
      for (index_t col = 0; col < rest; col += side) {
        const index_t cols = std::min(side, rest - col);
        for (index_t i = 0; i < rows; ++i) std::copy_n(from.data() + (row + i) * rest + col, cols, block[i]);
        for (index_t j = 0; j < cols; ++j) {
          scalar* const line = to + ((col + j) % last * middle + (col + j) / last) * first + row;
          for (index_t i = 0; i < rows; ++i) line[i] = block[i][j];
        }
      }
    }
  }
  static std::vector<scalar> reverse_axes(std::span<const scalar> from, const std::vector<index_t>& extents) {
    std::vector<scalar> to(from.size());
    reverse_axes(from, extents, to.data());
    return to;
  }

  std::vector<index_t> extents_;
  role role_ = role::learned;
  mutable bool listed_ = false;  // threads that share a model may each list it
  buffer<B, scalar> values_;
  detail::parameter_version<B> version_;
};

}  // namespace anomlet

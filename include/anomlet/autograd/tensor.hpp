#pragma once

#include <anomlet/core/arena.hpp>
#include <anomlet/core/shape.hpp>

namespace anomlet {

namespace detail {
template <backend B>
struct gradient_slot;
}  // namespace detail

/// Names the gradient of a tensor, so that a backward function can add to it with `training::give`.
///
/// It holds none of the tensor's values, so capturing it keeps no memory alive. It is valid until its context's next
/// step.
template <backend B>
struct grad_ref {
  detail::gradient_slot<B>* slot = nullptr;  ///< Where the tape keeps the gradient. For the context's use only.
  std::uint64_t step = 0;                    ///< Identifies the step whose tape holds the slot.
  /// Whether a gradient is wanted, as PyTorch's `requires_grad`.
  explicit operator bool() const { return slot != nullptr; }
};

/// A handle on an array in a back end's memory, like `torch.Tensor` but with its rank in its type.
///
/// Copies share the values. Make one with `ctx.upload`, `ctx.to_device` or `borrow`, and compute with the functions in
/// `anomlet::ops`. Change its shape with `ops::reshape`.
///
/// **Layout.** The last axis is contiguous. All the other axes together form the rows, which are `stride()` elements
/// apart, so every tensor is also a matrix of `rows()` by `cols()`.
///
/// **Ownership.** A tensor made by a context keeps its memory for as long as any handle on it lives, even after the
/// context is gone. One made by `borrow` or `parameter::values` owns nothing, and must not outlive its source.
///
/// **Threads.** Handles are counted without locks. Copy and destroy a context's tensors only on the thread that is
/// using that context.
///
/// \tparam B The back end.
/// \tparam Rank The number of axes. A loss has rank 0.
/// \tparam T The element type. Only tensors of `B::scalar` can have gradients.
template <backend B, std::size_t Rank, class T = typename B::scalar>
class tensor {
 public:
  /// An empty handle, which stands for an absent input such as a missing bias.
  tensor() = default;

  /// The extents of all the axes.
  [[nodiscard]] const anomlet::shape<Rank>& shape() const { return shape_; }
  /// The extent of one axis.
  [[nodiscard]] index_t extent(std::size_t axis) const { return shape_[axis]; }
  /// The number of elements.
  [[nodiscard]] index_t size() const { return shape_.size(); }
  /// The product of all the extents but the last; 1 for ranks 0 and 1.
  [[nodiscard]] index_t rows() const { return shape_.rows(); }
  /// The extent of the last axis; 1 for rank 0.
  [[nodiscard]] index_t cols() const { return shape_.cols(); }
  /// The number of elements from the start of one row to the start of the next.
  [[nodiscard]] index_t stride() const { return stride_; }
  /// Whether there are no gaps between the rows.
  [[nodiscard]] bool contiguous() const { return stride_ == cols() || rows() <= 1; }
  /// Whether the handle refers to any memory.
  explicit operator bool() const { return data_ != nullptr; }

  /// The same memory as a constant, as `Tensor.detach()`: no gradient flows back through the result.
  [[nodiscard]] tensor detached() const { return detached_alias(shape_, stride_); }

  /// Copies the values to the host, in row-major order.
  ///
  /// It waits for the device of the context that made the tensor. If there is none, as for a borrowed tensor or a
  /// parameter's values, it waits for all the devices, as `buffer::read` does.
  /// \param into Room for exactly `size()` values.
  /// \throws error if `into` has another size.
  void read(std::span<T> into) const {
    require(std::ssize(into) == size(), "read: room for ", into.size(), " values, but the tensor is ", shape_);
    if (into.empty()) return;
    constexpr index_t bytes = sizeof(T);
    const index_t run = contiguous() ? size() : cols();
    if constexpr (async_backend<B>) {
      const view<const std::byte> runs{reinterpret_cast<const std::byte*>(data_), size() / run, run * bytes,
                                       stride_ * bytes};
      device() ? device()->read_rows(into.data(), runs) : B::download_rows(into.data(), runs);
    } else {
      for (index_t done = 0; done < size(); done += run) {
        B::download(into.data() + done, data_ + done / run * stride_, static_cast<std::size_t>(run * bytes));
      }
    }
  }
  /// The values as a vector on the host, in row-major order.
  [[nodiscard]] std::vector<T> read() const {
    std::vector<T> copy(static_cast<std::size_t>(size()));
    read(copy);
    return copy;
  }
  /// The value of a tensor with one element, as `Tensor.item()`.
  /// \throws error if the tensor has another size.
  [[nodiscard]] T item() const {
    T value{};
    read({&value, 1});
    return value;
  }

  /// \name For authors of operations
  /// These reach past automatic differentiation. A model needs none of them; see autograd/custom_op.hpp.
  /// \{

  /// A counted claim on a block of a context's memory.
  using lease = typename arena<B>::lease;

  /// Wraps existing memory, unchecked. Prefer `borrow` or `ctx.empty`.
  /// \param data The first element, in the back end's memory.
  /// \param extents The shape.
  /// \param stride The number of elements from one row to the next.
  /// \param storage What keeps `data` alive, if anything does.
  tensor(T* data, anomlet::shape<Rank> extents, index_t stride, lease storage = {})
      : data_(data), shape_(extents), stride_(stride), storage_(std::move(storage)) {}

  /// The first element, in the back end's memory. What is computed from it is not tracked for gradients.
  [[nodiscard]] const T* data() const { return data_; }
  /// The values as a read-only matrix, for a kernel. What is computed from them is not tracked for gradients.
  [[nodiscard]] view<const T> values() const { return writable(); }
  /// The values as a matrix to write to. Write only to a tensor that you have just made, or to the gradient that a
  /// backward function was handed: other handles may share the memory.
  [[nodiscard]] view<T> writable() const { return {data_, rows(), cols(), stride_}; }
  /// Whether this is the only handle on memory from a context, so that an operation may overwrite it with its result.
  [[nodiscard]] bool unique() const { return storage_.is_sole(); }
  /// The device of the context whose memory this is. Null if the tensor is borrowed, or that context is gone.
  [[nodiscard]] const B* device() const { return storage_.device(); }

  /// The same memory under another shape, with no gradient and no check of bounds.
  /// \param extents The shape of the result.
  /// \param stride The number of elements from one of its rows to the next.
  /// \param offset The number of elements from `data()` to its first element.
  template <std::size_t Other>
  [[nodiscard]] tensor<B, Other, T> detached_alias(anomlet::shape<Other> extents, index_t stride,
                                                   index_t offset = 0) const {
    return {data_ + offset, extents, stride, storage_};
  }

  /// The same tensor as `[rows(), cols()]`. It shares this tensor's gradient, and needs no context.
  [[nodiscard]] tensor<B, 2, T> matrix() const {
    tensor<B, 2, T> flat = detached_alias(anomlet::shape<2>{rows(), cols()}, stride_);
    flat.gradient = gradient;
    return flat;
  }

  /// The tensor's gradient. It is set if the tensor was computed, in training, from a parameter or a watched tensor.
  grad_ref<B> gradient;
  /// Non-zero for the values of a parameter or of `ctx.cached`, and new whenever they change. Inference uses it to tell
  /// whether what it has computed from them is still valid.
  std::uint64_t version = 0;

  /// \}

 private:
  T* data_ = nullptr;
  anomlet::shape<Rank> shape_;
  index_t stride_ = 0;
  lease storage_;
};

/// A tensor of 32-bit indices or lengths.
template <backend B, std::size_t Rank>
using positions = tensor<B, Rank, position_t>;

/// Wraps the caller's memory as a tensor without copying it, as `torch.from_blob`. No operation writes to it.
///
/// \code
/// const std::vector<float> features(32 * 2048);
/// const auto x = borrow<cpu<float>>(features.data(), shape{32, 2048});
/// \endcode
///
/// \param data Row-major values in the back end's memory (device memory for CUDA). They must outlive the tensor, and in
///   training the backward pass too.
/// \param extents The shape.
/// \param row_stride The number of elements from one row to the next, or 0 if there are no gaps.
/// \throws error if `data` is null, an extent is not positive, or the rows would overlap.
template <backend B, class T, std::size_t Rank>
  requires std::same_as<T, typename B::scalar> || std::same_as<T, position_t>
tensor<B, Rank, T> borrow(const T* data, shape<Rank> extents, index_t row_stride = 0) {
  require(std::ranges::all_of(extents.extents, [](index_t extent) { return extent > 0; }) && data != nullptr,
          "borrow: the array ", extents, " is empty");
  require(row_stride == 0 || row_stride >= extents.cols(), "borrow: rows of ", extents.cols(), " cannot be ",
          row_stride, " apart");
  return {const_cast<T*>(data), extents, row_stride > 0 ? row_stride : extents.cols()};
}

/// The elements of `x` as a term of a formula. The term points into `x` and does not keep it alive.
template <backend B, std::size_t Rank>
auto each(const tensor<B, Rank>& x) {
  return formula::each(x.values(), static_cast<bool>(x.gradient));
}

}  // namespace anomlet

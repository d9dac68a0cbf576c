#pragma once

#include <anomlet/autograd/detail/preload.hpp>
#include <anomlet/autograd/parameter.hpp>

namespace anomlet {

/// The base of both contexts, `training` and `inference`: a device, and the memory of the tensors computed on it.
///
/// Every operation takes a context as its first argument. Memory that tensors give back is used again, so repeating a
/// computation needs no more of it. A context cannot be copied, and only one thread may use it at a time.
template <backend B>
class workspace {
 public:
  /// The back end.
  using backend_type = B;
  /// The element type of its tensors.
  using scalar = typename B::scalar;

  /// Takes over a device.
  explicit workspace(B device) : device_(std::move(device)) {}

  /// The device, on which operations launch kernels and products.
  [[nodiscard]] B& device() { return device_; }
  /// The pool that tensors' memory comes from.
  [[nodiscard]] const arena<B>& memory() const { return memory_; }

  /// Copies values from the host into a new tensor. On a GPU the copy is queued, and `values` may change at once.
  /// \tparam T The element type: the back end's scalar, or `position_t` for indices.
  /// \param values Row-major values.
  /// \param extents The shape of the result.
  /// \throws error unless there are exactly `extents.size()` values.
  template <class T = scalar, std::size_t Rank>
  [[nodiscard]] tensor<B, Rank, T> upload(std::span<const std::type_identity_t<T>> values, shape<Rank> extents) {
    require(std::ssize(values) == extents.size(), "upload: ", values.size(), " values given for ", extents);
    if constexpr (async_backend<B>) {
      if (auto ready = preloaded_ ? preloaded_->find(values, extents) : tensor<B, Rank, T>()) return ready;
    }
    auto copy = empty<T>(extents);
    queue_upload(device_, copy.writable().data, values);
    return copy;
  }
  /// Makes host values readable on the device, copying them only if the back end cannot read host memory.
  /// \param values Row-major values, which must outlive the tensor and any backward pass through it.
  /// \param extents The shape of the result.
  template <std::size_t Rank>
  [[nodiscard]] tensor<B, Rank> to_device(const scalar* values, shape<Rank> extents) {
    return B::host_accessible ? borrow<B>(values, extents)
                              : upload({values, static_cast<std::size_t>(extents.size())}, extents);
  }

  /// Copies values from the host into a new tensor of rank 1.
  template <class T>
  [[nodiscard]] tensor<B, 1, T> upload(std::span<const T> values) {
    return upload<T>(values, shape{values.size()});
  }

  /// Checks that the model's `visit` lists the learned parameters that `ctx.use` has been given. Only the latest one
  /// that was unlisted when it was used is checked, and it must still exist.
  /// \throws error if it is not listed, since it would be neither trained nor saved.
  void require_listed_parameters() const {
    if (!unlisted_ || unlisted_->listed()) return;
    std::string extents;
    for (const index_t extent : unlisted_->extents()) extents += message(extents.empty() ? "" : ", ", extent);
    fail("a [", extents,
         "] parameter is used, but no visit() lists it, so it would be neither trained nor saved; add its member to "
         "visit(), or make it a parameter<B>::role::statistic if it is a constant");
  }

  /// \name For authors of operations
  /// A model needs none of these; autograd/custom_op.hpp shows how they fit together.
  /// \{

  /// A new tensor whose values are unset, as `torch.empty`.
  /// \param extents The shape.
  /// \param padding The number of unused elements after each row.
  template <class T = scalar, std::size_t Rank>
  [[nodiscard, gnu::noinline]] tensor<B, Rank, T> empty(shape<Rank> extents, index_t padding = 0) {
    const index_t stride = extents.cols() + padding;
    auto storage = memory_.borrow(extents.rows() * stride * index_t{sizeof(T)});
    T* const data = static_cast<T*>(storage.data());
    // Lets a debugging back end expose reads of memory that nothing has written.
    if constexpr (requires { device_.poison(data, stride); }) device_.poison(data, extents.rows() * stride);
    return {data, extents, stride, std::move(storage)};
  }

  /// As `empty`, for scalars or factors. Rows of factors are aligned to 16 bytes, as tensor cores want them.
  template <gemm_element<B> T, std::size_t Rank>
  [[nodiscard]] tensor<B, Rank, T> empty_of(shape<Rank> extents) {
    return empty<T>(extents, std::same_as<T, scalar> ? 0 : round_up(extents.cols(), 8) - extents.cols());
  }

  /// Computes a formula, or repeats a number, into a new tensor in one pass.
  /// \param extents The shape of the result. The formula is evaluated over its rows and columns, and is not checked
  ///   against it.
  /// \param value The formula or number.
  template <std::size_t Rank>
  [[nodiscard]] tensor<B, Rank> evaluate(shape<Rank> extents, formula::operand auto value) {
    auto out = empty(extents);
    assign(device_, out.writable(), value);
    return out;
  }

  /// Whether a result may be put in the memory of `x`. On a GPU that must be this context's, whose stream `read`
  /// awaits.
  template <std::size_t Rank, class T>
  [[nodiscard]] bool can_reuse(const tensor<B, Rank, T>& x) const {
    return !async_backend<B> || x.device() == &device_;
  }

  /// As `evaluate` with the shape of `x`, but the result overwrites `x` if `x.unique()`.
  template <std::size_t Rank>
  [[nodiscard]] tensor<B, Rank> evaluate_over(const tensor<B, Rank>& x, formula::operand auto value) {
    auto out = x.unique() && can_reuse(x) ? x.detached() : empty(x.shape());
    assign(device_, out.writable(), value);
    return out;
  }

  /// Sums each row of a formula.
  /// \param extents The shape over which the formula is evaluated.
  /// \param value The formula.
  /// \returns `extents` without its last axis.
  template <std::size_t Rank>
  [[nodiscard]] tensor<B, Rank - 1> sum_rows(shape<Rank> extents, formula::expression auto value) {
    auto sums = empty(extents.without(Rank - 1));
    device_.sum_rows(sums.writable().data, extents.rows(), extents.cols(), value);
    return sums;
  }

  /// Sums each column of a formula.
  /// \param extents The shape over which the formula is evaluated.
  /// \param value The formula.
  /// \returns `[1, extents.cols()]`.
  template <std::size_t Rank>
  [[nodiscard]] tensor<B, 2> sum_columns(shape<Rank> extents, formula::expression auto value) {
    auto sums = empty(shape{1, extents.cols()});
    device_.sum_columns(sums.writable().data, extents.rows(), extents.cols(), value);
    return sums;
  }

  /// \}

 protected:
  /// The values of `x` under another shape, with no gradient. It copies only if the rows have gaps and change length.
  template <std::size_t Rank, std::size_t Other>
  [[nodiscard]] tensor<B, Other> detached_reshape(const tensor<B, Rank>& x, shape<Other> extents) {
    require(extents.size() == x.size(), "reshape: ", x.shape(), " cannot become ", extents);
    if (extents.cols() == x.cols()) return x.detached_alias(extents, x.stride());
    return (x.contiguous() ? x : evaluate(x.shape(), each(x))).detached_alias(extents, extents.cols());
  }

  /// Remembers a learned parameter that nothing has listed, for `require_listed_parameters`.
  void note_use(const parameter<B>& weights) const {
    if (weights && weights.learned() && !weights.listed()) unlisted_ = &weights;
  }
  /// Forgets what `note_use` remembered.
  void forget_uses() { unlisted_ = nullptr; }

 private:
  friend detail::preload<B>;

  const detail::preload<B>* preloaded_ = nullptr;
  mutable const parameter<B>* unlisted_ = nullptr;
  B device_;
  arena<B> memory_{device_};
};

/// Identifies a matrix of weights for `inference::multiply_by_weights`, which keeps a packed copy of each.
///
/// The matrix may be a parameter's values, or a rearrangement of them such as part of a convolution's transformed
/// filter.
struct weight_form {
  const void* values = nullptr;  ///< The address of the values that it is made from.
  std::uint64_t version = 0;     ///< Their `tensor::version`. If it is 0, no copy is kept.
  index_t layout = 0;            ///< Tells apart different rearrangements of the same values.
  index_t band = 0;              ///< Tells apart the parts of one rearrangement.
};

/// A context on any back end. `training<B>` and `inference<B>` model it.
///
/// It must derive from `workspace<C::backend_type>` and have the constant `C::is_training`. There are no optional
/// members. Operations also call `use`, `reshaped`, `record`, `record_sparse`, `cached` and `multiply_by_weights`,
/// which both contexts have.
template <class C>
concept context = std::derived_from<C, workspace<typename C::backend_type>> && requires {
  { C::is_training } -> std::convertible_to<bool>;
};

/// A `context` on the back end `B`: either `training<B>` or `inference<B>`.
///
/// A function that takes `pass<B> auto& ctx` is written once and serves both training and scoring.
///
/// \code
/// tensor<B, 2> operator()(pass<B> auto& ctx, const tensor<B, 2>& x) const {
///   return ops::relu(ctx, ops::linear(ctx, x, ctx.use(weight)));
/// }
/// \endcode
template <class C, class B>
concept pass = context<C> && std::same_as<typename C::backend_type, B>;

/// Whether two linear layers in a row should be folded into one, by multiplying their weights together.
///
/// In inference it always pays, because `ctx.cached` keeps the product. Training must redo it at every step.
/// \param rows The number of rows that would pass through the layers.
/// \param break_even The number of rows at which folding saves as much as it costs.
template <context C>
constexpr bool pays_to_fold(const C&, index_t rows, index_t break_even) {
  return !C::is_training || rows >= break_even;
}

}  // namespace anomlet

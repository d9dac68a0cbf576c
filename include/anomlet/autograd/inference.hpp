#pragma once

#include <anomlet/autograd/history.hpp>
#include <anomlet/autograd/workspace.hpp>
#include <map>
#include <memory>
#include <optional>

namespace anomlet {

/// The context for scoring, like PyTorch's `eval()` and `inference_mode()` together.
///
/// It records nothing, dropout is off, and batch norm uses its running statistics. It keeps packed copies of the
/// weights that it multiplies by, and renews them when the weights change, so keep one context for many calls.
///
/// \code
/// inference<cpu<float>> ctx;
/// const std::vector<float> y = net(ctx, ctx.to_device(features.data(), shape{32, 2048})).read();
/// \endcode
///
/// Only one thread may use a context at a time. Scoring only reads a model, so threads may share one model if each has
/// its own context.
template <backend B>
class inference : public workspace<B> {
 public:
  /// The element type of its tensors.
  using scalar = typename B::scalar;
  /// Lets an operation tell the two contexts apart with `if constexpr`.
  static constexpr bool is_training = false;

  /// Makes a context, which may share the packed weights of another to save memory.
  /// \param device The device to compute on.
  /// \param shared A context that has already run the model, or null. Weights that it has packed or cached are read
  ///   from it, and not kept again. Nothing may compute with `shared` itself from now on.
  explicit inference(B device = B{}, std::shared_ptr<const inference> shared = {})
      : workspace<B>(std::move(device)), shared_(std::move(shared)) {}

  /// Reads a parameter.
  /// \returns The values in the stored order (see `parameter`), or an empty tensor if the parameter is absent.
  [[nodiscard]] tensor<B, 2> use(const parameter<B>& weights) const {
    this->note_use(weights);
    return weights.values();
  }

  /// Turns step-by-step scoring on, or off if `state` is null; see `history_state`. The state must stay alive while it
  /// is set.
  void set_history(history_state<B>* state) { history_ = state; }
  /// The state of step-by-step scoring, or null if whole sequences are being scored.
  [[nodiscard]] history_state<B>* history() const { return history_; }

  /// A number that is new whenever the packed or cached weights change, and that no other context has.
  [[nodiscard]] std::uint64_t kept_weights_version() const { return kept_weights_version_; }
  /// Frees the packed and cached weights. Later calls make them again.
  void drop_kept_weights() {
    packed_.clear();
    cached_.clear();
    kept_weights_version_ = detail::unique_stamp();
  }

  /// \name For authors of operations
  /// A model needs none of these; autograd/custom_op.hpp shows how they fit together.
  /// \{

  /// What `ops::reshape` calls.
  template <std::size_t Rank, std::size_t Other>
  [[nodiscard]] tensor<B, Other> reshaped(const tensor<B, Rank>& x, shape<Other> extents) {
    return this->detached_reshape(x, extents);
  }

  /// Does nothing. See `training::record`; the backward function is not even instantiated if its parameters are `auto`.
  template <std::size_t Rank, class Element>
  void record(tensor<B, Rank, Element>&, std::initializer_list<grad_ref<B>>, const auto&) const {}
  /// Does nothing. See `training::record_product`.
  template <std::size_t Rank, class Element>
  void record_product(tensor<B, Rank, Element>&, std::initializer_list<grad_ref<B>>, const auto&) const {}
  /// Does nothing. See `training::record_sparse`.
  template <std::size_t Rank>
  void record_sparse(tensor<B, Rank>&, grad_ref<B>, const auto&) const {}

  /// Does nothing. See `training::record_view`.
  template <std::size_t Rank>
  void record_view(tensor<B, Rank>&, grad_ref<B>, std::optional<std::array<index_t, 2>>) const {}
  /// Returns an empty reference. See `training::first_tracked`.
  [[nodiscard]] static grad_ref<B> first_tracked(std::initializer_list<grad_ref<B>>) { return {}; }

  /// Keeps a matrix that depends on parameters alone, such as the product of two layers' weights.
  ///
  /// The result is looked up by the type of `make` and the addresses of `sources`, so `make` must depend on nothing
  /// else that can vary. It is computed again when a source has changed.
  /// \param sources Every tensor that `make` reads, each from `use` or `cached`. With any other, nothing is kept.
  /// \param make Takes no arguments and returns the matrix.
  template <class Make>
  [[nodiscard]] tensor<B, 2> cached(std::initializer_list<tensor<B, 2>> sources, const Make& make) {
    static char call_site = 0;
    auto key = std::uint64_t{reinterpret_cast<std::uintptr_t>(&call_site)};
    std::uint64_t versions = 0;
    for (const tensor<B, 2>& source : sources) {
      if (source.version == 0) return make();
      key = random::fold_in(key, reinterpret_cast<std::uintptr_t>(source.data()));
      versions = random::fold_in(versions, source.version);
    }
    if (shared_) {
      const auto found = shared_->cached_.find(key);
      if (found != shared_->cached_.end() && found->second.first == versions)
        return without_lease(found->second.second);
    }
    auto& [made_from, made] = cached_[key];
    if (!made || made_from != versions) {
      kept_weights_version_ = detail::unique_stamp();
      std::erase_if(packed_, [stale = made.version](const entry& kept) { return kept.form.version == stale; });
      made = make();
      made.version = detail::unique_stamp();
      made_from = versions;
    }
    return made;
  }

  /// Computes `out = left * make()`, and keeps the weights packed from their second use on. For a single use,
  /// allocating the copy would cost more than it saves.
  /// \param sizes The sizes of the product.
  /// \param left The left operand, `[m, k]` for each entry of the batch.
  /// \param form Identifies the weights.
  /// \param make Returns the weights as a tensor `[batch * k, n]`. It is not called while a valid packed copy exists.
  /// \param out The result, `[m, n]` for each entry of the batch.
  /// \param epilogue Nothing, or on an `epilogue_backend` a `gemm_epilogue`.
  template <class Left, class Out, class... Epilogue>
  void multiply_by_weights(const gemm_shape& sizes, batched_matrix<const Left> left, const weight_form& form,
                           const auto& make, batched_matrix<Out> out, Epilogue... epilogue) {
    if (shared_ && form.version != 0) {
      const auto found = std::ranges::find_if(shared_->packed_,
                                              [&](const entry& each) { return each.holds(form, {sizes.k, sizes.n}); });
      if (found != shared_->packed_.end() && found->ready && found->form.version == form.version)
        return this->device().gemm(sizes, left, found->weights, out, epilogue...);
    }
    entry* const kept = form.version == 0 ? nullptr : &entry_for(form, {sizes.k, sizes.n});
    if (kept && !kept->ready) kept_weights_version_ = detail::unique_stamp();
    const bool always_pack = tuning_of(this->device()).always_pack;  // so that every use gives the same bits
    const bool is_new = kept && ++kept->uses == 1;
    is_reused_ |= kept && !is_new;
    if (is_new && always_pack && !is_reused_) {
      this->device().pack(sizes, make().values().stack(sizes.k), scratch_[0]);
      return this->device().gemm(sizes, left, scratch_[0], out, epilogue...);
    }
    if (!kept || (is_new && !always_pack))
      return this->device().gemm(sizes, left, make().values().stack(sizes.k), out, epilogue...);
    if (!kept->ready) this->device().pack(sizes, make().values().stack(sizes.k), kept->weights);
    kept->ready = true;
    this->device().gemm(sizes, left, kept->weights, out, epilogue...);
  }

  /// Computes `out = left * right`, where one operation multiplies by the same `right` many times, as attention does by
  /// its keys. The packed copy is valid only until that operation returns.
  /// \param sizes The sizes of the product.
  /// \param left The left operand, `[m, k]` for each entry of the batch.
  /// \param right The right operand, `[k, n]` for each entry of the batch.
  /// \param out The result, `[m, n]` for each entry of the batch.
  /// \param slot Which of two scratch areas holds the packed copy: 0 or 1.
  /// \param first_use If true, `right` is packed. If false, the copy that the slot already holds is used.
  void multiply_by_repeated(const gemm_shape& sizes, batched_matrix<const scalar> left,
                            batched_matrix<const scalar> right, batched_matrix<scalar> out, std::size_t slot,
                            bool first_use) {
    if (first_use) this->device().pack(sizes, right, scratch_[slot]);
    this->device().gemm(sizes, left, scratch_[slot], out);
  }

  /// \}

 private:
  /// One matrix of weights that has been multiplied by, with its packed copy if `ready`.
  struct entry {
    weight_form form;
    shape<2> size;
    typename B::packed weights{};
    std::uint64_t uses = 0;
    bool ready = false;

    [[nodiscard]] bool holds(const weight_form& wanted, shape<2> extents) const {
      return form.values == wanted.values && form.layout == wanted.layout && form.band == wanted.band &&
             size == extents;
    }
  };

  /// A handle that does not count as an owner. Owners are counted without locks, so a tensor of the shared context,
  /// which other threads also read, must not be copied.
  static tensor<B, 2> without_lease(const tensor<B, 2>& kept) {
    tensor<B, 2> same(kept.writable().data, kept.shape(), kept.stride());
    same.version = kept.version;
    return same;
  }

  entry& entry_for(const weight_form& form, shape<2> size) {
    const auto found = std::ranges::find_if(packed_, [&](const entry& each) { return each.holds(form, size); });
    if (found == packed_.end()) return packed_.emplace_back(entry{form, size});
    if (std::exchange(found->form, form).version != form.version) found->ready = false;
    return *found;
  }

  std::array<typename B::packed, 2> scratch_;  ///< Packed operands that last for one operation.
  bool is_reused_ = false;                     ///< Some weights have been used twice, so new ones probably will be too.
  history_state<B>* history_ = nullptr;
  std::shared_ptr<const inference> shared_;
  std::uint64_t kept_weights_version_ = detail::unique_stamp();
  std::vector<entry> packed_;
  /// The results of `cached`, each with a hash of its sources' versions.
  std::map<std::uint64_t, std::pair<std::uint64_t, tensor<B, 2>>> cached_;
};

}  // namespace anomlet

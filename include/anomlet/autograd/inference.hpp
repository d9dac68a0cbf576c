#pragma once

#include <anomlet/autograd/workspace.hpp>

namespace anomlet {

/// The context for scoring: it records nothing, and keeps weights in the form that products read fastest. It only
/// reads a model, so threads may share one, each with a context of its own.
template <backend B>
class inference : public workspace<B> {
 public:
  using scalar = typename B::scalar;
  static constexpr bool is_training = false;

  explicit inference(B device = B{}) : workspace<B>(std::move(device)) {}

  [[nodiscard]] tensor<B, 2> use(const parameter<B>& weights) const { return weights.values(); }

  template <std::size_t Rank>
  void record(tensor<B, Rank>&, std::initializer_list<sink<B>>, const auto&) const {}

  /// out = left * make(), where `make` gives the stacked factors that `form` names. They are made and packed once.
  void multiply_by_weights(const product& sizes, matrices<const scalar> left, const weight_form& form, const auto& make,
                           matrices<scalar> out) {
    if (form.version == 0) return this->device().gemm(sizes, left, make().values().stack(sizes.depth), out);
    auto kept = std::ranges::find_if(packed_, [&](const entry& candidate) {
      return candidate.form.values == form.values && candidate.form.layout == form.layout &&
             candidate.form.band == form.band;
    });
    if (kept == packed_.end()) kept = packed_.emplace(kept);
    if (kept->form.version != form.version) {
      this->device().pack(sizes, make().values().stack(sizes.depth), kept->weights);
      kept->form = form;
    }
    this->device().gemm(sizes, left, kept->weights, out);
  }

 private:
  struct entry {
    weight_form form;
    typename B::packed weights;
  };
  std::vector<entry> packed_;
};

}  // namespace anomlet

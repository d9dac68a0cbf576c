#pragma once

#include <anomlet/autograd/detail/tape.hpp>
#include <anomlet/autograd/workspace.hpp>

namespace anomlet {

namespace detail {
/// The kernel that counts a step. It runs on the device so that a replayed step draws new random numbers too.
struct advance_step {
  random::position* position;
  ANOMLET_KERNEL void operator()(const auto&) const { ++position->step; }
};
}  // namespace detail

/// The context for training: it records each operation on a tape, and `backward` runs the tape in reverse.
///
/// A tensor is *on the tape* if it was computed from a parameter (see `use`) or a watched tensor (see `watch`) in the
/// current step. The context, not the model, holds the gradients. Nothing in the loop below reads from the device.
///
/// \code
/// training<cpu<float>> ctx;
/// optim::adam<cpu<float>> optimiser(nn::named_parameters<cpu<float>>(net));
/// for (int step = 0; step < 100; ++step) {
///   ctx.next_step();
///   ctx.backward(ops::mean_all(ctx, ops::square(ctx, ops::subtract(ctx, net(ctx, x), target))));
///   optimiser.step(ctx);
/// }
/// \endcode
///
/// Only one thread may use a context at a time. Second derivatives are not supported.
template <backend B>
class training : public workspace<B> {
 public:
  /// The element type of its tensors.
  using scalar = typename B::scalar;
  /// Lets an operation tell the two contexts apart with `if constexpr`.
  static constexpr bool is_training = true;

  /// Starts at step 0.
  /// \param device The device to compute on.
  /// \param seed The seed of dropout and all other noise.
  explicit training(B device = B{}, std::uint64_t seed = 0) : workspace<B>(std::move(device)) { seek({seed, 0}); }

  /// Starts a step: forgets the last step's operations and gradients, as `zero_grad`, and moves on to new random
  /// numbers. A tensor that was on the last step's tape must be `detached()` before it is used again.
  void next_step() {
    rewind();
    this->device().for_each(1, 1, detail::advance_step{position_.data()});
  }

  /// As `next_step`, but goes to a given seed and step, so that a resumed run draws the same random numbers.
  void seek(random::position to) {
    rewind();
    position_.write({&to, 1});
  }

  /// Treats parameters as constants and turns dropout off, for good. Gradients then say how a trained model responds to
  /// its watched inputs. `ops::batch_norm` throws in a frozen context.
  void freeze() { frozen_ = true; }
  /// Whether `freeze` has been called.
  [[nodiscard]] bool frozen() const { return frozen_; }

  /// Reads a parameter so that `backward` finds its gradient. The gradients of all its uses in a step add up.
  /// \returns The values in the stored order (see `parameter`), or an empty tensor if the parameter is absent. They are
  ///   a constant if the parameter is a statistic or the context is frozen.
  [[nodiscard, gnu::noinline]] tensor<B, 2> use(const parameter<B>& weights) {
    tensor<B, 2> values = weights.values();
    if (!values || !weights.learned() || frozen_) return values;
    this->note_use(weights);
    values.gradient = grad_ref_of(weights);
    if (!values.gradient) {
      values = watch(values);
      used_.push_back({values.data(), values.gradient});
    }
    return values;
  }

  /// Asks for the gradient of an input, as `x.detach().requires_grad_()`.
  /// \returns A handle on the same values. Compute with it, not with `x`, and pass it to `gradient` afterwards.
  template <std::size_t Rank>
  [[nodiscard]] tensor<B, Rank> watch(tensor<B, Rank> x) {
    x.gradient = {tape_.add_leaf({x.rows(), x.cols()}), step_};
    return x;
  }

  /// Adds the gradient of `loss` to that of every parameter used and every tensor watched in this step.
  ///
  /// It uses up all the operations recorded so far. Another loss may then be computed afresh, and its gradient is
  /// added.
  /// \throws error if the loss is not on this step's tape, or depends on a formula that was given no derivative.
  void backward(const tensor<B, 0>& loss) { unwind(loss.gradient, formula::lift(1)); }

  /// As `backward(loss)`, for an output of any shape, like PyTorch's `output.backward(grad_output)`.
  /// \param output A tensor on the tape.
  /// \param grad_output The gradient of the loss with respect to it, `[output.rows(), output.cols()]`.
  template <std::size_t Rank>
  void backward(const tensor<B, Rank>& output, const tensor<B, 2>& grad_output) {
    require(grad_output.shape() == shape{output.rows(), output.cols()}, "backward: the gradient ", grad_output.shape(),
            " does not fit ", output.shape());
    unwind(output.gradient, each(grad_output));
  }

  /// The gradient of a parameter in this step, as `weights.grad`.
  /// \returns The context's own matrix, in the stored order, or an empty tensor if no gradient has reached it.
  [[nodiscard]] tensor<B, 2> gradient(const parameter<B>& weights) const {
    const grad_ref<B> found = grad_ref_of(weights);
    return found ? found.slot->sum : tensor<B, 2>{};
  }

  /// The gradient of a tensor that `watch` returned, in its shape. It is zeros if no gradient has reached it.
  /// \throws error if the tensor is not watched, or belongs to another step or context.
  template <std::size_t Rank>
  [[nodiscard]] tensor<B, Rank> gradient(const tensor<B, Rank>& watched) {
    require(static_cast<bool>(watched.gradient), "gradient: the tensor is not watched");
    check(watched.gradient);
    const tensor<B, 2>& sum = watched.gradient.slot->sum;
    return sum ? sum.detached_alias(watched.shape(), sum.stride()) : this->evaluate(watched.shape(), 0);
  }

  /// \name For authors of operations
  /// A model needs none of these; autograd/custom_op.hpp shows how they fit together.
  /// \{

  /// A formula of random numbers, uniform on [0, 1) and independent of those from any other call or step. Evaluating it
  /// again in the same step gives the same numbers, so a backward function needs no stored mask.
  [[nodiscard]] formula::noise noise() { return {{}, position_.data(), draws_++}; }

  /// What `ops::reshape` calls. It keeps the gradient, and may also be used in a backward function.
  template <std::size_t Rank, std::size_t Other>
  [[nodiscard]] tensor<B, Other> reshaped(const tensor<B, Rank>& x, shape<Other> extents) {
    auto y = this->detached_reshape(x, extents);
    if (!unwinding_) record_view(y, x.gradient, {});
    return y;
  }

  /// Puts on the tape a tensor that shares the memory of another. Its gradient is then written straight into the
  /// other's. \param output A reshape of the input, or a block of its rows and columns. \param input The `gradient`
  /// member of the input. \param corner For a block, its first row and column in the input.
  template <std::size_t Rank>
  void record_view(tensor<B, Rank>& output, grad_ref<B> input, std::optional<std::array<index_t, 2>> corner) {
    record(output, {input}, give_unchanged{input});
    if (!input) return;
    output.gradient.slot->base = input.slot;
    output.gradient.slot->corner = corner;
  }

  /// As `workspace::evaluate`, with a guard against losing a gradient.
  ///
  /// A formula has no derivative of its own. If it reads `each(x)` of a tensor on the tape, the result must be given
  /// one with `record`. Otherwise `backward` throws when a gradient reaches the result.
  template <std::size_t Rank>
  [[nodiscard]] tensor<B, Rank> evaluate(shape<Rank> extents, formula::operand auto value) {
    return awaiting_record(workspace<B>::evaluate(extents, value), formula::requires_grad(value));
  }
  /// As `workspace::evaluate_over`, with the same guard as `evaluate`.
  template <std::size_t Rank>
  [[nodiscard]] tensor<B, Rank> evaluate_over(const tensor<B, Rank>& x, formula::operand auto value) {
    return awaiting_record(workspace<B>::evaluate_over(x, value), formula::requires_grad(value));
  }
  /// As `workspace::sum_rows`, with the same guard as `evaluate`.
  template <std::size_t Rank>
  [[nodiscard]] tensor<B, Rank - 1> sum_rows(shape<Rank> extents, formula::expression auto value) {
    return awaiting_record(workspace<B>::sum_rows(extents, value), formula::requires_grad(value));
  }
  /// As `workspace::sum_columns`, with the same guard as `evaluate`.
  template <std::size_t Rank>
  [[nodiscard]] tensor<B, 2> sum_columns(shape<Rank> extents, formula::expression auto value) {
    return awaiting_record(workspace<B>::sum_columns(extents, value), formula::requires_grad(value));
  }

  /// Registers the backward function of an operation. It does nothing if no input is on the tape.
  /// \param output The operation's result, which this puts on the tape.
  /// \param inputs The `gradient` member of every input that the backward function gives to.
  /// \param backward Called at most once, as `backward(context, dy)`. `dy` is the gradient of the loss with respect to
  ///   `output`, as the matrix `[output.rows(), output.cols()]`, and may be overwritten. The function must capture by
  ///   value every tensor that it reads.
  /// \throws error if an input belongs to another step or context, or to a finished backward pass.
  template <std::size_t Rank, class Element, class Backward>
  void record(tensor<B, Rank, Element>& output, std::initializer_list<grad_ref<B>> inputs, Backward backward) {
    if (!first_tracked(inputs)) return;
    output.gradient = {tape_.add({output.rows(), output.cols()}, std::move(backward)), step_};
  }

  /// As `record`, for an operation whose backward function only multiplies by `dy`. That is then a tensor of
  /// `factor_t<B>` if a single product wrote it, through `write_gradient`, and otherwise of scalars.
  template <std::size_t Rank, class Element, class Backward>
  void record_product(tensor<B, Rank, Element>& output, std::initializer_list<grad_ref<B>> inputs, Backward backward) {
    if (!first_tracked(inputs)) return;
    output.gradient = {
        tape_.template add<detail::has_own_factor<B>>({output.rows(), output.cols()}, std::move(backward)), step_};
  }

  /// As `record`, for an operation with one input that adds to only a small part of its gradient, such as a gather. The
  /// backward function runs after those of the input's other users, so that the whole gradient is not allocated early.
  template <std::size_t Rank, class Backward>
  void record_sparse(tensor<B, Rank>& output, grad_ref<B> input, Backward backward) {
    record(output, {input}, std::move(backward));
    if (input) tape_.postpone_latest(input.slot->root());
  }

  /// One of `inputs` that is on the tape, or an empty reference if none is. It throws as `record` does.
  [[nodiscard, gnu::noinline]] grad_ref<B> first_tracked(std::initializer_list<grad_ref<B>> inputs) const {
    grad_ref<B> found;
    for (const grad_ref<B> input : inputs) {
      check(input);
      if (!found) found = input;
    }
    return found;
  }

  /// Adds a tensor to a gradient. It does nothing if that gradient is not wanted.
  /// \param to The `gradient` member of an input.
  /// \param part As many elements as the input has. The gradient may take over its memory, so do not use it again.
  template <std::size_t Rank>
  void give(grad_ref<B> to, const tensor<B, Rank>& part) {
    if (to) to.slot->add(*this, this->detached_reshape(part, to.slot->extents));
  }

  /// Adds a formula, evaluated over the input's rows and columns, to a gradient. It does nothing if that gradient is
  /// not wanted.
  /// \param to The `gradient` member of an input.
  /// \param part The formula.
  /// \param spare As in `grad_buffer`. The formula may read it element by element.
  template <formula::expression F>
  void give(grad_ref<B> to, F part, const tensor<B, 2>& spare = {}) {
    if (!to) return;
    const auto [sum, accumulate] = grad_buffer(to, spare);
    this->device().for_each(sum.rows, sum.cols, formula::write(sum, part, accumulate));
  }

  /// The memory of a gradient; see `grad_buffer`.
  struct destination {
    view<scalar> sum;  ///< The gradient, as the matrix of its tensor's rows and columns.
    bool accumulate;   ///< If true, add to `sum`. If false, it is unset and every element must be written.
  };
  /// The memory of a gradient, for a kernel or a product to write to directly.
  /// \param to A gradient that is wanted: test it first.
  /// \param spare Memory of the gradient's shape that the caller has finished with, or an empty tensor. If the gradient
  ///   has none yet, it may take this over.
  [[nodiscard]] destination grad_buffer(grad_ref<B> to, const tensor<B, 2>& spare = {}) {
    const auto [sum, accumulate] = to.slot->memory(*this, spare);
    return {sum, accumulate};
  }
  /// As `grad_buffer`, but new memory is filled with zeros, so the caller always adds and may skip elements.
  [[nodiscard]] view<scalar> zeroed_grad_buffer(grad_ref<B> to) { return to.slot->zeroed_memory(*this); }

  /// Lets products write a gradient, as factors if only other products will read it. It does nothing if the gradient is
  /// not wanted.
  /// \param to The `gradient` member of an input.
  /// \param write Called as `write(sum, accumulate)`, as in `destination`, but `sum` may be a view of `factor_t<B>`.
  template <class Write>
  void write_gradient(grad_ref<B> to, const Write& write) {
    if (!to) return;
    if constexpr (detail::has_own_factor<B>) {
      auto& [wanted, factors] = to.slot->rounded;
      if (wanted && !factors && !to.slot->sum) {
        factors = this->template empty_of<factor_t<B>>(to.slot->extents);
        return write(factors.writable(), false);
      }
    }
    const auto [sum, accumulate] = grad_buffer(to);
    write(sum, accumulate);
  }

  /// Returns `make()`, on the tape. See `inference::cached`, which keeps the result.
  [[nodiscard]] tensor<B, 2> cached(std::initializer_list<tensor<B, 2>>, const auto& make) { return make(); }

  /// Computes `out = left * make()`. See `inference::multiply_by_weights`; in training the weights change at every
  /// step, so no packed copy is kept.
  template <class Left, class Out, class... Epilogue>
  void multiply_by_weights(const gemm_shape& sizes, batched_matrix<const Left> left, const weight_form&,
                           const auto& make, batched_matrix<Out> out, Epilogue... epilogue) {
    this->device().gemm(sizes, left, make().values().stack(sizes.k), out, epilogue...);
  }

  /// \}

 private:
  struct parameter_use {
    const scalar* values;
    grad_ref<B> gradient;
  };

  /// The backward function of a view. It runs only if the view could not write into the gradient of its base.
  struct give_unchanged {
    grad_ref<B> to;
    void operator()(training& back, const tensor<B, 2>& dy) const { back.give(to, dy); }
  };

  /// The backward function of a formula that `record` has not given a real one.
  struct refuse_gradient {
    void operator()(training&, const tensor<B, 2>& dy) const {
      fail("backward: a ", dy.shape(),
           " result of a formula (ctx.evaluate, sum_rows or sum_columns) has no derivative, but its inputs need one; "
           "compose it from ops, give it one with ctx.record, or read the inputs' detached() values");
    }
  };

  /// Makes `backward` throw if a gradient reaches `result`, unless `record` is called for it first.
  template <std::size_t Rank>
  tensor<B, Rank> awaiting_record(tensor<B, Rank> result, bool reads_tape) {
    if (reads_tape && !unwinding_)
      result.gradient = {tape_.add({result.rows(), result.cols()}, refuse_gradient{}), step_};
    return result;
  }

  template <formula::expression F>
  void unwind(grad_ref<B> output, F seed) {
    require(static_cast<bool>(output), "backward: the loss depends on no parameter or watched tensor");
    check(output);
    give(output, seed);
    unwinding_ = true;
    tape_.run(*this);
    unwinding_ = false;
  }

  void rewind() {
    tape_.rewind();
    this->forget_uses();
    unwinding_ = false;
    used_.clear();
    step_ = detail::unique_stamp();
    draws_ = 0;
  }

  void check(grad_ref<B> input) const {
    require(!input || (input.step == step_ && !input.slot->spent),
            "a tensor from an earlier step, a finished backward pass or another context is used again; "
            "take its detached() values");
  }

  [[nodiscard]] grad_ref<B> grad_ref_of(const parameter<B>& weights) const {
    const auto found = std::ranges::find(used_, weights.values().data(), &parameter_use::values);
    return found == used_.end() ? grad_ref<B>{} : found->gradient;
  }

  buffer<B, random::position> position_ = made_on(this->device(), [] { return buffer<B, random::position>(1); });
  detail::tape<B, training> tape_;
  std::vector<parameter_use> used_;
  std::uint64_t step_ = 0;
  std::uint64_t draws_ = 0;
  bool frozen_ = false;
  bool unwinding_ = false;  // backward functions are running, and what they compute is not differentiated again
};

}  // namespace anomlet

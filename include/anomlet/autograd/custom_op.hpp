#pragma once

/// \file
/// How to write a differentiable operation, and everything that one needs.
///
/// A block that is composed from `anomlet::ops` has its gradients already, and a new element-wise function needs only
/// the `anomlet::activation` or `anomlet::differentiable` concept. Write an operation when neither will do, or to fuse
/// several passes into one. The members used below are listed under "For authors of operations" in `anomlet::tensor`,
/// `anomlet::workspace`, `anomlet::training` and `anomlet::inference`.
///
/// ### An operation
///
/// An operation computes its output, and then records a backward function. It is written once, for both contexts and
/// every back end.
///
/// \code
/// // y = x * gain, for x[..., width] and gain[1, width].
/// template <backend B, std::size_t Rank>
/// tensor<B, Rank> amplify(pass<B> auto& ctx, const tensor<B, Rank>& x, const tensor<B, 2>& gain) {
///   require(gain.shape() == shape{1, x.cols()}, "amplify: ", gain.shape(), " does not fit ", x.shape());
///   auto y = ctx.evaluate(x.shape(), each(x) * formula::per_column(gain.data()));
///   ctx.record(y, {x.gradient, gain.gradient}, [x, gain](auto& back, auto dy) {
///     back.give(x.gradient, each(dy) * formula::per_column(gain.data()));
///     if (gain.gradient) back.give(gain.gradient, back.sum_columns(dy.shape(), each(dy) * each(x)));
///   });
///   return y;
/// }
/// \endcode
///
/// ### The forward pass: formulas
///
/// Kernels see every tensor as a matrix: the last axis is the columns, and all the others are the rows. A formula such
/// as `each(x) * 2 + 1` computes nothing by itself. It is a small value that a back end evaluates in one pass.
///
/// | To | Write |
/// |---|---|
/// | read a tensor element by element | `each(x)` |
/// | repeat a vector down the rows, or across the columns | `formula::per_column(p)`, `formula::per_row(p)` |
/// | compute a formula into a new tensor | `ctx.evaluate(extents, f)` |
/// | do so over `x`, if nothing else holds it | `ctx.evaluate_over(x, f)`, with `x` taken by value |
/// | sum a formula | `ctx.sum_rows(extents, f)`, `ctx.sum_columns(extents, f)` |
/// | fill memory yourself | `y = ctx.empty(extents)`, then `assign(ctx.device(), y.writable(), f)` |
/// | run several passes while the rows are in the cache | `by_rows` |
/// | multiply matrices | `ctx.device().gemm` |
///
/// Formulas do not check shapes, so check them first with `require`.
///
/// Maths that fits no formula is written as a struct with an `ANOMLET_KERNEL` call operator, which takes a cursor `at`.
/// The cursor covers some columns of the row `at.row`. Given the start of any row, `at.load(row)` reads those columns
/// and `at.store(row, value)` writes them. Launch a struct that stores with
/// `ctx.device().for_each(rows, cols, kernel)`. One that derives from `formula::node` and returns a value is a new term
/// for formulas, like `shifted` below. Either may call only `constexpr` and `ANOMLET_KERNEL` functions, and holds views
/// and pointers rather than tensors.
///
/// ### The backward pass: record and give
///
/// `ctx.record(y, inputs, backward)` registers the backward function. `inputs` lists the `gradient` member of every
/// differentiable input. In inference, or if no input needs a gradient, the call does nothing.
///
/// The function is called as `backward(back, dy)`. `back` is the training context. `dy` is the gradient of the loss
/// with respect to `y`, as the matrix `[y.rows(), y.cols()]`. Its rows may have gaps, and you may overwrite it. Declare
/// both parameters `auto`, so that inference does not compile the body.
///
/// - `back.give(x.gradient, formula)` adds a formula to the gradient of `x`.
/// - `back.give(x.gradient, tensor)` adds a tensor, and may take over its memory. Give `dy` itself last, and only once.
/// - Both do nothing if `x` needs no gradient. Test `if (x.gradient)` to skip other work too.
/// - `back.grad_buffer` and `back.zeroed_grad_buffer` return a gradient's memory, for a kernel or a product to add to.
///   The gradient of a slice or a reshape lies in that of the whole, so its rows may have gaps.
///
/// ### What to capture
///
/// 1. **Capture by value.** The function runs after your operation has returned.
/// 2. **Capture every tensor that the function reads.** A formula or a view holds only a pointer. If you capture it
///    without its tensor, the memory may be used for something else before the backward pass.
/// 3. If you need only somewhere to send a gradient, capture `dx = x.gradient` and not `x`. The memory of `x` is then
///    freed early, and a later operation may work in place.
/// 4. To read the output, capture `y = y.matrix()`, which has the shape of `dy`. Do not capture an input that
///    `evaluate_over` may have overwritten.
///
/// ### Where gradients stop
///
/// `ops::reshape`, `ctx.reshaped` and `x.matrix()` keep the gradient. `x.detached()` and `x.detached_alias()` drop it,
/// as their names say. If a formula reads `each(x)` of a tensor that needs a gradient and you do not call `record` for
/// the result, `backward` throws. Raw memory is not tracked: after reading `x.data()` or `x.values()`, it is up to you
/// to list `x.gradient` in `record` and give to it.
///
/// ### Operations along time
///
/// In step-by-step scoring (see `anomlet::history_state`) the time axis has extent 1, and `ctx.history()` is not null.
/// An operation that treats each row alone needs no change. One that reads other times must either throw
/// `anomlet::needs_whole_sequence`, or get them from an `anomlet::ops::history_window`, which is in
/// `<anomlet/ops/history_window.hpp>`:
///
/// \code
/// // Row t of each sequence is row `t - steps` of x, or zeros if there is none.
/// template <class T>
/// struct shifted : formula::node {
///   view<const T> x;
///   index_t length, steps;
///   template <class At>
///   ANOMLET_KERNEL auto operator()(const At& at) const {
///     const index_t time = at.row % length - steps;
///     return time < 0 || time >= length ? typename At::value(T{0}) : at.load(x[at.row - steps]);
///   }
/// };
///
/// // y[t] = x[t - 1], for x[sequences, time, width].
/// template <backend B, pass<B> C>
/// tensor<B, 3> previous(C& ctx, const tensor<B, 3>& x) {
///   using term = shifted<typename B::scalar>;
///   if constexpr (!C::is_training) {
///     if (ctx.history()) {
///       const ops::history_window<B> seen(ctx, x.matrix(), {.behind = 1, .ahead = 0});
///       return ops::reshape(ctx, seen.taps(ctx, 1), x.shape());  // the oldest entry of each window
///     }
///   }
///   const index_t length = x.extent(1);
///   auto y = ctx.evaluate(x.shape(), term{{}, x.values(), length, 1});
///   ctx.record(y, {x.gradient}, [length, dx = x.gradient](auto& back, auto dy) {
///     back.give(dx, term{{}, dy.values(), length, -1});
///   });
///   return y;
/// }
/// \endcode
///
/// Make the same windows in the same order at every step. A window that looks ahead makes the output late by that many
/// steps, so callers must join it to other paths with `ops::residual` or `ops::abreast`.

#include <anomlet/autograd.hpp>
#include <anomlet/core/backend.hpp>
#include <anomlet/core/formula.hpp>

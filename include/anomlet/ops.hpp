#pragma once

#include <anomlet/ops/attention.hpp>
#include <anomlet/ops/batch_norm.hpp>
#include <anomlet/ops/branches.hpp>
#include <anomlet/ops/convolution.hpp>
#include <anomlet/ops/distance_mix.hpp>
#include <anomlet/ops/dropout.hpp>
#include <anomlet/ops/elementwise.hpp>
#include <anomlet/ops/functions.hpp>
#include <anomlet/ops/gru.hpp>
#include <anomlet/ops/history_window.hpp>
#include <anomlet/ops/layer_norm.hpp>
#include <anomlet/ops/layout.hpp>
#include <anomlet/ops/lazy.hpp>
#include <anomlet/ops/linear.hpp>
#include <anomlet/ops/linear_attention.hpp>
#include <anomlet/ops/matmul.hpp>
#include <anomlet/ops/periodic.hpp>
#include <anomlet/ops/ragged.hpp>
#include <anomlet/ops/reduce.hpp>
#include <anomlet/ops/rows.hpp>
#include <anomlet/ops/segments.hpp>
#include <anomlet/ops/standardise.hpp>
#include <anomlet/ops/window.hpp>

/// Differentiable operations on tensors, like `torch.nn.functional`.
///
/// Each takes a context first, and works in both `training` and `inference`. In the shapes given here, `...` stands for
/// any leading axes. Channels are always the last axis, and time, where there is one, is the axis before it. Nothing is
/// broadcast unless an operation says so, and shapes that do not fit throw `anomlet::error`.
///
/// **Working in place.** An operation never overwrites an input that it takes by `const` reference. One that takes a
/// tensor by value may write its result over it, but only when given the last handle on that memory: a temporary, or a
/// variable passed with `std::move`. So a tensor that you can still read never changes, and neither does borrowed
/// memory.
///
/// \code
/// auto y = ops::relu(ctx, x);           // x is unchanged
/// y = ops::scale(ctx, std::move(y), 2);  // uses the memory of y again, unless the backward pass needs it
/// \endcode
///
/// To write an operation of your own, see autograd/custom_op.hpp.
namespace anomlet::ops {}

#pragma once

#include <anomlet/core/math.hpp>
#include <anomlet/core/random.hpp>
#include <anomlet/core/view.hpp>

/// Element-wise maths that is written once and runs on every back end.
///
/// A formula is an expression template. `each(x) * per_column(gain) + 1` computes nothing: it builds a small value,
/// which a back end later evaluates over a whole matrix in one fused pass, with no temporaries. Formulas start from
/// `each`, `per_row`, `per_column`, `scalar` and plain numbers, and combine with arithmetic and the functions in this
/// namespace. A context's `evaluate`, or `assign`, runs one.
///
/// \code
/// const auto y = ctx.evaluate(x.shape(), formula::at_least(each(x) * formula::per_column(gain.data()) + 1, 0));
/// \endcode
///
/// **A formula holds only pointers.** It does not keep the tensors that it reads alive, and does not know their shapes:
/// the caller makes sure that they cover the matrix. Evaluating one records no gradient; that is what `ops` adds.
///
/// A back end evaluates a formula, or runs a kernel, by calling it with a *cursor*, by convention named `at`. A cursor
/// stands for a few neighbouring columns of one row, and on every back end has these members:
///
/// | Member | Meaning |
/// |---|---|
/// | `At::scalar` | the back end's number type |
/// | `At::value` | one number for each of the cursor's columns; it has `+ - * / <`, and works with `math` |
/// | `at.row`, `at.col` | the row, and the first of the columns |
/// | `at.load(line)` | the values at those columns of the row that starts at `line` |
/// | `at.store(line, x)` | writes them; neither call goes past the row's end |
/// | `at.columns()` | the column indices, as a value |
/// | `at.uniform(key)` | `random::uniform(key, column)` for each column |
/// | `At::by_lane(f, a, b)` | `f` of each pair of scalars in the values `a` and `b` |
namespace anomlet::formula {

/// The base class of every formula. Deriving from it gives a type the operators of this namespace.
struct node {};

/// A formula.
///
/// Required: it derives from `node`, is trivially copyable, and has an `ANOMLET_KERNEL` `operator()(at) const` that
/// returns its value at a cursor. Only the first is checked here. Optional: a `bool requires_grad`, which the function
/// of that name reads. Every node in this namespace models it, and a node of your own mixes with them:
///
/// \code
/// struct ramp : formula::node {  // column - row
///   template <class At>
///   ANOMLET_KERNEL auto operator()(const At& at) const {
///     return at.columns() - typename At::value(static_cast<typename At::scalar>(at.row));
///   }
/// };
/// \endcode
template <class F>
concept expression = std::derived_from<F, node>;

/// A formula or a plain number: what the operators accept on either side.
template <class F>
concept operand = expression<F> || std::is_arithmetic_v<F>;

/// The node that reads a matrix element by element. `each` and `per_column` make it.
template <class T>
struct elements : node {
  view<const T> source;        ///< The matrix.
  bool requires_grad = false;  ///< Whether it holds the values of a tensor that needs a gradient.
  /// The value at a cursor.
  ANOMLET_KERNEL auto operator()(const auto& at) const { return at.load(source[at.row]); }
};

/// The node that reads one number for each row. `per_row` and `scalar` make it.
template <class T>
struct row_values : node {
  const T* data;  ///< The first row's number.
  index_t step;   ///< Elements from one row's number to the next.
  /// The value at a cursor.
  template <class At>
  ANOMLET_KERNEL auto operator()(const At& at) const {
    return typename At::value(static_cast<typename At::scalar>(data[at.row * step]));
  }
};

/// The node for a number known on the host. `lift` makes it. A recorded step keeps the number that it had then.
struct constant : node {
  double number;  ///< The number, which is rounded to the back end's scalar type when it is used.
  /// The value at a cursor.
  template <class At>
  ANOMLET_KERNEL auto operator()(const At&) const {
    return typename At::value(static_cast<typename At::scalar>(number));
  }
};

/// The formula whose value is the index of its column, like a broadcast `torch.arange(cols)`.
struct column_index : node {
  /// The value at a cursor.
  ANOMLET_KERNEL auto operator()(const auto& at) const { return at.columns(); }
};

/// The formula whose value is the index of its row. In `float`, either index is exact up to 2^24.
struct row_index : node {
  /// The value at a cursor.
  template <class At>
  ANOMLET_KERNEL auto operator()(const At& at) const {
    return typename At::value(static_cast<typename At::scalar>(at.row));
  }
};

/// The formula whose values are uniform on [0, 1), like `torch.rand`. A training context's `noise()` makes it.
///
/// Each value is a hash of the seed, step, draw, row and column. Evaluating it again within a step gives the same
/// numbers, so dropout recomputes its mask in the backward pass and never stores one.
struct noise : node {
  const random::position* position;  ///< The seed and step, in the back end's memory.
  std::uint64_t draw;                ///< Tells this noise from the others in the same step.
  /// The value at a cursor.
  ANOMLET_KERNEL auto operator()(const auto& at) const {
    const std::uint64_t key = random::fold_in(random::fold_in(position->seed, position->step), draw);
    return at.uniform(random::fold_in(key, static_cast<std::uint64_t>(at.row)));
  }
};

/// A placeholder for a value that a kernel has just computed, so that a formula can be fused onto the kernel's end.
///
/// With `result{} + per_column(bias)`, for instance, a convolution adds its bias before it stores its output. Only
/// `evaluate_on` can evaluate a formula that contains it.
struct result : node {
  /// The value at a cursor.
  ANOMLET_KERNEL auto operator()(const auto& at) const { return at.computed; }
};

namespace detail {

/// A cursor that also carries the value which `result` stands for.
template <class At>
struct cursor_with_result : At {
  typename At::value computed;
};

}  // namespace detail

/// Evaluates the formula `finish` at the cursor `at`, from inside a kernel, with `computed` as the value of `result`.
template <expression F, class At>
ANOMLET_KERNEL auto evaluate_on(const F& finish, const At& at, typename At::value computed) {
  return finish(detail::cursor_with_result<At>{at, computed});
}

/// The node that applies `Function`, a function object such as those in `math`, to one formula.
template <class Function, expression A>
struct unary : node {
  A a;  ///< The argument.
  /// The value at a cursor.
  ANOMLET_KERNEL auto operator()(const auto& at) const { return Function{}(a(at)); }
};

/// The node that applies `Function` to two formulas. `combine` makes it.
template <class Function, expression A, expression B>
struct binary : node {
  A a;  ///< The left argument.
  B b;  ///< The right argument.
  /// The value at a cursor.
  ANOMLET_KERNEL auto operator()(const auto& at) const { return Function{}(a(at), b(at)); }
};

/// The node that picks between two formulas. `where` makes it.
template <expression Condition, expression Yes, expression No>
struct choice : node {
  Condition condition;  ///< A comparison.
  Yes yes;              ///< The value where it holds.
  No no;                ///< The value elsewhere.
  /// The value at a cursor.
  ANOMLET_KERNEL auto operator()(const auto& at) const { return math::select(condition(at), yes(at), no(at)); }
};

/// Makes the formula that reads a matrix: `source[row][column]`. For a tensor, write `each(x)`, with no namespace.
///
/// \param source `[rows, cols]`, in the back end's memory.
/// \param requires_grad Whether `source` holds the values of a tensor that needs a gradient.
template <class T>
auto each(view<T> source, bool requires_grad = false) {
  return elements<std::remove_const_t<T>>{{}, source, requires_grad};
}

/// Makes the formula that broadcasts a vector down the rows: `data[column]`, like NumPy's `v[None, :]`.
///
/// \param data `[cols]`, in the back end's memory.
template <class T>
auto per_column(const T* data) {
  return elements<T>{{}, {.data = data}};
}

/// Makes the formula that broadcasts a vector across the columns: `data[row * step]`, like NumPy's `v[:, None]`.
///
/// \param data One number for each row, in the back end's memory. They are converted to its scalar type.
/// \param step Elements from one row's number to the next.
template <class T>
auto per_row(const T* data, index_t step = 1) {
  return row_values<T>{{}, data, step};
}

/// Makes the formula that has one number everywhere. Unlike a plain number, it is read each time that the formula runs.
///
/// \param data The number, in the back end's memory.
template <class T>
auto scalar(const T* data) {
  return per_row(data, 0);
}

/// Turns a plain number into a formula, and returns a formula unchanged.
template <operand F>
auto lift(F value) {
  if constexpr (expression<F>) {
    return value;
  } else {
    return constant{{}, static_cast<double>(value)};
  }
}

/// Makes the formula `Function{}(a, b)`. Either argument may be a plain number.
template <class Function, operand A, operand B>
auto combine(A a, B b) {
  return binary<Function, decltype(lift(a)), decltype(lift(b))>{{}, lift(a), lift(b)};
}

// clang-format off
/// The element-wise sum.
auto operator+(operand auto a, operand auto b) { return combine<math::plus>(a, b); }
/// The element-wise difference.
auto operator-(operand auto a, operand auto b) { return combine<math::minus>(a, b); }
/// The element-wise product.
auto operator*(operand auto a, operand auto b) { return combine<math::times>(a, b); }
/// The element-wise quotient.
auto operator/(operand auto a, operand auto b) { return combine<math::divided_by>(a, b); }
/// The condition `a < b`, which is false if either is NaN. It is not a number: use it only in `where`.
auto operator<(operand auto a, operand auto b) { return combine<math::less>(a, b); }
/// The condition `a > b`, which is false if either is NaN. It is not a number: use it only in `where`.
auto operator>(operand auto a, operand auto b) { return combine<math::less>(b, a); }
/// The element-wise negation, computed as `0 - a`.
auto operator-(expression auto a) { return 0 - a; }
/// Clamps from below, like `torch.clamp(a, min=floor)`. A NaN in `a` stays NaN.
auto at_least(expression auto a, operand auto floor) { return combine<math::at_least>(a, floor); }
/// Clamps from above, like `torch.clamp(a, max=ceiling)`. A NaN in `a` stays NaN.
auto at_most(expression auto a, operand auto ceiling) { return combine<math::at_most>(a, ceiling); }
/// The absolute value.
template <expression A> auto abs(A a) { return unary<math::abs_function, A>{{}, a}; }
/// The cosine of an angle in radians.
template <expression A> auto cos(A a) { return unary<math::cos_function, A>{{}, a}; }
/// The error function.
template <expression A> auto erf(A a) { return unary<math::erf_function, A>{{}, a}; }
/// The exponential.
template <expression A> auto exp(A a) { return unary<math::exp_function, A>{{}, a}; }
/// The exponential of values that are at most 0, as in a softmax. It is faster than `exp` on some processors.
template <expression A> auto exp_nonpositive(A a) { return unary<math::exp_nonpositive, A>{{}, a}; }
/// The natural logarithm.
template <expression A> auto log(A a) { return unary<math::log_function, A>{{}, a}; }
/// The square root.
template <expression A> auto sqrt(A a) { return unary<math::sqrt_function, A>{{}, a}; }
/// The square. Unlike `a * a`, it evaluates `a` once.
template <expression A> auto square(A a) { return unary<math::square, A>{{}, a}; }
// clang-format on

/// Picks `yes` where `condition` holds and `no` elsewhere, like `torch.where`. Both are evaluated everywhere.
///
/// \param condition A comparison, made with `<` or `>`.
/// \param yes,no Formulas or plain numbers.
///
/// \code
/// const auto leaky = formula::where(each(x) > 0, each(x), each(x) * 0.01);
/// \endcode
template <expression Condition>
auto where(Condition condition, operand auto yes, operand auto no) {
  return choice<Condition, decltype(lift(yes)), decltype(lift(no))>{{}, condition, lift(yes), lift(no)};
}

/// The kernel that writes a formula to a matrix: `out = value`. `assign` runs one, and `write` makes one.
template <class T, expression F>
struct assignment {
  view<T> out;  ///< The matrix to write.
  F value;      ///< The formula.
  /// Writes the value at a cursor.
  ANOMLET_KERNEL void operator()(const auto& at) const { at.store(out[at.row], value(at)); }
};

/// The kernel that writes a formula to a matrix, or adds it: `out += value` if `accumulate`, and else `out = value`.
template <class T, expression F>
struct accumulation {
  view<T> out;      ///< The matrix to write or add to.
  bool accumulate;  ///< If false, `out` is not read, and may be unset.
  F value;          ///< The formula.
  /// Writes or adds the value at a cursor.
  ANOMLET_KERNEL void operator()(const auto& at) const {
    const auto part = value(at);
    at.store(out[at.row], accumulate ? at.load(out[at.row]) + part : part);
  }
};

/// The node that writes its values to a matrix as well as returning them. `storing` makes it.
template <class T, expression F>
struct stored : node {
  view<T> out;  ///< The matrix to write.
  F value;      ///< The formula.
  /// Writes and returns the value at a cursor.
  ANOMLET_KERNEL auto operator()(const auto& at) const {
    const auto computed = value(at);
    at.store(out[at.row], computed);
    return computed;
  }
};

/// Makes a formula that equals `value`, and also writes it to `out` when it is evaluated.
///
/// Inside a reduction this saves a pass: a softmax stores its exponentials while it sums them.
///
/// \param out `[rows, cols]`, the matrix to write.
/// \param value The formula.
template <class T, expression F>
auto storing(view<T> out, F value) {
  return stored<T, F>{{}, out, value};
}

/// Tells whether a formula reads, through `each`, a tensor that needs a gradient.
///
/// A training context uses it to catch a result that would silently lose its gradient. It looks inside the nodes of
/// this namespace, and cannot see a tensor that is read through a pointer, as by `per_row` and `per_column`.
template <operand F>
bool requires_grad(const F& value) {
  if constexpr (requires { value.requires_grad; }) {
    return value.requires_grad;
  } else if constexpr (requires { requires expression<decltype(value.condition)>; }) {
    return requires_grad(value.condition) || requires_grad(value.yes) || requires_grad(value.no);
  } else if constexpr (requires { requires expression<decltype(value.a)> && expression<decltype(value.b)>; }) {
    return requires_grad(value.a) || requires_grad(value.b);
  } else if constexpr (requires { requires expression<decltype(value.a)>; }) {
    return requires_grad(value.a);
  } else if constexpr (requires { requires expression<decltype(value.value)>; }) {
    return requires_grad(value.value);
  } else {
    return false;
  }
}

}  // namespace anomlet::formula

#pragma once

#include <anomlet/core/error.hpp>
#include <anomlet/core/row_steps.hpp>
#include <cstdint>
#include <string_view>

namespace anomlet {

/// An index as a device stores it, such as a pick of a top-k or the length of a sequence. As an index, -1 means none.
using position_t = std::int32_t;

/// The block sizes in which a back end wants large operations done, and the methods that suit it.
///
/// Larger blocks mean fewer and larger calls, which suits a GPU. Smaller ones need less scratch memory and stay in a
/// CPU's cache. Any positive sizes give the right result, though its rounding may change with them.
struct backend_tuning {
  /// How many channels of a 3-tap convolution are worked on together. Inference takes twice as many.
  index_t band_width;
  /// The most tiles that a convolution works on together in training; a tile is 1, 4 or 8 steps of one sequence. It
  /// must be at least `inference_run`.
  index_t training_run;
  /// The most tiles that a convolution works on together in inference.
  index_t inference_run;
  /// About how many attention scores are held in memory at one time.
  index_t attention_tile;
  /// Whether `gemm` uses its operands at full precision. If it rounds them, a convolution avoids its longest Winograd
  /// tiles, which would amplify the error.
  bool exact_products;
  /// Whether `gemm` has a faster method for a packed operand, which also rounds differently. Inference then packs
  /// weights from their first use, and not their second, so that every use gives the same bits.
  bool always_pack = false;
  /// Whether a 3-tap convolution in training transforms all its tiles at once, and keeps them for the backward pass.
  /// That takes half as much memory again as its input, and saves transforming anything twice.
  bool retain_transforms = false;
  /// Whether an attention map of at most `attention_tile` scores is computed whole, and kept for the backward pass.
  bool retain_attention = false;
  /// The longest sequence that `ops::distance_mix` mixes by a matrix product, and not by a recursion.
  index_t dense_mix_length = 0;
  /// Whether `gemm`, though it rounds its operands, keeps enough of them for the longest Winograd tiles.
  bool fine_products = false;
};

/// A place to compute: memory, and seven primitives on which all of the library's maths is written.
///
/// Every tensor, block and model takes its back end as a template parameter, by convention `B`. `cpu`, `cuda` and any
/// other `portable::device` model it; the last is the short way to write a new one. An object of the type is called a
/// *device*. A context owns one, and one thread at a time may use it. Below, `T` is `B::scalar`.
///
/// **Required types and constants**
///
/// | Member | Meaning |
/// |---|---|
/// | `scalar` | the floating-point type of tensors |
/// | `packed` | owns a right operand that `pack` has rearranged; default-constructible |
/// | `tuning` | a `static constexpr backend_tuning` |
/// | `host_accessible` | a `static constexpr bool`: whether the host may use the device's memory directly |
///
/// If `host_accessible` is true, each primitive must have finished when it returns, and `make_device` needs
/// `B(threads)`. Otherwise a primitive may only queue its work, which must then run in the order of the calls.
///
/// **Required storage**, as static functions. `host_memory` has all four.
///
/// | Function | Must |
/// |---|---|
/// | `allocate(bytes)` | return uninitialised memory, aligned for the back end's kernels, or throw |
/// | `release(memory)` | free what `allocate` returned |
/// | `upload(to, from, bytes)` | copy from the host, after all queued work, and finish before it returns |
/// | `download(to, from, bytes)` | copy to the host, likewise |
///
/// **Required primitives.** All pointers and views are in the device's memory.
///
/// - `for_each(rows, cols, kernel)` calls `kernel(at)` with cursors that cover the matrix once, in any order and
///   perhaps in parallel. The namespace `formula` says what a cursor is. A kernel is trivially copyable, and does not
///   throw.
/// - `sum_rows(out, rows, cols, value)` writes the sum of each row of the formula `value` to `out[rows]`.
/// - `max_rows(out, rows, cols, value)` writes each row's maximum to `out[rows]`. It need not propagate NaN.
/// - `sum_columns(out, rows, cols, value)` writes the sum of each column to `out[cols]`. The order of either sum must
///   depend on the shape alone, so that a seeded run repeats exactly.
/// - `gemm(sizes, left, right, out)` computes the batch of products that a `gemm_shape` describes. `left` and `right`
///   are each a `batched_matrix<const T>`, and may be transposed; `right` may also be a `packed`. `out` is never
///   transposed, and overlaps neither.
/// - `pack(sizes, right, into)` copies a right operand into a `packed`, in whatever form suits many later calls of
///   `gemm` with the same `n`, `k` and `batch`.
/// - `top_k(keys, lengths, picks)` writes to each row of `picks[rows, k]` the indices of the best of that row of
///   `keys[rows, cols]`, in the order of `math::ranks_before`; `k` is at most `cols`. If `lengths[rows]` is not null,
///   only that many keys of each row count, and a row with fewer than `k` is padded with -1.
///
/// **Optional members.** They are detected at compile time, so a misspelt one is silently ignored.
///
/// | Member | Purpose |
/// |---|---|
/// | `by_rows(rows, cols, steps...)` | fuses the steps of `anomlet::by_rows`; without it, each is a pass of its own |
/// | `gemm_factor` | the narrower type to which `gemm` rounds its operands; see `factor_t` |
/// | `gemm(sizes, left, right, out, epilogue)` | adds a bias, or sums an operand, on the way; see `epilogue_backend` |
/// | `poison(data, count)` | gets each new tensor's memory, so that a debugging back end can fill it with NaN |
/// | `recording`, `record(launch)`, `replay(recording)` | capture a step and run it again; see `recording_backend` |
/// | `upload_async`, `download_async`, `synchronize`, events and more | overlap work and copies; see `async_backend` |
/// | `make_current()` | returns a scope in which `allocate` and `B()` use the device's GPU; see `make_current` |
/// | `B(threads, name)`, `with_threads(threads)`, `current_tuning()` | choose the precision by name; see `cpu` |
/// | `threads()`, `for_each_thread(body)` | run host code on the device's threads; see `threaded_backend` |
///
/// To train through the ready-made programs, a back end also needs a `scalar` of `float`, and `staging`: a type with
/// `allocate` and `release` for the host memory in which batches are put together. Unless it is `host_accessible`, it
/// needs a static `free_bytes()` too, which decides whether the training set stays on the device.
template <class B>
concept backend = std::floating_point<typename B::scalar> && std::default_initializable<typename B::packed> &&
                  requires(B device, void* memory, std::size_t bytes, index_t count, typename B::scalar* out,
                           formula::constant value, formula::assignment<typename B::scalar, formula::constant> kernel,
                           gemm_shape sizes, batched_matrix<const typename B::scalar> operand,
                           batched_matrix<typename B::scalar> result, typename B::packed weights,
                           view<const typename B::scalar> keys, const position_t* lengths, view<position_t> picks) {
                    { B::tuning } -> std::convertible_to<backend_tuning>;
                    { B::host_accessible } -> std::convertible_to<bool>;
                    { B::allocate(bytes) } -> std::same_as<void*>;
                    B::release(memory);
                    B::upload(memory, memory, bytes);
                    B::download(memory, memory, bytes);
                    device.for_each(count, count, kernel);
                    device.sum_rows(out, count, count, value);
                    device.max_rows(out, count, count, value);
                    device.sum_columns(out, count, count, value);
                    device.gemm(sizes, operand, operand, result);
                    device.pack(sizes, operand, weights);
                    device.gemm(sizes, operand, weights, result);
                    device.top_k(keys, lengths, picks);
                  };

namespace detail {
template <class B>
struct factor_of : std::type_identity<typename B::scalar> {};
template <class B>
  requires requires { typename B::gemm_factor; }
struct factor_of<B> : std::type_identity<typename B::gemm_factor> {};
}  // namespace detail

/// The type in which a back end's products read their operands: `B::gemm_factor`, such as bfloat16, or else the scalar.
///
/// A back end that has its own takes either type for any matrix of `gemm` or `pack`, and its cursors load and store
/// both. So a kernel or product whose output only a product reads can write factors, and no pass is needed to convert
/// them.
template <backend B>
using factor_t = typename detail::factor_of<B>::type;

/// An element type that the products of `B` accept: its scalar or its `factor_t`.
template <class T, class B>
concept gemm_element = std::same_as<T, typename B::scalar> || std::same_as<T, factor_t<B>>;

/// A back end whose `gemm` also takes a `gemm_epilogue` as its last argument. `cpu` and every `portable::device` model
/// it.
template <class B>
concept epilogue_backend =
    backend<B> && requires(B device, gemm_shape sizes, batched_matrix<const typename B::scalar> operand,
                           batched_matrix<typename B::scalar> result, gemm_epilogue<typename B::scalar> epilogue) {
      device.gemm(sizes, operand, operand, result, epilogue);
    };

/// Evaluates a formula into a matrix, in one pass: `out = value`. It records no gradient.
///
/// \param device The device to run on, such as `ctx.device()`.
/// \param out `[rows, cols]`, the matrix to write. The formula may read it through `each`.
/// \param value A formula, or a plain number to fill `out` with.
///
/// \code
/// assign(ctx.device(), total, formula::each(total) + formula::each(part));  // total += part, for two views
/// \endcode
template <backend B, formula::operand F>
void assign(B& device, view<typename B::scalar> out, F value) {
  using expression = decltype(formula::lift(value));
  device.for_each(out.rows, out.cols, formula::assignment<typename B::scalar, expression>{out, formula::lift(value)});
}

/// Runs several passes over one matrix in turn, where each row's results depend on that row alone.
///
/// The result is that of running the passes one after another. A back end may, however, take a few rows through all of
/// them while those rows are in its cache, as the CPU does. So a step may read what earlier steps wrote for its own
/// row, but not for any other.
///
/// \param device The device to run on.
/// \param rows,cols The size of the matrix.
/// \param steps Kernels, or steps made by `formula::sum_into`, `formula::max_into`, `formula::update`, `formula::write`
/// and `formula::sum_columns_into`.
///
/// \code
/// // Divides each row of the view x by its sum. `sums` has room for one number a row.
/// using namespace formula;
/// by_rows(ctx.device(), x.rows, x.cols, sum_into(sums, each(x)), write(x, each(x) / per_row(sums)));
/// \endcode
template <backend B, class... Steps>
void by_rows(B& device, index_t rows, index_t cols, const Steps&... steps) {
  if constexpr (requires { device.by_rows(rows, cols, steps...); }) {
    device.by_rows(rows, cols, steps...);
  } else {
    const auto run = [&](const auto& step) {
      if constexpr (requires { step.run_alone(device, rows, cols); }) {
        step.run_alone(device, rows, cols);
      } else {
        device.for_each(rows, cols, step);
      }
    };
    (run(steps), ...);
  }
}

/// Makes a device, in code that is written for any back end.
///
/// \param threads How many threads a `host_accessible` back end uses; for `cpu`, 0 is one for each core. Others ignore
/// it.
template <backend B>
B make_device(int threads) {
  if constexpr (B::host_accessible) {
    return B(threads);
  } else {
    return B();
  }
}

/// Makes a device whose precision is chosen while the program runs.
///
/// \param threads As above.
/// \param precision_name Such as "int16"; or empty, for the back end's own.
/// \throws error If the back end has no such choice.
template <backend B>
B make_device(int threads, std::string_view precision_name) {
  if constexpr (std::constructible_from<B, int, std::string_view>) {
    if (!precision_name.empty()) return B(threads, precision_name);
  }
  require(precision_name.empty(), "this back end cannot change its precision to ", precision_name);
  return make_device<B>(threads);
}

/// A device's tuning. It is `B::tuning`, unless the device's precision was chosen while the program runs; then
/// `exact_products`, `fine_products` and `always_pack` follow that choice.
template <backend B>
constexpr backend_tuning tuning_of(const B& device) {
  if constexpr (requires { device.current_tuning(); }) {
    return device.current_tuning();
  } else {
    return B::tuning;
  }
}

/// A back end whose threads are the host's, and can run other work too. `cpu` models it.
///
/// Besides what `backend` asks for, it requires:
/// - `threads()`, the number of threads, and a constructor from that number; `B(1)` works on the calling thread alone.
/// - `for_each_thread(body)`, which calls `body(i)` once for each `i` below `threads()`, and returns when all have
///   finished. The calls run at the same time if threads are available, and otherwise in turn, starting with `body(0)`.
template <class B>
concept threaded_backend = backend<B> && requires(const B device, void (*body)(std::size_t)) {
  B(device.threads());
  device.for_each_thread(body);
};

}  // namespace anomlet

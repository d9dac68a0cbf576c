#pragma once

#include <anomlet/autograd.hpp>
#include <anomlet/optim/detail/tensor_table.hpp>

// Element-wise work on a list of tensors, like PyTorch's `multi_tensor_apply`. On the host a launch costs next to
// nothing, so each tensor has its own, with the back end's own cursors. On a GPU, one launch serves a whole table.
//
// In each function, `views_of(entry)` returns a `std::array` of views of one shape, which are empty to skip the entry.
namespace anomlet::optim::detail {

template <class T, std::size_t Count, class Kernel>
struct apply_to_tensor {
  std::array<view<T>, Count> views;
  Kernel kernel;
  ANOMLET_KERNEL void operator()(const auto& at) const {
    std::array<T*, Count> lines{};
    ANOMLET_UNROLL
    for (std::size_t i = 0; i < Count; ++i) lines[i] = views[i][at.row];
    kernel(at, lines);
  }
};

/// Launched with one row for each of the table's cursors.
template <class T, std::size_t Count, class Kernel>
struct apply_to_table {
  tensor_table<T, Count> table;
  Kernel kernel;
  ANOMLET_KERNEL void operator()(const auto& thread) const {
    const auto found = table.locate(thread.row);
    kernel(found.at, found.lines);
  }
};

/// Launched with one row for each of `sums`. Neighbouring threads read neighbouring cursors.
template <class T, class Term>
struct sum_over_table {
  tensor_table<T, 1> table;
  view<T> sums;
  ANOMLET_KERNEL void operator()(const auto& thread) const {
    T sum = 0;
    for (index_t cursor = thread.row; cursor < table.cursors(); cursor += sums.cols) {
      const auto found = table.locate(cursor);
      sum = found.at.fold(math::plus{}, sum, Term{}(found.at.load(found.lines[0])));
    }
    sums.data[thread.row] = sum;
  }
};

/// Puts the entries into as few tables as will hold them, and calls `launch(table)` with each.
template <class T, std::size_t Count>
void for_each_table(auto& entries, const auto& views_of, const auto& launch) {
  tensor_table<T, Count> table;
  for (auto& entry : entries) {
    const auto views = views_of(entry);
    if (!views[0].data) continue;
    if (!table.can_take(views)) launch(std::exchange(table, {}));
    table.add(views);
  }
  if (table.cursors() > 0) launch(table);
}

/// Calls `kernel(at, lines)` with cursors that cover each entry. `lines` has the start of the cursor's row in each
/// view.
template <backend B, class Entries, class ViewsOf, class Kernel>
void multi_tensor_apply(B& device, Entries& entries, const ViewsOf& views_of, const Kernel& kernel) {
  using T = typename B::scalar;
  constexpr std::size_t count = std::tuple_size_v<decltype(views_of(entries.front()))>;
  if constexpr (B::host_accessible) {
    for (auto& entry : entries) {
      const auto views = views_of(entry);
      if (views[0].data)
        device.for_each(views[0].rows, views[0].cols, apply_to_tensor<T, count, Kernel>{views, kernel});
    }
  } else {
    for_each_table<T, count>(entries, views_of, [&](const tensor_table<T, count>& table) {
      device.for_each(table.cursors(), 1, apply_to_table<T, count, Kernel>{table, kernel});
    });
  }
}

/// The sum of `Term{}(x)` over each element `x` of each entry's one view, in an order that depends on shapes alone.
template <class Term, backend B, class Entries, class ViewsOf>
tensor<B, 0> multi_tensor_sum(workspace<B>& ctx, Entries& entries, const ViewsOf& views_of) {
  using T = typename B::scalar;
  tensor<B, 0> total;
  const auto add = [&](const tensor<B, 1>& parts) {
    const tensor<B, 0> sum = ctx.sum_rows(parts.shape(), each(parts));
    total = total ? ctx.evaluate_over(total, each(total) + each(sum)) : sum;
  };
  if constexpr (B::host_accessible) {
    for (auto& entry : entries) {
      const view<T> x = views_of(entry)[0];
      if (x.data)
        add(ctx.sum_rows(shape{x.rows, x.cols}, formula::unary<Term, formula::elements<T>>{{}, formula::each(x)}));
    }
  } else {
    for_each_table<T, 1>(entries, views_of, [&](const tensor_table<T, 1>& table) {
      constexpr index_t most_threads = 1 << 17;  // enough to keep a GPU's memory busy, and quick to add up
      const tensor<B, 1> parts = ctx.empty(shape{std::min(table.cursors(), index_t{most_threads})});
      ctx.device().for_each(parts.size(), 1, sum_over_table<T, Term>{table, parts.writable()});
      add(parts);
    });
  }
  return total ? total : ctx.evaluate(shape<0>{}, 0);
}

}  // namespace anomlet::optim::detail

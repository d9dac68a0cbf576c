#pragma once

#include <anomlet/ops/layout.hpp>
#include <anomlet/ops/rows.hpp>

// Operations on runs of rows of unequal length, such as each node's neighbours.
namespace anomlet::ops {

/// Segment s is the rows [starts[s], starts[s + 1]), and may be empty.
template <backend B>
struct segments {
  positions<B, 1> starts;
  positions<B, 1> owners;  // each row's segment

  segments(pass<B> auto& ctx, places bounds) : starts(ctx.upload(bounds)) {
    detail::check_starts("segments", bounds, bounds.empty() ? 0 : bounds.back());
    owners = ctx.template empty<position_t>(shape{bounds.back()});
    ctx.device().for_each(count(), 1, mark_owners{starts.data(), owners.writable().data});
  }

  [[nodiscard]] index_t count() const { return starts.size() - 1; }
  [[nodiscard]] index_t rows() const { return owners.size(); }
  /// Each segment's length, as a term of a formula with a row for each.
  [[nodiscard]] auto lengths() const { return formula::per_row(starts.data() + 1) - formula::per_row(starts.data()); }

  struct mark_owners {
    const position_t* starts;
    position_t* owners;
    ANOMLET_KERNEL void operator()(const auto& at) const {
      for (index_t row = starts[at.row]; row < starts[at.row + 1]; ++row) owners[row] = static_cast<position_t>(at.row);
    }
  };
};

namespace detail {

// Three products of x[rows, width], weights[rows, heads] and per_segment[segments * heads, width]. Any two give the
// third, and each one's gradients are the other two.

template <class T>
struct segment_products : formula::node {
  view<const T> per_segment, x;
  const position_t* owners;
  std::uint32_t heads;
  ANOMLET_KERNEL auto operator()(const auto& at) const {
    const auto place = static_cast<std::uint32_t>(at.row);
    return at.load(x[place / heads]) * at.load(per_segment[index_t{owners[place / heads]} * heads + place % heads]);
  }
};

template <class T>
struct segment_sums : formula::node {
  view<const T> weights, x;
  const position_t* starts;
  template <class At>
  ANOMLET_KERNEL auto operator()(const At& at) const {
    const auto place = static_cast<std::uint32_t>(at.row);
    const auto heads = static_cast<std::uint32_t>(weights.cols);
    typename At::value sum = T{0};
    for (index_t row = starts[place / heads]; row < starts[place / heads + 1]; ++row) {
      sum = sum + typename At::value(weights[row][place % heads]) * at.load(x[row]);
    }
    return sum;
  }
};

template <class T>
struct segment_spread : formula::node {
  view<const T> weights, per_segment;
  const position_t* owners;
  template <class At>
  ANOMLET_KERNEL auto operator()(const At& at) const {
    typename At::value sum = T{0};
    for (index_t head = 0; head < weights.cols; ++head) {
      sum =
          sum + typename At::value(weights[at.row][head]) * at.load(per_segment[owners[at.row] * weights.cols + head]);
    }
    return sum;
  }
};

template <backend B>
tensor<B, 2> dots(auto& ctx, const segments<B>& by, const tensor<B, 2>& per_segment, const tensor<B, 2>& x,
                  index_t heads) {
  return ctx.sum_rows(shape{by.rows(), heads, x.cols()},
                      segment_products<typename B::scalar>{
                          {}, per_segment.values(), x.values(), by.owners.data(), static_cast<std::uint32_t>(heads)});
}

template <backend B>
auto sums(const segments<B>& by, const tensor<B, 2>& weights, const tensor<B, 2>& x) {
  return segment_sums<typename B::scalar>{{}, weights.values(), x.values(), by.starts.data()};
}

template <backend B>
auto spread(const segments<B>& by, const tensor<B, 2>& weights, const tensor<B, 2>& per_segment) {
  return segment_spread<typename B::scalar>{{}, weights.values(), per_segment.values(), by.owners.data()};
}

/// One position for each column of each segment.
template <class T>
struct softmax_within {
  view<T> y;
  view<const T> x;
  const position_t* starts;
  ANOMLET_KERNEL void operator()(const auto& at) const {
    const index_t first = starts[at.row / x.cols];
    const index_t last = starts[at.row / x.cols + 1];
    const index_t col = at.row % x.cols;
    T largest = -std::numeric_limits<T>::infinity();
    T total = 0;
    for (index_t row = first; row < last; ++row) largest = math::at_least{}(x[row][col], largest);
    for (index_t row = first; row < last; ++row) total += y[row][col] = math::exp_function{}(x[row][col] - largest);
    for (index_t row = first; row < last; ++row) y[row][col] /= total;
  }
};

template <class T>
struct undo_softmax_within {
  view<T> dy;
  view<const T> y;
  const position_t* starts;
  ANOMLET_KERNEL void operator()(const auto& at) const {
    const index_t first = starts[at.row / y.cols];
    const index_t last = starts[at.row / y.cols + 1];
    const index_t col = at.row % y.cols;
    T expected = 0;
    for (index_t row = first; row < last; ++row) expected += dy[row][col] * y[row][col];
    for (index_t row = first; row < last; ++row) dy[row][col] = y[row][col] * (dy[row][col] - expected);
  }
};

}  // namespace detail

/// The product of each row of x[rows, width] with each of its segment's queries[segments, heads, width], as
/// [rows, heads].
template <backend B>
tensor<B, 2> segment_dot(pass<B> auto& ctx, const segments<B>& by, const tensor<B, 3>& queries, const tensor<B, 2>& x) {
  require(x.rows() == by.rows() && queries.extent(0) == by.count() && queries.cols() == x.cols(),
          "segment_dot: ", queries.shape(), " and ", x.shape(), " do not fit ", by.count(), " segments of ", by.rows(),
          " rows");
  auto y = detail::dots(ctx, by, queries.matrix(), x, queries.extent(1));
  ctx.record(y, {queries.gradient, x.gradient}, [by, queries, x](auto& back, auto dy) {
    back.give(queries.gradient, detail::sums(by, dy, x));
    back.give(x.gradient, detail::spread(by, dy, queries.matrix()));
  });
  return y;
}

/// Each segment's sum of x[rows, width] under each column of weights[rows, heads], as [segments, heads, width].
template <backend B>
tensor<B, 3> segment_mix(pass<B> auto& ctx, const segments<B>& by, const tensor<B, 2>& weights, const tensor<B, 2>& x) {
  require(x.rows() == by.rows() && weights.rows() == by.rows(), "segment_mix: ", weights.shape(), " and ", x.shape(),
          " should have ", by.rows(), " rows");
  auto y = ctx.evaluate(shape{by.count(), weights.cols(), x.cols()}, detail::sums(by, weights, x));
  ctx.record(y, {weights.gradient, x.gradient}, [by, weights, x](auto& back, auto dy) {
    if (weights.gradient) back.give(weights.gradient, detail::dots(back, by, dy, x, weights.cols()));
    back.give(x.gradient, detail::spread(by, weights, dy));
  });
  return y;
}

/// A softmax down each column of x[rows, heads], within each segment.
template <backend B>
tensor<B, 2> segment_softmax(pass<B> auto& ctx, const segments<B>& by, const tensor<B, 2>& x) {
  using T = typename B::scalar;
  require(x.rows() == by.rows(), "segment_softmax: ", x.shape(), " should have ", by.rows(), " rows");
  auto y = ctx.empty(x.shape());
  ctx.device().for_each(by.count() * x.cols(), 1,
                        detail::softmax_within<T>{y.writable(), x.values(), by.starts.data()});
  ctx.record(y, {x.gradient}, [by, y = y.matrix(), dx = x.gradient](auto& back, auto dy) {
    back.device().for_each(by.count() * y.cols(), 1,
                           detail::undo_softmax_within<T>{dy.writable(), y.values(), by.starts.data()});
    back.give(dx, dy);
  });
  return y;
}

/// Each segment's mean row, or zeros if it is empty.
template <backend B>
tensor<B, 2> segment_mean(pass<B> auto& ctx, const segments<B>& by, const tensor<B, 2>& x) {
  const auto even = segment_softmax(ctx, by, ctx.evaluate(shape{by.rows(), 1}, 0));
  return reshape(ctx, segment_mix(ctx, by, even, x), shape{by.count(), x.cols()});
}

}  // namespace anomlet::ops

#pragma once

#include <anomlet/autograd/custom_op.hpp>
#include <anomlet/ops/window.hpp>

namespace anomlet::ops::detail {

/// The same `count` consecutive rows of each of several sequences, indexed as if they followed one another.
template <class T>
struct row_bands {
  T* data;
  index_t stride;
  index_t sequence_stride;
  index_t count;

  constexpr T* operator[](index_t row) const { return data + row / count * sequence_stride + row % count * stride; }
  [[nodiscard]] batched_matrix<T> stack() const { return {data, stride, sequence_stride}; }
};

/// A formula that reads `row_bands`.
template <class T>
struct band_elements : formula::node {
  row_bands<const T> source;
  ANOMLET_KERNEL auto operator()(const auto& at) const { return at.load(source[at.row]); }
};

/// Divides each row by its own divisor, in place.
template <class T>
struct divide_rows {
  row_bands<T> rows;
  const T* divisors;
  template <class At>
  ANOMLET_KERNEL void operator()(const At& at) const {
    at.store(rows[at.row], at.load(rows[at.row]) * typename At::value(1 / divisors[at.row]));
  }
};

/// A formula for the time of a column's key minus the time of a row's query.
struct key_lead : formula::node {
  index_t queries;
  index_t offset;
  template <class At>
  ANOMLET_KERNEL auto operator()(const At& at) const {
    return at.columns() + typename At::value(static_cast<typename At::scalar>(offset - at.row % queries));
  }
};

/// A block of the attention map: one head, a range of sequences, a range of queries, and all the keys that those
/// queries may see.
struct attention_tile {
  index_t length, width, head_width;
  window reach;
  index_t head = 0, first_sequence = 0, sequences = 0, first_query = 0, queries = 0, first_key = 0, keys = 0;
  index_t rows_before = 0;  ///< The number of rows in all the earlier tiles.

  [[nodiscard]] shape<2> extents() const { return {sequences * queries, keys}; }
  [[nodiscard]] double scale() const { return 1 / std::sqrt(static_cast<double>(head_width)); }

  /// This head's columns at the tile's queries or keys. `part` is 0 for the queries' columns, 1 for the keys' and 2 for
  /// the values'.
  template <class T>
  [[nodiscard]] row_bands<T> at_queries(view<T> x, index_t part = 0) const {
    return band(x, part, first_query, queries);
  }
  template <class T>
  [[nodiscard]] row_bands<T> at_keys(view<T> x, index_t part) const {
    return band(x, part, first_key, keys);
  }

  template <class T>
  [[nodiscard]] row_bands<T> band(view<T> x, index_t part, index_t first, index_t count) const {
    return {x[first_sequence * length + first] + part * width + head * head_width, x.stride, length * x.stride, count};
  }

  /// `inside` where the query may see the key, and `outside` elsewhere.
  [[nodiscard]] auto masked(formula::expression auto inside, double outside) const {
    const key_lead lead{{}, queries, first_key - first_query};
    return where(lead > reach.ahead, outside, where(lead < -reach.behind, outside, inside));
  }
  [[nodiscard]] bool has_mask() const { return reach.ahead < length - 1 || reach.behind < length - 1; }

  /// Calls `visit` for each tile. A tile holds about `budget` scores, or more if it would otherwise have too few
  /// queries for an efficient product. Either way, memory is at most linear in the length.
  void for_each(index_t all_sequences, index_t budget, const auto& visit) const {
    const index_t most_queries = std::max(std::min<index_t>(192, budget / 64), has_mask() ? 1 : budget / length);
    const index_t queries_each = ceil_div(length, ceil_div(length, most_queries));
    const index_t fitting = std::max<index_t>(1, budget / (queries_each * length));
    const index_t sequences_each = fitting > 1 ? fitting / 2 * 2 : 1;  // an even number shares out better
    attention_tile tile = *this;
    for (tile.first_sequence = 0; tile.first_sequence < all_sequences; tile.first_sequence += sequences_each) {
      tile.sequences = std::min(sequences_each, all_sequences - tile.first_sequence);
      for (index_t step = 0; step < width / head_width * ceil_div(length, queries_each); ++step) {
        tile.head = step / ceil_div(length, queries_each);
        tile.first_query = step % ceil_div(length, queries_each) * queries_each;
        tile.queries = std::min(queries_each, length - tile.first_query);
        tile.first_key = std::max<index_t>(0, tile.first_query - reach.behind);
        tile.keys = std::min(length, tile.first_query + tile.queries + reach.ahead) - tile.first_key;
        visit(tile);
        tile.rows_before += tile.extents().rows();
      }
    }
  }

  /// Multiplies by the keys (slot 0) or the values (slot 1). For a long sequence in inference they are packed once for
  /// all its tiles.
  template <context C, class T>
  void multiply(C& ctx, std::size_t slot, gemm_shape sizes, batched_matrix<const T> left, batched_matrix<const T> right,
                batched_matrix<T> out) const {
    if constexpr (!C::is_training) {
      if (length >= 1024 && !has_mask() && tuning_of(ctx.device()).always_pack) {
        return ctx.multiply_by_repeated(sizes, left, right, out, slot, first_query == 0);
      }
    }
    ctx.device().gemm(sizes, left, right, out);
  }

  /// Computes `factor * a b'`, where `a` has a row for each query and `b` for each key.
  template <class T>
  [[nodiscard]] auto compare(context auto& ctx, row_bands<const T> a, row_bands<const T> b, double factor) const {
    auto scores = ctx.empty(extents(), round_up(keys, 16) - keys);
    multiply(ctx, 0, {queries, keys, head_width, sequences, factor}, a.stack(), b.stack().transpose(),
             scores.writable().stack(queries));
    return scores;
  }

  /// The scaled products of the tile's queries and keys, before any mask.
  template <class T>
  [[nodiscard]] auto scores(context auto& ctx, view<const T> qkv) const {
    return compare(ctx, at_queries(qkv), at_keys(qkv, 1), scale());
  }

  /// Writes `weights` times the values to the tile's part of `y`.
  template <class T>
  void mix_values(context auto& ctx, const auto& weights, view<const T> qkv, view<T> y) const {
    multiply(ctx, 1, {queries, head_width, keys, sequences}, weights.values().stack(queries), at_keys(qkv, 2).stack(),
             at_queries(y).stack());
  }

  /// Adds the tile's share to the gradients of the queries, keys and values. `d_scores` is the gradient of the unscaled
  /// products of queries and keys.
  template <class T>
  void add_gradients(context auto& ctx, const auto& weights, const auto& d_scores, view<const T> qkv, view<const T> dy,
                     view<T> dqkv) const {
    const gemm_shape to_queries{queries, head_width, keys, sequences, 1, true};
    const gemm_shape to_keys{keys, head_width, queries, sequences, 1, true};
    const auto ds = d_scores.values().stack(queries);
    ctx.device().gemm(to_queries, ds, at_keys(qkv, 1).stack(), at_queries(dqkv).stack());
    ctx.device().gemm(to_keys, ds.transpose(), at_queries(qkv).stack(), at_keys(dqkv, 1).stack());
    ctx.device().gemm(to_keys, weights.values().stack(queries).transpose(), at_queries(dy).stack(),
                      at_keys(dqkv, 2).stack());
  }
};

/// Checks the arguments of an attention operation, and returns the sizes from which `for_each` makes its tiles.
template <backend B, std::size_t Rank, class Element>
attention_tile attention_layout(const char* operation, const tensor<B, Rank, Element>& qkv, index_t heads,
                                window reach) {
  require(heads > 0 && qkv.size() > 0 && qkv.cols() % (3 * heads) == 0, operation, ": ", qkv.shape(),
          " does not divide into queries, keys and values for ", heads, " heads");
  require(reach.ahead >= 0 && reach.behind >= 0, operation, ": a window cannot be negative");
  return {qkv.extent(Rank - 2), qkv.cols() / 3, qkv.cols() / 3 / heads, reach};
}

}  // namespace anomlet::ops::detail

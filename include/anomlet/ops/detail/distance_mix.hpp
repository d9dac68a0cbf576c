#pragma once

#include <anomlet/autograd/custom_op.hpp>
#include <anomlet/ops/distance_profile.hpp>
#include <anomlet/ops/window.hpp>

namespace anomlet::ops::detail {

/// The number of time steps that one kernel call holds in registers.
inline constexpr index_t chunk_length = 16;  // times in one position's registers

/// One over the sum of the weights within each time's window.
template <class T>
struct inverse_weight_sums {
  T* out;
  distance_profile<T> profile;
  window reach;
  index_t length;
  ANOMLET_KERNEL void operator()(const auto& at) const { out[at.row] = of(at.row); }
  [[nodiscard]] constexpr T of(index_t time) const {
    const auto side = [&](index_t room, index_t limit) {
      const index_t seen = std::min(room, limit);
      return profile.cumulative[std::min(seen, index_t{profile.radius})];
    };
    return 1 / (profile.weights[0] + side(time, reach.behind) + side(length - 1 - time, reach.ahead));
  }
};

/// For step-by-step scoring: the weights of the entries that are present in each row's window, scaled to sum to one.
template <class T>
struct window_weights {
  view<T> out;
  view<const T> present;
  distance_profile<T> profile;
  index_t centre;
  ANOMLET_KERNEL void operator()(const auto& at) const {
    T total = 0;
    for (index_t j = 0; j < out.cols; ++j) {
      const index_t distance = j < centre ? centre - j : j - centre;
      total += out[at.row][j] = distance <= profile.radius ? present[at.row][j] * profile.weights[distance] : 0;
    }
    for (index_t j = 0; j < out.cols && total > 0; ++j) out[at.row][j] /= total;
  }
};

/// The arguments of the kernels that compute `y[i] = after[i] * sum over j of weight(|i - j|) * before[j] * x[j]`. One
/// of `before` and `after` is null, which stands for ones.
///
/// An unlimited side of an exponential profile is a recursion along time. To run it in parallel, time is cut into
/// chunks, and `summarise_chunks`, `carry_chunks` and `finish_chunks` run in turn. Any other side is summed directly by
/// `add_taps`.
template <class T>
struct mixing {
  view<const T> x;
  view<T> y;
  view<T> from_past;  // [sequences * chunks, width]
  view<T> from_future;
  const T* before;
  const T* after;
  distance_profile<T> profile;
  window taps;  // summed directly
  bool recurs_behind;
  bool recurs_ahead;
  index_t length;

  [[nodiscard]] constexpr index_t chunks() const { return ceil_div(length, chunk_length); }

  template <class At>
  [[nodiscard]] ANOMLET_KERNEL auto input(const At& at, index_t start, index_t time) const {
    using V = typename At::value;
    if (time >= length) return V(T{0});
    return before ? at.load(x[start + time]) * V(before[time]) : at.load(x[start + time]);
  }
};

/// Finds what each chunk alone contributes at its last time and at its first.
template <class T>
struct summarise_chunks : mixing<T> {
  template <class At>
  ANOMLET_KERNEL void operator()(const At& at) const {
    using V = typename At::value;
    const index_t start = at.row / this->chunks() * this->length;
    const index_t first = at.row % this->chunks() * chunk_length;
    V at_last = T{0};
    V at_first = T{0};
    ANOMLET_UNROLL
    for (index_t i = 0; i < chunk_length; ++i) {
      const V value = this->input(at, start, first + i);
      at_last = at_last + value * V(this->profile.weights[chunk_length - 1 - i]);
      at_first = at_first + value * V(this->profile.weights[i]);
    }
    at.store(this->from_past[at.row], at_last);
    at.store(this->from_future[at.row], at_first);
  }
};

/// Replaces each chunk's summaries by what reaches it from all the earlier chunks and from all the later ones.
template <class T>
struct carry_chunks : mixing<T> {
  template <class At>
  ANOMLET_KERNEL void operator()(const At& at) const {
    using V = typename At::value;
    const V fade = this->profile.weights[chunk_length];
    const auto pass_on = [&](T* line, V& carried) {
      const V summary = at.load(line);
      at.store(line, carried);
      carried = summary + fade * carried;
    };
    V forward = T{0};
    V backward = T{0};
    for (index_t i = 0, count = this->chunks(); i < count; ++i) {
      pass_on(this->from_past[at.row * count + i], forward);
      pass_on(this->from_future[(at.row + 1) * count - 1 - i], backward);
    }
  }
};

/// Runs the recursions through each chunk, starting from what was carried to it, and writes the output.
template <class T>
struct finish_chunks : mixing<T> {
  template <class At>
  ANOMLET_KERNEL void operator()(const At& at) const {
    using V = typename At::value;
    const index_t start = at.row / this->chunks() * this->length;
    const index_t first = at.row % this->chunks() * chunk_length;
    const V ratio = this->profile.ratio;
    V inputs[chunk_length];
    V sums[chunk_length];
    V carried = this->recurs_behind ? at.load(this->from_past[at.row]) : V(T{0});
    ANOMLET_UNROLL
    for (index_t i = 0; i < chunk_length; ++i) {
      inputs[i] = this->input(at, start, first + i);
      sums[i] = this->recurs_behind ? carried = inputs[i] + ratio * carried : inputs[i] * V(this->profile.weights[0]);
    }
    if (this->recurs_ahead) {
      carried = at.load(this->from_future[at.row]);
      ANOMLET_UNROLL
      for (index_t i = chunk_length - 1; i >= 0; --i) {
        sums[i] = sums[i] + ratio * carried;
        carried = inputs[i] + ratio * carried;
      }
    }
    ANOMLET_UNROLL
    for (index_t i = 0; i < chunk_length; ++i) {
      if (first + i < this->length)
        at.store(this->y[start + first + i], this->after ? sums[i] * V(this->after[first + i]) : sums[i]);
    }
  }
};

/// Adds the sides that are summed directly to the output.
template <class T>
struct add_taps : mixing<T> {
  template <class At>
  ANOMLET_KERNEL void operator()(const At& at) const {
    using V = typename At::value;
    const index_t time = at.row % this->length;
    V sum = T{0};
    for (index_t d = -std::min(index_t{this->taps.behind}, time); d <= this->taps.ahead && time + d < this->length;
         ++d) {
      if (d != 0) sum = sum + this->input(at, at.row - time, time + d) * V(this->profile.weights[d < 0 ? -d : d]);
    }
    at.store(this->y[at.row], at.load(this->y[at.row]) + (this->after ? sum * V(this->after[time]) : sum));
  }
};

/// Launches the kernels above. `factors` has a value for each time, and scales the inputs if `factors_first` and
/// otherwise the outputs.
template <backend B, std::size_t Rank, class T = typename B::scalar>
tensor<B, Rank> mix_by_distance(pass<B> auto& ctx, const tensor<B, Rank>& x, index_t length,
                                distance_profile<T> profile, window reach, const T* factors, bool factors_first) {
  const auto recurs = [&](index_t limit) { return profile.ratio > 0 && limit >= window::unlimited; };
  const auto taps = [&](index_t limit) { return recurs(limit) ? 0 : std::min(limit, profile.radius); };
  const shape chunks{x.rows() / length * ceil_div(length, chunk_length), x.cols()};
  auto y = ctx.empty(x.shape());
  const auto from_past = ctx.empty(chunks);
  const auto from_future = ctx.empty(chunks);
  const mixing<T> work{x.values(),
                       y.writable(),
                       from_past.writable(),
                       from_future.writable(),
                       factors_first ? factors : nullptr,
                       factors_first ? nullptr : factors,
                       profile,
                       {.behind = taps(reach.behind), .ahead = taps(reach.ahead)},
                       recurs(reach.behind),
                       recurs(reach.ahead),
                       length};
  if (work.recurs_behind || work.recurs_ahead) {
    ctx.device().for_each(chunks[0], x.cols(), summarise_chunks<T>{work});
    ctx.device().for_each(x.rows() / length, x.cols(), carry_chunks<T>{work});
  }
  ctx.device().for_each(chunks[0], x.cols(), finish_chunks<T>{work});
  if (work.taps.behind + work.taps.ahead > 0) ctx.device().for_each(x.rows(), x.cols(), add_taps<T>{work});
  return y;
}

}  // namespace anomlet::ops::detail

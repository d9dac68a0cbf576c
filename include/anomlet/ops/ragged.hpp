#pragma once

#include <anomlet/ops/detail/gather.hpp>
#include <anomlet/ops/layout.hpp>

namespace anomlet::ops {

namespace detail {

/// Applies `change(value, length)` to each element of `x`, with the length of its bag. The change must be a scaling of
/// each element, so that the backward pass can apply the same one to the gradient.
template <backend B, std::size_t Rank>
tensor<B, Rank> by_length(pass<B> auto& ctx, const tensor<B, Rank>& x, const positions<B, 1>& lengths, auto change) {
  require(lengths.size() == x.extent(0), lengths.size(), " lengths given for the bags ", x.shape());
  const shape bags{x.extent(0), x.shape().span(1, Rank)};
  const auto apply = [bags, lengths, change](auto& on, const auto& values) {
    return on.evaluate(bags, change(each(on.reshaped(values, bags)), formula::per_row(lengths.data())));
  };
  auto y = ctx.reshaped(apply(ctx, x), x.shape());
  ctx.record(y, {x.gradient}, [apply, dx = x.gradient](auto& back, auto dy) { back.give(dx, apply(back, dy)); });
  return y;
}

template <backend B, std::size_t Rank>
void check_counted_picks(const tensor<B, Rank>& x, const positions<B, 2>& picks, const positions<B, 1>& counts) {
  require(picks.rows() == x.extent(0) && (!counts || counts.size() == x.extent(0)), "gather_mean: the picks ",
          picks.shape(), " and ", counts.size(), " counts do not fit the bags ", x.shape());
}

}  // namespace detail

/// Picks rows along time, with different picks for each bag, as `torch.take_along_dim`. A bag is one entry of the first
/// axis.
/// \param x `[bags, ..., length, width]`.
/// \param picks `[bags, k]`. They may repeat. A pick outside `[0, length)`, such as -1, gives zeros.
/// \returns `[bags, ..., k, width]`.
template <backend B, std::size_t Rank>
  requires(Rank >= 3)
tensor<B, Rank> gather(pass<B> auto& ctx, const tensor<B, Rank>& x, const positions<B, 2>& picks) {
  using T = typename B::scalar;
  require(picks.rows() == x.extent(0), "gather: the picks ", picks.shape(), " do not fit the bags ", x.shape());
  const index_t length = x.extent(Rank - 2);
  const detail::bag_picks index{picks.values(), x.shape().span(1, Rank - 2), length, length, picks.cols()};
  auto y = ctx.evaluate(x.shape().with(Rank - 2, picks.cols()),
                        detail::gathered<T, detail::bag_picks>{{}, x.values(), index});
  ctx.record_sparse(y, x.gradient, [picks, index, dx = x.gradient](auto& back, auto dy) {
    back.device().for_each(picks.rows() * index.groups, dy.cols(),
                           detail::scatter_add<T, detail::bag_picks>{back.zeroed_grad_buffer(dx), dy.values(), index});
  });
  return y;
}

/// Picks single values, `y[i, j] = x[i, picks[i, j]]`, as `torch.gather(x, 1, picks)`.
/// \param x `[bags, length]`.
/// \param picks `[bags, k]`. They may repeat. A pick outside `[0, length)`, such as -1, gives zero.
/// \returns `[bags, k]`.
template <backend B>
tensor<B, 2> gather(pass<B> auto& ctx, const tensor<B, 2>& x, const positions<B, 2>& picks) {
  using T = typename B::scalar;
  require(picks.rows() == x.rows(), "gather: the picks ", picks.shape(), " do not fit the bags ", x.shape());
  auto y = ctx.empty(picks.shape());
  const detail::bag_picks index{picks.values(), 1, x.cols(), x.stride(), y.stride()};
  ctx.device().for_each(x.rows(), 1, detail::gather_values<T>{y.writable(), detail::as_column(x.values()), index});
  ctx.record_sparse(y, x.gradient, [picks, dx = x.gradient](auto& back, auto dy) {
    const view<T> sum = back.zeroed_grad_buffer(dx);
    const detail::bag_picks targets{picks.values(), 1, sum.cols, sum.stride, dy.stride()};
    back.device().for_each(dy.rows(), 1,
                           detail::by_value<T, detail::scatter_add<T, detail::bag_picks>>{
                               {detail::as_column(sum), detail::as_column(dy.values()), targets}});
  });
  return y;
}

/// Averages the rows that `gather` would pick, without storing them, like a mean `F.embedding_bag` for each sequence.
/// \param x `[bags, ..., length, width]`.
/// \param picks `[bags, k]`, as in `gather`.
/// \param counts `[bags]`, what each bag's sums are divided by. A count of 0 is taken as 1, and an empty
///   tensor as k for every bag.
/// \returns `[bags, ..., width]`.
template <backend B, std::size_t Rank, pass<B> C>
  requires(Rank >= 3)
tensor<B, Rank - 1> gather_mean(C& ctx, const tensor<B, Rank>& x, const positions<B, 2>& picks,
                                const positions<B, 1>& counts = {}) {
  using T = typename B::scalar;
  detail::check_counted_picks(x, picks, counts);
  const index_t length = x.extent(Rank - 2);
  const detail::counted_picks from{{picks.values(), x.shape().span(1, Rank - 2), length, length, 1}, counts.data()};
  auto y = ctx.empty(x.shape().without(Rank - 2));
  ctx.device().for_each(y.rows(), y.cols(), detail::average_picks<T>{from, x.values(), y.writable()});
  ctx.record_sparse(y, x.gradient, [picks, counts, from, dx = x.gradient](auto& back, auto dy) {
    back.device().for_each(dy.rows(), dy.cols(),
                           detail::share_among_picks<T>{from, back.zeroed_grad_buffer(dx), dy.values()});
  });
  return y;
}

/// Averages the single values that `gather` would pick.
/// \param x `[bags, length]`.
/// \param picks `[bags, k]`, as in `gather`.
/// \param counts `[bags]`, what each bag's sum is divided by. A count of 0 is taken as 1, and an empty
///   tensor as k for every bag.
/// \returns `[bags]`.
template <backend B, pass<B> C>
tensor<B, 1> gather_mean(C& ctx, const tensor<B, 2>& x, const positions<B, 2>& picks,
                         const positions<B, 1>& counts = {}) {
  using T = typename B::scalar;
  using detail::as_column;
  detail::check_counted_picks(x, picks, counts);
  const auto within = [picks, counts](auto table) {
    return detail::counted_picks{{picks.values(), 1, table.cols, table.stride, 1}, counts.data()};
  };
  auto y = ctx.empty(shape{x.rows()});
  ctx.device().for_each(x.rows(), 1,
                        detail::by_value<T, detail::average_picks<T>>{
                            {within(x.values()), as_column(x.values()), as_column(y.writable())}});
  ctx.record_sparse(y, x.gradient, [within, dx = x.gradient](auto& back, auto dy) {
    const view<T> sum = back.zeroed_grad_buffer(dx);
    back.device().for_each(
        sum.rows, 1,
        detail::by_value<T, detail::share_among_picks<T>>{{within(sum), as_column(sum), as_column(dy.values())}});
  });
  return y;
}

/// Zeroes the padding of bags that are shorter than their axis: `y[i, j]` is `x[i, j]` if `j < lengths[i]`, and
/// otherwise 0.
/// \param x `[bags, length]`.
/// \param lengths `[bags]`, or an empty tensor, in which case `x` itself is returned.
/// \returns The shape of `x`.
template <backend B>
tensor<B, 2> mask_padding(pass<B> auto& ctx, const tensor<B, 2>& x, const positions<B, 1>& lengths) {
  if (!lengths) return x;
  return detail::by_length(ctx, x, lengths,
                           [](auto value, auto length) { return where(formula::column_index{} < length, value, 0); });
}

/// Divides each bag by its length, or by 1 if that is 0. It turns a sum over a padded axis into a mean.
/// \param x `[bags, ...]`.
/// \param lengths `[bags]`.
/// \returns The shape of `x`.
template <backend B, std::size_t Rank>
  requires(Rank > 0)
tensor<B, Rank> divide_by_length(pass<B> auto& ctx, const tensor<B, Rank>& x, const positions<B, 1>& lengths) {
  return detail::by_length(ctx, x, lengths, [](auto value, auto length) { return value / at_least(length, 1); });
}

}  // namespace anomlet::ops

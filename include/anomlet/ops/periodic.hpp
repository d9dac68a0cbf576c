#pragma once

#include <anomlet/autograd.hpp>
#include <numbers>

namespace anomlet::ops {

namespace detail {

/// cos(rate * time + offset - 2 pi lag). The phase is formed and reduced in double: a month of seconds would leave
/// float32 a quarter of a radian out.
template <class T>
struct wave : formula::node {
  const T* rate;
  const T* offset;
  const double* times;
  double lag;

  template <class At>
  ANOMLET_KERNEL auto operator()(const At& at) const {
    using V = typename At::value;
    const auto from_crest = [time = times[at.row], shift = lag](T frequency, T start) {
      const double turns = (frequency * time + start) * (std::numbers::inv_pi / 2) - shift;
      return static_cast<T>(turns - std::rint(turns));
    };
    // cos(2 pi t) = sin(x), with x = pi / 2 - 2 pi |t| within a quarter turn of zero, where its series is short.
    const V x = V(std::numbers::pi_v<T> / 2) -
                V(2 * std::numbers::pi_v<T>) * At::by_lane(from_crest, at.load(rate), at.load(offset)).abs();
    const V square = x * x;
    V series = T{1};
    ANOMLET_UNROLL
    for (int power = sizeof(T) == 4 ? 11 : 21; power > 1; power -= 2) {
      series = V(T{1}) - square * V(T{1} / static_cast<T>(power * (power - 1))) * series;
    }
    return x * series;
  }
};

}  // namespace detail

/// y[i, j] = cos(rate[j] * times[i] + offset[j]). `rate` and `offset` are [1, width]; the times are on the host.
template <backend B>
tensor<B, 2> cosine_encoding(pass<B> auto& ctx, std::span<const double> times, const tensor<B, 2>& rate,
                             const tensor<B, 2>& offset) {
  require(rate.rows() == 1 && offset.shape() == rate.shape(), "cosine_encoding: the rates ", rate.shape(),
          " and offsets ", offset.shape(), " should be one row each");
  const auto on_device = ctx.upload(times);
  const auto wave = [=](double lag) {
    return detail::wave<typename B::scalar>{{}, rate.data(), offset.data(), on_device.data(), lag};
  };
  auto y = ctx.evaluate(shape{times.size(), rate.cols()}, wave(0));
  ctx.record(y, {rate.gradient, offset.gradient},
             [wave, on_device, drate = rate.gradient, doffset = offset.gradient](auto& back, auto dy) {
               back.give(doffset, back.sum_columns(dy.shape(), storing(dy.writable(), each(dy) * wave(-0.25))));
               back.give(drate, back.sum_columns(dy.shape(), each(dy) * formula::per_row(on_device.data())));
             });
  return y;
}

}  // namespace anomlet::ops

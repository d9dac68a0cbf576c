#pragma once

#include <array>
#include <cstddef>

/// Winograd's F(m, 3): m outputs of a 3-tap filter g over m + 2 inputs d from m + 2 products instead of 3m,
///
///     y = output * ((filter * g) . (input * d))
///
/// With channels, each of the m + 2 products is a matrix product, and the transforms cost next to nothing.
namespace anomlet::ops::detail::winograd {

template <std::size_t Rows, std::size_t Cols>
using table = std::array<std::array<double, Cols>, Rows>;

template <std::size_t Rows, std::size_t Cols>
constexpr table<Cols, Rows> transposed(const table<Rows, Cols>& from) {
  table<Cols, Rows> to{};
  for (std::size_t i = 0; i < Rows; ++i) {
    for (std::size_t j = 0; j < Cols; ++j) to[j][i] = from[i][j];
  }
  return to;
}

template <std::size_t Outputs>
struct transforms {
  table<Outputs + 2, Outputs + 2> input{};
  table<Outputs + 2, 3> filter{};
  table<Outputs, Outputs + 2> output{};
};

/// Toom-Cook: evaluate at the given points and at infinity, multiply, and interpolate.
template <std::size_t Outputs>
constexpr transforms<Outputs> interpolating(const std::array<double, Outputs + 1>& points) {
  transforms<Outputs> made;
  constexpr std::size_t infinity = Outputs + 1;
  for (std::size_t i = 0; i <= infinity; ++i) {
    auto& polynomial = made.input[i];  // the product of (x - point) over the other points
    polynomial[0] = 1;
    double at_point = 1;
    for (std::size_t other = 0; other < infinity; ++other) {
      if (other == i) continue;
      for (std::size_t j = infinity; j > 0; --j) polynomial[j] = polynomial[j - 1] - points[other] * polynomial[j];
      polynomial[0] *= -points[other];
      if (i < infinity) at_point *= points[i] - points[other];
    }
    double power = 1;
    for (std::size_t j = 0; i < infinity && j < Outputs; ++j) {
      if (j < 3) made.filter[i][j] = power / at_point;
      made.output[j][i] = power;
      power *= points[i];
    }
  }
  made.filter[infinity][2] = 1;
  made.output[Outputs - 1][infinity] = 1;
  return made;
}

/// The transforms of F(Outputs, 3). F(1, 3) is the plain sum over taps. The points of F(4, 3) and F(8, 3) are the short
/// binary fractions that amplify rounding least: their errors are 2.2 and 10.7 times that of the plain sum.
template <std::size_t Outputs>
constexpr transforms<Outputs> scheme() {
  if constexpr (Outputs == 1) {
    constexpr table<3, 3> identity{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    return {identity, identity, {{{1, 1, 1}}}};
  } else if constexpr (Outputs == 4) {
    return interpolating<4>({0, 0.625, -0.625, 1.5, -1.5});
  } else {
    return interpolating<8>({0, 0.4375, -0.4375, 0.8125, -0.8125, 1.25, -1.25, 2.25, -2.25});
  }
}

// clang-format off
template <std::size_t M> struct input_transform { static constexpr auto get() { return scheme<M>().input; } };
template <std::size_t M> struct filter_transform { static constexpr auto get() { return scheme<M>().filter; } };
template <std::size_t M> struct output_transform { static constexpr auto get() { return scheme<M>().output; } };
template <class Of> struct adjoint { static constexpr auto get() { return transposed(Of::get()); } };
// clang-format on

}  // namespace anomlet::ops::detail::winograd

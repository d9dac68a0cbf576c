// Floating-point arithmetic. An approximate instruction gives the host's result.
#include <cmath>

#include "gpu_simulator/ptx/directed_rounding.hpp"
#include "gpu_simulator/ptx/lanewise.hpp"

namespace gpu_simulator {
namespace {

/// Sums and products that round towards zero or an infinity, which `expf` and `log1pf` use.
template <class T>
action decode_directed(operation& op, rounding mode) {
  using exact = long double;
  if (op.name == "add") return lanewise<T, T>(op, [=](exact a, exact b) { return round_sum<T>(a, b, mode); });
  if (op.name == "sub") return lanewise<T, T>(op, [=](exact a, exact b) { return round_sum<T>(a, -b, mode); });
  if (sizeof(T) != 4) return {};  // a product of doubles is not exact in any type
  if (op.name == "mul") return lanewise<T, T>(op, [=](exact a, exact b) { return round_to<T>(a * b, mode); });
  if (op.name != "fma") return {};
  return lanewise<T, T, T>(op, [=](exact a, exact b, exact c) { return round_sum<T>(a * b, c, mode); });
}

template <class T>
action decode_function(operation& op) {
  const auto unary = [&, flushes = op.take("ftz")](T (*function)(T)) {
    const auto flush = [=](T a) { return flushes && std::fpclassify(a) == FP_SUBNORMAL ? std::copysign(T{0}, a) : a; };
    return lanewise<T>(op, [=](T a) { return flush(function(flush(a))); });
  };
  if (op.name == "abs") return unary([](T a) { return std::abs(a); });
  if (op.name == "rcp") return unary([](T a) { return 1 / a; });
  if (op.name == "sqrt") return unary([](T a) { return std::sqrt(a); });
  if (op.name == "rsqrt") return unary([](T a) { return 1 / std::sqrt(a); });
  if (op.name == "ex2") return unary([](T a) { return std::exp2(a); });
  if (op.name == "lg2") return unary([](T a) { return std::log2(a); });
  if (op.name == "sin") return unary([](T a) { return std::sin(a); });
  if (op.name == "cos") return unary([](T a) { return std::cos(a); });
  if (op.name == "tanh") return unary([](T a) { return std::tanh(a); });
  return {};
}

template <class T>
action decode_arithmetic(operation& op) {
  if (const rounding mode = take_rounding(op); mode != rounding::nearest) return decode_directed<T>(op, mode);
  op.take_any({"approx", "full"});
  if (op.name == "add") return lanewise<T, T>(op, std::plus{});
  if (op.name == "sub") return lanewise<T, T>(op, std::minus{});
  if (op.name == "mul") return lanewise<T, T>(op, std::multiplies{});
  if (op.name == "div") return lanewise<T, T>(op, std::divides{});
  if (op.name == "neg") return lanewise<T>(op, std::negate{});
  if (op.name == "fma") return lanewise<T, T, T>(op, [](T a, T b, T c) { return std::fma(a, b, c); });
  if (op.name == "min") return lanewise<T, T>(op, [](T a, T b) { return std::fmin(a, b); });
  if (op.name == "max") return lanewise<T, T>(op, [](T a, T b) { return std::fmax(a, b); });
  if (op.name == "copysign") return lanewise<T, T>(op, [](T sign, T a) { return std::copysign(a, sign); });
  return decode_function<T>(op);
}

}  // namespace

action decode_float(operation& op) {
  return with_type<float, double>(op, op.take_type(), [&]<class T>(T) { return decode_arithmetic<T>(op); });
}

}  // namespace gpu_simulator

// The interpreter against the host, on the same source.
#include <cuda_bf16.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

#include "planted.hpp"

namespace test {
namespace {

template <class Formula, class In, class Out>
struct apply_to_pairs {
  Out* to;
  const In* from;
  __device__ void operator()(unsigned thread) const {
    to[blockIdx.x * blockDim.x + thread] = Formula{}(from[blockIdx.x], from[thread]);
  }
};

/// Calls `compare(the kernel's result, the host's)` for every pair of inputs.
template <class Formula, class In>
void for_each_pair(const std::vector<In>& inputs, const auto& compare) {
  using result = decltype(Formula{}(In{}, In{}));
  const auto count = static_cast<unsigned>(inputs.size());
  const device_array from(inputs);
  const device_array<result> to(count * count);
  launch(count, count, apply_to_pairs<Formula, In, result>{to.data, from.data});
  const std::vector<result> found = to.read();
  for (unsigned i = 0; i < found.size() && !testing::Test::HasFailure(); ++i) {
    const result expected = Formula{}(inputs[i / count], inputs[i % count]);
    for (std::size_t part = 0; part < expected.size(); ++part) {
      EXPECT_TRUE(compare(found[i][part], expected[part]))
          << "part " << part << " of " << +inputs[i / count] << " and " << +inputs[i % count] << " is "
          << found[i][part] << ", not " << expected[part];
    }
  }
}

template <class T>
std::vector<T> edges_and_random() {
  using limits = std::numeric_limits<T>;
  std::vector<T> values{0, 1, T(-1), 2, 7, 31, 32, 63, limits::min(), limits::max(), limits::lowest()};
  if constexpr (limits::has_infinity) {
    values.insert(values.end(),
                  {T(0.5), T(2.5), T(-0.0), limits::infinity(), limits::quiet_NaN(), limits::denorm_min()});
  }
  for (std::mt19937_64 bits; values.size() < 60;) {
    const auto drawn = static_cast<std::int64_t>(bits());
    values.push_back(limits::is_integer ? T(drawn >> bits() % 64) : T(std::ldexp(drawn, int(bits() % 30) - 72)));
  }
  return values;
}

struct integer_formulas {
  template <class T>
  __host__ __device__ auto operator()(T a, T b) const {
    using u64 = std::uint64_t;
    const auto by = static_cast<unsigned>(b) % (8 * sizeof(T));
    const T divisor = b == 0 || b == T(-1) ? 3 : b;
    const auto word = static_cast<unsigned>(a);
    return std::array<u64, 16>{u64(T(u64(a) + u64(b))),
                               u64(T(u64(a) - u64(b))),
                               u64(a) * u64(b),
                               u64(a / divisor),
                               u64(a % divisor),
                               u64(a / 7),
                               u64(a >> by),
                               u64(T(u64(a) << by)),
                               u64((a & b) ^ (~a | 5)),
                               u64(a < b ? a : b),
                               u64(a >= b) + 2 * (a != b),
                               u64(a >> 3 & 0x1F),
                               u64(static_cast<signed char>(a)),
                               word << by % 32 | word >> (32 - by % 32) % 32,
                               std::bit_cast<unsigned>(float(a)),
                               std::bit_cast<u64>(double(a))};
  }
};

template <class T>
struct integer_arithmetic : testing::Test {};
using integers = testing::Types<unsigned char, short, int, unsigned, std::int64_t, std::uint64_t>;
TYPED_TEST_SUITE(integer_arithmetic, integers);

TYPED_TEST(integer_arithmetic, is_the_hosts) {
  for_each_pair<integer_formulas>(edges_and_random<TypeParam>(), std::equal_to{});
}

struct exact_formulas {
  template <class T>
  __host__ __device__ auto operator()(T a, T b) const {
    const __nv_bfloat162 pair = __floats2bfloat162_rn(float(a), float(b));
    return std::array<T, 18>{a + b,
                             a - b,
                             a * b,
                             a / b,
                             fma(a, b, a),
                             sqrt(a),
                             fabs(a),
                             copysign(a, b),
                             fmax(a, b),
                             floor(a),
                             rint(a),
                             trunc(a),
                             T((a < b) + 2 * !(a >= b) + 4 * (a != b)),
                             T(float(a)),
                             fabs(a) < T(1e9) ? T(int(a)) : 0,
                             __bfloat162float(__float2bfloat16(float(a))),
                             __low2float(pair),
                             __high2float(pair)};
  }
};

/// These come from CUDA's maths library, which uses directed rounding, tables, local memory and calls.
struct library_formulas {
  template <class T>
  __host__ __device__ auto operator()(T a, T b) const {
    return std::array<T, 8>{exp(a), log(a), log1p(a), tanh(a), erf(a), cos(float(a)), sin(float(a)), pow(a, b)};
  }
};

template <class T>
struct float_arithmetic : testing::Test {
  static auto within(double tolerance) {
    return [=](T found, T expected) {
      return found == expected || (std::isnan(found) && std::isnan(expected)) ||
             std::abs(found - expected) < tolerance * std::max(std::abs(expected), std::numeric_limits<T>::min());
    };
  }
};
using floats = testing::Types<float, double>;
TYPED_TEST_SUITE(float_arithmetic, floats);

TYPED_TEST(float_arithmetic, is_the_hosts) {
  for_each_pair<exact_formulas>(edges_and_random<TypeParam>(), this->within(0));
}

TYPED_TEST(float_arithmetic, runs_cudas_functions) {
  for_each_pair<library_formulas>(edges_and_random<TypeParam>(), this->within(1e-6));
}

struct read_clock {
  long long* to;
  __device__ void operator()(unsigned) const { *to = clock64(); }
};

struct signal_profiler {
  __device__ void operator()(unsigned) const { asm volatile("pmevent 1;"); }
};

TEST(interpreter, names_what_it_lacks_and_the_kernels_that_never_ran) {
  EXPECT_DEATH(launch(1, 1, read_clock{}), "does not support the PTX operand %clock64");
  EXPECT_DEATH(launch(1, 1, signal_profiler{}), "does not support the PTX instruction pmevent");
  const auto is_unused = [](const char* name) {
    return std::ranges::count(gpu_simulator::kernels_never_run(), name) > 0;
  };
  const device_array<float> value(1);
  launch(1, 1, increment{value.data, value.data});
  EXPECT_FALSE(is_unused("call<increment>"));
  EXPECT_TRUE(is_unused("call<read_clock>"));
}

}  // namespace
}  // namespace test

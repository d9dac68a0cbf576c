// The machine's floor, and the CPU back end's matrix product beside Eigen's.
#include <benchmark/benchmark.h>

#include <anomlet/autograd.hpp>
#include <anomlet/backend/cpu.hpp>

using namespace anomlet;

namespace {

void count_flops(benchmark::State& state, index_t multiply_adds) {
  state.counters["flops"] = {2 * static_cast<double>(multiply_adds), benchmark::Counter::kIsIterationInvariantRate};
}

/// The register tile on data in the first-level cache, on every core: no product can beat this rate.
void floor_arithmetic(benchmark::State& state) {
  using tile = cpu_detail::gemm_tile<float>;
  constexpr index_t depth = 96;
  constexpr index_t repeats = 20000;
  const int threads = cpu_detail::default_threads();
  for ([[maybe_unused]] const auto iteration : state) {
    cpu_detail::parallel_for(threads, threads, [](index_t, int) {
      alignas(64) std::array<float, depth * tile::max_cols> factor{};
      alignas(64) std::array<float, tile::max_rows * tile::max_cols> out{};
      for (std::uint32_t i = 0; i < factor.size(); ++i) factor[i] = random::uniform<float>(1, i);
      const tile work{factor.data(),
                      depth,
                      1,
                      factor.data(),
                      out.data(),
                      tile::max_cols,
                      tile::max_rows,
                      tile::max_cols,
                      depth,
                      1,
                      false,
                      reinterpret_cast<char*>(out.data()),
                      0};
      for (index_t i = 0; i < repeats; ++i) work.run();
      benchmark::DoNotOptimize(out);
    });
  }
  count_flops(state, threads * repeats * tile::max_rows * tile::max_cols * depth);
}

void floor_memory(benchmark::State& state) {
  inference<cpu<>> ctx;
  const auto from = ctx.evaluate(shape{1 << 15, 2048}, 1);
  const auto to = ctx.evaluate(from.shape(), 2);
  for ([[maybe_unused]] const auto iteration : state) assign(ctx.device(), to.writable(), each(from));
  state.SetBytesProcessed(state.iterations() * 2 * from.size() * index_t{sizeof(float)});
}

enum class method : std::uint8_t { eigen, plain, packed };

/// Ten products of [rows, 2048] by [2048, 2048], as in RTFM's widest convolution.
void products(benchmark::State& state, method how) {
  const product sizes{.rows = state.range(0), .cols = 2048, .depth = 2048, .batch = 10};
  training<cpu<>> ctx;
  const auto a = ctx.evaluate(shape{sizes.batch * sizes.rows, sizes.depth}, ctx.noise());
  const auto b = ctx.evaluate(shape{sizes.batch * sizes.depth, sizes.cols}, ctx.noise());
  const auto c = ctx.evaluate(shape{sizes.batch * sizes.rows, sizes.cols}, 0);
  const auto left = a.values().stack(sizes.rows);
  const auto right = b.values().stack(sizes.depth);
  const auto out = c.writable().stack(sizes.rows);
  cpu<>::packed packed;
  ctx.device().pack(sizes, right, packed);
  using matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  for ([[maybe_unused]] const auto iteration : state) {
    if (how == method::plain) ctx.device().gemm(sizes, left, right, out);
    if (how == method::packed) ctx.device().gemm(sizes, left, packed, out);
    if (how != method::eigen) continue;
    cpu_detail::parallel_for(ctx.device().threads(), sizes.batch, [&](index_t i, int) {
      matrix::Map(out.at(i, 0, 0), sizes.rows, sizes.cols).noalias() =
          matrix::Map(left.at(i, 0, 0), sizes.rows, sizes.depth) *
          matrix::Map(right.at(i, 0, 0), sizes.depth, sizes.cols);
    });
  }
  count_flops(state, sizes.batch * sizes.rows * sizes.cols * sizes.depth);
}

}  // namespace

BENCHMARK(floor_arithmetic)->UseRealTime();
BENCHMARK(floor_memory)->UseRealTime();
BENCHMARK_CAPTURE(products, eigen, method::eigen)->Arg(40)->Arg(640)->UseRealTime();
BENCHMARK_CAPTURE(products, plain, method::plain)->Arg(40)->Arg(640)->UseRealTime();
BENCHMARK_CAPTURE(products, packed, method::packed)->Arg(40)->Arg(640)->UseRealTime();

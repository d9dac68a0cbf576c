// Local attention by recursion beside the dense form: a ready-made [time, time] matrix times the input.
#include <benchmark/benchmark.h>

#include <anomlet/backend/cpu.hpp>
#include <anomlet/ops/matmul.hpp>
#include <anomlet/temporal/local_attention.hpp>

using namespace anomlet;

namespace {

constexpr index_t width = 512;

void recursive(benchmark::State& state) {
  training<cpu<>> source;
  const auto x = source.evaluate(shape{state.range(0), width}, source.noise());
  const temporal::local_attention<cpu<>, temporal::exponential, temporal::by_column> local;
  inference<cpu<>> ctx;
  for ([[maybe_unused]] const auto iteration : state) benchmark::DoNotOptimize(local(ctx, x).data());
}

void dense(benchmark::State& state) {
  training<cpu<>> ctx;
  const auto x = ctx.evaluate(shape{state.range(0), width}, ctx.noise());
  const auto distance = formula::abs(formula::row_index{} - formula::column_index{});
  const auto weights = ctx.evaluate(shape{x.rows(), x.rows()}, formula::exp(-distance / std::numbers::e));
  for ([[maybe_unused]] const auto iteration : state) benchmark::DoNotOptimize(ops::matmul(ctx, weights, x).data());
}

}  // namespace

BENCHMARK(recursive)->Arg(200)->Arg(4'000)->Arg(40'000)->Unit(benchmark::kMillisecond)->UseRealTime();
BENCHMARK(dense)->Arg(200)->Arg(4'000)->Unit(benchmark::kMillisecond)->UseRealTime();

// Each back end's floor: its best matrix product and its copies. Then the CPU back end's products beside Eigen's.
#include "support/floor.hpp"

#include <anomlet/backend/cpu.hpp>

using namespace bench;

namespace {

void count_flops(benchmark::State& state, double multiply_adds) {
  state.counters["flops"] = {2 * multiply_adds, benchmark::Counter::kIsIterationInvariantRate};
}

/// Ten products of [rows, 2048] by [2048, 2048], as in RTFM's widest convolution.
void products(benchmark::State& state, std::string_view method, index_t rows, int threads) {
  const gemm_shape sizes{.m = rows, .n = 2048, .k = 2048, .batch = 10};
  const bool is_narrow = method == "int16" || method == "bfloat16";
  training<cpu<>> ctx{make_device<cpu<>>(threads, is_narrow ? method : "")};
  const auto a = ctx.evaluate(shape{sizes.batch * sizes.m, sizes.k}, ctx.noise());
  const auto b = ctx.evaluate(shape{sizes.batch * sizes.k, sizes.n}, ctx.noise());
  const auto c = ctx.evaluate(shape{sizes.batch * sizes.m, sizes.n}, 0);
  const auto left = a.values().stack(sizes.m);
  const auto right = b.values().stack(sizes.k);
  const auto out = c.writable().stack(sizes.m);
  cpu<>::packed packed;
  ctx.device().pack(sizes, right, packed);
  using matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  repeat(state, [&] {
    if (method == "plain") return ctx.device().gemm(sizes, left, right, out);
    if (method == "packed" || is_narrow) return ctx.device().gemm(sizes, left, packed, out);
    anomlet::detail::host::parallel_for(ctx.device().threads(), sizes.batch, [&](index_t i, int) {
      matrix::Map(out.at(i, 0, 0), sizes.m, sizes.n).noalias() =
          matrix::Map(left.at(i, 0, 0), sizes.m, sizes.k) * matrix::Map(right.at(i, 0, 0), sizes.k, sizes.n);
    });
  });
  count_flops(state, static_cast<double>(sizes.batch * sizes.m * sizes.n * sizes.k));
}

void enlist(const arguments& given) {
  const int threads = given.threads;
  for (const auto& [backend_name, make] : train::linked_families<yardsticks>()) {
    const yardsticks of = make();
    add(message("product/", backend_name), [=](benchmark::State& state) {
      repeat(state, of.multiply(threads));
      count_flops(state, of.multiply_adds);
    });
    for (const index_t floats : {1 << 16, 1 << 21, 1 << 26}) {
      add(message("copy/", backend_name, '/', floats), [=](benchmark::State& state) {
        repeat(state, of.copy(floats, threads));
        state.SetBytesProcessed(state.iterations() * 2 * floats * index_t{sizeof(float)});
      });
    }
  }
  for (const char* method : {"eigen", "plain", "packed", "int16", "bfloat16"}) {
    for (const index_t rows : {40, 640})
      add(message("products/", method, '/', rows),
          [=](benchmark::State& state) { products(state, method, rows, threads); });
  }
}

}  // namespace

int main(int argc, char** argv) { return run(argc, argv, enlist); }

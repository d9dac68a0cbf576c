find_package(benchmark REQUIRED)

function(add_benchmark name source)
  add_executable(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE benchmark::benchmark ${ARGN})
  add_dependencies(programs bench_${name})
endfunction()

add_benchmark(products products.cpp anomlet::tuned benchmark::benchmark_main)
target_compile_options(bench_products PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>) # within Eigen
add_benchmark(rtfm video_model.cpp rtfm_model)
add_benchmark(urdmu video_model.cpp urdmu_model)
add_benchmark(bn_wvad video_model.cpp bn_wvad_model)
add_benchmark(tgn tgn.cpp tgn_model)
target_include_directories(bench_tgn PRIVATE ../examples)
add_benchmark(local_attention local_attention.cpp anomlet::tuned benchmark::benchmark_main)
add_benchmark(metrics metrics.cpp anomlet::anomlet)
add_benchmark(blocks blocks/main.cpp)
anomlet_add_model(bench_blocks HEADER blocks/cases.hpp FAMILY bench::all_blocks)

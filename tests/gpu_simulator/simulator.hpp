#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

struct CUstream_st;  // NOLINT(readability-identifier-naming): CUDA's name

/// Two simulated GPUs, linked in place of libcudart and cuBLASLt. They interpret the PTX that nvcc put in the program.
///
/// Queued work runs as late as CUDA allows: when the host waits for it. Memory that was never written reads as NaN.
/// A fault that no test takes fails the run. Where a test is linked to the real libraries, its first call that needs
/// the simulator skips the rest of it.
namespace gpu_simulator {

/// What the program has asked for. Work counts when it is queued, and a graph's work at each launch of the graph.
struct counts {
  std::int64_t kernels = 0;           ///< Kernel launches, without products.
  std::int64_t products = 0;          ///< Calls of `cublasLtMatmul`.
  std::int64_t fills = 0;             ///< Calls of `cudaMemset` and its like.
  std::int64_t direct_launches = 0;   ///< Those kernels, products and fills that were not in a graph.
  std::int64_t graph_launches = 0;    ///< Calls of `cudaGraphLaunch`.
  std::int64_t captures = 0;          ///< Graphs that were captured.
  std::int64_t device_waits = 0;      ///< Waits for a whole GPU, which freeing memory also does.
  std::int64_t stream_waits = 0;      ///< Calls of `cudaStreamSynchronize`.
  std::int64_t event_waits = 0;       ///< Calls of `cudaEventSynchronize`.
  std::int64_t copy_waits = 0;        ///< Copies that block: `cudaMemcpy`, and any download to pageable memory.
  std::int64_t uploads = 0;           ///< Copies from the host.
  std::int64_t downloads = 0;         ///< Copies to the host.
  std::int64_t device_copies = 0;     ///< Copies from device memory to device memory.
  std::int64_t uploaded_bytes = 0;    ///< The size of all uploads.
  std::int64_t downloaded_bytes = 0;  ///< The size of all downloads.
  std::int64_t allocations = 0;       ///< Of device memory and of pinned memory.
  std::int64_t queued_frees = 0;      ///< Calls of `cudaFreeAsync`.

  /// Kernels, products and fills.
  [[nodiscard]] std::int64_t launches() const { return kernels + products + fills; }
  /// Every time that the host waited.
  [[nodiscard]] std::int64_t waits() const { return device_waits + stream_waits + event_waits + copy_waits; }
  /// Copies in every direction.
  [[nodiscard]] std::int64_t copies() const { return uploads + downloads + device_copies; }
};

/// Returns the counts since the last call, for all threads, and starts again from zero.
counts take_counts();

/// The counts of what `work` does.
counts count(const auto& work) {
  take_counts();
  work();
  return take_counts();
}

/// The kinds of mistake that the simulator finds.
enum class fault_kind : std::uint8_t {
  address,       ///< An access outside every allocation.
  alignment,     ///< An access at an address that is no multiple of its size.
  host_pointer,  ///< Pageable host memory where the GPU needs its own.
  thread_race,   ///< Between threads of one launch, in global memory.
  shared_race,   ///< Between threads of one block, in shared memory.
  stream_race,   ///< Between launches or copies that nothing puts in order.
  member_mask,   ///< A shuffle or vote whose mask is not the lanes that take part.
  trap,          ///< A failed assertion, or an integer division by zero.
  capture,       ///< A call that is forbidden during a capture.
  wrong_gpu,     ///< Memory or a handle of one GPU, used on the other.
  descriptor,    ///< Arguments that cuBLASLt would refuse, or a broken promise of alignment.
  argument,      ///< Any other call that CUDA would refuse.
};

/// One mistake, and where it was made.
struct fault {
  fault_kind kind;
  std::string message;
};

/// Runs all queued work, and returns the faults since the last call. They then no longer fail the run.
std::vector<fault> take_faults();

/// What `cublasLtMatmulAlgoGetHeuristic` was asked for.
struct product_query {
  std::int64_t m, n, k, batch;
  std::uint32_t alignment;  ///< The least that was promised for any matrix, in bytes.
  std::uint32_t epilogue;   ///< A `cublasLtEpilogue_t`; 1 is none.
  bool bfloat16_factors;
};

/// How the heuristic answers.
enum class heuristic_answer : std::uint8_t { algorithm, not_supported, no_result };

/// Lets `answer` decide for the heuristic until the test ends. A product with a null algorithm does not ask it.
void set_heuristic(std::function<heuristic_answer(const product_query&)> answer);

/// Gives each GPU this many more bytes than it has in use, until the test ends.
void set_free_memory(std::size_t bytes);

/// Queues work that makes some device memory NaN again. It is left out of the counts, and on a real GPU does nothing.
void poison(void* memory, std::size_t bytes, CUstream_st* on);

/// The kernels in the program that have not run, by their short names.
std::vector<std::string> kernels_never_run();

/// How much of each launch is run.
enum class execution : std::uint8_t {
  checked,  ///< All of it, with every check.
  sampled,  ///< Enough blocks to estimate its bytes. Results mean nothing, and memory starts as zeros.
  skipped,  ///< Only the smallest launches, to warm up for `sampled`.
};

/// Runs all queued work, and then treats later work as `mode` says.
void set_execution(execution mode);

/// A kernel, product, fill or copy on the device that ran while execution was `sampled`.
struct sampled_launch {
  std::string name;
  std::array<unsigned, 3> grid{}, block{};  ///< Zeros, unless it is a kernel.
  double bytes = 0;                         ///< Distinct bytes read, plus distinct bytes written.
  double flop = 0;                          ///< Zero, unless it is a product.
};

/// Runs all queued work, and returns the launches that were sampled since the last call, in order.
std::vector<sampled_launch> take_samples();

}  // namespace gpu_simulator

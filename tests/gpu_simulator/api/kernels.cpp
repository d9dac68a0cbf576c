// The calls that nvcc generates to register kernels, and those that launch them.
#include <set>

#include "gpu_simulator/api/kernel_names.hpp"
#include "gpu_simulator/api/streams.hpp"
#include "gpu_simulator/ptx/program.hpp"

namespace gpu_simulator {
namespace {

struct kernel {
  loaded_module* source;
  const function_text* text;
  std::string_view symbol;
  std::string name;
  bool is_from_library;  ///< CUB has kernels for every size of input and kind of GPU, so not all of them can run.
  std::optional<program> assembled{};
  bool has_run = false;
};

/// The kernels, by the addresses of their host functions, which serve as their handles too.
using kernel_table = std::map<const void*, kernel>;

/// What `<<<>>>` hands to the kernel's host function. An argument may itself launch a kernel, so they form a stack.
struct configuration {
  dim3 grid, block;
  std::size_t shared_bytes;
  cudaStream_t on;
};
thread_local std::vector<configuration> configurations;

std::string_view find_ptx(const void* fat_binary_wrapper) {
  struct header {
    std::uint32_t magic;
    std::uint16_t version, size;
    std::uint64_t content_size;
  };
  const header* const start = static_cast<const header* const*>(fat_binary_wrapper)[1];
  const std::string_view content(reinterpret_cast<const char*>(start) + start->size, start->content_size);
  const std::size_t first = content.find("\n.version ");
  if (first == std::string_view::npos)
    unsupported("device code with no PTX, or compressed: use -Xfatbin=-compress=false");
  return content.substr(first, content.find('\0', first) - first);
}

kernel& find_kernel(const void* handle) {
  const auto found = the<kernel_table>().find(handle);
  if (found == the<kernel_table>().end())
    refuse(cudaErrorInvalidDeviceFunction, fault_kind::argument, "it is no kernel");
  kernel& wanted = found->second;
  if (!wanted.assembled) wanted.assembled = assemble(*wanted.source, *wanted.text);
  return wanted;
}

void check_limits(const kernel& launched, const configuration& asked) {
  const dim3 grid = asked.grid;
  const dim3 block = asked.block;
  const std::uint64_t threads = std::uint64_t{block.x} * block.y * block.z;
  const auto require = [&](bool holds, const char* limit) {
    if (!holds) refuse(cudaErrorInvalidConfiguration, fault_kind::argument, text(launched.name, " has ", limit));
  };
  require(grid.x > 0 && grid.y > 0 && grid.z > 0 && threads > 0, "no threads");
  require(grid.x <= 0x7FFFFFFFU && grid.y <= 65535 && grid.z <= 65535, "too many blocks");
  require(threads <= launched.text->max_threads && block.z <= 64, "too many threads in a block");
  require(launched.assembled->shared_bytes + asked.shared_bytes <= 48U << 10U, "over 48 KB of shared memory");
  require(launched.assembled->parameter_bytes <= 4096, "over 4 KB of parameters");
}

void launch(const void* handle, const configuration& asked, void** arguments) {
  kernel& launched = find_kernel(handle);
  stream& on = find_stream(asked.on);
  check_limits(launched, asked);
  if (on.gpu != this_thread.gpu) {
    refuse(cudaErrorInvalidResourceHandle, fault_kind::wrong_gpu, "the stream is not of the current GPU");
  }
  std::vector<std::uint8_t> parameters(launched.assembled->parameter_bytes);
  for (const auto& [offset, bytes] : launched.assembled->parameters)
    std::memcpy(&parameters[offset], *arguments++, bytes);
  const geometry sizes{
      {asked.grid.x, asked.grid.y, asked.grid.z}, {asked.block.x, asked.block.y, asked.block.z}, asked.shared_bytes};
  submit(on, {launched.name.c_str(), &counts::kernels, [&launched, sizes, parameters = std::move(parameters)] {
                launched.has_run = true;
                const double bytes = run_grid(*launched.assembled, sizes, parameters);
                if (the<state>().mode != execution::sampled) return;
                the<state>().samples.push_back({launched.name, sizes.grid, sizes.block, bytes});
              }});
}

}  // namespace

std::vector<std::string> kernels_never_run() {
  const std::scoped_lock held(the<state>().lock);
  the<work_queue>().finish_all();
  // Each source file has its own copy of a kernel, and one that runs is enough.
  std::set<std::string_view> seen;
  for (const auto& [handle, each] : the<kernel_table>()) {
    if (each.has_run || each.is_from_library) seen.insert(each.symbol);
  }
  std::multiset<std::string> names;
  for (const auto& [handle, each] : the<kernel_table>()) {
    if (seen.insert(each.symbol).second) names.insert(each.name);
  }
  return {names.begin(), names.end()};
}

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): nvcc chose these names
extern "C" {

void* __cudaRegisterFatBinary(void* wrapper) {
  return the<handles<loaded_module>>().add({parse_module(find_ptx(wrapper)), {}});
}

void __cudaRegisterFunction(loaded_module* source, const void* host_function, char*, const char* symbol) {
  const std::string name = demangle(symbol);
  the<kernel_table>().try_emplace(host_function, kernel{source, &source->text.functions.at(symbol), symbol,
                                                        shorten(name), name.starts_with("cub::")});
}

void __cudaRegisterVar() {}
void __cudaRegisterFatBinaryEnd() {}
void __cudaUnregisterFatBinary() {}
char __cudaInitModule() { return 1; }

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes, cudaStream_t on) {
  configurations.push_back({grid, block, shared_bytes, on});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes, cudaStream_t* on) {
  const configuration last = configurations.back();
  configurations.pop_back();
  std::tie(*grid, *block, *shared_bytes, *on) = std::tie(last.grid, last.block, last.shared_bytes, last.on);
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void** handle, const void* host_function) {
  *handle = host_function;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* handle, dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes,
                               cudaStream_t on) {
  return cudaLaunchKernel(handle, grid, block, arguments, shared_bytes, on);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

cudaError_t cudaLaunchKernel(const void* handle, dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes,
                             cudaStream_t on) {
  return runtime_call(__func__, [&] { launch(handle, {grid, block, shared_bytes, on}, arguments); });
}

/// It ignores the attributes, with which CUB only lets a kernel start before the last has ended.
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* asked, const void* handle, void** arguments) {
  return cudaLaunchKernel(handle, asked->gridDim, asked->blockDim, arguments, asked->dynamicSmemBytes, asked->stream);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* found, const void* handle) {
  return runtime_call(__func__, [&] {
    const kernel& asked = find_kernel(handle);
    *found = {};
    found->ptxVersion = found->binaryVersion = asked.source->text.architecture;
    found->maxThreadsPerBlock = static_cast<int>(asked.text->max_threads);
    found->sharedSizeBytes = asked.assembled->shared_bytes;
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void*, int threads, std::size_t,
                                                                   unsigned) {
  *blocks = std::min(32, 2048 / threads);
  return cudaSuccess;
}

}  // extern "C"
}  // namespace gpu_simulator

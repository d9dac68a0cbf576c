// Copies and fills. Pinned memory is read or written when the copy runs, and pageable memory before the call returns.
#include "gpu_simulator/api/streams.hpp"
#include "gpu_simulator/device/memory.hpp"

namespace gpu_simulator {
namespace {

/// One side of a copy: `height` rows of `width` bytes.
struct rectangle {
  const void* first;
  std::size_t pitch, width, height;

  [[nodiscard]] std::size_t bytes() const { return width * height; }
  [[nodiscard]] bool is_on_device() const { return space_of(address_of(first)) == state_space::global; }

  /// Its allocation, or null for pageable memory.
  [[nodiscard]] allocation* find() const {
    allocation* const found = the<address_space>().find(address_of(first), (height - 1) * pitch + width);
    if (!found && (first == nullptr || is_on_device() || the<address_space>().find(address_of(first), 1))) {
      throw fault{fault_kind::address, "a range that lies in no single allocation"};
    }
    return found;
  }

  [[nodiscard]] std::vector<std::uint8_t> read(race_detector* races) const {
    allocation* const memory = find();
    std::vector<std::uint8_t> packed(bytes());
    for (std::size_t row = 0; row < height; ++row) {
      const std::uint64_t address = address_of(first) + row * pitch;
      if (!memory) std::memcpy(&packed[row * width], std::bit_cast<const void*>(address), width);
      if (memory) memory->load(address - memory->base, &packed[row * width], width);
      if (memory && races) races->read(memory->history, address - memory->base, width);
    }
    return packed;
  }

  void write(const std::vector<std::uint8_t>& packed, race_detector* races) const {
    allocation* const memory = find();
    for (std::size_t row = 0; row < height; ++row) {
      const std::uint64_t address = address_of(first) + row * pitch;
      if (!memory) std::memcpy(std::bit_cast<void*>(address), &packed[row * width], width);
      if (memory) memory->store(address - memory->base, &packed[row * width], width);
      if (memory && races) races->write(memory->history, address - memory->base, width);
    }
  }
};

/// Checks one side when the call is made, and returns its allocation, or null for pageable memory.
const allocation* check_side(const rectangle& side, const stream& on) {
  if (side.pitch < side.width) refuse(cudaErrorInvalidPitchValue, fault_kind::argument, "a pitch is below the width");
  try {
    const allocation* const memory = side.find();
    if (!memory && on.capturing) {
      invalidate(*on.capturing->of, cudaErrorStreamCaptureUnsupported, "a graph cannot copy pageable memory");
    }
    return memory;
  } catch (const fault& found) {
    refuse(cudaErrorInvalidValue, found.kind, found.message);
  }
}

/// Moves bytes with every check, unless launches are only being counted. Large moves are then left out.
std::function<void()> checked_move(std::size_t bytes, const auto& move) {
  return [=] {
    race_detector races;
    if (the<state>().mode == execution::checked) return move(&races);
    if (bytes < (1U << 20U)) move(nullptr);
  };
}

/// Lists work on the device among the samples.
void add_sample(work& job, std::size_t bytes) {
  job.run = [run = job.run, name = job.name, bytes] {
    if (the<state>().mode == execution::sampled) {
      the<state>().samples.push_back({.name = name, .bytes = static_cast<double>(bytes)});
    }
    run();
  };
}

void check_direction(const rectangle& to, const rectangle& from, cudaMemcpyKind kind) {
  const bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
  const bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
  if (kind != cudaMemcpyDefault && (from_device != from.is_on_device() || to_device != to.is_on_device())) {
    refuse(cudaErrorInvalidValue, fault_kind::host_pointer, "the pointers are not where the kind of copy says");
  }
}

void copy(const rectangle& to, const rectangle& from, cudaMemcpyKind kind, stream& on, bool is_async) {
  if (to.bytes() == 0) return;
  check_direction(to, from, kind);
  const allocation* const target = check_side(to, on);
  const allocation* const source = check_side(from, on);
  const auto is_here = [&](const allocation* side) {
    return side != nullptr && side->kind == memory_kind::device && side->gpu == on.gpu;
  };
  if ((to.is_on_device() || from.is_on_device()) && !is_here(target) && !is_here(source)) {
    refuse(cudaErrorInvalidValue, fault_kind::wrong_gpu, "the memory and the stream are of different GPUs");
  }
  const bool is_within_device = to.is_on_device() && from.is_on_device();
  const bool blocks = target == nullptr || (!is_async && !is_within_device);
  if (blocks) {
    ++the<state>().counted.copy_waits;
    synchronise(on);
  }

  const auto staged = std::make_shared<std::vector<std::uint8_t>>();
  if (!source && (the<state>().mode == execution::checked || from.bytes() < (1U << 20U))) *staged = from.read(nullptr);
  const auto move = [=, is_staged = source == nullptr](race_detector* races) {
    is_staged ? to.write(*staged, races) : to.write(from.read(races), races);
  };
  const auto bytes = static_cast<std::int64_t>(to.bytes());
  work job{"a download", &counts::downloads, checked_move(to.bytes(), move), &counts::downloaded_bytes, bytes};
  if (is_within_device) {
    job = {"a copy", &counts::device_copies, job.run};
    add_sample(job, 2 * to.bytes());
  } else if (to.is_on_device()) {
    job = {"an upload", &counts::uploads, job.run, &counts::uploaded_bytes, bytes};
  }
  submit(on, job);
  // A blocking upload of pageable memory returns once that is staged, which may be before it lands.
  if (blocks && (source || !to.is_on_device())) synchronise(on);
}

std::function<void()> filling(const rectangle& to, int value) {
  return checked_move(to.bytes(), [=](race_detector* races) {
    to.write(std::vector(to.bytes(), static_cast<std::uint8_t>(value)), races);
  });
}

void fill(const rectangle& to, int value, stream& on) {
  if (to.bytes() == 0) return;
  const allocation* const target = check_side(to, on);
  if (!target) refuse(cudaErrorInvalidValue, fault_kind::host_pointer, "the memory is pageable");
  if (to.is_on_device() && target->gpu != on.gpu) {
    refuse(cudaErrorInvalidValue, fault_kind::wrong_gpu, "the memory and the stream are of different GPUs");
  }
  work job{"a fill", &counts::fills, filling(to, value)};
  add_sample(job, to.bytes());
  submit(on, job);
}

}  // namespace

void poison(void* memory, std::size_t bytes, cudaStream_t on) {
  if (bytes == 0) return;
  runtime_call(__func__,
               [&] { submit(find_stream(on), {"new memory", nullptr, filling({memory, bytes, bytes, 1}, 0xFF)}); });
}

extern "C" {

cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                              std::size_t width, std::size_t height, cudaMemcpyKind kind, cudaStream_t on) {
  return runtime_call(__func__, [&] {
    copy({to, to_pitch, width, height}, {from, from_pitch, width, height}, kind, find_stream(on), true);
  });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t on) {
  return runtime_call(__func__,
                      [&] { copy({to, bytes, bytes, 1}, {from, bytes, bytes, 1}, kind, find_stream(on), true); });
}

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  return runtime_call(__func__,
                      [&] { copy({to, bytes, bytes, 1}, {from, bytes, bytes, 1}, kind, find_stream(nullptr), false); });
}

cudaError_t cudaMemset2DAsync(void* to, std::size_t pitch, int value, std::size_t width, std::size_t height,
                              cudaStream_t on) {
  return runtime_call(__func__, [&] { fill({to, pitch, width, height}, value, find_stream(on)); });
}

cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t on) {
  return runtime_call(__func__, [&] { fill({to, bytes, bytes, 1}, value, find_stream(on)); });
}

cudaError_t cudaMemset(void* to, int value, std::size_t bytes) { return cudaMemsetAsync(to, value, bytes, nullptr); }

}  // extern "C"
}  // namespace gpu_simulator

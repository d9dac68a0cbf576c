#pragma once

#include <cstdint>
#include <cstring>

#include "gpu_simulator/device/races.hpp"

namespace gpu_simulator {

/// Each state space has a window of generic addresses. No host maps them, so the host faults on a device pointer.
enum class state_space : std::uint8_t { generic, global, shared, local, param };
inline constexpr unsigned window_bits = 52;
constexpr std::uint64_t window(state_space space) { return std::uint64_t{static_cast<unsigned>(space)} << window_bits; }
constexpr state_space space_of(std::uint64_t address) { return static_cast<state_space>(address >> window_bits); }

inline std::uint64_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

enum class memory_kind : std::uint8_t { device, pinned, module_variable };

/// A range of memory that kernels may use.
class allocation {
 public:
  /// Pinned memory ignores `first_address`: the host uses it too, so it has a host address.
  allocation(memory_kind of_kind, int on_gpu, std::uint64_t first_address, std::size_t bytes);

  [[nodiscard]] bool holds(std::uint64_t address, std::size_t bytes) const {
    return address - base <= size && bytes <= size - (address - base);
  }

  void load(std::size_t offset, void* to, std::size_t bytes) const { transfer(to, &bytes_[offset], bytes); }
  void store(std::size_t offset, const void* from, std::size_t bytes) { transfer(&bytes_[offset], from, bytes); }

  template <class Word>
  [[nodiscard]] Word load(std::size_t offset) const {
    Word stored;
    std::memcpy(&stored, &bytes_[offset], sizeof stored);
    return static_cast<Word>(stored ^ static_cast<Word>(inversion_));
  }
  template <class Word>
  void store(std::size_t offset, Word value) {
    value ^= static_cast<Word>(inversion_);
    std::memcpy(&bytes_[offset], &value, sizeof value);
  }

  memory_kind kind;
  int gpu;
  std::uint64_t base;
  std::size_t size;
  access_history history;

 private:
  void transfer(void* to, const void* from, std::size_t bytes) const;

  zeroed_array<std::uint8_t> bytes_;
  std::uint64_t inversion_;  // Device memory is stored inverted, so that untouched pages read as NaN.
};

/// Every allocation. Device addresses are never used twice, so a pointer to freed memory stays invalid.
class address_space {
 public:
  allocation& allocate(memory_kind kind, int gpu, std::size_t bytes);
  void release(const allocation& memory);
  [[nodiscard]] std::size_t used(int gpu) const { return used_[gpu]; }

  /// The allocation that holds all of a range, or null.
  [[nodiscard]] allocation* find(std::uint64_t address, std::size_t bytes);
  /// The same for the running kernel or product. It throws a `fault` if that may not use the range.
  [[nodiscard]] allocation& reach(std::uint64_t address, std::size_t bytes);

 private:
  std::map<std::uint64_t, std::unique_ptr<allocation>, std::greater<>> allocations_;
  std::array<std::size_t, gpu_count> used_{};
  std::uint64_t next_address_ = window(state_space::global) + 256;
};

}  // namespace gpu_simulator

#pragma once

#include "gpu_simulator/ptx/instruction.hpp"
#include "gpu_simulator/ptx/syntax.hpp"

namespace gpu_simulator {

/// A kernel that is ready to run, with the device functions that it calls inlined.
struct program {
  struct parameter {
    std::size_t offset, bytes;
  };
  std::vector<instruction> code;
  std::vector<lane_values> constants;
  std::vector<parameter> parameters;
  std::uint32_t registers = special_registers.size();
  std::size_t parameter_bytes = 0;
  std::size_t shared_bytes = 0;  ///< Dynamic shared memory starts here.
  std::size_t local_bytes = 0;
  bool has_block_barrier = false;
};

/// A source file's PTX, and the addresses of those of its variables that kernels have used.
struct loaded_module {
  module_text text;
  std::map<std::string_view, std::uint64_t> addresses;
};

program assemble(loaded_module& source, const function_text& kernel);

/// The sizes of a launch.
struct geometry {
  std::array<unsigned, 3> grid, block;
  std::size_t dynamic_shared_bytes;
};

/// Runs a launch as the running operation, and returns the distinct bytes of global memory that it reads and writes.
double run_grid(const program& kernel, const geometry& sizes, std::span<const std::uint8_t> parameters);

}  // namespace gpu_simulator

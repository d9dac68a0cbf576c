// Runs the blocks of a launch one after another: all of them, or a sample.
#include <cmath>

#include "gpu_simulator/ptx/warp_scheduler.hpp"

namespace gpu_simulator {
namespace {

/// The memory of a block's warps, which is kept from one launch to the next.
struct warp_storage {
  std::vector<lane_values> registers;
  std::vector<std::uint8_t> local;
  std::array<warp_scheduler, 32> schedulers;
};

std::uint64_t volume(const std::array<unsigned, 3>& sizes) { return std::uint64_t{sizes[0]} * sizes[1] * sizes[2]; }

std::array<unsigned, 3> coordinates(std::uint64_t index, const std::array<unsigned, 3>& sizes) {
  return {static_cast<unsigned>(index % sizes[0]), static_cast<unsigned>(index / sizes[0] % sizes[1]),
          static_cast<unsigned>(index / sizes[0] / sizes[1])};
}

class grid_runner {
 public:
  grid_runner(const program& kernel, const geometry& sizes, std::span<const std::uint8_t> parameters)
      : kernel_(kernel), sizes_(sizes), threads_(static_cast<unsigned>(volume(sizes.block))) {
    launch_.parameters = parameters;
    storage_.registers.resize(std::max(storage_.registers.size(), std::size_t{warps()} * kernel.registers));
    storage_.local.resize(kernel.local_bytes * warp_size * warps());
  }

  [[nodiscard]] double distinct_bytes() const { return launch_.global_races.distinct_bytes(); }

  void run_block(std::uint64_t index) {
    launch_.order.start_block(warps());
    launch_.barrier_arrivals = launch_.barrier_votes = 0;
    const std::size_t shared_bytes = kernel_.shared_bytes + sizes_.dynamic_shared_bytes;
    if (shared_bytes > 0) launch_.shared.emplace(memory_kind::device, 0, window(state_space::shared), shared_bytes);
    std::ranges::fill(storage_.local, 0xFF);

    const std::array<unsigned, 3> block = coordinates(index, sizes_.grid);
    for (bool is_first = true;; is_first = false) {
      bool any_waits = false;
      for (unsigned number = 0; number < warps(); ++number) {
        if (is_first) start_warp(number, block);
        launch_.order.start_turn(number);
        any_waits |= storage_.schedulers[number].run();
      }
      if (!any_waits) return;
      launch_.order.pass_barrier();
      for (unsigned number = 0; number < warps(); ++number) storage_.schedulers[number].release();
      launch_.barrier_arrivals = launch_.barrier_votes = 0;
    }
  }

 private:
  [[nodiscard]] unsigned warps() const { return (threads_ + warp_size - 1) / warp_size; }

  void start_warp(unsigned number, const std::array<unsigned, 3>& block) {
    // With no barrier, each warp ends before the next starts, and can leave its registers to it.
    lane_values* const registers = &storage_.registers[kernel_.has_block_barrier ? number * kernel_.registers : 0];
    const unsigned lanes = std::min(warp_size, threads_ - number * warp_size);
    std::array<unsigned, 3> thread = coordinates(std::uint64_t{number} * warp_size, sizes_.block);
    for (unsigned lane = 0; lane < lanes; ++lane) {
      for (std::size_t axis = 0; axis < 3; ++axis) registers[axis][lane] = thread[axis];
      for (std::size_t axis = 0; axis < 3 && ++thread[axis] == sizes_.block[axis]; ++axis) thread[axis] = 0;
    }
    if (number == 0 || kernel_.has_block_barrier) set_block_registers(registers, block);
    std::uint8_t* const local = storage_.local.data() + kernel_.local_bytes * warp_size * number;
    storage_.schedulers[number].start(kernel_,
                                      {&launch_, registers, kernel_.constants.data(), local, kernel_.local_bytes},
                                      ~lane_mask{0} >> (warp_size - lanes));
  }

  /// Sets the `special_registers` that are the same in every warp of a block.
  void set_block_registers(lane_values* registers, const std::array<unsigned, 3>& block) const {
    lane_values* next = registers + 3;
    for (const auto& triple : {block, sizes_.block, sizes_.grid}) {
      for (const unsigned value : triple) next++->fill(value);
    }
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const lane_mask own = 1U << lane;
      const lane_mask below = own - 1;
      const std::array values{lane, own, below, below | own, ~(below | own), ~below};
      for (std::size_t i = 0; i < values.size(); ++i) next[i][lane] = values[i];
    }
  }

  const program& kernel_;
  const geometry& sizes_;
  unsigned threads_;
  launch_state launch_;
  warp_storage& storage_ = the<warp_storage>();
};

/// Estimates a launch's distinct bytes from what some blocks add to those of their neighbours before them.
double sample_blocks(grid_runner& runner, const std::array<unsigned, 3>& grid) {
  constexpr int least_samples = 8;
  constexpr int most_samples = 256;
  constexpr double enough_bytes = 256 << 10;
  constexpr double golden_ratio = 0.6180339887498949;  // its multiples spread evenly, and fall in with no period

  std::map<std::uint64_t, double> added;
  const auto run_once = [&](std::uint64_t block) {
    const double before = runner.distinct_bytes();
    const auto [found, is_new] = added.try_emplace(block);
    if (is_new) runner.run_block(block);
    return is_new ? found->second = runner.distinct_bytes() - before : found->second;
  };
  const double first = run_once(0);
  const auto others = static_cast<double>(volume(grid) - 1);
  double sum = 0;
  int samples = 0;
  while (samples < least_samples || (samples < most_samples && sum < enough_bytes)) {
    const auto block = 1 + static_cast<std::uint64_t>(std::fmod(++samples * golden_ratio, 1) * others);
    std::uint64_t stride = 1;
    for (const unsigned size : grid) {
      if (block / stride % size > 0) run_once(block - stride);
      stride *= size;
    }
    sum += run_once(block);
  }
  return first + others * sum / samples;
}

}  // namespace

double run_grid(const program& kernel, const geometry& sizes, std::span<const std::uint8_t> parameters) {
  const execution mode = the<state>().mode;
  const std::uint64_t blocks = volume(sizes.grid);
  if (mode == execution::skipped && blocks > 1) return 0;
  grid_runner runner(kernel, sizes, parameters);
  if (mode == execution::sampled && blocks > 16) return sample_blocks(runner, sizes.grid);
  for (std::uint64_t block = 0; block < blocks; ++block) runner.run_block(block);
  return runner.distinct_bytes();
}

}  // namespace gpu_simulator

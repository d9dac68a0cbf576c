// Planted bugs in how the threads of one launch work together.
#include <numeric>

#include "planted.hpp"

namespace test {
namespace {

struct write_halves {
  short* to;
  unsigned threads_an_element;
  __device__ void operator()(unsigned thread) const { to[thread / threads_an_element] = static_cast<short>(thread); }
};

TEST(threads, may_share_a_word_but_not_an_element) {
  const device_array<short> values(64);
  expect_only_the_bug(fault_kind::thread_race,
                      [&](bool bug) { launch(1, 64, write_halves{values.data, bug ? 2U : 1U}); });
  expect_only_the_bug(fault_kind::thread_race, [&](bool bug) { launch(bug ? 2 : 1, 1, write_halves{values.data, 1}); });
}

struct subtract_first {
  float* to;
  const float* from;
  __device__ void operator()(unsigned thread) const { to[thread] = from[thread] - from[0]; }
};

TEST(threads, a_write_after_the_reads_of_others_is_found) {
  const device_array<float> a(32), b(32);
  expect_only_the_bug(fault_kind::thread_race,
                      [&](bool bug) { launch(1, 32, subtract_first{bug ? a.data : b.data, a.data}); });
}

enum class waiting { not_at_all, for_warp, for_block };

struct swap_through_shared {
  unsigned* to;
  unsigned distance;
  waiting waits;
  __device__ void operator()(unsigned thread) const {
    __shared__ unsigned values[64];
    values[thread] = thread;
    if (waits == waiting::for_warp) __syncwarp();
    if (waits == waiting::for_block) __syncthreads();
    to[thread] = values[thread ^ distance];
  }
};

TEST(threads, a_missing_barrier_is_found) {
  const device_array<unsigned> values(64);
  expect_only_the_bug(fault_kind::shared_race, [&](bool bug) {
    launch(1, 64, swap_through_shared{values.data, 32, bug ? waiting::for_warp : waiting::for_block});
    EXPECT_TRUE(bug || values.read()[1] == 33);
  });
  expect_only_the_bug(fault_kind::shared_race, [&](bool bug) {
    launch(1, 64, swap_through_shared{values.data, 1, bug ? waiting::not_at_all : waiting::for_warp});
  });
}

/// Each block writes its parts, and the last to finish adds them all.
struct sum_in_last_block {
  unsigned* parts;
  unsigned* tickets;
  bool fences, takes_ticket;
  __device__ void operator()(unsigned thread) const {
    __shared__ bool is_last;
    parts[blockIdx.x * 64 + thread] = 1;
    if (fences) __threadfence();
    __syncthreads();
    if (thread == 0) is_last = (takes_ticket ? atomicInc(tickets, gridDim.x - 1) : blockIdx.x) == gridDim.x - 1;
    __syncthreads();
    for (unsigned block = 1; is_last && block < gridDim.x; ++block) parts[thread] += parts[block * 64 + thread];
  }
};

TEST(threads, the_last_block_needs_a_fence_and_a_ticket) {
  const device_array<unsigned> parts(3 * 64), tickets(std::vector{0U});
  expect_only_the_bug(fault_kind::thread_race, [&](bool bug) {
    launch(3, 64, sum_in_last_block{parts.data, tickets.data, !bug, true});
    EXPECT_EQ(parts.read()[63], 3);
  });
  expect_only_the_bug(fault_kind::thread_race,
                      [&](bool bug) { launch(3, 64, sum_in_last_block{parts.data, tickets.data, true, !bug}); });
}

/// The first `lanes` shuffle, and then all wait for the block.
struct shuffle_some {
  unsigned* to;
  unsigned lanes, mask;
  __device__ void operator()(unsigned thread) const {
    if (thread < lanes) to[thread] = __shfl_xor_sync(mask, thread, 1);
    __syncthreads();
  }
};

TEST(threads, a_wrong_member_mask_is_found) {
  const device_array<unsigned> values(32);
  expect_only_the_bug(fault_kind::member_mask,
                      [&](bool bug) { launch(1, 32, shuffle_some{values.data, 32, bug ? 0xFFFFU : ~0U}); });
  expect_only_the_bug(fault_kind::member_mask,
                      [&](bool bug) { launch(1, 32, shuffle_some{values.data, 16, bug ? ~0U : 0xFFFFU}); });
}

struct divide {
  int* to;
  int by;
  __device__ void operator()(unsigned) const { *to /= by; }
};

TEST(threads, a_division_by_zero_is_found) {
  const device_array<int> value(1);
  expect_only_the_bug(fault_kind::trap, [&](bool bug) { launch(1, 1, divide{value.data, bug ? 0 : 2}); });
}

struct exchanges {
  unsigned up, down, across, picked, ballot, sum, count;
};

/// Lanes and warps loop for different times before they meet.
struct exchange_all_ways {
  exchanges* to;
  __device__ void operator()(unsigned thread) const {
    volatile unsigned own = 0;
    while (own < thread) own = own + 1;
    to[thread] = {__shfl_up_sync(~0U, own, 3, 16),
                  __shfl_down_sync(~0U, own, 3, 8),
                  __shfl_xor_sync(~0U, own, 5),
                  __shfl_sync(~0U, own, 2, 4),
                  __ballot_sync(~0U, own % 2),
                  __reduce_add_sync(~0U, own),
                  static_cast<unsigned>(__syncthreads_count(own % 4 == 0))};
  }
};

TEST(threads, exchange_values_as_the_manual_says) {
  const device_array<exchanges> values(64);
  launch(1, 64, exchange_all_ways{values.data});
  unsigned thread = 0;
  for (const exchanges& found : values.read()) {
    EXPECT_EQ(found.up, thread % 16 >= 3 ? thread - 3 : thread);
    EXPECT_EQ(found.down, thread % 8 < 5 ? thread + 3 : thread);
    EXPECT_EQ(found.across, thread ^ 5);
    EXPECT_EQ(found.picked, thread / 4 * 4 + 2);
    EXPECT_EQ(found.ballot, 0xAAAAAAAA);
    EXPECT_EQ(found.sum, thread < 32 ? 496 : 1520);
    EXPECT_EQ(found.count, 16);
    ++thread;
  }
}

struct look_up_own_number {
  int* to;
  int table[1000];
  __device__ void operator()(unsigned) const {
    const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    const unsigned number = ((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    to[number] = table[number];
  }
};

TEST(threads, fill_three_dimensions_and_index_large_parameters) {
  const device_array<int> values(1000);
  look_up_own_number kernel{values.data, {}};
  std::iota(kernel.table, kernel.table + 1000, 7);
  launch({2, 5, 2}, {5, 2, 5}, kernel);
  EXPECT_EQ(values.read(), std::vector(kernel.table, kernel.table + 1000));
  expect_only_the_bug(fault_kind::argument, [&](bool bug) { launch(1, {1, 1, bug ? 65U : 64U}, kernel); });
}

}  // namespace
}  // namespace test

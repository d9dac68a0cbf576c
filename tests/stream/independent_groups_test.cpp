#include <gtest/gtest.h>

#include <anomlet/stream/detail/independent_groups.hpp>

namespace test::independent_groups_test {
using namespace anomlet;

TEST(independent_groups, wait_only_for_what_they_read_and_for_readers_of_what_they_change) {
  stream::detail::graph_state now;
  now.writable(2)->recent.add({8, 0, {}}, 3);
  now.writable(4)->recent.add({1, 0, {}}, 3);
  const std::vector<stream::event> events{{0, 1, 1},    // the first is always ready
                                          {1, 2, 2},    // shares an endpoint with it, and reads 8
                                          {3, 4, 3},    // reads 1
                                          {5, 6, 4},    // independent
                                          {7, 8, 5},    // changes 8
                                          {9, 10, 6},   // independent, but in one group with
                                          {11, 7, 6}};  // one that is not
  stream::detail::independent_groups rounds(events, {});
  for (const std::vector<index_t>& expected : {std::vector<index_t>{0, 3}, {1, 4}, {2, 5, 6}, {}})
    EXPECT_TRUE(std::ranges::equal(rounds.next_round(now), expected));
}

}  // namespace test::independent_groups_test

#include <anomlet/live/session.hpp>
#include <anomlet/train/linked.hpp>
#include <anomlet/train/video/family.hpp>
#include <atomic>

#include "support/numbers.hpp"

// Counts at the level of glibc's allocator, so that Eigen and its thread pool are seen too.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
namespace {
std::atomic<long> allocations{0};
}
extern "C" {
void* __libc_malloc(std::size_t);
void* __libc_calloc(std::size_t, std::size_t);
void* __libc_realloc(void*, std::size_t);
void* __libc_memalign(std::size_t, std::size_t);
void* malloc(std::size_t bytes) noexcept { return ++allocations, __libc_malloc(bytes); }
void* calloc(std::size_t count, std::size_t bytes) noexcept { return ++allocations, __libc_calloc(count, bytes); }
void* realloc(void* old, std::size_t bytes) noexcept { return ++allocations, __libc_realloc(old, bytes); }
void* memalign(std::size_t alignment, std::size_t bytes) noexcept {
  return ++allocations, __libc_memalign(alignment, bytes);
}
void* aligned_alloc(std::size_t alignment, std::size_t bytes) noexcept { return memalign(alignment, bytes); }
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

namespace test {
using namespace anomlet;

struct one_bag : bag_source {
  std::vector<float> values = random_values<float>(index_t{5} * 32 * 96, 0);
  [[nodiscard]] index_t size() const override { return 1; }
  [[nodiscard]] shape<3> bag_shape() const override { return {5, 32, 96}; }
  void copy(index_t, float* into) const override { std::ranges::copy(values, into); }
};

TEST(a_warm_step, allocates_nothing) {
  const train::family models = train::families_on("cpu", train::linked_families<train::family>()).front();
  const one_bag bags;
  const std::vector<index_t> batch(8);
  for (const train::recipe& recipe : models.recipes) {
    train::settings settings = models.defaults(recipe.name);
    settings.update({{"width", 64}, {"features", 96}, {"batch", 4}, {"clip", 1}});
    const auto net = models.build(recipe.name, {settings, 2});
    const auto trainer = net->start_training(bags, settings.as<video::training_options>(), 0);
    const long cold = allocations;
    trainer->step(batch, batch, 1e-4);
    const long warm = allocations;
    for (int step = 0; step < 3; ++step) trainer->step(batch, batch, 1e-4);
    const long after = allocations;
    EXPECT_GT(warm, cold) << recipe.name;
    EXPECT_EQ(after, warm) << recipe.name;
  }
}

TEST(a_live_session, allocates_nothing) {
  const train::family models = train::families_on("cpu", train::linked_families<train::family>()).front();
  train::settings settings = models.defaults("default");
  settings.update({{"width", 64}, {"features", 96}, {"look-ahead", 3}});
  const auto net = models.build("default", {settings, 2});
  const auto open = [&] { return live::session(net->open_scorer({.cameras = 4, .crops = 2, .threads = 2}), 4, 192); };
  live::session cameras = open();
  cameras.remove_camera(cameras.add_camera());  // making room for a fifth claims all that it needs

  const std::vector<float> features = random_values<float>(192, 0);
  const std::array<live::snippet, 4> batch{{{0, features}, {1, features}, {2, features}, {3, features}}};
  const long before = allocations;
  std::size_t readings = 0;
  for (std::size_t step = 0; step < 100; ++step)
    readings += cameras.push(std::span(batch).first(1 + step % 4)).readings.size();
  for (const index_t camera : {0, 1, 2, 3}) readings += cameras.flush(camera).size();
  const long after = allocations;
  EXPECT_EQ(after, before);
  EXPECT_EQ(readings, 250U);
}

}  // namespace test

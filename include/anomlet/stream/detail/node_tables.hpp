#pragma once

#include <anomlet/stream/detail/plan_executor.hpp>
#include <anomlet/stream/detail/planner.hpp>

namespace anomlet::stream::detail {

/// A matrix on a back end that gains rows as a `row_pool` hands them out.
template <backend B>
class growing_table {
  using T = typename B::scalar;

 public:
  explicit growing_table(index_t width) : width_(width), stride_(round_up(std::max<index_t>(width, 1), 16)) {}

  /// Grows to at least `rows` rows, keeping the values, and returns the whole table. Row 0 is zeros. Growing
  /// invalidates earlier views.
  tensor<B, 2> reserve(B& device, index_t rows) {
    if (rows > capacity_) {
      const index_t capacity = rows + rows / 2 + 64;
      const auto scope = make_current(device);
      buffer<B, T> larger(static_cast<std::size_t>(capacity * stride_));
      const view<T> kept{larger.data(), std::max<index_t>(capacity_, 1), width_, stride_};
      capacity_ == 0 ? assign(device, kept, 0) : assign(device, kept, each(all()));
      values_ = std::move(larger);
      capacity_ = capacity;
    }
    return all();
  }

  [[nodiscard]] tensor<B, 2> all() const { return {values_.data(), {capacity_, width_}, stride_}; }

 private:
  index_t width_;
  index_t stride_;
  index_t capacity_ = 0;
  buffer<B, T> values_;
};

/// A planner together with the memory and feature tables that its plans refer to, and an executor to fill them.
template <backend B, memory_network<B> Net>
class node_tables : public planner {
 public:
  plan_executor<B, Net> executor;

  /// `net` must outlive it.
  node_tables(const Net& net, memory_rules rules, B device)
      : planner(rules, net.feature_width),
        executor(net, std::move(device)),
        net_(&net),
        memory_(net.width),
        features_(net.feature_width) {}

  [[nodiscard]] const Net& network() const { return *net_; }

  /// Grows the tables to hold every row that has been allocated, and returns them.
  tables<B> reserve() {
    return {memory_.reserve(executor.ctx.device(), memory_rows.size()),
            features_.reserve(executor.ctx.device(), feature_rows.size())};
  }

  /// Grows the tables, uploads the waiting edge features, and returns the tables.
  tables<B> upload_features() {
    tables<B> ready = reserve();
    executor.add_features(ready, work.arriving);
    return ready;
  }

  /// Grows the tables, uploads the waiting edge features, runs the waiting writes, and returns the tables.
  tables<B> run_writes() {
    tables<B> ready = reserve();
    executor.write(ready, work);
    return ready;
  }

  /// Lets rows that no state refers to be used again. Call it only when no work is waiting.
  void recycle() {
    memory_rows.recycle();
    feature_rows.recycle();
  }

  /// Whether the plan should run now: it is large enough to be efficient, and on a CPU more would not stay in the
  /// cache.
  [[nodiscard]] bool full() const {
    constexpr index_t rows = B::host_accessible ? 384 : 16384;
    const index_t light_work = std::ssize(work.scores.results) + std::ssize(work.arriving.rows);
    return std::ssize(work.scores.own) >= rows || work.writes.size() >= 4 * rows || light_work >= 16 * rows;
  }

 private:
  const Net* net_;
  growing_table<B> memory_;
  growing_table<B> features_;
};

}  // namespace anomlet::stream::detail

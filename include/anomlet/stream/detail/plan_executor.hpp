#pragma once

#include <anomlet/stream/detail/gather.hpp>

namespace anomlet::stream::detail {

/// Runs the parts of a plan with a network, on one device. Each thread that works on plans has its own.
template <backend B, memory_network<B> Net>
class plan_executor {
 public:
  inference<B> ctx;

  plan_executor(const Net& net, B device) : ctx(std::move(device)), net_(&net) {}

  /// Uploads new edge features to their rows, and empties `arriving`.
  void add_features(const tables<B>& to, arriving_features& arriving) {
    auto& [rows, values] = arriving;
    if (rows.empty()) return;
    on_host_.assign(values.begin(), values.end());
    ops::put_rows(ctx, to.features.writable(), rows, ctx.upload(on_host_, shape{rows.size(), net_->feature_width}));
    rows.clear();
    values.clear();
  }

  /// Runs one level of writes, whose messages have been gathered.
  void write(const tables<B>& to, const write_level& level, const messages<B>& messages) {
    ops::put_rows(ctx, to.memory.writable(), level.out, net_->update(ctx, messages));
  }

  /// Uploads the features of a plan and runs its writes, and removes both from it.
  void write(const tables<B>& to, plan& work) {
    add_features(to, work.arriving);
    const auto uploaded = preload_levels(ctx, work.writes.levels());
    for (const write_level& level : work.writes.levels()) write(to, level, gather_messages(ctx, to, level));
    work.writes.clear();
  }

  /// Computes the scores and previews, and stores each where it was asked for. It waits for the device once.
  void deliver(const tables<B>& from, const plan& work) { deliver(from, work.scores, work.previews); }
  void deliver(const tables<B>& from, const score_list& scores, const preview_list& previews) {
    const auto logits = scores.results.empty() ? tensor<B, 2>() : pair_logits(ctx, *net_, from, scores);
    if (previews.results.empty()) {
      if (logits) store(read(logits), scores);
      return;
    }
    const index_t pairs = logits ? logits.rows() : 0;
    const auto both = ctx.empty(shape{pairs + sums_per_preview * std::ssize(previews.results), 1});
    if (logits) assign(ctx.device(), both.writable().row_range(0, pairs), each(logits));
    sum_previews(from, previews, both.writable()[pairs]);
    const T* const values = read(both);
    store(values, scores);
    store(values + pairs, previews);
  }

 private:
  using T = typename B::scalar;
  static constexpr index_t sums_per_preview = 5;

  /// Copies a tensor to the host. The result lasts until `on_host_` is next used.
  const T* read(const tensor<B, 2>& values) {
    on_host_.resize(static_cast<std::size_t>(values.size()));
    values.read(on_host_);
    return on_host_.data();
  }

  /// Fills `sums[5, previews]` with the two squared memory norms, the two squared update norms and the dot product.
  void sum_previews(const tables<B>& from, const preview_list& previews, T* sums) {
    const index_t count = std::ssize(previews.results);
    const index_t width = net_->width;
    // A row for each preview: the source's memory, then the target's.
    const auto own = ctx.reshaped(ops::pick_rows(ctx, from.memory, previews.own), shape{count, 2 * width});
    const auto next = ctx.reshaped(ops::pick_rows(ctx, from.memory, previews.candidates), own.shape());
    const auto side = [&](const tensor<B, 2>& both, index_t which) {
      return formula::each(both.values().column_range(which * width, width));
    };
    const auto sum = [&](index_t line, auto terms) { ctx.device().sum_rows(sums + line * count, count, width, terms); };
    for (const index_t which : {0, 1}) {
      sum(which, side(own, which) * side(own, which));
      sum(2 + which, formula::square(side(next, which) - side(own, which)));
    }
    sum(4, side(own, 0) * side(own, 1));
  }

  static void store(const T* logits, const score_list& scores) {
    for (const auto& [pair, logit] : scores.results) *logit = logits[pair];
  }

  static void store(const T* sums, const preview_list& previews) {
    const index_t count = std::ssize(previews.results);
    const T* at = sums;
    for (write_preview* const result : previews.results) {
      result->memory_norm = {std::sqrt(at[0]), std::sqrt(at[count])};
      result->update_norm = {std::sqrt(at[2 * count]), std::sqrt(at[3 * count])};
      result->memory_product = at[4 * count];
      ++at;
    }
  }

  const Net* net_;
  std::vector<T> on_host_;
};

}  // namespace anomlet::stream::detail

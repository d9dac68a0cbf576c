#pragma once

#include <anomlet/stream/detail/node_tables.hpp>
#include <anomlet/stream/write_control/risk.hpp>

namespace anomlet::stream::detail {

/// The work of `influence`: runs a range of events forward, keeping every plan and every row of memory, and then goes
/// through the plans backward. Each step is computed again on the tape, so the tape only ever holds one.
template <backend B, memory_network<B> Net>
class influence_sweep {
  using T = typename B::scalar;

 public:
  influence_sweep(const Net& net, memory_rules rules, B forward, B backward)
      : tables_(net, rules, std::move(forward)), ctx_(std::move(backward)) {
    ctx_.freeze();
  }

  std::vector<double> operator()(events all, index_t first, const risk& loss) {
    planner::state now;
    const events range = all.subspan(static_cast<std::size_t>(first));
    for (const event& next : all.first(static_cast<std::size_t>(first))) {
      tables_.commit(now, tables_.propose(now, next));
      if (!tables_.full()) continue;
      tables_.run_writes();
      tables_.recycle();
    }

    // From here on no row is recycled, so each keeps the value that its readers saw.
    std::vector<labelled_logit> samples(range.size());
    std::vector<stage> stages;
    for (std::size_t i = 0; i < range.size(); ++i) {
      samples[i].anomalous = range[i].anomalous;
      tables_.score(now, range[i], &samples[i].logit);
      tables_.commit(now, tables_.propose(now, range[i]));
      if (!tables_.full() && i + 1 < range.size()) continue;
      const auto levels = tables_.work.writes.levels();
      stages.push_back({{levels.begin(), levels.end()}, tables_.work.scores});
      tables_.executor.deliver(tables_.run_writes(), tables_.work);
      tables_.clear_reads();
    }

    // Rounding leaves few distinct logits, which bounds the number of pairs in the ranking term.
    for (labelled_logit& each : samples) each.logit = std::round(each.logit * 256) / 256;
    std::vector<double> slopes;
    loss(samples, &slopes);
    return unwind(stages, slopes, first);
  }

 private:
  /// A copy of a plan that has run.
  struct stage {
    std::vector<write_level> levels;
    score_list scores;
  };

  /// Propagates `slopes`, the risk's derivative by each logit, back through the stages. Returns each event's utility.
  std::vector<double> unwind(const std::vector<stage>& stages, std::vector<double> slopes, index_t first) {
    std::vector<double> utilities(slopes.size());
    values_ = tables_.upload_features();
    wait_for(ctx_.device(), tables_.executor.ctx.device());
    gradient_ = ctx_.evaluate(shape{tables_.memory_rows.size(), values_.memory.cols()}, 0);
    values_.memory = values_.memory.detached_alias(gradient_.shape(), values_.memory.stride());
    for (auto at = stages.rbegin(); at != stages.rend(); ++at) {
      std::vector<T> by_pair(at->scores.sources.size());
      for (auto result = at->scores.results.rbegin(); result != at->scores.results.rend(); ++result) {
        by_pair[static_cast<std::size_t>(result->pair)] += static_cast<T>(slopes.back());
        slopes.pop_back();
      }
      ctx_.backward(pair_logits(ctx_, tables_.network(), watched(), at->scores),
                    ctx_.upload(by_pair, shape{by_pair.size(), 1}));

      const std::vector<T> worth = unwind_writes(at->levels);
      const T* next = worth.data();
      for (auto level = at->levels.rbegin(); level != at->levels.rend(); ++level)
        credit(*level, std::exchange(next, next + level->out.size()), first, utilities);
    }
    wait_for(tables_.executor.ctx.device(), ctx_.device());
    return utilities;
  }

  /// Propagates `gradient_` back through some levels. Returns the utility of each write, with the last level's first.
  std::vector<T> unwind_writes(const std::vector<write_level>& levels) {
    index_t writes = 0;
    for (const write_level& level : levels) writes += std::ssize(level.out);
    const auto worth = ctx_.empty(shape{writes});
    const auto uploaded = preload_levels(ctx_, levels);
    T* into = worth.writable().data;
    for (std::size_t i = levels.size(); i-- > 0;) {
      const messages<B> incoming = gather_messages(ctx_, watched(), levels[i]);
      const auto next = tables_.network().update(ctx_, incoming);
      const auto seed = ops::pick_rows(ctx_, gradient_, levels[i].out);
      ctx_.device().sum_rows(into, seed.rows(), seed.cols(), each(seed) * (each(incoming.own) - each(next)));
      into += seed.rows();
      ctx_.backward(next, seed);
    }
    return worth.read();
  }

  /// Starts a step whose gradient for the memory table is added to `gradient_`.
  tables<B> watched() {
    ctx_.next_step();
    const auto memory = ctx_.watch(values_.memory);
    ctx_.give(memory.gradient, gradient_);
    return {memory, values_.features};
  }

  /// Shares each write's utility equally among the events of its messages, leaving out those before `first`.
  static void credit(const write_level& level, const T* worth, index_t first, std::vector<double>& into) {
    for (std::size_t write = 0; write < level.out.size(); ++write) {
      const std::span serials(level.serials.data() + level.starts[write],
                              level.serials.data() + level.starts[write + 1]);
      for (const index_t serial : serials) {
        if (serial >= first)
          into[static_cast<std::size_t>(serial - first)] += worth[write] / static_cast<double>(serials.size());
      }
    }
  }

  node_tables<B, Net> tables_;
  training<B> ctx_;
  tables<B> values_;
  tensor<B, 2> gradient_;  // of the risk, with respect to each row of the memory table
};

}  // namespace anomlet::stream::detail

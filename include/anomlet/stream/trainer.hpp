#pragma once

#include <anomlet/losses/logits.hpp>
#include <anomlet/ops/layout.hpp>
#include <anomlet/optim/adam.hpp>
#include <anomlet/stream/detail/taped_memory.hpp>
#include <anomlet/stream/memory_rules.hpp>
#include <anomlet/stream/network.hpp>
#include <anomlet/stream/training_options.hpp>
#include <functional>

namespace anomlet::stream {

/// Trains a `memory_network` with Adam, on batches of consecutive events.
///
/// The loss is class-weighted binary cross-entropy on each event's logit, plus an optional ranking loss. As in TGN, the
/// gradient goes back through the one write that made each memory, and no further. One thread may use a trainer at a
/// time, and nothing else may use the network during an epoch.
///
/// \code
/// stream::trainer<B, tgn::network<B>> trainer(net, {}, {.positive_weight = stream::class_weight(events)});
/// for (int epoch = 0; epoch < 5; ++epoch) std::cout << trainer.epoch(events) << '\n';
/// \endcode
/// \tparam Net The network's type.
template <backend B, memory_network<B> Net>
class trainer {
  using T = typename B::scalar;

 public:
  /// Makes a trainer with a new optimiser.
  /// \param net The network whose weights are changed. It must outlive the trainer, and stay at the same address.
  /// \param rules How events change the state.
  /// \param options The task, the batch size, the loss and the optimiser's settings.
  /// \param forward The device that keeps memory up to date, without gradients.
  /// \param backward The device that computes the loss and its gradients. On CUDA, both must be on the same GPU.
  /// \throws error If the batch size is not positive.
  trainer(Net& net, memory_rules rules, training_options options, B forward = B{}, B backward = B{})
      : options_(options),
        tables_(net, rules, std::move(forward)),
        memory_(net),
        ctx_(std::move(backward), options.seed),
        optimiser_(made_on(ctx_.device(), [&] {
          return optim::adam<B>(nn::named_parameters<B>(net),
                                {.rate = options.rate, .weight_decay = options.weight_decay});
        })) {
    require(options.batch > 0, "a batch needs at least one event");
    if (options.stale) tables_.hold_writes();
    ctx_.seek({options.seed, static_cast<std::uint64_t>(position_.steps)});
    optimiser_.set_steps(position_.steps);
  }

  /// How far it has got. To resume after an epoch, give this to a new trainer as `training_options::start`, and restore
  /// the weights and the arrays that `visit` lists.
  [[nodiscard]] training_position position() const { return position_; }

  /// Lists the optimiser's moments, for `nn::state_dict`.
  void visit(auto member) { member("", optimiser_); }

  /// Makes one pass over a stream, starting from an empty state.
  /// \param range The events, in time order; at least one.
  /// \param progress If set, it is called after each step with the number of events done and the mean loss so far.
  /// \returns The mean of the batches' losses, weighted by their numbers of events.
  /// \throws error If an event is refused, as by `engine::check`, or the loss is not finite.
  double epoch(events range, const std::function<void(index_t, double)>& progress = {}) {
    detail::graph_state now;
    double total = 0;
    for (index_t first = 0, last = 0; first < std::ssize(range); first = last) {
      last = tables_.groups().cut(range, first + options_.batch);
      if (options_.stale) tables_.release(now);
      labels_.clear();
      for (const event& next : event_range{first, last}.of(range)) plan_event(now, next, range);
      const double loss = step();
      require(std::isfinite(loss), "the loss is ", loss, " after ", last, " events; try a lower learning rate");
      total += loss * static_cast<double>(last - first);
      if (progress) progress(last, total / static_cast<double>(last));
    }
    return total / static_cast<double>(range.size());
  }

 private:
  /// Adds an event's scores, their labels and its write to the batch.
  void plan_event(detail::graph_state& now, const event& next, events range) {
    const std::uint64_t key = random::fold_in(options_.seed, static_cast<std::uint64_t>(position_.events++));
    tables_.score(now, next, nullptr);
    labels_.push_back(options_.goal == task::anomaly && next.anomalous ? 1 : 0);
    if (options_.goal == task::link) {
      // The false target is drawn uniformly from the nodes that occur as targets, so that in a bipartite graph, such as
      // users and pages, it is of the right kind.
      if (now.taken == 0) list_targets(range);
      tables_.score(now, {next.source, targets_[key % targets_.size()], next.time, next.features}, nullptr);
      labels_.push_back(1);
    }
    const auto write = tables_.propose(now, next);
    random::uniform<double>(key, 0) < options_.skip_rate ? tables_.discard(now, write) : tables_.commit(now, write);
  }

  void list_targets(events range) {
    targets_.clear();
    for (const event& each : range) targets_.push_back(each.target);
    std::ranges::sort(targets_);
    targets_.erase(std::unique(targets_.begin(), targets_.end()), targets_.end());
  }

  /// Computes the loss of the batch that has been planned, updates the weights, and returns the loss.
  double step() {
    const detail::tables<B> stored = memory_.write(tables_, options_.stale);
    wait_for(ctx_.device(), tables_.executor.ctx.device());
    ctx_.next_step();
    detail::score_list& scores = tables_.work.scores;
    const Net& net = tables_.network();
    const auto by_pair = detail::pair_logits(
        ctx_, net, detail::tables<B>{memory_.read(ctx_, net, stored, scores), stored.features}, scores);
    const auto logits_of = [&](auto wanted) {
      std::vector<position_t> pairs;
      for (std::size_t i = 0; i < labels_.size(); ++i) {
        if (wanted(labels_[i])) pairs.push_back(scores.results[i].pair);
      }
      return ops::flatten(ctx_, ops::pick_rows(ctx_, by_pair, pairs));
    };
    auto loss = losses::weighted_bce(ctx_, logits_of([](T) { return true; }), ctx_.upload(std::span<const T>(labels_)),
                                     options_.goal == task::link ? 1 : options_.positive_weight);
    if (options_.ranking_weight > 0) {
      const auto positives = logits_of([](T label) { return label > 0; });
      const auto ranking = losses::pairwise_logistic(ctx_, positives, logits_of([](T label) { return label == 0; }));
      loss = ops::add(ctx_, loss, ranking, options_.ranking_weight);
    }
    ctx_.backward(loss);
    optimiser_.step(ctx_);
    ++position_.steps;
    tables_.clear_reads();
    tables_.recycle();
    return loss.item();  // the one wait of a step, which also puts the next batch's writes after it
  }

  training_options options_;
  detail::node_tables<B, Net> tables_;
  detail::taped_memory<B, Net> memory_;
  training<B> ctx_;
  optim::adam<B> optimiser_;
  std::vector<T> labels_;        // one for each score of the batch
  std::vector<node_t> targets_;  // the distinct targets, for `task::link`
  training_position position_ = options_.start;
};

}  // namespace anomlet::stream

#pragma once

#include <anomlet/ops/layout.hpp>
#include <anomlet/stream/detail/node_tables.hpp>

namespace anomlet::stream::detail {

/// Lets a batch's gradient reach the network's `update`, although memory was written in earlier batches.
///
/// Beside each row of memory it keeps the message that made it. The rows that a batch scores from are computed again
/// from those messages, on the tape, so the gradient goes back through one write. A row that is read only as a
/// neighbour's is computed again the first time, and is a constant after that.
template <backend B, memory_network<B> Net>
class taped_memory {
  using T = typename B::scalar;

 public:
  explicit taped_memory(const Net& net) : messages_(2 * net.width + net.feature_width) {}

  /// Records the messages of the waiting writes, runs the writes, and returns the tables. `stale` writes are not run
  /// here: within a batch none reads another, and `read` computes each row when it is first needed.
  tables<B> write(node_tables<B, Net>& store, bool stale) {
    inference<B>& plain = store.executor.ctx;
    const view<T> kept = messages_.reserve(plain.device(), store.memory_rows.size()).writable();
    rows_.resize(static_cast<std::size_t>(store.memory_rows.size()));
    tables<B> stored = store.upload_features();
    const auto uploaded = preload_levels(plain, store.work.writes.levels());
    for (const write_level& level : store.work.writes.levels()) {
      const messages<B> incoming = gather_messages(plain, stored, level);
      index_t column = 0;
      for (const tensor<B, 2>* const part : {&incoming.own, &incoming.partner, &incoming.features}) {
        ops::put_rows(plain, kept.column_range(std::exchange(column, column + part->cols()), part->cols()), level.out,
                      *part);
      }
      for (std::size_t i = 0; i < level.out.size(); ++i) info(level.out[i]) = {level.elapsed[i], true};
      if (!stale) store.executor.write(stored, level, incoming);
    }
    store.work.writes.clear();
    return stored;
  }

  /// Returns the rows of memory that `scores` reads, as a small table on the tape, and renumbers `scores` to match.
  tensor<B, 2> read(training<B>& ctx, const Net& net, const tables<B>& stored, score_list& scores) {
    std::vector<position_t> recomputed;
    std::vector<position_t> constant;
    std::vector<double> elapsed;
    // Adds a row to `into`, which starts at row `before` of the small table, unless it is already in either list.
    const auto list = [&](position_t row, std::vector<position_t>& into, std::size_t before) {
      if (info(row).index >= 0) return;
      info(row).index = static_cast<position_t>(before + into.size());
      into.push_back(row);
    };
    for (const position_t row : scores.own) {
      if (row != 0) list(row, recomputed, 0);
    }
    for (const position_t row : scores.neighbours) {
      if (info(row).unread) list(row, recomputed, 0);
    }
    for (auto* column : {&scores.own, &scores.neighbours}) {
      for (position_t& row : *column) {
        list(row, constant, recomputed.size());
        row = info(row).index;
      }
    }
    elapsed.reserve(recomputed.size());
    for (const position_t row : recomputed) elapsed.push_back(info(row).elapsed);
    for (const auto* listed : {&recomputed, &constant}) {
      for (const position_t row : *listed) info(row) = {info(row).elapsed, false};
    }

    const auto kept = ops::pick_rows(ctx, messages_.all(), recomputed);
    const messages<B> incoming{ops::slice<1>(ctx, kept, 0, net.width), ops::slice<1>(ctx, kept, net.width, net.width),
                               ops::slice<1>(ctx, kept, 2 * net.width, net.feature_width), elapsed};
    const auto values = net.update(ctx, incoming);
    ops::put_rows(ctx, stored.memory.writable(), recomputed, values);
    return ops::stack_rows(ctx, values, ops::pick_rows(ctx, stored.memory, constant));
  }

 private:
  struct row_info {
    double elapsed = 0;     // the rest of its message
    bool unread = false;    // no batch has read it yet
    position_t index = -1;  // during `read`, its row in the small table
  };
  row_info& info(position_t row) { return rows_[static_cast<std::size_t>(row)]; }

  growing_table<B> messages_;  // for each row of memory: [own, partner, features]
  std::vector<row_info> rows_;
};

}  // namespace anomlet::stream::detail

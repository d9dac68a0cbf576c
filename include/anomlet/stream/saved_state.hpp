#pragma once

#include <anomlet/stream/engine.hpp>
#include <string>

namespace anomlet::stream {

/// A whole state on the host, as tables of numbers. Nodes and rows are named by their places in them.
struct saved_state {
  static constexpr index_t node_columns = 4;       // memory row, clock, time last seen, activity
  static constexpr index_t neighbour_columns = 4;  // node, neighbour, time, feature row; a node's oldest first
  static constexpr index_t pending_columns = 6;    // node, partner, time, partner's memory row, feature row, written

  std::string model;  // identifies the weights and rules
  std::vector<std::string> names;
  std::vector<double> progress;  // the latest time, and the number of events taken
  std::vector<double> nodes;
  std::vector<double> neighbours;
  std::vector<double> pending;
  index_t width = 0;
  index_t feature_width = 0;
  std::vector<double> memory;
  std::vector<double> features;
};

/// `now` must be no branch.
template <backend B, class Net>
saved_state save_state(engine<B, Net>& from, const graph_state& now) {
  require(now.base() == nullptr, "save a snapshot of a branch, not the branch");
  struct renumbering {
    std::vector<position_t> kept{0};
    std::unordered_map<position_t, std::size_t> places{{0, 0}};
    double operator()(const ledger::row& row) {
      const auto [found, is_new] = places.try_emplace(row.place(), kept.size());
      if (is_new) kept.push_back(row.place());
      return static_cast<double>(found->second);
    }
  } memory, features;
  const auto add = [](std::vector<double>& to, auto... values) { (to.push_back(static_cast<double>(values)), ...); };

  saved_state saved;
  add(saved.progress, now.latest, now.taken);
  for (node_t id = 0; id < now.size(); ++id) {
    const node_state& node = now[id];
    add(saved.nodes, memory(node.memory), node.clock, node.last_seen, node.activity);
    node.recent.for_each(
        [&](const auto& other) { add(saved.neighbours, id, other.node, other.time, features(other.features)); });
  }
  for (const pending_message& each : now.pending) {
    add(saved.pending, each.node, each.partner, each.time, memory(each.partner_memory), features(each.features),
        each.written);
  }
  from.flush();
  const tables<B> filled = from.reserve();
  const auto read = [&](const tensor<B, 2>& table, const renumbering& rows) {
    const auto values = ops::pick_rows(from.runner.ctx, table, rows.kept).read();
    return std::vector<double>(values.begin(), values.end());
  };
  saved.width = filled.memory.cols();
  saved.feature_width = filled.features.cols();
  saved.memory = read(filled.memory, memory);
  saved.features = read(filled.features, features);
  return saved;
}

template <backend B, class Net>
graph_state restore_state(store<B, Net>& into, const saved_state& saved) {
  require(saved.width == into.network().width && saved.feature_width == into.network().feature_width,
          "the state is for a model of width ", saved.width, " with ", saved.feature_width, " edge features");
  const auto rows_of = [](const std::vector<double>& table, index_t columns, const auto& visit) {
    require(std::ssize(table) % columns == 0, "the state is damaged: a table has a broken row");
    for (const double* row = table.data(); row != table.data() + table.size(); row += columns) visit(row);
  };
  const auto below = [](double number, std::size_t limit) {
    require(number >= 0 && number < static_cast<double>(limit), "the state is damaged: it names entry ", number, " of ",
            limit);
    return static_cast<std::size_t>(number);
  };
  const auto load = [&](ledger& book, const std::vector<double>& values, tensor<B, 2> tables<B>::*table,
                        index_t width) {
    std::vector<ledger::row> rows(1);
    if (std::ssize(values) <= width) return rows;
    std::vector<position_t> places;
    rows_of(values, std::max<index_t>(width, 1), [&](const double* row) {
      if (row != values.data()) places.push_back(rows.emplace_back(book.take()).place());
    });
    const std::vector<typename B::scalar> rounded(values.begin() + width, values.end());
    ops::put_rows(into.runner.ctx, (into.prepare().*table).writable(), places,
                  into.runner.ctx.upload(rounded, shape{places.size(), width}));
    return rows;
  };
  const auto memory = load(into.memory_rows, saved.memory, &tables<B>::memory, saved.width);
  const auto features = load(into.feature_rows, saved.features, &tables<B>::features, saved.feature_width);
  const auto row_in = [&](const std::vector<ledger::row>& rows, double place) {
    return rows[below(place, rows.size())];
  };
  const auto node = [&](double id) {
    return static_cast<node_t>(below(id, saved.nodes.size() / saved_state::node_columns));
  };
  const auto count = [&](double number) { return static_cast<index_t>(below(number, std::size_t{1} << 53U)); };

  graph_state now;
  require(saved.progress.size() == 2, "the state is damaged: it does not say how far it had got");
  now.latest = saved.progress[0];
  now.taken = count(saved.progress[1]);
  rows_of(saved.nodes, saved_state::node_columns, [&](const double* row) {
    *now.own(static_cast<node_t>(now.size())) = {row_in(memory, row[0]), row[1], row[2], count(row[3]), {}};
  });
  rows_of(saved.neighbours, saved_state::neighbour_columns, [&](const double* row) {
    now.own(node(row[0]))->recent.add({node(row[1]), row[2], row_in(features, row[3])}, into.rules().neighbours);
  });
  rows_of(saved.pending, saved_state::pending_columns, [&](const double* row) {
    now.pending.push_back(
        {node(row[0]), node(row[1]), row[2], row_in(memory, row[3]), row_in(features, row[4]), {}, row[5] != 0});
  });
  return now;
}

}  // namespace anomlet::stream

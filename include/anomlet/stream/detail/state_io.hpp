#pragma once

#include <anomlet/stream/detail/node_tables.hpp>
#include <anomlet/stream/saved_state.hpp>

// Converts between a state with its rows on a device and a `saved_state` on the host.
namespace anomlet::stream::detail {

/// Copies a state and the rows that it refers to. `now` must not be a branch, and no work may be waiting in `from`.
template <backend B, class Net>
saved_state save_state(node_tables<B, Net>& from, const graph_state& now) {
  // Numbers the rows that the state uses from 1, in the order that they are met. Row 0 stays row 0.
  struct renumbering {
    std::vector<position_t> kept{0};
    std::unordered_map<position_t, std::size_t> indices{{0, 0}};
    double operator()(const row_pool::row& row) {
      const auto [found, is_new] = indices.try_emplace(row.index(), kept.size());
      if (is_new) kept.push_back(row.index());
      return static_cast<double>(found->second);
    }
  } memory, features;
  const auto add = [](std::vector<double>& to, auto... values) { (to.push_back(static_cast<double>(values)), ...); };

  saved_state saved;
  add(saved.progress, now.latest, now.taken);
  for (node_t id = 0; id < now.size(); ++id) {
    const node_state& node = now[id];
    add(saved.nodes, memory(node.memory), node.last_write, node.last_seen, node.activity);
    node.recent.for_each(
        [&](const auto& other) { add(saved.neighbours, id, other.node, other.time, features(other.features)); });
  }
  for (const pending_message& each : now.pending) {
    add(saved.pending, each.node, each.partner, each.time, memory(each.partner_memory), features(each.features),
        each.written);
  }
  const tables<B> filled = from.reserve();
  const auto read = [&](const tensor<B, 2>& table, const renumbering& rows) {
    const auto values = ops::pick_rows(from.executor.ctx, table, rows.kept).read();
    return std::vector<double>(values.begin(), values.end());
  };
  saved.width = filled.memory.cols();
  saved.feature_width = filled.features.cols();
  saved.memory = read(filled.memory, memory);
  saved.features = read(filled.features, features);
  return saved;
}

/// Uploads the rows of a saved state, and returns a state that refers to them. Every index in `saved` is checked.
template <backend B, class Net>
graph_state restore_state(node_tables<B, Net>& into, const saved_state& saved) {
  require(saved.width == into.network().width && saved.feature_width == into.network().feature_width,
          "the state is for a model of width ", saved.width, " with ", saved.feature_width, " edge features");
  const auto for_each_row = [](const std::vector<double>& table, index_t columns, const auto& visit) {
    require(std::ssize(table) % columns == 0, "the state is damaged: a table has a broken row");
    for (const double* row = table.data(); row != table.data() + table.size(); row += columns) visit(row);
  };
  const auto checked_index = [](double number, std::size_t limit) {
    require(number >= 0 && number < static_cast<double>(limit), "the state is damaged: it names entry ", number, " of ",
            limit);
    return static_cast<std::size_t>(number);
  };
  const auto load = [&](row_pool& pool, const std::vector<double>& values, tensor<B, 2> tables<B>::* table,
                        index_t width) {
    std::vector<row_pool::row> rows(1);
    if (std::ssize(values) <= width) return rows;
    std::vector<position_t> indices;
    for_each_row(values, std::max<index_t>(width, 1), [&](const double* row) {
      if (row != values.data()) indices.push_back(rows.emplace_back(pool.allocate()).index());
    });
    const std::vector<typename B::scalar> rounded(values.begin() + width, values.end());
    ops::put_rows(into.executor.ctx, (into.upload_features().*table).writable(), indices,
                  into.executor.ctx.upload(rounded, shape{indices.size(), width}));
    return rows;
  };
  const auto memory = load(into.memory_rows, saved.memory, &tables<B>::memory, saved.width);
  const auto features = load(into.feature_rows, saved.features, &tables<B>::features, saved.feature_width);
  const auto row_in = [&](const std::vector<row_pool::row>& rows, double index) {
    return rows[checked_index(index, rows.size())];
  };
  const auto node = [&](double id) {
    return static_cast<node_t>(checked_index(id, saved.nodes.size() / saved_state::node_columns));
  };
  const auto count = [&](double number) { return static_cast<index_t>(checked_index(number, std::size_t{1} << 53U)); };

  graph_state now;
  require(saved.progress.size() == 2, "the state is damaged: it does not say how far it had got");
  now.latest = saved.progress[0];
  now.taken = count(saved.progress[1]);
  for_each_row(saved.nodes, saved_state::node_columns, [&](const double* row) {
    *now.writable(static_cast<node_t>(now.size())) = {row_in(memory, row[0]), row[1], row[2], count(row[3]), {}};
  });
  for_each_row(saved.neighbours, saved_state::neighbour_columns, [&](const double* row) {
    now.writable(node(row[0]))->recent.add({node(row[1]), row[2], row_in(features, row[3])}, into.rules().neighbours);
  });
  for_each_row(saved.pending, saved_state::pending_columns, [&](const double* row) {
    now.pending.push_back(
        {node(row[0]), node(row[1]), row[2], row_in(memory, row[3]), row_in(features, row[4]), {}, row[5] != 0});
  });
  return now;
}

}  // namespace anomlet::stream::detail

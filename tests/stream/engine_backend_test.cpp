#include <anomlet/stream/engine.hpp>

#include "support/stream_networks.hpp"

namespace test::stream_engine_backend_test {

using namespace anomlet;

static_assert(stream::stateful_model<stream::engine<B, tgn::network<B>>>);
static_assert(stream::stateful_model<stream::engine<B, tgn::jodie<B>>>);

struct stream_engine_parity : tgn_parity {};
INSTANTIATE_TEST_SUITE_P(stream, stream_engine_parity, tgn_parity::files(), tgn_parity::file_label);

TEST_P(stream_engine_parity, logits_match_the_oracle_with_and_without_skips) {
  stream::engine<B, tgn::network<B>> model(net);
  auto state = model.start();
  EXPECT_LE(largest_gap(stream::run(model, state, events).logits, expected.at("logits").values), logit_tolerance);
  state = model.start();
  const auto unskipped = [&](index_t i) { return expected.at("skip").values[i] == 0; };
  EXPECT_LE(largest_gap(stream::run(model, state, events, unskipped).logits, expected.at("logits_with_skips").values),
            logit_tolerance);
}

TEST(stream_engine, a_decision_changes_only_later_groups_and_no_event_changes_an_earlier_one) {
  for_each_model([]<class Net>(Net& net, stream::memory_rules rules, stream::events all) {
    stream::engine<B, Net> model(net, rules);
    const auto logits = [&](stream::events some, index_t first_skipped) {
      auto state = model.start();
      return stream::run(model, state, some, [&](index_t i) { return i < first_skipped; }).logits;
    };
    const index_t group_end = rules.groups.cut(all, 41);
    const auto start_of = [&](std::vector<double> values) {
      return values.resize(static_cast<std::size_t>(group_end)), values;
    };
    const std::vector<double> whole = logits(all, 1000);
    EXPECT_LE(largest_gap(start_of(logits(all, 40)), start_of(whole)), 10 * within.product);
    EXPECT_LE(largest_gap(logits(all.first(static_cast<std::size_t>(group_end)), 1000), start_of(whole)),
              10 * within.product);
    EXPECT_GT(largest_gap(logits(all, 40), whole), 0.01);
  });
}

/// Skips about a third of the writes, by what no rounding can change.
struct by_activity {
  static constexpr bool order_free = true;
  bool operator()(const stream::write_features& known) const {
    return std::lround(known.preview.activity[0] + 2 * known.preview.activity[1]) % 3 != 1;
  }
};

TEST(stream_engine, groups_that_are_taken_out_of_order_give_the_same_results_and_state) {
  for_each_model([]<class Net>(Net& net, stream::memory_rules rules, stream::events crowded) {
    // With more nodes, many groups are independent.
    std::vector<stream::event> all(crowded.begin(), crowded.end());
    for (std::size_t i = 0; i < all.size(); ++i) {
      all[i].source += 20 * static_cast<stream::node_t>(random_size(1, i, 0, 2));
      all[i].target += 20 * static_cast<stream::node_t>(random_size(2, i, 0, 2));
    }
    stream::engine<B, Net> model(net, rules, make_device<B>(2));
    const auto in_two_runs = [&](const auto& policy) {
      auto state = model.start();
      stream::trajectory both = stream::run(model, state, stream::events(all).first(61), policy);
      const stream::trajectory later = stream::run(model, state, stream::events(all).subspan(61), policy);
      both.logits.insert(both.logits.end(), later.logits.begin(), later.logits.end());
      both.written.insert(both.written.end(), later.written.begin(), later.written.end());
      return both;
    };
    const stream::trajectory in_turn = in_two_runs([](const stream::write_features& f) { return by_activity{}(f); });
    const stream::trajectory in_rounds = in_two_runs(by_activity{});
    EXPECT_GT(in_turn.skips(), 10);
    EXPECT_EQ(in_rounds.written, in_turn.written);
    EXPECT_LE(largest_gap(in_rounds.logits, in_turn.logits), 10 * within.product);

    all[50].time = -1;
    auto state = model.start();
    EXPECT_TRUE(refuses([&] { stream::run(model, state, all, by_activity{}); }, {"late"}));
    EXPECT_EQ(state.taken, rules.groups.cut(all, 50));
  });
}

TEST(stream_engine, the_mean_of_equal_messages_is_one_message_and_a_preview_measures_it) {
  nn::initialiser init(2);
  const tgn::jodie<B> net(init, {.width = 5, .feature_width = 1});
  const std::array values{1.F, 3.F, 2.F};
  const auto after = [&](stream::aggregation kind, std::vector<stream::event> events) {
    stream::engine<B, tgn::jodie<B>> model(net, {.messages = kind});
    auto state = model.start();
    events.push_back({0, 1, 9, values.data()});
    return stream::run(model, state, events, stream::write_all{}, stream::with_previews::yes);
  };
  const std::vector<stream::event> two{{0, 1, 5, values.data()}, {0, 1, 5, &values[1]}};
  const stream::trajectory middle = after(stream::aggregation::last, {{0, 1, 5, &values[2]}});
  EXPECT_NEAR(after(stream::aggregation::mean, two).logits.back(), middle.logits.back(), within.product);
  EXPECT_NEAR(after(stream::aggregation::last, two).logits.back(),
              after(stream::aggregation::last, {two[1]}).logits.back(), within.product);
  EXPECT_GT(middle.previews[0].update_norm[0], 0);
  EXPECT_NEAR(middle.previews[0].update_norm[0], middle.previews[1].memory_norm[0], 1e-5);
  EXPECT_EQ(middle.previews[1].gap[1], 4);
}

}  // namespace test::stream_engine_backend_test

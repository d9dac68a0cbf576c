#pragma once

// The networks that the stream tests run on each back end.
#include <tgn/jodie.hpp>

#include "support/backend_under_test.hpp"
#include "support/fixture.hpp"
#include "support/streams.hpp"

namespace test {

// In double, the phase of a Unix time is itself good to only 1e-7.
inline constexpr double logit_tolerance = std::max(ANOMLET_TEST_BITS < 24 ? 10 * within.score : within.score, 1e-6);

/// A TGN with the weights of a PyTorch fixture, and the events that the fixture scored.
struct tgn_parity : testing::TestWithParam<std::string> {
  fixture expected = read_fixture(GetParam());
  std::vector<float> features = expected.at("features").as<float>();
  anomlet::nn::initialiser init;
  tgn::network<B> net{init,
                      {.width = expected.at("weights/time_encoder.w.bias").extents[0],
                       .feature_width = expected.at("features").extents[1],
                       .dropout = 0}};
  std::vector<stream::event> events;

  tgn_parity() {
    for (const auto& array : anomlet::nn::state_dict<B>(net, tgn::authors_names()))
      array.write(expected.at("weights/" + array.name).as<T>());
    const std::vector<double>& table = expected.at("events").values;
    for (const double* row = table.data(); row != table.data() + table.size(); row += 4) {
      events.push_back({static_cast<stream::node_t>(row[0]), static_cast<stream::node_t>(row[1]), row[2],
                        features.data() + std::ssize(events) * net.feature_width, row[3] != 0});
    }
  }

  static auto files() { return testing::Values("tgn", "tgn-bare"); }
  static std::string file_label(const testing::TestParamInfo<std::string>& file) {
    return file.index == 0 ? "features" : "bare";
  }
};

/// Calls `check(net, rules, events)` for TGN and JODIE under each rule, on a stream with many ties.
void for_each_model(const auto& check) {
  const random_stream made(90, 9, 2, 5);
  for (const stream::memory_rules rules : std::vector<stream::memory_rules>{
           {.neighbours = 3},
           {.neighbours = 3, .messages = stream::aggregation::mean, .skips_join_history = false},
           {.neighbours = 2, .groups = {4}}}) {
    anomlet::nn::initialiser init(1, anomlet::nn::scheme::xavier);
    tgn::network<B> attentive(init, {.width = 6, .feature_width = 2});
    check(attentive, rules, stream::events(made.events));
    tgn::jodie<B> small(init, {.width = 5, .feature_width = 2});
    check(small, rules, stream::events(made.events));
  }
}

}  // namespace test

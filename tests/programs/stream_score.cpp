// The `tgn score` command.

#include "programs/stream_fixtures.hpp"

namespace test::stream_score_test {

using stream_score = with_oracle_stream;

TEST_F(stream_score, scores_in_file_order_with_listed_rows_skipped) {
  ASSERT_TRUE(succeeds("tgn score --out plain.npy" + given));
  EXPECT_LE(largest_gap(array_of("plain.npy"), oracle.read<double>("logits")), 1e-4);

  ASSERT_TRUE(succeeds("tgn score --out negated.npy --events events.csv --weights authors.safetensors"));
  std::vector<float> negated = array_of("negated.npy");
  std::ranges::transform(negated, negated.begin(), std::negate{});
  EXPECT_EQ(negated, array_of("plain.npy"));

  // The later part of the stream comes first in the file.
  const std::vector<double> events = oracle.read<double>("events");
  std::size_t cut = 70;
  while (events[4 * cut + 2] == events[4 * cut - 2]) ++cut;
  const auto rotated = [cut](auto values) {
    return std::rotate(values.begin(), values.begin() + static_cast<index_t>(cut), values.end()), values;
  };
  lines = rotated(lines);
  save_events();
  std::string rows = "row\n";
  const std::vector<double> skip = rotated(oracle.read<double>("skip"));
  for (std::size_t i = 0; i < skip.size(); ++i) rows += skip[i] > 0 ? message(i, '\n') : "";
  write("skip.txt", rows);
  ASSERT_TRUE(succeeds("tgn score --out skipped.npy --skip skip.txt" + given));
  EXPECT_LE(largest_gap(array_of("skipped.npy"), rotated(oracle.read<double>("logits_with_skips"))), 1e-4);
}

using stream_score_payments = with_payments;

TEST_F(stream_score_payments, weights_remember_their_columns) {
  write_events("turned.csv", "Fee,shop,payer,balance,Amount,at",
               [](const auto& source, const auto& target, const auto& time, const auto& amount, const auto& fee,
                  const auto&) { return csv(fee, target, source, 7, amount, time); });
  EXPECT_TRUE(scores_the_same("turned.csv"));
  write_events("renamed.csv", "src,dst,time,sum,fee,label",
               [](const auto& source, const auto& target, const auto& time, const auto& amount, const auto& fee,
                  const auto&) { return csv(source, target, time, amount, fee, ""); });
  EXPECT_TRUE(fails(score + "renamed.csv", {"\"amount\"", "--features"}));
  EXPECT_TRUE(scores_the_same("renamed.csv --features sum,fee"));
  write_events("bare.csv", "", [](const auto&... fields) { return csv(fields...); });
  EXPECT_TRUE(scores_the_same("bare.csv"));
}

TEST_F(stream_score_payments, weights_remember_their_clock_and_their_features_scale) {
  const auto with_times = [&](const auto& change) {
    write_events("other.csv", "payer,shop,at,amount,fee",
                 [&](const auto& source, const auto& target, const auto& time, const auto& amount, const auto& fee,
                     const auto&) { return csv(source, target, change(time), amount, fee); });
  };
  with_times([](long time) { return time * 1000; });
  EXPECT_TRUE(scores_the_same("other.csv"));
  with_times([](long time) { return time - 1'700'000'000; });
  EXPECT_TRUE(scores_the_same("other.csv"));
  with_times([](long time) { return (time - 1'700'000'000) / 60; });
  EXPECT_TRUE(fails(score + "other.csv", {"another unit", "--time-scale"}));
  EXPECT_TRUE(scores_the_same("other.csv --time-scale 60"));

  write_events("cents.csv", "payer,shop,at,amount,fee",
               [](const auto& source, const auto& target, const auto& time, const auto& amount, const auto& fee,
                  const auto&) { return csv(source, target, time, 100 * amount, fee); });
  EXPECT_TRUE(fails(score + "cents.csv", {"\"amount\"", "--no-input-checks"}));
  write("huge.csv", text_of("events.csv") + "u1,v1,1700020000,1e15,0.1,1\n");
  EXPECT_TRUE(succeeds(score + "huge.csv"));
}

TEST_F(stream_score_payments, a_foreign_link_head_gives_an_odd_event_the_high_logit) {
  ASSERT_TRUE(succeeds(train + "--out run --overwrite --label none --split 1 --epochs 20 --heads 4 --neighbours 3"));
  ASSERT_TRUE(succeeds(score + "events.csv"));
  logits = array_of("logits.npy");
  io::safetensors_file ours(folder / "run/model.safetensors");
  const auto export_with = [&](float sign) {
    std::vector<named_array<float>> arrays;
    for (const auto& [name, stored] : ours.tensors) {
      std::vector<float> values = ours.read<float>(name);
      for (float& value : values) value *= name.starts_with("affinity_score.fc2") ? sign : 1;
      arrays.push_back({name, stored.extents, [values] { return values; }, {}});
    }
    io::write_safetensors(folder / "run/model.safetensors", arrays);
  };
  const std::string options = "events.csv --target shop --time at --heads 4 --neighbours 3";
  for (const float sign : {1.F, -1.F}) {
    export_with(sign);
    EXPECT_TRUE(scores_the_same(options)) << sign;
  }
  EXPECT_FALSE(scores_the_same(options + " --head anomaly"));
  EXPECT_TRUE(mentions(run(score + "events.csv --target shop --time at").err, {"--heads 2", "--neighbours 10"}));
}

}  // namespace test::stream_score_test

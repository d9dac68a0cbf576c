#include <anomlet/io/safetensors.hpp>
#include <csignal>

#include "support/programs.hpp"

namespace test {
namespace {

/// 300 payments a minute apart, mostly to a few shops, and weights for them.
struct payments : with_programs {
  /// `row(source, target, seconds, amount, fee, label)` writes each line.
  void write_events(const path& name, const std::string& header, const auto& row) const {
    std::string text = header + '\n';
    for (std::uint32_t i = 0; i < 300; ++i) {
      const auto draw = [i](int key, int count) { return static_cast<int>(random::uniform<double>(key, i) * count); };
      text += row(message('u', draw(0, 9)), message('v', i % 4 == 0 ? draw(1, 40) : draw(1, 3)),
                  1'700'000'000L + 60L * i, 1 + draw(2, 90) / 10.0, 0.1 + draw(3, 9) / 10.0, i % 7 == 3 ? 1 : 0) +
              '\n';
    }
    write(name, text);
  }

  static std::string csv(const auto&... fields) { return io::join({message(fields)...}, ","); }

  void SetUp() override {
    write_events("events.csv", "payer,shop,at,amount,fee,label", [](auto... fields) { return csv(fields...); });
    ASSERT_TRUE(succeeds(train + "--out run --epochs 2"));
    ASSERT_TRUE(succeeds(score + "events.csv"));
    logits = array_of("logits.npy");
  }

  [[nodiscard]] testing::AssertionResult scores_the_same(const std::string& options) const {
    const finished result = run(score + options);
    if (result.status == 0 && array_of("logits.npy") == logits) return testing::AssertionSuccess();
    return testing::AssertionFailure() << options << ": " << result.err;
  }

  void wait_until(const std::predicate auto& is_so) const {
    for (int tries = 0; tries < 30'000 && !is_so(); ++tries) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }

  const std::string train =
      "tgn train --events events.csv --target shop --time at --width 4 --batch 20 --lr 0.01 --threads 1 ";
  const std::string score = "tgn score --weights run/model.safetensors --out logits.npy --threads 1 --events ";
  std::vector<float> logits;
};

TEST_F(payments, weights_remember_their_columns) {
  write_events("turned.csv", "Fee,shop,payer,balance,Amount,at",
               [](auto source, auto target, auto time, auto amount, auto fee, auto) {
                 return csv(fee, target, source, 7, amount, time);
               });
  EXPECT_TRUE(scores_the_same("turned.csv"));
  write_events("renamed.csv", "src,dst,time,sum,fee,label",
               [](auto source, auto target, auto time, auto amount, auto fee, auto) {
                 return csv(source, target, time, amount, fee, "");
               });
  EXPECT_TRUE(fails(score + "renamed.csv", {"\"amount\"", "--features"}));
  EXPECT_TRUE(scores_the_same("renamed.csv --features sum,fee"));
  write_events("bare.csv", "", [](auto... fields) { return csv(fields...); });
  EXPECT_TRUE(scores_the_same("bare.csv"));
}

TEST_F(payments, weights_remember_their_clock_and_their_features_scale) {
  const auto with_times = [&](const auto& change) {
    write_events("other.csv", "payer,shop,at,amount,fee",
                 [&](auto source, auto target, auto time, auto amount, auto fee, auto) {
                   return csv(source, target, change(time), amount, fee);
                 });
  };
  with_times([](long time) { return time * 1000; });
  EXPECT_TRUE(scores_the_same("other.csv"));
  with_times([](long time) { return time - 1'700'000'000; });
  EXPECT_TRUE(scores_the_same("other.csv"));
  with_times([](long time) { return (time - 1'700'000'000) / 60; });
  EXPECT_TRUE(fails(score + "other.csv", {"another unit", "--time-scale"}));
  EXPECT_TRUE(scores_the_same("other.csv --time-scale 60"));

  write_events("cents.csv", "payer,shop,at,amount,fee",
               [](auto source, auto target, auto time, auto amount, auto fee, auto) {
                 return csv(source, target, time, 100 * amount, fee);
               });
  EXPECT_TRUE(fails(score + "cents.csv", {"\"amount\"", "--no-input-checks"}));
  write("huge.csv", text_of("events.csv") + "u1,v1,1700020000,1e15,0.1,1\n");
  EXPECT_TRUE(succeeds(score + "huge.csv"));
}

TEST_F(payments, a_study_refuses_weights_that_saw_what_it_judges) {
  const std::string study = "tgn study --events events.csv --seeds 1 --window 3 --out study --weights ";
  ASSERT_TRUE(succeeds(train + "--out all --epochs 1 --split 1"));
  EXPECT_TRUE(fails(study + "all/model.safetensors", {"up to event 299", "from event 90"}));
  EXPECT_FALSE(exists("study"));
  EXPECT_TRUE(succeeds(study + "run/model.safetensors"));
}

TEST_F(payments, a_foreign_link_head_gives_an_odd_event_the_high_logit) {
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

TEST_F(payments, no_command_replaces_what_it_did_not_write) {
  const std::string events = text_of("events.csv");
  write("data/log.csv", events);
  EXPECT_TRUE(fails("tgn train --events data/log.csv --out data --overwrite", {"log.csv", "an input"}));
  write("labels.npy", npy_bytes("<f4", "1,", "1234"));
  const std::string reading = " --events events.csv --weights run/model.safetensors --out ";
  EXPECT_TRUE(fails("tgn score" + reading + "labels.npy", {"--overwrite"}));
  EXPECT_TRUE(fails("tgn score" + reading + "logits.csv", {"npy"}));
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  const std::string utility = "tgn utility --from 100 --to 150 --window 3" + reading;
  for (const char* name : {"data/log.csv", "run/checkpoint.safetensors", "pipe"})
    EXPECT_TRUE(fails(utility + name, {name, "will not be replaced"}));
  for (int round = 0; round < 2; ++round) EXPECT_TRUE(succeeds(utility + "utility.csv"));
  EXPECT_EQ(text_of("data/log.csv"), events);
}

TEST_F(payments, training_takes_one_run_at_a_time_and_resumes_to_the_same_bits) {
  const std::string command = train + "--link-epochs 2 --split 0.6,0.9 --epochs ";
  ASSERT_TRUE(succeeds(command + "1 --out pieces"));
  for (const int signal : {SIGINT, SIGKILL}) {
    const std::size_t before = log_of("pieces").size();
    const pid_t child = start(command + "100000 --out pieces --resume", "busy");
    wait_until([&] { return log_of("pieces").size() > before; });
    EXPECT_TRUE(fails(command + "1 --out pieces --overwrite", {"another run"}));
    kill(child, signal);
    EXPECT_EQ(wait_for(child, "busy").status, signal == SIGKILL ? -SIGKILL : 128 + signal);
  }
  const std::size_t epochs = log_of("pieces").size();
  EXPECT_TRUE(fails(message(command, epochs, " --out pieces --resume --seed 1"), {"seed"}));
  EXPECT_TRUE(fails(message(command, epochs, " --out pieces --resume --normal-label 1"), {"differ"}));
  ASSERT_TRUE(succeeds(message("tgn train --events events.csv --out pieces --resume --epochs ", epochs)));
  ASSERT_TRUE(succeeds(message(command, epochs, " --out whole")));
  EXPECT_TRUE(same_weights("whole", "pieces"));
  EXPECT_EQ(log_of("whole"), log_of("pieces"));
}

TEST_F(payments, the_live_state_survives_a_signal_a_bad_line_and_a_second_process) {
  ASSERT_TRUE(succeeds(train + "--out run --overwrite --epochs 1 --heads 4 --neighbours 2"));
  ASSERT_TRUE(succeeds(score + "events.csv"));
  const std::string events = text_of("events.csv");
  std::array<std::string, 2> halves;
  const auto lines = io::split(events, '\n');
  for (std::size_t i = 1; i < lines.size(); ++i)
    halves[i <= 100 ? 0 : 1] += message(lines[i].substr(0, lines[i].rfind(',')), '\n');

  const std::string live = "tgn_live run/model.safetensors state";
  ASSERT_EQ(mkfifo((folder / "busyin").c_str(), 0600), 0);
  std::fstream feed(folder / "busyin", std::ios::in | std::ios::out);
  const pid_t child = start(live, "busy");
  feed << halves[0] << "u1,v1,1700" << std::flush;
  wait_until([&] { return std::ranges::count(text_of("busyout"), '\n') == 100; });
  EXPECT_TRUE(fails(live, {"another process"}));
  kill(child, SIGTERM);
  const finished first = wait_for(child, "busy");
  EXPECT_EQ(first.status, 128 + SIGTERM);

  write("stdin", "u1 v1 1700006000000 1 1\nu1 1700006000 1 1\n" + halves[1]);
  const finished second = run(live);
  EXPECT_EQ(second.status, 1);
  EXPECT_TRUE(mentions(second.err, {"line 1", "another unit", "line 2", "4 fields"}));
  EXPECT_LE(largest_gap(numbers_in(first.out + second.out), array_of("logits.npy")), 1e-4);
  std::string cents;
  for (int i = 0; i < 40; ++i) cents += message("u1 v1 ", 1'700'100'000 + i, " 5000 0.5\n");
  write("stdin", cents);
  EXPECT_TRUE(mentions(run(live).err, {"\"amount\" is usually about"}));
  EXPECT_TRUE(fails("tgn_live run/model.safetensors run/checkpoint.safetensors", {"not a saved state"}));
}

}  // namespace
}  // namespace test

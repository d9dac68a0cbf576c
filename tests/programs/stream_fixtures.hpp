#pragma once

#include <anomlet/io/safetensors.hpp>
#include <numeric>

#include "support/programs.hpp"

// The streams and weights that the tests of the TGN programs start from.
namespace test {

/// The oracle's stream as a csv file, and its weights by themselves and as the authors' script would save them.
struct with_oracle_stream : with_programs {
  io::safetensors_file oracle{path(ANOMLET_FIXTURE_DIR) / "tgn.safetensors"};
  std::vector<std::string> lines;

  with_oracle_stream() {
    std::vector<named_array<float>> weights{{"memory.last_update", {1}, [] { return std::vector{0.F}; }, {}}};
    for (const auto& [name, stored] : oracle.tensors) {
      if (name.starts_with("weights/"))
        weights.push_back({name.substr(8), stored.extents, [this, key = name] { return oracle.read<float>(key); }, {}});
    }
    io::write_safetensors(folder / "authors.safetensors", weights);
    weights.erase(weights.begin());
    io::write_safetensors(folder / "w.safetensors", weights);
    const std::vector<double> events = oracle.read<double>("events");
    const std::vector<double> features = oracle.read<double>("features");
    for (std::size_t i = 0; i < events.size() / 4; ++i) {
      lines.push_back(message(std::setprecision(17), events[4 * i], ',', events[4 * i + 1], ',', events[4 * i + 2], ',',
                              events[4 * i + 3], ',', features[3 * i], ',', features[3 * i + 1], ',',
                              features[3 * i + 2], '\n'));
    }
    save_events();
  }

  void save_events() const {
    write("events.csv", std::accumulate(lines.begin(), lines.end(), std::string("u,i,ts,label,a,b,c\n")));
  }
  [[nodiscard]] std::vector<double> table_of(const char* name) const { return numbers_in(text_of(name)); }

  const std::string given = " --events events.csv --weights w.safetensors";
  const std::string small = " --width 12 --lr 0.003 --batch 50 --json";
};

/// 300 payments a minute apart, mostly to a few shops, and weights for them.
struct with_payments : with_programs {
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
    write_events("events.csv", "payer,shop,at,amount,fee,label", [](const auto&... fields) { return csv(fields...); });
    ASSERT_TRUE(succeeds(train + "--out run --epochs 2"));
    ASSERT_TRUE(succeeds(score + "events.csv"));
    logits = array_of("logits.npy");
  }

  [[nodiscard]] testing::AssertionResult scores_the_same(const std::string& options) const {
    const finished result = run(score + options);
    if (result.status == 0 && array_of("logits.npy") == logits) return testing::AssertionSuccess();
    return testing::AssertionFailure() << options << ": " << result.err;
  }

  const std::string train =
      "tgn train --events events.csv --target shop --time at --width 4 --batch 20 --lr 0.01 --threads 1 ";
  const std::string score = "tgn score --weights run/model.safetensors --out logits.npy --threads 1 --events ";
  std::vector<float> logits;
};

}  // namespace test

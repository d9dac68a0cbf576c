#pragma once

#include <anomlet/core/config.hpp>
#include <cstdint>

namespace anomlet::stream {

enum class task : std::uint8_t {
  anomaly,  // each event against its label
  link,     // each event against one with a random target, which gets the high logit: no labels are needed
};

/// How far a trainer has got, over all of its epochs.
struct training_position {
  index_t steps = 0;
  index_t events = 0;
};

struct training_options {
  task goal = task::anomaly;
  index_t batch = 200;  // events; a batch runs on to the end of its last time group
  bool stale = true;    // memory is read as of the batch's start, as in the authors' code; neighbours are still exact
  double rate = 1e-4;
  double weight_decay = 0;
  double positive_weight = 1;
  double ranking_weight = 0;
  double skip_rate = 0;  // the share of writes that are skipped at random
  std::uint64_t seed = 0;
  training_position start{};  // for resuming
};

}  // namespace anomlet::stream

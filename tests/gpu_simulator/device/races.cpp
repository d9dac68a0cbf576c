#include "gpu_simulator/device/races.hpp"

namespace gpu_simulator {

inline access race_detector::now(unsigned lane, bool is_atomic) const {
  return {operation_, (threads_ ? threads_->turn() : 0) & 0x3FFFFFFU, lane % warp_size, is_atomic ? 1U : 0U};
}

[[gnu::always_inline]] inline bool race_detector::happens_before(access earlier, access later) const {
  if (earlier.operation != operation_) return queue_.happens_before(earlier.operation);
  return threads_ == nullptr || threads_->happens_before(earlier.turn, earlier.lane, later.lane);
}

[[gnu::always_inline]] inline void race_detector::check(access earlier, access later, const char* hazard) {
  const bool are_atomics_of_one_launch = earlier.operation == operation_ && earlier.is_atomic && later.is_atomic;
  if (!are_atomics_of_one_launch && !happens_before(earlier, later)) report_race(earlier, hazard);
}

void race_detector::report_race(access earlier, const char* hazard) {
  if (!is_checking_ || earlier.operation == last_reported_) return;
  last_reported_ = earlier.operation;
  const char* const name = queue_.name(operation_);
  if (earlier.operation != operation_) {
    report(fault_kind::stream_race,
           text("a race between streams (", hazard, "): ", name, " after ", queue_.name(earlier.operation)));
  } else {
    const char* const space = between_threads_ == fault_kind::shared_race ? "shared" : "global";
    report(between_threads_, text("a race between threads in ", space, " memory (", hazard, ") in ", name));
  }
}

void race_detector::read(access_history& history, std::size_t offset, std::size_t bytes, unsigned lane,
                         bool is_atomic) {
  const access mine = now(lane, is_atomic);
  history.for_each(offset, bytes, [&](recent_accesses& recent, unsigned size) {
    check(recent.write, mine, "read after write");
    if (recent.read.operation != operation_ && recent.other_read.operation != operation_) distinct_bytes_ += size;
    (happens_before(recent.read, mine) ? recent.read : recent.other_read) = mine;
  });
}

void race_detector::write(access_history& history, std::size_t offset, std::size_t bytes, unsigned lane,
                          bool is_atomic) {
  const access mine = now(lane, is_atomic);
  history.for_each(offset, bytes, [&](recent_accesses& recent, unsigned size) {
    check(recent.write, mine, "write after write");
    check(recent.read, mine, "write after read");
    check(recent.other_read, mine, "write after read");
    if (recent.write.operation != operation_) distinct_bytes_ += size;
    recent.write = mine;
  });
}

}  // namespace gpu_simulator

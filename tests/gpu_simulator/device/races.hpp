#pragma once

#include "gpu_simulator/device/queue.hpp"
#include "gpu_simulator/device/thread_order.hpp"
#include "gpu_simulator/device/zeroed_array.hpp"

namespace gpu_simulator {

/// Who touched some memory, and when. Zeros mean nobody.
struct access {
  operation_id operation;
  std::uint32_t turn : 26;
  std::uint32_t lane : 5;
  std::uint32_t is_atomic : 1;  ///< Or volatile. Two such accesses in one launch do not race.
};

/// The last write of a word or a byte, and up to two reads that nothing puts in order.
struct recent_accesses {
  access write, read, other_read;
};

/// The recent accesses to some memory. They are kept by the word, until a part of a word is touched alone.
class access_history {
 public:
  explicit access_history(std::size_t bytes) : words_((bytes + 3) / 4) {}

  /// Calls `visit(recent_accesses&, its size in bytes)` over a range.
  void for_each(std::size_t offset, std::size_t bytes, const auto& visit) {
    for (const std::size_t end = offset + bytes; offset < end;) {
      recent_accesses& word = words_[offset / 4];
      const bool is_whole = word.write.operation != split && offset % 4 == 0 && offset + 4 <= end;
      const unsigned size = is_whole ? 4 : 1;
      visit(is_whole ? word : bytes_of(word)[offset % 4], size);
      offset += size;
    }
  }

 private:
  /// In place of a word's writer, this says that the word's reader is an index into `split_words_`.
  static constexpr operation_id split = ~operation_id{0};

  std::array<recent_accesses, 4>& bytes_of(recent_accesses& word) {
    if (word.write.operation != split) {
      split_words_.push_back({word, word, word, word});
      word.write.operation = split;
      word.read.operation = static_cast<operation_id>(split_words_.size() - 1);
    }
    return split_words_[word.read.operation];
  }

  zeroed_array<recent_accesses> words_;
  std::vector<std::array<recent_accesses, 4>> split_words_;
};

/// Checks the accesses of the running operation against those before, and counts the distinct bytes among them.
class race_detector {
 public:
  /// `between_threads` is what a race within the operation is reported as. A copy or a product has no `threads`.
  explicit race_detector(const thread_order* threads = nullptr, fault_kind between_threads = fault_kind::thread_race)
      : threads_(threads), between_threads_(between_threads) {}

  void read(access_history& history, std::size_t offset, std::size_t bytes, unsigned lane = 0, bool is_atomic = false);
  void write(access_history& history, std::size_t offset, std::size_t bytes, unsigned lane = 0, bool is_atomic = false);

  [[nodiscard]] double distinct_bytes() const { return static_cast<double>(distinct_bytes_); }

 private:
  [[nodiscard]] access now(unsigned lane, bool is_atomic) const;
  [[nodiscard]] bool happens_before(access earlier, access later) const;
  void check(access earlier, access later, const char* hazard);
  void report_race(access earlier, const char* hazard);

  const work_queue& queue_ = the<work_queue>();
  const operation_id operation_ = queue_.running();
  const bool is_checking_ = the<state>().mode == execution::checked;
  const thread_order* threads_;
  fault_kind between_threads_;
  operation_id last_reported_ = 0;
  std::size_t distinct_bytes_ = 0;
};

}  // namespace gpu_simulator

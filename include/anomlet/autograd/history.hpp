#pragma once

#include <anomlet/autograd/parameter.hpp>
#include <anomlet/core/backend.hpp>
#include <anomlet/core/buffer.hpp>
#include <vector>

namespace anomlet {

/// Says which sequence an input belongs to in step-by-step scoring, and how far that sequence has got.
struct sequence_clock {
  /// The `length` of a sequence whose end is not known yet.
  static constexpr index_t open = index_t{1} << 62U;
  index_t sequence = 0;   ///< Its number: at least 0, and below the count that the `history_state` was made for.
  index_t time = 0;       ///< The time of the incoming input, from 0. At a negative time nothing is stored.
  index_t length = open;  ///< The number of inputs in the sequence, once it has ended.
};

/// Thrown in step-by-step scoring by an operation that needs the whole sequence, such as attention with no window.
class needs_whole_sequence : public error {
 public:
  using error::error;
};

/// What a model's temporal operations remember between the steps of step-by-step scoring.
///
/// In step-by-step scoring, a model that was written for whole sequences `[sequences, ..., time, width]` is called once
/// for each time, with a time axis of extent 1. Each temporal operation keeps the few earlier rows that it needs in a
/// ring buffer here (see `ops::history_window`), so a step costs the same however long the sequence is. The outputs
/// equal those for the whole sequence, up to rounding, but come `lag` steps late if the model looks ahead.
///
/// \code
/// history_state<B> state(1);
/// inference<B> ctx;
/// ctx.set_history(&state);
/// for (index_t time = 0; time < length + state.lag; ++time) {
///   const sequence_clock clock{.sequence = 0, .time = time, .length = length};
///   state.start_step({&clock, 1});
///   const auto y = net(ctx, input_at(time));  // [1, 1, width]; past the end, any finite values will do
///   if (time >= state.lag) emit(time - state.lag, y);
/// }
/// \endcode
///
/// Rings are matched to operations by the order of the calls, so the model must run the same operations at every step.
/// They are allocated during the first step. To start a sequence again, count its time from 0; nothing needs clearing.
/// Only one thread may use a state at a time.
template <backend B>
class history_state {
 public:
  /// How many steps the values now being computed are behind the incoming input. Each operation that looks ahead adds
  /// to it, so after a step it is the delay of the whole model.
  index_t lag = 0;

  /// Makes an empty state.
  /// \param sequences The number of independent sequences that it has room for.
  explicit history_state(index_t sequences) : sequences_(sequences), clocks_(static_cast<std::size_t>(sequences)) {}

  /// Begins a step. Call it before each call of the model.
  /// \param clocks One for each entry of the first axis of the model's input, in that order. Any of the sequences may
  ///   take part, each at most once, and each at its own time. They are copied.
  /// \throws error if there are more clocks than sequences.
  void start_step(std::span<const sequence_clock> clocks) {
    begin(std::ssize(clocks));
    B::upload(clocks_.data(), clocks.data(), clocks.size_bytes());
  }
  /// As `start_step(clocks)`, but queued on the device that runs the model, so that the host does not wait for a GPU.
  void start_step(B& device, std::span<const sequence_clock> clocks) {
    begin(std::ssize(clocks));
    queue_upload(device, clocks_.data(), clocks);
  }

  /// This step's clocks, in the back end's memory.
  [[nodiscard]] const sequence_clock* clocks() const { return clocks_.data(); }
  /// The number of sequences that take part in this step.
  [[nodiscard]] index_t active() const { return active_; }
  /// The number of rows kept for each sequence, summed over all operations. No output depends on more steps than that.
  [[nodiscard]] index_t history() const { return history_; }

  /// The ring buffer of the next operation in this step. `ops::history_window` calls it, and manages the contents.
  /// \param rows_each The number of rows for each sequence.
  /// \param width The number of values in a row.
  /// \returns `[sequences * rows_each, width]`, unset on the first step and as the operation left it on later ones.
  /// \throws error if the size differs from that of the first step, or there would be 2^31 rows or more.
  view<typename B::scalar> next_ring(index_t rows_each, index_t width) {
    const index_t stride = round_up(width, 16);
    const auto size = static_cast<std::size_t>(sequences_ * rows_each * stride);
    require(sequences_ * rows_each < index_t{1} << 31U, "history_state: too many sequences for so long a history");
    if (next_ == rings_.size()) {
      rings_.emplace_back(size);
      history_ += rows_each;
    }
    require(rings_[next_].size() == size, "history_state: the model must do the same operations at every step");
    return {rings_[next_++].data(), sequences_ * rows_each, width, stride};
  }

  /// Makes room for this many sequences, if it has less. Those that it has keep their history. No step may be under
  /// way.
  void reserve(index_t sequences) {
    if (sequences <= sequences_) return;
    require(sequences * history_ < index_t{1} << 31U, "history_state: too many sequences for so long a history");
    buffer<B, sequence_clock> clocks(static_cast<std::size_t>(sequences));
    std::vector<buffer<B, typename B::scalar>> rings;
    for (const auto& ring : rings_) {
      // A ring holds one sequence after another, so the new ones go at its end.
      const auto kept = ring.read();
      rings.emplace_back(kept.size() / static_cast<std::size_t>(sequences_) * static_cast<std::size_t>(sequences));
      B::upload(rings.back().data(), kept.data(), std::span(kept).size_bytes());
    }
    clocks_ = std::move(clocks);
    rings_ = std::move(rings);
    sequences_ = sequences;
    storage_ = detail::unique_stamp();
  }

  /// \name For `repeated_scoring`
  /// A replay stores to the rings, but runs none of the host code that counts them.
  /// \{

  /// How far through the model a step is.
  struct progress {
    index_t lag = 0;        ///< See `history_state::lag`.
    std::size_t rings = 0;  ///< The rings that have been handed out.
  };
  /// How far the current step has got.
  [[nodiscard]] progress reached() const { return {lag, next_}; }
  /// Moves the current step back or on, to what `reached` once returned.
  void seek(progress to) {
    lag = to.lag;
    next_ = to.rings;
  }
  /// A hash of all that the next operations would take from this state on the host: addresses, sizes and progress.
  [[nodiscard]] std::uint64_t fingerprint() const {
    std::uint64_t hash = random::fold_in(storage_, next_);
    for (const index_t part : {active_, lag}) hash = random::fold_in(hash, static_cast<std::uint64_t>(part));
    return hash;
  }

  /// \}

 private:
  void begin(index_t active) {
    require(active <= sequences_, "history_state: ", active, " clocks given for ", sequences_, " sequences");
    active_ = active;
    seek({});
  }

  index_t sequences_;
  index_t active_ = 0;
  index_t history_ = 0;
  buffer<B, sequence_clock> clocks_;
  std::vector<buffer<B, typename B::scalar>> rings_;
  std::size_t next_ = 0;
  std::uint64_t storage_ = detail::unique_stamp();  ///< New whenever the clocks and rings move.
};

}  // namespace anomlet

#pragma once

#include <anomlet/live/alarm.hpp>
#include <anomlet/live/detail/input_monitor.hpp>
#include <anomlet/live/scorer.hpp>
#include <memory>

namespace anomlet::live {

/// One camera's next snippet.
struct snippet {
  index_t camera;                   ///< The camera's number.
  std::span<const float> features;  ///< [crops, features]. They are copied during `session::push`.
};

/// The score of one snippet, and what it did to its camera's alarm.
struct reading {
  index_t camera = 0;   ///< The camera's number.
  index_t snippet = 0;  ///< The snippet's, counted from the camera's last reset, without those that were refused.
  float score = 0;      ///< NaN only if features overflow the model, and only until they have left its history.
  bool alarm = false;   ///< Whether the alarm is raised after this snippet.
  alarm_change change = alarm_change::none;  ///< Whether this snippet started or ended it.
  index_t since = 0;                         ///< On a change, the alarm's first snippet.
  /// If this is not `none`, the features are unlike those of training. The score then says nothing, and nor does the
  /// lack of an alarm.
  input_fault input = input_fault::none;
};

/// A snippet that was not taken.
struct refusal {
  index_t camera;      ///< The number that it came with.
  const char* reason;  ///< In words.
};

/// What one `session::push` gave. Both spans last until the session's next call.
struct outcome {
  std::span<const reading> readings;  ///< For the snippets from `session::delay` earlier.
  std::span<const refusal> refusals;  ///< For those of this call that were not taken.
};

/// Scores the snippets of some cameras as they come. Each camera has its own history, alarm and alarm rule.
///
/// One thread uses a session at a time. With a look-ahead, only opening it and `add_camera` allocate memory,
/// apart from a GPU's graphs: there, a step is replayed as one once its number of snippets has come twice. Each session
/// has a stream of its own, so those on different threads do not wait for each other.
///
/// \code
/// live::session cameras = train::open_session(model, {.cameras = 0});
/// const index_t gate = cameras.add_camera({.threshold = 0.8, .shortest = 3});
/// for (const live::reading& each : cameras.push(features, gate)) {
///   if (each.change == live::alarm_change::start) std::cout << "alarm at snippet " << each.since << '\n';
/// }
/// cameras.remove_camera(gate);
/// \endcode
class session {
 public:
  /// The most cameras that one session holds.
  static constexpr index_t most_cameras = 1 << 16;
  /// A snippet with a larger absolute value is refused, since it could overflow the model.
  static constexpr float largest_feature = 1e9F;

  /// `train::open_session` calls this for a model that was loaded from weights.
  ///
  /// \param model What scores the snippets.
  /// \param cameras It starts with the cameras 0 to `cameras - 1`.
  /// \param snippet_size The values in a snippet: crops times features.
  /// \param rule The alarm rule of each camera that is given no other.
  /// \param profile What features are compared with; by default they are not.
  /// \param owner Whatever `model` refers to, which the session keeps alive.
  session(std::unique_ptr<scorer> model, index_t cameras, index_t snippet_size, alarm_rule rule = {},
          input_profile profile = {}, std::shared_ptr<const void> owner = {})
      : owner_(std::move(owner)),
        model_(std::move(model)),
        rule_(rule),
        profile_(std::move(profile)),
        snippet_size_(snippet_size) {
    reserve(std::max<index_t>(1, cameras));
    std::fill_n(cameras_.begin(), cameras, camera_state{true, rule_});
  }

  /// A snippet's reading comes this many snippets after it: the model's look-ahead.
  [[nodiscard]] index_t delay() const { return model_->delay(); }
  /// Whether the scores are those of the whole video, rather than of a sliding window.
  [[nodiscard]] bool exact() const { return model_->exact(); }
  /// The values that a snippet must have.
  [[nodiscard]] index_t snippet_size() const { return snippet_size_; }
  /// The alarm rule of each camera that is given no other.
  [[nodiscard]] const alarm_rule& rule() const { return rule_; }
  /// One camera's alarm rule.
  [[nodiscard]] const alarm_rule& rule(index_t camera) const { return cameras_[checked(camera)].rule; }
  /// Whether there is a camera of this number.
  [[nodiscard]] bool has_camera(index_t camera) const {
    return camera >= 0 && camera < std::ssize(cameras_) && cameras_[static_cast<std::size_t>(camera)].present;
  }

  /// Adds a camera with the session's alarm rule.
  index_t add_camera() { return add_camera(rule_); }

  /// Adds a camera with an alarm rule of its own, and returns its number: the lowest that is not in use. The other
  /// cameras go on as they were.
  index_t add_camera(const alarm_rule& rule) {
    rule.check();
    const index_t camera = std::ranges::find(cameras_, false, &camera_state::present) - cameras_.begin();
    require(camera < most_cameras, "a session holds at most ", most_cameras, " cameras");
    const camera_state added{true, rule};  // `rule` may be another camera's, which moves when room is made
    if (camera == std::ssize(cameras_)) reserve(std::min(2 * camera, most_cameras));
    cameras_[static_cast<std::size_t>(camera)] = added;
    return camera;
  }

  /// Removes a camera. Its number is refused until `add_camera` gives it out again. Call `flush` first for the
  /// readings that were waiting.
  void remove_camera(index_t camera) { at(camera) = {}; }

  /// Changes a camera's alarm rule, from its next reading on. An alarm that is raised ends by the new rule.
  void set_rule(index_t camera, const alarm_rule& rule) {
    rule.check();
    at(camera).rule = rule;
  }

  /// Scores a snippet from each of any of the cameras, in one batch. A snippet is refused if its camera is unknown or
  /// has already given one, if its size is wrong, or if a value is NaN or too large. That leaves its camera as it was.
  outcome push(std::span<const snippet> snippets) {
    begin_call();
    for (const auto& [camera, features] : snippets) {
      if (const char* const reason = fault(camera, features)) {
        refusals_.push_back({camera, reason});
        continue;
      }
      std::ranges::copy(features, staged_.begin() + std::ssize(clocks_) * snippet_size_);
      camera_state& state = at(camera);
      clocks_.push_back({camera, state.taken});
      state.last_call = calls_;
      state.input = state.monitor(profile_, features.data(), state.alarm.raised());
    }
    if (!clocks_.empty()) step();
    for (const sequence_clock& clock : clocks_) ++at(clock.sequence).taken;
    return {readings_, refusals_};
  }

  /// Scores one camera's snippet, and throws if it is refused. The readings last until the next call.
  std::span<const reading> push(std::span<const float> features, index_t camera = 0) {
    const snippet only{camera, features};
    const outcome result = push({&only, 1});
    if (!result.refusals.empty()) fail("the snippet was refused: ", result.refusals.front().reason);
    return result.readings;
  }

  /// Ends a camera's video: returns the readings that were waiting for later snippets, and then resets the camera. An
  /// alarm that the last reading leaves raised ends with the video.
  std::span<const reading> flush(index_t camera = 0) {
    begin_call();
    const index_t length = at(camera).taken;
    std::fill_n(staged_.begin(), snippet_size_, 0.F);
    for (index_t time = length; time < length + delay() && length > 0; ++time) {
      clocks_.assign(1, {camera, time, length});
      step();
    }
    reset(camera);
    return readings_;
  }

  /// Forgets a camera's history and alarm, and any readings that were waiting. It keeps its alarm rule.
  void reset(index_t camera = 0) { at(camera) = {true, at(camera).rule}; }

 private:
  struct camera_state {
    bool present = false;
    alarm_rule rule{};
    index_t taken = 0;
    index_t last_call = 0;
    live::alarm alarm{};
    detail::input_monitor monitor{};
    input_fault input = input_fault::none;
  };

  [[nodiscard]] std::size_t checked(index_t camera) const {
    require(has_camera(camera), "there is no camera ", camera, " in this session");
    return static_cast<std::size_t>(camera);
  }
  camera_state& at(index_t camera) { return cameras_[checked(camera)]; }

  /// The cameras grow last, so that a failure leaves none without room.
  void reserve(index_t cameras) {
    const auto count = static_cast<std::size_t>(cameras);
    model_->reserve(cameras);
    staged_.resize(count * static_cast<std::size_t>(snippet_size_));
    scores_.resize(count);
    clocks_.reserve(count);
    refusals_.reserve(count);
    readings_.reserve(count + static_cast<std::size_t>(delay()));
    cameras_.resize(count);
  }

  void begin_call() {
    ++calls_;
    clocks_.clear();
    readings_.clear();
    refusals_.clear();
  }

  const char* fault(index_t camera, std::span<const float> features) {
    if (!has_camera(camera)) return "there is no such camera";
    if (at(camera).last_call == calls_) return "its camera has already given one in this call";
    if (std::ssize(features) != snippet_size_)
      return std::ssize(features) < snippet_size_ ? "it is too short" : "it is too long";
    int bad = 0;
    for (const float value : features) bad |= static_cast<int>(!(std::abs(value) <= largest_feature));
    return bad != 0 ? "it has a value that is NaN, or beyond 1e9" : nullptr;
  }

  void step() {
    model_->step(clocks_, staged_.data(), scores_.data());
    for (std::size_t i = 0; i < clocks_.size(); ++i) {
      const index_t number = clocks_[i].time - delay();
      if (number < 0) continue;
      camera_state& state = at(clocks_[i].sequence);
      const index_t since = number - state.alarm.run();
      const alarm_change change = state.alarm(state.rule, scores_[i]);
      readings_.push_back({clocks_[i].sequence, number, scores_[i], state.alarm.raised(), change, since, state.input});
    }
  }

  std::shared_ptr<const void> owner_;
  std::unique_ptr<scorer> model_;
  alarm_rule rule_;
  input_profile profile_;
  index_t snippet_size_;
  index_t calls_ = 0;
  std::vector<camera_state> cameras_;
  std::vector<float> staged_;
  std::vector<float> scores_;
  std::vector<sequence_clock> clocks_;
  std::vector<reading> readings_;
  std::vector<refusal> refusals_;
};

}  // namespace anomlet::live

#pragma once

#include <algorithm>
#include <anomlet/core/error.hpp>
#include <anomlet/core/view.hpp>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

// Noticing features that are nothing like those that a model was trained on. A detector that is given them does not
// fail: it goes quiet. The limits are wide, and take many snippets to cross, so that an anomaly does not.
namespace anomlet::live {

enum class input_fault : std::uint8_t {
  none,
  too_small,  // another scale or number type
  too_large,
  dead,  // all zeros, or the same snippet again and again
};

inline const char* name_of(input_fault fault) {
  constexpr std::array names{"as in training", "too small", "too large", "dead"};
  return names.at(static_cast<std::size_t>(fault));
}

/// How large some features are, in two ways that a wrong number type moves differently.
struct magnitudes {
  float root_mean_square = 0;
  float geometric_mean = 0;  // of those that are not zero, to within 6%

  magnitudes() = default;
  explicit magnitudes(std::span<const float> values) {
    std::array<float, 16> squares{};  // independent sums vectorise
    const std::size_t whole = values.size() - values.size() % squares.size();
    for (std::size_t i = 0; i < whole; i += squares.size()) {
      for (std::size_t j = 0; j < squares.size(); ++j) squares[j] += values[i + j] * values[i + j];
    }
    for (const float value : values.subspan(whole)) squares[0] += value * value;
    // A float's bits are nearly its logarithm.
    std::uint64_t bits = 0;
    std::uint32_t count = 0;
    for (const float value : values) {
      const std::uint32_t own = std::bit_cast<std::uint32_t>(value) & 0x7FFFFFFFU;
      bits += own;
      count += own != 0 ? 1 : 0;
    }
    for (const float sum : squares) root_mean_square += sum / static_cast<float>(values.size());
    root_mean_square = std::sqrt(root_mean_square);
    geometric_mean = count == 0 ? 0 : std::bit_cast<float>(static_cast<std::uint32_t>(bits / count));
  }
};

/// The channels of one modality, such as RGB or audio, with the least and greatest median magnitudes of any training
/// video.
struct modality_profile {
  static constexpr float margin = 4;  // times beyond those, for a fault

  index_t width = 0;
  magnitudes least{}, most{};  // zero if nothing is known

  [[nodiscard]] input_fault judge(const magnitudes& of) const {
    if (most.geometric_mean == 0) return input_fault::none;
    if (of.geometric_mean > margin * most.geometric_mean || of.root_mean_square > margin * most.root_mean_square)
      return input_fault::too_large;
    const bool small =
        margin * of.geometric_mean < least.geometric_mean || margin * of.root_mean_square < least.root_mean_square;
    return small ? input_fault::too_small : input_fault::none;
  }
};

/// What a model's training features were like.
struct input_profile {
  std::vector<modality_profile> modalities{};  // side by side; with none, nothing is checked
  index_t usual_stillness = 0;  // repeated or zero snippets in a row, as nine training videos in ten keep to

  /// So many such snippets in a row are a dead feed.
  [[nodiscard]] index_t dead_after() const { return std::max<index_t>(8, 2 * usual_stillness + 1); }

  /// Of one snippet by itself. Zeros are left to `stillness`, since they may be padding or silence.
  [[nodiscard]] input_fault judge(const float* snippet) const {
    for (const modality_profile& each : modalities) {
      const magnitudes own({std::exchange(snippet, snippet + each.width), static_cast<std::size_t>(each.width)});
      const input_fault fault = own.geometric_mean > 0 ? each.judge(own) : input_fault::none;
      if (fault != input_fault::none) return fault;
    }
    return input_fault::none;
  }
};

/// Counts the snippets in a row that are all zeros, or the same as the one before.
class stillness {
 public:
  index_t operator()(std::span<const float> snippet) {
    std::uint32_t sum = 0;
    std::uint32_t any = 0;
    for (std::uint32_t i = 0; i < snippet.size(); ++i) {
      const auto bits = std::bit_cast<std::uint32_t>(snippet[i]);
      sum += (bits ^ (bits >> 15U)) * (2 * i + 1);
      any |= bits << 1U;
    }
    run_ = std::exchange(latest_, sum) == sum || any == 0 ? run_ + 1 : 0;
    return run_;
  }

 private:
  std::uint32_t latest_ = 0;
  index_t run_ = 0;
};

/// Watches one camera's features.
class input_monitor {
 public:
  /// Takes each snippet's first crop in turn. Large features that raise the alarm are an anomaly, unless the camera has
  /// never given any others.
  input_fault operator()(const input_profile& profile, const float* snippet, bool alarm_is_raised) {
    if (profile.modalities.empty()) return input_fault::none;
    index_t width = 0;
    for (const modality_profile& each : profile.modalities) width += each.width;
    if (still_({snippet, static_cast<std::size_t>(width)}) >= profile.dead_after()) return input_fault::dead;

    const input_fault own = profile.judge(snippet);
    ++seen_;
    faulty_ += own != input_fault::none ? 1 : 0;
    run_ = own != input_fault::none ? run_ + 1 : 0;
    const bool from_the_start = seen_ >= 4 && 4 * faulty_ >= 3 * seen_;
    const index_t patience = own == input_fault::too_large ? 32 : 8;
    return from_the_start || (run_ >= patience && !alarm_is_raised) ? own : input_fault::none;
  }

 private:
  stillness still_;
  index_t seen_ = 0;
  index_t faulty_ = 0;
  index_t run_ = 0;
};

}  // namespace anomlet::live

#pragma once

#include <anomlet/video/detail/scorers.hpp>

namespace anomlet::video::detail {

/// Whether `stepped` ends a random video of this length with the scores that the whole video gets. It sees only as much
/// of the video as it can remember, so a long one takes few steps.
template <backend B, scoring_model<B> Model>
bool ends_like_whole_video(incremental<B, Model>& stepped, const Model& net, inference<B>& ctx, shape<2> extents) {
  const auto [length, width] = extents.extents;
  const index_t delay = stepped.delay();
  std::vector<float> video(static_cast<std::size_t>((length + delay) * width));
  for (std::uint32_t i = 0; i < video.size(); ++i)
    video[i] = random::uniform<float>(0, i) / std::sqrt(static_cast<float>(width));
  const std::vector<float> whole = net.score(ctx, ctx.to_device(video.data(), shape{1, 1, length, width})).read();
  const auto [least, most] = std::ranges::minmax(whole);
  const float tolerance =
      0.02F * (most - least) + (tuning_of(ctx.device()).exact_products ? 1e-4F : 5e-2F) * std::max({1.F, most, -least});

  constexpr index_t compared = 8;
  const index_t first = std::max<index_t>(0, length - compared - stepped.history());
  const index_t first_compared = first == 0 ? 0 : length - compared;
  for (index_t time = first; time < length + delay; ++time) {
    const sequence_clock clock{0, time - first, length - first};
    float score = 0;
    stepped.step({&clock, 1}, video.data() + time * width, &score);
    if (time - delay >= first_compared && std::abs(score - whole[static_cast<std::size_t>(time - delay)]) > tolerance)
      return false;
  }
  return true;
}

/// Whether a model gives the same scores a snippet at a time as it does on whole random videos, one short and one of
/// `longest` snippets. It does not if it looks at the whole video, reads earlier snippets other than through a temporal
/// operation, or joins paths of different look-ahead without `ops::abreast`.
template <backend B, scoring_model<B> Model>
bool runs_incrementally(const Model& net, index_t width, int threads = 0, index_t longest = 512) try {
  incremental<B, Model> stepped(net, width, {}, {make_device<B>(threads)});
  inference<B> ctx(make_device<B>(threads));
  return std::ranges::all_of(std::array<index_t, 2>{6, longest}, [&](index_t length) {
    return ends_like_whole_video(stepped, net, ctx, shape{stepped.delay() + length, width});
  });
} catch (const needs_whole_sequence&) {
  return false;
}

}  // namespace anomlet::video::detail

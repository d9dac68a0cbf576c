#pragma once

#include <anomlet/mil/top_k.hpp>

// Selections as masks, so that several can be joined.
namespace anomlet::mil {

namespace detail {
template <class T>
struct set_marks {
  view<T> marks;
  view<const position_t> places;
  ANOMLET_KERNEL void operator()(const auto& at) const {
    const position_t place = places[at.row / places.cols][at.row % places.cols];
    if (place >= 0) marks[at.row / places.cols][place] = 1;
  }
};

template <class T>
struct list_marks {
  view<position_t> places;
  position_t* counts;
  view<const T> marks;
  ANOMLET_KERNEL void operator()(const auto& at) const {
    position_t count = 0;
    for (position_t place = 0; place < marks.cols; ++place) {
      if (marks[at.row][place] > 0 && count < places.cols) places[at.row][count++] = place;
    }
    counts[at.row] = count;
    while (count < places.cols) places[at.row][count++] = -1;
  }
};
}  // namespace detail

/// [bags, length]: 1 at the chosen places, and 0 elsewhere.
template <backend B>
tensor<B, 2> marks(pass<B> auto& ctx, const selection<B>& chosen, index_t length) {
  auto mask = ctx.evaluate(shape{chosen.places.rows(), length}, 0);
  ctx.device().for_each(chosen.places.size(), 1,
                        detail::set_marks<typename B::scalar>{mask.writable(), chosen.places.values()});
  return mask;
}

/// The places where mask[bags, length] is above zero, in order, and at most `most` for a bag.
template <backend B>
selection<B> marked(pass<B> auto& ctx, const tensor<B, 2>& mask, index_t most) {
  selection<B> chosen{ctx.template empty<position_t>(shape{mask.rows(), most}),
                      ctx.template empty<position_t>(shape{mask.rows()})};
  ctx.device().for_each(
      mask.rows(), 1,
      detail::list_marks<typename B::scalar>{chosen.places.writable(), chosen.counts.writable().data, mask.values()});
  return chosen;
}

}  // namespace anomlet::mil

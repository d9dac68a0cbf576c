#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace anomlet::metrics::detail {

template <class Item>
void insertion_sort(Item* items, std::size_t count) {
  for (std::size_t i = 1; i < count; ++i) {
    const Item moving = items[i];
    std::size_t place = i;
    for (; place > 0 && moving.key() < items[place - 1].key(); --place) items[place] = items[place - 1];
    items[place] = moving;
  }
}

inline constexpr int widest_digit = 11;

/// Stable passes over `Digits` digits of `width` bits, from bit `lowest` of `key - base` up. Returns the array that
/// ends up holding the items.
template <int Digits, class Item, class Key>
Item* sort_digits(Item* from, Item* to, std::size_t count, Key base, int lowest, int width) {
  std::uint32_t starts[Digits][1U << widest_digit];
  const std::size_t values = std::size_t{1} << width;
  const auto digit = [=](const Item& item, int place) {
    return ((item.key() - base) >> (lowest + place * width)) & (values - 1);
  };
  for (auto& counts : starts) {
    for (std::size_t value = 0; value < values; ++value) counts[value] = 0;
  }
  for (std::size_t i = 0; i < count; ++i) {
#pragma GCC unroll 3
    for (int place = 0; place < Digits; ++place) ++starts[place][digit(from[i], place)];
  }
  std::uint32_t sums[Digits] = {};
  for (std::size_t value = 0; value < values; ++value) {
#pragma GCC unroll 3
    for (int place = 0; place < Digits; ++place)
      starts[place][value] = std::exchange(sums[place], sums[place] + starts[place][value]);
  }
  for (int place = 0; place < Digits; ++place, std::swap(from, to)) {
    for (std::size_t i = 0; i < count; ++i) to[starts[place][digit(from[i], place)]++] = from[i];
  }
  return from;
}

template <class Item>
auto key_range(const Item* items, std::size_t count) {
  auto least = items[0].key();
  auto most = least;
  for (std::size_t i = 1; i < count; ++i) {
    least = items[i].key() < least ? items[i].key() : least;
    most = items[i].key() > most ? items[i].key() : most;
  }
  return std::pair{least, most};
}

/// Sorts fewer than 2^32 items, whose keys are within [least, most], and returns which of the two arrays holds them.
/// It takes only as many of the top bits as it needs to tell most keys apart, then sorts the runs that are left.
template <class Item, class Key>
Item* radix_sort(Item* items, Item* spare, std::size_t count, Key least, Key most) {
  constexpr std::size_t few = 24;
  const auto bits = static_cast<int>(std::bit_width(static_cast<Key>(most - least)));
  if (bits == 0) return items;
  if (count <= few) return insertion_sort(items, count), items;
  const auto count_bits = static_cast<int>(std::bit_width(count));
  const int longest = count_bits - 1 < widest_digit ? count_bits - 1 : widest_digit;
  int digits = bits <= longest ? 1 : 2;
  if (bits > 2 * longest && 2 * longest < count_bits + 6) digits = 3;
  const int width = bits < digits * longest ? (bits + digits - 1) / digits : longest;
  const int lowest = bits > digits * width ? bits - digits * width : 0;
  Item* const sorted = digits == 1   ? sort_digits<1>(items, spare, count, least, lowest, width)
                       : digits == 2 ? sort_digits<2>(items, spare, count, least, lowest, width)
                                     : sort_digits<3>(items, spare, count, least, lowest, width);
  for (std::size_t first = 0, last = 1; lowest > 0 && first + 1 < count; first = last++) {
    while (last < count && (sorted[last].key() - least) >> lowest == (sorted[first].key() - least) >> lowest) ++last;
    if (last - first == 1) continue;
    const auto [low, high] = key_range(sorted + first, last - first);
    const Item* const run = radix_sort(sorted + first, sorted == items ? spare : items, last - first, low, high);
    for (std::size_t i = first; i < last; ++i) sorted[i] = run[i - first];
  }
  return sorted;
}

}  // namespace anomlet::metrics::detail

#pragma once

#include <anomlet/metrics/radix_sort.hpp>
#include <vector>

namespace anomlet::metrics::detail {

template <class Key>
struct tally {
  Key own;
  std::uint32_t counts[2];  // by label
  [[nodiscard]] Key key() const { return own; }
  [[nodiscard]] bool used() const { return (counts[0] | counts[1]) != 0; }
};

/// The counts of each distinct key in rising order, from one pass through a hash table, or nothing if there are too
/// many keys for that to pay. It gives up early, so scores with few ties lose next to no time here.
template <class Key>
std::vector<tally<Key>> tally_ties(std::size_t size, const auto& key_at, const auto& label_at) {
  const std::size_t most_keys = size / 4 < 4096 ? size / 4 : 4096;
  const auto bits = static_cast<int>(std::bit_width(4 * most_keys));
  if (most_keys < 16) return {};
  std::vector<tally<Key>> table(std::size_t{1} << bits);
  tally<Key>* const slots = table.data();
  std::vector<tally<Key>> found;
  std::vector<std::size_t> places;
  places.reserve(most_keys);
  std::size_t probes = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const Key key = key_at(i);
    std::size_t place = (key * 0x9E3779B97F4A7C15ULL) >> (64 - bits);
    while (slots[place].own != key || !slots[place].used()) [[unlikely]] {
      if (!slots[place].used()) {
        const bool no_ties_yet = places.size() == i && i * i > 8 * most_keys;
        if (places.size() == most_keys || no_ties_yet) return {};
        places.push_back(place);
        slots[place].own = key;
        break;
      }
      if (++probes > size) return {};
      place = (place + 1) & ((std::size_t{1} << bits) - 1);
    }
    ++slots[place].counts[label_at(i) ? 1 : 0];
  }
  found.reserve(places.size());
  for (const std::size_t place : places) found.push_back(slots[place]);
  const auto [least, most] = key_range(found.data(), found.size());
  const tally<Key>* const sorted = radix_sort(found.data(), slots, found.size(), least, most);
  return {sorted, sorted + found.size()};
}

}  // namespace anomlet::metrics::detail

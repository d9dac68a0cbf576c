#pragma once

namespace test {

/// A video model that always runs as plain launches, to compare its replays with.
template <class Model>
struct never_replayed : Model {
  using Model::Model;
  static constexpr bool replayable = false;
};

}  // namespace test

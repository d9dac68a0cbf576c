#pragma once

#include <anomlet/backend/portable/cursor.hpp>
#include <anomlet/core/view.hpp>
#include <array>

namespace anomlet::optim::detail {

/// Where many tensors lie, in a form that fits among a kernel's parameters, so that nothing has to be uploaded.
///
/// Each entry is `Count` matrices of one shape, such as a parameter and its gradient. Their rows are cut into cursors
/// of 16 bytes, which are numbered through the whole table, so that a launch needs exactly one thread for each.
template <class T, std::size_t Count>
class tensor_table {
 public:
  using cursor = portable::cursor<T, 16 / sizeof(T)>;

  /// A cursor, and the start of its row in each of its entry's matrices.
  struct place {
    cursor at;
    std::array<T*, Count> lines;
  };

  [[nodiscard]] constexpr index_t cursors() const { return cursors_; }

  /// Whether there is room, and no matrix is here already: two entries for tied weights would race.
  [[nodiscard]] bool can_take(const std::array<view<T>, Count>& views) const {
    for (int held = 0; held < size_; ++held) {
      for (std::size_t i = 0; i < Count; ++i) {
        if (entries_[held].data[i] == views[i].data) return false;
      }
    }
    return size_ < capacity;
  }

  /// Appends an entry that the table `can_take`.
  void add(const std::array<view<T>, Count>& views) {
    index_t rows = views[0].rows;
    index_t cols = views[0].cols;
    entry& added = entries_[size_++];
    bool contiguous = true;
    for (std::size_t i = 0; i < Count; ++i) {
      added.data[i] = views[i].data;
      added.stride[i] = static_cast<std::uint32_t>(views[i].stride);  // a parameter has at most 2^32 values
      contiguous = contiguous && views[i].stride == cols;
    }
    if (contiguous) cols *= std::exchange(rows, 1);  // as one row, its cursors are aligned and only the last is short
    added.cols = cols;
    added.first_cursor = cursors_;
    cursors_ += rows * ceil_div(cols, cursor::width);
  }

  /// Finds the cursor with a number below `cursors()`.
  [[nodiscard]] ANOMLET_KERNEL place locate(index_t number) const {
    int low = 0;
    for (int high = size_; high - low > 1;) {
      const int middle = (low + high) / 2;
      (entries_[middle].first_cursor <= number ? low : high) = middle;
    }
    const entry& found = entries_[low];
    const index_t within = number - found.first_cursor;
    const index_t per_row = ceil_div(found.cols, cursor::width);
    const index_t row = within < per_row ? 0 : within / per_row;  // dividing is slow on a GPU
    place result{cursor::at(row, (within - row * per_row) * cursor::width, found.cols), {}};
    ANOMLET_UNROLL
    for (std::size_t i = 0; i < Count; ++i) result.lines[i] = found.data[i] + row * found.stride[i];
    return result;
  }

 private:
  struct entry {
    T* data[Count];
    std::uint32_t stride[Count];
    index_t cols;
    index_t first_cursor;
  };
  // A kernel's parameters may take 4,096 bytes. This leaves 256 for the others.
  static constexpr int capacity = 3840 / sizeof(entry);

  entry entries_[capacity]{};
  int size_ = 0;
  index_t cursors_ = 0;
};

}  // namespace anomlet::optim::detail

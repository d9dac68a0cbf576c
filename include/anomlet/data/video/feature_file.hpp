#pragma once

#include <anomlet/data/number_table.hpp>
#include <anomlet/io/npy.hpp>
#include <array>

namespace anomlet::data {

/// The order of the first two axes of a feature file with three.
enum class layout : std::uint8_t {
  time_crop,  ///< `[time, crops, width]`
  crop_time,  ///< `[crops, time, width]`
};

/// One file of a video's features: an npy array with two or three axes, or a text table with a snippet in each row.
///
/// It holds only the path and the sizes. Each call of `read` opens the file anew, so several threads may read at once.
class feature_file {
 public:
  /// Reads the sizes of a file.
  ///
  /// \param file A text table if its extension is `.txt`, `.csv` or `.tsv`, and otherwise an npy file.
  /// \param options Options for reading a text table.
  /// \throws error if the file cannot be read, is empty, or has neither two nor three axes.
  explicit feature_file(io::path file, const table_options& options = {}) : file_(std::move(file)) {
    const std::string extension = io::lower(file_.extension().string());
    require(!io::is_listed(extension, " .mp4 .avi .mkv .mov .webm .mpg .mpeg .wmv .flv .m4v "), source(),
            ": this is a video, but the models take features that were extracted from one");
    if (io::is_listed(extension, " .txt .csv .tsv ")) {
      const number_table table = read_number_table(file_, options, number_table::sizes_only);
      header_.extents = {table.rows, table.cols};
      text_ = {options, table.names};
      text_->options.on_note = {};  // it is read again
    } else {
      std::ifstream in = io::open(file_);
      header_ = io::read_npy_header(in, source());
    }
    require(!std::ranges::contains(extents(), 0), source(), ": the video is empty: its shape is ",
            io::describe(extents()));
    require(extents().size() == 2 || extents().size() == 3, source(), ": its shape is ", io::describe(extents()),
            ", but features are [time, width], [time, crops, width] or [crops, time, width]");
  }

  layout order = layout::time_crop;  ///< The order of the axes, if there are three. `open_videos` sets it.

  /// Returns the path.
  [[nodiscard]] const io::path& file() const { return file_; }
  /// Returns the path as a string, for messages.
  [[nodiscard]] std::string source() const { return file_.string(); }
  /// Returns the shape of the array, in the file's order of axes.
  [[nodiscard]] const std::vector<index_t>& extents() const { return header_.extents; }
  /// Returns whether the array has three axes.
  [[nodiscard]] bool has_crop_axis() const { return extents().size() == 3; }
  /// Returns the number of crops, which is 1 if there is no crop axis.
  [[nodiscard]] index_t crops() const { return has_crop_axis() ? extents()[order == layout::time_crop ? 1 : 0] : 1; }
  /// Returns the number of snippets.
  [[nodiscard]] index_t length() const { return extents()[has_crop_axis() && order == layout::crop_time ? 1 : 0]; }
  /// Returns the number of features in a snippet.
  [[nodiscard]] index_t width() const { return extents().back(); }
  /// Returns the features' names in the order that `read` gives them, or none unless the file is a table with a header.
  [[nodiscard]] std::vector<std::string> names() const { return text_ ? text_->names : std::vector<std::string>{}; }

  /// Chooses the columns that `read` gives, and their order. It does nothing if the features have no names.
  ///
  /// \param wanted The names of the columns; if it is empty, nothing changes.
  /// \param wanted_by What has these features, such as "the model", for the error message.
  /// \throws error if the table lacks one of the columns.
  void select(const std::vector<std::string>& wanted, std::string_view wanted_by) {
    if (names().empty() || wanted.empty()) return;
    for (const std::string& name : wanted) {
      require(std::ranges::contains(text_->names, plain_name(name), plain_name), source(), ": it has no feature named ",
              io::excerpt(name), ", as ", wanted_by, " has");
    }
    text_->names = wanted;
    header_.extents[1] = std::ssize(wanted);
  }

  /// Reads some crops as float32, whatever the file's number type and order of axes.
  ///
  /// \param first The first crop to read.
  /// \param count The number of crops; `first + count` must be at most `crops()`.
  /// \param out Receives `[count, length, width]` in row-major order.
  /// \throws error if the file cannot be read, or a value is NaN or infinite.
  void read(index_t first, index_t count, float* out) const {
    const std::span<float> values(out, static_cast<std::size_t>(count * length() * width()));
    prefer_huge_pages(out, values.size_bytes());
    if (text_) {
      const number_table table = read_number_table(file_, text_->options, number_table::whole, text_->names);
      require(table.values.size() == values.size(), source(), ": the file changed while it was in use");
      std::ranges::transform(table.values, out, [](double value) { return static_cast<float>(value); });
    } else if (read_npy(first, count, out)) {
      return;
    }
    if (const index_t bad = io::first_not_finite<float>(values); bad >= 0) {
      fail(source(), ": snippet ", bad / width() % length(), ", crop ", first + bad / width() / length(), ", feature ",
           bad % width(), " is ", std::isnan(out[bad]) ? "NaN" : "infinite or too large for float32");
    }
  }

 private:
  /// An axis of the file: the part of it that is wanted, and how far apart its entries go in the output.
  struct axis {
    index_t extent;
    index_t first;
    index_t count;
    index_t step;
  };

  struct text_form {
    table_options options;
    std::vector<std::string> names;
  };

  /// Reads numbers and returns whether all are finite, which is cheapest to check while they are in the cache.
  bool read_finite(std::istream& in, std::span<float> into, std::string_view name) const {
    io::read_numbers(in, header_.type, into, name);
    return io::first_not_finite<float>(into) < 0;
  }

  /// Reads crops of an npy file into `out`, and returns whether every value that it read was finite.
  bool read_npy(index_t first, index_t count, float* out) const {
    const axis crop{crops(), first, count, length() * width()};
    const axis time{length(), 0, length(), width()};
    std::array<axis, 3> axes{crop, time, axis{width(), 0, width(), 1}};
    if (order == layout::time_crop) std::swap(axes[0], axes[1]);
    if (header_.fortran_order) std::swap(axes[0], axes[2]);
    // Fewer, longer reads when whole rows follow each other in both the file and the output.
    if (axes[0].count == axes[0].extent && axes[1].extent == 1) std::swap(axes[0], axes[1]);
    if (axes[1].count == axes[1].extent && axes[2].step == 1 && axes[1].step == axes[2].extent &&
        axes[2].count == axes[2].extent) {
      axes[2].count = axes[2].extent *= std::exchange(axes[1], {1, 0, 1, 0}).extent;
    }
    const auto& [outer, middle, inner] = axes;

    const std::string name = source();
    // Short runs that follow each other in the file are worth one long read.
    std::vector<char> buffer(middle.count == middle.extent ? 1U << 17U : 0);
    std::ifstream in = io::open(file_, buffer);
    bool finite = true;
    const bool direct = inner.step == 1 && inner.count == inner.extent;
    std::vector<float> run(direct ? 0 : static_cast<std::size_t>(inner.extent));
    index_t next = -1;
    for (index_t i = 0; i < outer.count; ++i) {
      for (index_t j = 0; j < middle.count; ++j) {
        const index_t start = ((outer.first + i) * middle.extent + middle.first + j) * inner.extent;
        if (start != std::exchange(next, start + inner.extent)) in.seekg(header_.offset + start * header_.type.bytes);
        float* const target = out + i * outer.step + j * middle.step;
        if (direct) {
          for (index_t done = 0; done < inner.count; done += io::cached_run)
            finite &= read_finite(
                in, {target + done, static_cast<std::size_t>(std::min(io::cached_run, inner.count - done))}, name);
          continue;
        }
        finite &= read_finite(in, run, name);
        for (index_t k = 0; k < inner.count; ++k)
          target[k * inner.step] = run[static_cast<std::size_t>(inner.first + k)];
      }
    }
    return finite;
  }

  io::path file_;
  io::npy_header header_;
  std::optional<text_form> text_;
};

}  // namespace anomlet::data

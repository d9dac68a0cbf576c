#include "gpu_simulator/device/product.hpp"

#include "gpu_simulator/device/memory.hpp"
#include "gpu_simulator/device/rounding.hpp"

namespace gpu_simulator {
namespace {

using std::int64_t;

/// One matrix of a batch, in device memory.
class matrix_view {
 public:
  matrix_view(const matrix& all, int64_t entry, race_detector& races)
      : layout_(all.layout),
        first_(all.address + entry * layout_.batch_stride * layout_.element_bytes()),
        memory_(the<address_space>().reach(
            first_, ((layout_.cols - 1) * layout_.leading + layout_.rows) * layout_.element_bytes())),
        races_(races) {}

  /// Its elements, or those of its transpose, column after column.
  [[nodiscard]] std::vector<float> read(bool transposed = false) const {
    std::vector<float> values(layout_.rows * layout_.cols);
    for (int64_t col = 0; col < layout_.cols; ++col) {
      races_.read(memory_.history, offset(0, col), layout_.rows * layout_.element_bytes());
      for (int64_t row = 0; row < layout_.rows; ++row) {
        values[transposed ? row * layout_.cols + col : col * layout_.rows + row] =
            layout_.type == CUDA_R_16BF ? from_bfloat16(memory_.load<std::uint16_t>(offset(row, col)))
                                        : std::bit_cast<float>(memory_.load<std::uint32_t>(offset(row, col)));
      }
    }
    return values;
  }

  void write(const std::vector<float>& values) const {
    for (int64_t col = 0; col < layout_.cols; ++col) {
      races_.write(memory_.history, offset(0, col), layout_.rows * layout_.element_bytes());
      for (int64_t row = 0; row < layout_.rows; ++row) {
        const float value = values[col * layout_.rows + row];
        layout_.type == CUDA_R_16BF ? memory_.store(offset(row, col), to_bfloat16(value))
                                    : memory_.store(offset(row, col), std::bit_cast<std::uint32_t>(value));
      }
    }
  }

 private:
  [[nodiscard]] std::size_t offset(int64_t row, int64_t col) const {
    return first_ - memory_.base + (col * layout_.leading + row) * layout_.element_bytes();
  }

  const matrix_layout& layout_;
  std::uint64_t first_;
  allocation& memory_;
  race_detector& races_;
};

std::vector<float> sum_columns(const std::vector<float>& values, int64_t rows) {
  std::vector<float> sums(rows);
  for (std::size_t i = 0; i < values.size(); ++i) sums[i % rows] += values[i];
  return sums;
}

/// Multiplies `[m, k]` by the transpose of `[n, k]`.
std::vector<float> multiply(const product& asked, const std::vector<float>& a, const std::vector<float>& b) {
  const int64_t m = asked.m();
  const int64_t n = asked.n();
  const int64_t k = asked.k();
  std::vector<float> sums(m * n);
  for (int64_t col = 0; col < n; ++col) {
    for (int64_t step = 0; step < k; ++step) {
      const int64_t term = (step + asked.variant) % k;
      const float factor = b[term * n + col];
      for (int64_t row = 0; row < m; ++row) sums[col * m + row] += a[term * m + row] * factor;
    }
  }
  return sums;
}

void run_entry(const product& asked, int64_t entry, race_detector& races) {
  const product_options& options = asked.options;
  const int64_t bias_length = options.epilogue == CUBLASLT_EPILOGUE_BGRADB ? asked.n() : asked.m();
  const matrix bias{{asked.d.layout.type, bias_length, 1, bias_length, options.bias_stride}, options.bias};
  const auto view = [&](const matrix& all) { return matrix_view(all, entry, races); };

  std::vector<float> a = view(asked.a).read(options.transpose_a != CUBLAS_OP_N);
  std::vector<float> b = view(asked.b).read(options.transpose_b == CUBLAS_OP_N);
  if (options.compute == CUBLAS_COMPUTE_32F_FAST_TF32) {
    for (float& value : a) value = round_to_bits(value, 11);
    for (float& value : b) value = round_to_bits(value, 11);
  }
  std::vector<float> d = multiply(asked, a, b);
  const std::vector<float> c = asked.beta != 0 ? view(asked.c).read() : std::vector<float>();
  const std::vector<float> shift = options.adds_bias() ? view(bias).read() : std::vector<float>();
  for (std::size_t i = 0; i < d.size(); ++i) {
    d[i] *= asked.alpha;
    if (!c.empty()) d[i] += asked.beta * c[i];
    if (!shift.empty()) d[i] += shift[i % shift.size()];
    if ((options.epilogue & CUBLASLT_EPILOGUE_RELU) != 0) d[i] = std::fmax(d[i], 0.0F);
  }
  view(asked.d).write(d);
  if (options.writes_bias_gradient()) {
    view(bias).write(sum_columns(options.epilogue == CUBLASLT_EPILOGUE_BGRADA ? a : b, bias_length));
  }
}

sampled_launch as_sample(const product& asked) {
  const auto bytes = [](const matrix& all) {
    const matrix_layout& layout = all.layout;
    return static_cast<double>(layout.rows * layout.cols * layout.element_bytes() *
                               (layout.batch_stride == 0 ? 1 : layout.batch));
  };
  const int64_t batch = asked.d.layout.batch;
  return {.name = text("product ", "NT"[asked.options.transpose_a], "NT"[asked.options.transpose_b], " m ", asked.m(),
                       " n ", asked.n(), " k ", asked.k(), " batch ", batch, " epilogue ", asked.options.epilogue,
                       asked.variant != 0 ? " unaligned" : ""),
          .bytes = bytes(asked.a) + bytes(asked.b) + (asked.beta != 0 ? bytes(asked.c) : 0) + bytes(asked.d),
          .flop = 2 * static_cast<double>(asked.m() * asked.n() * asked.k() * batch)};
}

}  // namespace

void product::run() const {
  if (the<state>().mode == execution::sampled) the<state>().samples.push_back(as_sample(*this));
  if (the<state>().mode != execution::checked) return;
  race_detector races;
  if (workspace != 0) {
    allocation& memory = the<address_space>().reach(workspace, 4);
    races.write(memory.history, workspace - memory.base, 4);
  }
  for (int64_t entry = 0; entry < d.layout.batch; ++entry) run_entry(*this, entry, races);
}

}  // namespace gpu_simulator

// A rule that is not constexpr cannot run on a GPU. nvcc must say so, even though the kernel that calls it is in a
// system header, and not emit an empty kernel.
#include <anomlet/backend/cuda.hpp>
#include <anomlet/mil.hpp>

struct host_only {
  anomlet::index_t operator()(anomlet::index_t length) const { return length; }
};

void misuse(anomlet::inference<anomlet::cuda<>>& ctx, const anomlet::tensor<anomlet::cuda<>, 2>& x) {
  anomlet::mil::top_mean(ctx, x, host_only{});
}

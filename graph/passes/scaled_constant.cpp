#include "graph/passes/scaled_constant.hpp"

#include <array>
#include <cstring>

#include "compute/temporary_tensor.hpp"

namespace weft {
namespace {

// `factors` has one for each element if `step` is 1, and four equal ones if it is 0. `from` may be
// unaligned. This file is compiled for size, so nothing becomes vectors by itself.
void scale(const std::byte* from, const double* factors, std::size_t step, std::span<float> to) {
  using Floats = float __attribute__((vector_size(16)));
  using Doubles = double __attribute__((vector_size(32)));
  std::size_t i = 0;
  for (Floats four; i + 4 <= to.size(); i += 4) {
    Doubles by;
    std::memcpy(&by, factors + i * step, sizeof by);
    std::memcpy(&four, from + i * sizeof(float), sizeof four);
    four = __builtin_convertvector(__builtin_convertvector(four, Doubles) * by, Floats);
    std::memcpy(&to[i], &four, sizeof four);
  }
  for (float one = 0; i < to.size(); ++i) {
    std::memcpy(&one, from + i * sizeof(float), sizeof one);
    to[i] = static_cast<float>(one * factors[i * step]);
  }
}

Tensor scaled(const Tensor& weights, const std::vector<double>& factors, bool along_first_axis) {
  const TensorInfo info = weights.info.row_major();
  const Tensor rows = weights.info.same_layout(info) ? weights : Tensor::copy_of(weights);
  Tensor result = temporary_tensor(info);
  const std::size_t count = info.count();
  const std::size_t size = along_first_axis && count > 0 ? count / factors.size() : factors.size();
  for (std::size_t start = 0; start < count; start += size) {
    std::array<double, 4> equal{};
    if (along_first_axis) equal.fill(factors[start / size]);
    scale(static_cast<const std::byte*>(rows.data) + start * sizeof(float),
          along_first_axis ? equal.data() : factors.data(), along_first_axis ? 0 : 1,
          {static_cast<float*>(result.data) + start, size});
  }
  weights.release_pages();
  return result;
}

}  // namespace

SharedConstant scaled_constant(const SharedConstant& weights, std::vector<double> factors,
                               bool along_first_axis) {
  return std::make_shared<const Constant>(
      weights->info().row_major(), [weights, factors = std::move(factors), along_first_axis] {
        return scaled(weights->load(), factors, along_first_axis);
      });
}

}  // namespace weft

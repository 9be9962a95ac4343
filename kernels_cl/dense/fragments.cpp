#include "kernels_cl/dense/fragments.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "compute/arithmetic.hpp"

namespace weft::opencl::dense {
namespace {

// Places count 16-bit values.
constexpr int kFragment = 256;
constexpr int kSlice = 4 * kFragment;

int place_of_column(int column) {
  return column / 2 % 2 * 2 * kFragment + column / 4 * 32 + column % 2 * 2;
}

int place_of_step(int step, int per_lane) {
  return step % per_lane / 4 * kFragment + step / per_lane * 8 + step / 2 % 2 * 4 + step % 2;
}

// Stores a weight, and gives whether that could be done.
bool put(std::uint16_t weight, std::uint16_t* to) {
  *to = weight;
  return true;
}

// Ties round away from zero, which the low part makes up for.
bool put(float weight, std::uint16_t* to) {
  const auto rounded = [](float x) { return (std::bit_cast<std::uint32_t>(x) + 0x8000) >> 16; };
  const float scaled = weight * kSplitScale;
  const std::uint32_t high = rounded(scaled);
  to[0] = high;
  to[kFragment] = rounded(scaled - std::bit_cast<float>(high << 16));
  return std::abs(scaled) < 0x1p127F;
}

template <class Weight>
bool pack_slice(std::span<const std::byte* const> lines, Range columns, std::int64_t stride,
                std::uint16_t* to) {
  bool fits = true;
  for (int step = 0; step < std::ssize(lines); ++step) {
    std::uint16_t* at = to + place_of_step(step, 16 / sizeof(Weight));
    for (int column = 0; column < columns.size(); ++column) {
      fits &= put(weight_at<Weight>(lines[step], (columns.begin + column) * stride),
                  at + place_of_column(column));
    }
  }
  return fits;
}

}  // namespace

Tensor pack_fragments(const TensorInfo& weights, std::span<const std::byte* const> lines,
                      std::int64_t depth) {
  const std::int64_t columns = weights.shape[-1];
  const std::int64_t steps = slice_steps(weights.type);
  const auto pack = weights.type == DataType::F32 ? pack_slice<float> : pack_slice<std::uint16_t>;
  Tensor result(TensorInfo{DataType::U16,
                           {std::ssize(lines) / depth, ceil_div(columns, kPanelColumns),
                            ceil_div(depth, steps), kSlice}});
  auto* to = static_cast<std::uint16_t*>(result.data);
  for (std::int64_t matrix = 0; matrix < std::ssize(lines); matrix += depth) {
    for (std::int64_t first = 0; first < columns; first += kPanelColumns) {
      const Range panel{first, std::min(first + kPanelColumns, columns)};
      for (std::int64_t step = 0; step < depth; step += steps, to += kSlice) {
        if (!pack(lines.subspan(matrix + step, std::min(steps, depth - step)), panel,
                  weights.strides[-1], to)) {
          return Tensor(TensorInfo{DataType::U16, {0}});
        }
      }
    }
  }
  return result;
}

}  // namespace weft::opencl::dense

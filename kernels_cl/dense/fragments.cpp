#include "kernels_cl/dense/fragments.hpp"

#include <algorithm>

#include "compute/arithmetic.hpp"

namespace weft::opencl::dense {
namespace {

// Places count words.
constexpr int kFragment = 128;
constexpr int kSlice = 4 * kFragment;

int place_of_column(int column) {
  return column / 2 % 2 * 2 * kFragment + column / 4 * 16 + column % 2;
}

int place_of_word(int word, bool for_warpgroups) {
  return for_warpgroups ? word / 8 * kFragment + word % 4 * 4 + word / 4 % 2 * 2
                        : word / 2 % 2 * kFragment + word / 4 * 4 + word % 2 * 2;
}

template <class Bits>
void pack_slice(std::span<const std::byte* const> lines, Range columns, std::int64_t stride,
                bool for_warpgroups, Bits* to) {
  constexpr int kPerWord = 4 / sizeof(Bits);
  for (int step = 0; step < std::ssize(lines); ++step) {
    Bits* at = to + place_of_word(step / kPerWord, for_warpgroups) * kPerWord + step % kPerWord;
    for (int column = 0; column < columns.size(); ++column) {
      at[place_of_column(column) * kPerWord] =
          weight_at<Bits>(lines[step], (columns.begin + column) * stride);
    }
  }
}

}  // namespace

Tensor pack_fragments(const TensorInfo& weights, std::span<const std::byte* const> lines,
                      std::int64_t depth, bool for_warpgroups) {
  const std::int64_t columns = weights.shape[-1];
  const std::int64_t steps = slice_steps(weights.type);
  const std::int64_t slices = slice_count(weights.type, depth);
  Tensor result(
      TensorInfo{DataType::U32,
                 {std::ssize(lines) / depth, ceil_div(columns, kPanelColumns), slices, kSlice}});
  auto* to = static_cast<std::uint32_t*>(result.data);
  for (std::int64_t matrix = 0; matrix < std::ssize(lines); matrix += depth) {
    for (std::int64_t first = 0; first < columns; first += kPanelColumns, to += slices * kSlice) {
      const Range panel{first, std::min(first + kPanelColumns, columns)};
      for (std::int64_t step = 0; step < depth; step += steps) {
        with_bits_of(weights.type, [&]<class Bits>(Bits) {
          pack_slice(lines.subspan(matrix + step, std::min(steps, depth - step)), panel,
                     weights.strides[-1], for_warpgroups,
                     reinterpret_cast<Bits*>(to + step / steps * kSlice));
        });
      }
    }
  }
  return result;
}

}  // namespace weft::opencl::dense

#pragma once

#include <algorithm>

#include "kernels_neon/elementwise/block_formula.hpp"

namespace weft::cpu {

// A chain of one input, for another kernel to apply to a block of its results while that is hot.
class Activation {
 public:
  Activation(const Elementwise& chain, Isa isa)
      : formula_(chain, {false}, isa), is_identity_(chain.steps.empty()) {}

  // Works in place and allocates nothing. Several threads may call it at once.
  void apply(float* data, std::int64_t rows, std::int64_t row_stride, std::int64_t columns) const {
    if (is_identity_ || columns == 0) return;
    const std::int64_t width = std::min(columns, formula_.capacity());
    const std::int64_t height = std::min(rows, formula_.capacity() / width);
    for (std::int64_t row = 0; row < rows; row += height) {
      for (std::int64_t column = 0; column < columns; column += width) {
        const FloatRows block{data + row * row_stride + column, row_stride};
        formula_.evaluate(&block, block, std::min(height, rows - row),
                          std::min(width, columns - column));
      }
    }
  }

 private:
  BlockFormula formula_;
  bool is_identity_;
};

}  // namespace weft::cpu

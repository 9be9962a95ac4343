#pragma once

#include "kernels_neon/elementwise/block_formula.hpp"

namespace weft::cpu {

// A chain of one input, for another kernel to apply to a block of its results while that is hot.
class Activation {
 public:
  Activation(const Elementwise& chain, Isa isa)
      : formula_(chain, {false}, isa), is_identity_(chain.steps.empty()) {}

  // Works in place and allocates nothing. Several threads may call it at once.
  void apply(float* data, std::int64_t rows, std::int64_t row_stride, std::int64_t columns) const {
    if (is_identity_) return;
    for_each_block({0, rows}, {0, columns}, formula_.capacity(), [&](Range down, Range across) {
      const FloatRows block{data + down.begin * row_stride + across.begin, row_stride};
      formula_.evaluate(&block, block, down.size(), across.size());
    });
  }

 private:
  BlockFormula formula_;
  bool is_identity_;
};

}  // namespace weft::cpu

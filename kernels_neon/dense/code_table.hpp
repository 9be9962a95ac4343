#pragma once

#include <vector>

#include "kernels_neon/dense/destination.hpp"
#include "kernels_neon/quantized/elementwise_kernels.hpp"

namespace weft::cpu {

// The `Activation` of a product of codes.
class CodeTable {
 public:
  CodeTable(std::vector<Code> table, const CodeBlockKernels& kernels)
      : table_(std::move(table)), kernels_(kernels) {}

  void apply(Code* data, std::int64_t rows, std::int64_t row_stride, std::int64_t columns) const {
    kernels_.look_up_rows(table_.data(), data, {data, rows, columns, row_stride, 1});
  }

 private:
  std::vector<Code> table_;
  CodeBlockKernels kernels_;
};

}  // namespace weft::cpu

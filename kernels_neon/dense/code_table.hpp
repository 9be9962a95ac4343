#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "kernels_neon/dense/destination.hpp"

namespace weft::cpu {

// The `Activation` of a product of codes.
class CodeTable {
 public:
  explicit CodeTable(std::span<const Code> table) { std::ranges::copy(table, table_.begin()); }

  void apply(Code* data, std::int64_t rows, std::int64_t row_stride, std::int64_t columns) const {
    for (std::int64_t row = 0; row < rows; ++row) {
      for (Code& code : std::span(data + row * row_stride, columns)) code = table_[code];
    }
  }

 private:
  std::array<Code, 256> table_{};
};

}  // namespace weft::cpu

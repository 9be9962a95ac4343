#pragma once

#include <cstdint>

#include <weft/data_type.hpp>

namespace weft {
struct SoftmaxFormula;
}

namespace weft::cpu {

// The scratch holds a word for each code of a row, in whole blocks of this many.
inline constexpr std::int64_t kSoftmaxBlock = 64;

// Dense rows of codes, none of them empty.
struct CodeRows {
  const void* from;
  std::uint8_t* to;
  std::int64_t rows;
  std::int64_t length;
  std::int32_t* scratch;
};

struct CodeSoftmaxKernels {
  using Kernel = void (*)(const SoftmaxFormula&, CodeRows);
  Kernel (*of)(DataType type);
};

}  // namespace weft::cpu

// Between a block of any tensor and dense float32 rows, so that a kernel that is written for
// float32 alone serves every storage type and stride.
#pragma once

#include <cstdint>

#include <weft/data_type.hpp>

#include "kernels_neon/cache_line.hpp"

namespace weft::cpu {

// Strides are in elements.
struct StoredBlock {
  void* data;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t row_stride;
  std::int64_t column_stride;
};

// Codes convert as plain numbers, without their scale.
struct Staging {
  void (*widen)(const StoredBlock& from, float* to);
  void (*narrow)(const float* from, const StoredBlock& to);
};

struct StagingKernels {
  // Null unless the type is f32, f16, bf16, i8 or u8.
  Staging (*of)(DataType type);
};

}  // namespace weft::cpu

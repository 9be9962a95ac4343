// Softmax and response normalisation of a block of float32 slices.
#pragma once

#include <cstdint>

namespace weft::cpu {

// Slices that lie along rows follow each other without gaps. Slices that lie down columns are
// adjacent, and their elements are `stride` apart.
struct SliceBlock {
  const float* from;
  float* to;
  std::int64_t length;
  std::int64_t count;
  std::int64_t stride;
  float* work;  // Along rows only: room for the slices, each with the margin that was asked for.
};

inline constexpr std::int64_t kMaxColumns = 1024;

struct Response {
  std::int64_t below;  // With `above`, the margin that the kernel needs.
  std::int64_t above;
  float weight;
  float bias;
  float exponent;
};

struct SoftmaxKernels {
  void (*along_rows)(const SliceBlock& block, bool log);
  void (*down_columns)(const SliceBlock& block, bool log);
};

struct LrnKernels {
  void (*along_rows)(const SliceBlock& block, const Response& response);
  void (*down_columns)(const SliceBlock& block, const Response& response);
};

}  // namespace weft::cpu

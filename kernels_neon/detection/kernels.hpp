// The detection kernels of one instruction set. Each engine has its own table, so that a program
// links only those it uses.
#pragma once

#include "compute/arithmetic.hpp"
#include "compute/detection/plans.hpp"

namespace weft::cpu {

// Between any storage and float32 reals. Offsets and counts are in elements.
struct ConversionKernels {
  void (*widen)(const detection::Storage& storage, const void* from, std::int64_t offset,
                std::int64_t count, float* to);
  void (*narrow)(const detection::Storage& storage, const float* from, std::int64_t count, void* to,
                 std::int64_t offset);
};

struct BoxKernels {
  // `cells` are already reals.
  void (*grid)(const detection::GridPlan& plan, const float* cells, float* output, Range rows);
  // `range` counts the output's boxes.
  void (*decode)(const detection::DecodePlan& plan, const void* boxes, const void* deltas,
                 void* output, Range range);
};

struct TopKCall {
  const detection::TopKPlan& plan;
  const void* input;
  void* values;
  std::int32_t* indices;
  std::byte* scratch;
};

struct TopKKernels {
  std::int64_t (*scratch_bytes)(const detection::TopKPlan& plan);
  // Ranks the lists `inner` of one outer index.
  void (*top_k)(const TopKCall& call, std::int64_t outer, Range inner);
};

struct NonZeroKernels {
  // Lists where the bytes are not zero, and returns how many such there are.
  std::int32_t (*find_true)(const std::uint8_t* mask, std::int32_t size, std::int32_t* places);
};

struct Survivor {
  std::int32_t column;
  std::int32_t box;
};

// Some columns of one image's scores, which compete for `limit` places.
struct Contest {
  std::int64_t image;
  Range columns;
  std::int64_t length;  // How many boxes exist.
  std::int64_t limit;
};

struct SuppressionCall {
  const detection::SuppressionPlan& plan;
  const void* boxes;
  const void* scores;
  const std::int32_t* labels;
};

struct SuppressionKernels {
  std::int64_t (*scratch_bytes)(const Contest& contest);
  // Lists the survivors, the best first, and returns how many there are.
  std::int64_t (*suppress)(const SuppressionCall& call, const Contest& contest, std::byte* scratch,
                           Survivor* survivors);
};

}  // namespace weft::cpu

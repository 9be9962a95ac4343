// The loops of `TypedElementwise`, each over one dense block of a fixed length.
#pragma once

#include <cstdint>

#include <weft/operators/typed.hpp>

namespace weft::cpu {

// In elements. The buffers of three 64-bit operands and a result then fit a first-level cache.
inline constexpr std::int64_t kTypedBlock = 512;

// Which of a kernel's blocks lie in a long run, so that it should prefetch what follows them.
struct Fetches {
  bool x;
  bool y;
  bool z;
  bool result;
};

// Operands that it has no use for may be null. The result overlaps none of them.
using BlockKernel = void (*)(const void* x, const void* y, const void* z, void* result, Fetches);

// Steps are in elements; a `from_step` of zero repeats one.
using CopyRun = void (*)(const void* from, std::int64_t from_step, void* to, std::int64_t to_step,
                         std::int64_t count);

// `lanes` is a `lane_type`.
struct TypedKernels {
  BlockKernel (*to_lanes)(DataType type, DataType lanes);
  BlockKernel (*from_lanes)(DataType type, DataType lanes);
  // Not for `CAST` or `WHERE`. A comparison gives BOOLs, and the others give lanes. Its
  // lanes may also be U8, BOOL or I32.
  BlockKernel (*function)(TypedOp op, DataType lanes);
  // `QUANTIZE` that gives I8 or U8 in place of lanes, and `DEQUANTIZE` that takes them as its x.
  // It is faster if each block has `one_scale`, and one zero point of 8 bits.
  BlockKernel (*to_bytes)(DataType type, bool one_scale);
  BlockKernel (*from_bytes)(DataType type);
  BlockKernel (*where)(DataType type);
  CopyRun (*copy_run)(DataType type);
};

}  // namespace weft::cpu

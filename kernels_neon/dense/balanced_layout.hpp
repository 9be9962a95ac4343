// Where balanced rows lie, and which of their steps are paired.
//
// With 32 registers, a row lies in one piece, and the first two thirds of its steps are paired.
//
// With 16, a tile has only four rows, and so reads them too fast for a processor to fetch them
// from four places. They are woven instead: a cache line of their notes, and then a line of each
// row in turn. The first half of each whole line is paired; loads leave no time for more.
#pragma once

#include "compute/arithmetic.hpp"
#include "kernels_neon/dense/paired_kernels.hpp"
#include "kernels_neon/dense/tight_loops.hpp"

namespace weft::cpu::WEFT_ISA::balanced {

inline constexpr bool kIsWoven = kVectorRegisters == 16;
inline constexpr std::int64_t kLine = kWovenSteps;
inline constexpr std::int64_t kRowStride = kIsWoven ? kLine : kBalancedRowFloats;

// Where some rows start. If they are woven, `first` begins a group.
WEFT_INLINE constexpr std::int64_t start_of(std::int64_t first, std::int64_t depth) {
  if (!kIsWoven) return first * kBalancedRowFloats;
  return first / kBalancedGroup * (kBalancedGroup * round_up(depth, kLine) + kLine) + kLine;
}

// These count from there.
WEFT_INLINE constexpr std::int64_t step_at(int row, std::int64_t step) {
  return row * kRowStride + step + (kIsWoven ? (kBalancedGroup - 1) * (step & -kLine) : 0);
}
WEFT_INLINE constexpr std::int64_t note_at(int row, Note note) {
  return kIsWoven ? note * kBalancedGroup + row - kLine
                  : row * kRowStride + kMostPairedDepth + note;
}

// The steps that are taken in a pattern of pairs and singles. Any others follow them, singly.
WEFT_INLINE std::int64_t patterned_steps(std::int64_t depth) {
  return kIsWoven ? depth & -kLine : depth / 3 * 3;
}

// How many steps are paired in a row from `step` on, each with its neighbour; none or less if it is
// single.
WEFT_INLINE std::int64_t paired_from(std::int64_t step, std::int64_t depth) {
  if (!kIsWoven) return depth / 3 * 2 - step;
  return step < patterned_steps(depth) ? kLine / 2 - (step & (kLine - 1)) : 0;
}

}  // namespace weft::cpu::WEFT_ISA::balanced

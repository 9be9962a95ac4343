// The AArch64 intrinsics that the vector layer uses and Armv7 lacks, from what it has.
#pragma once

#include <arm_neon.h>

#include "kernels_neon/simd/vector.hpp"

namespace weft::cpu::neon {

// The scalar unit takes these roots, as it does quotients: NEON has only estimates.
WEFT_INLINE float32x4_t vsqrtq_f32(float32x4_t x) {
  return float32x4_t{__builtin_sqrtf(x[0]), __builtin_sqrtf(x[1]), __builtin_sqrtf(x[2]),
                     __builtin_sqrtf(x[3])};
}

// From 2^23 on, floats are whole numbers; so adding it rounds, with ties to even.
WEFT_INLINE float32x4_t vrndnq_f32(float32x4_t x) {
  const float32x4_t whole = vdupq_n_f32(0x1p23F);
  const float32x4_t size = vsubq_f32(vaddq_f32(vabsq_f32(x), whole), whole);
  return vbslq_f32(vshrq_n_u32(vcaltq_f32(x, whole), 1), size, x);  // The sign is always x's.
}

WEFT_INLINE float32x4_t vrndmq_f32(float32x4_t x) {
  const float32x4_t nearest = vrndnq_f32(x);
  return vbslq_f32(vcgtq_f32(nearest, x), vsubq_f32(nearest, vdupq_n_f32(1)), nearest);
}

WEFT_INLINE int32x4_t vcvtnq_s32_f32(float32x4_t x) { return vcvtq_s32_f32(vrndnq_f32(x)); }

WEFT_INLINE int16x8_t vqmovn_high_s32(int16x4_t low, int32x4_t high) {
  return vcombine_s16(low, vqmovn_s32(high));
}

WEFT_INLINE uint8x16_t vqmovun_high_s16(uint8x8_t low, int16x8_t high) {
  return vcombine_u8(low, vqmovun_s16(high));
}

WEFT_INLINE std::int32_t vaddvq_s32(int32x4_t v) {
  const int32x2_t pairs = vadd_s32(vget_low_s32(v), vget_high_s32(v));
  return vget_lane_s32(vpadd_s32(pairs, pairs), 0);
}

#if !defined(vld1q_u8_x4)  // Clang has it, as a macro.
WEFT_INLINE uint8x16x4_t vld1q_u8_x4(const std::uint8_t* from) {
  return {vld1q_u8(from), vld1q_u8(from + 16), vld1q_u8(from + 32), vld1q_u8(from + 48)};
}
#endif

// One instruction picks eight bytes from up to 32. An index past the table gives zero.
WEFT_INLINE uint8x16_t vqtbl1q_u8(uint8x16_t table, uint8x16_t index) {
  const uint8x8x2_t parts{vget_low_u8(table), vget_high_u8(table)};
  return vcombine_u8(vtbl2_u8(parts, vget_low_u8(index)), vtbl2_u8(parts, vget_high_u8(index)));
}

WEFT_INLINE uint8x16_t vqtbl2q_u8(const uint8x16x2_t& table, uint8x16_t index) {
  const uint8x8x4_t parts{vget_low_u8(table.val[0]), vget_high_u8(table.val[0]),
                          vget_low_u8(table.val[1]), vget_high_u8(table.val[1])};
  return vcombine_u8(vtbl4_u8(parts, vget_low_u8(index)), vtbl4_u8(parts, vget_high_u8(index)));
}

WEFT_INLINE uint8x16_t vqtbl3q_u8(const uint8x16x3_t& table, uint8x16_t index) {
  return vqtbl2q_u8({table.val[0], table.val[1]}, index) | vqtbl1q_u8(table.val[2], index ^ 32);
}

WEFT_INLINE uint8x16_t vqtbl4q_u8(const uint8x16x4_t& table, uint8x16_t index) {
  return vqtbl2q_u8({table.val[0], table.val[1]}, index) |
         vqtbl2q_u8({table.val[2], table.val[3]}, index ^ 32);
}

}  // namespace weft::cpu::neon

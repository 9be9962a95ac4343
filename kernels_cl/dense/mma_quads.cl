// Four columns as they are stored.
#if CODES
typedef uint Packed;
#define AS_PACKED as_uint
#elif WIDTH == 4
typedef float4 Packed;
#define AS_PACKED as_float4
INLINE Packed packed(float4 values) { return values; }
INLINE float4 unpacked(Packed values) { return values; }
#else
typedef uint2 Packed;
#define AS_PACKED as_uint2
INLINE Packed packed(float4 values) { return (uint2)(pair_of(values.lo), pair_of(values.hi)); }
INLINE float4 unpacked(Packed pairs) {
  if (HALVES) return vload_half4(0, (const half*)&pairs);
  return as_float4((uint4)(pairs.x << 16, pairs.x & ~0xffff, pairs.y << 16, pairs.y & ~0xffff));
}
#endif

#if CODES
// The rounding of codes.cl, whose other lanes a compiler drops.
INLINE Packed finished_quad(Coding coding, Quad sums, Quad factors, Packed residual) {
  Sums wide_sums = 0, wide_factors = 0, bytes = 0;
  wide_sums.s0123 = sums;
  wide_factors.s0123 = factors;
  bytes.s0123 = (uint4)(residual, residual >> 8, residual >> 16, residual >> 24) & 255;
  const Lanes steps = steps_of(wide_sums, as_float16(wide_factors));
  if (coding.rules.only_saturates) return saturated_bytes(steps.s0123) ^ least_codes(coding);
  return lowest_bytes(as_uint16(finished_codes(coding, steps, as_int16(bytes))).s0123);
}
#else
#define EACH_OF(v, function) (float4)(function(v.x), function(v.y), function(v.z), function(v.w))

INLINE float4 clamped_quad(float4 v, float low, float high) {
  return (float4)(clamped(v.x, low, high), clamped(v.y, low, high), clamped(v.z, low, high),
                  clamped(v.w, low, high));
}

INLINE Packed packed_within(float4 values, float low, float high) {
#if WIDTH == 4
  return clamped_quad(values, low, high);
#else
  return (uint2)(clamped_pair(values.lo, low, high), clamped_pair(values.hi, low, high));
#endif
}

// For an activation that is only a clamp.
INLINE Packed finished_quad(Coding coding, Quad sums, Quad factors, Packed residual) {
  return packed_within(sums + unpacked(residual), coding.low, coding.high);
}
#endif

// Whether four columns are left, and the quads of a tensor are aligned.
INLINE bool are_whole(const __global T* tensor, int pitch, int left) {
  return left >= 4 && pitch % 4 == 0 && (size_t)tensor % sizeof(Packed) == 0;
}

INLINE Packed gather_quad(const __global T* at, int left) {
  const PASTE(T, 4) each = {at[0], at[min(1, left - 1)], at[min(2, left - 1)], at[min(3, left - 1)]};
  return AS_PACKED(each);
}

INLINE void store_quad(__global T* at, int left, Packed values, bool whole) {
  if (whole) {
    *(__global Packed*)at = values;
    return;
  }
  const PASTE(T, 4) each = PASTE(as_, PASTE(T, 4))(values);
  at[0] = each.x;
  if (left > 1) at[1] = each.y;
  if (left > 2) at[2] = each.z;
  if (left > 3) at[3] = each.w;
}

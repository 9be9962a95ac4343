// What the matrix units get of a chunk of the weights or of x: PIECES sets of four words.

#if SPLIT_FLOATS

// A float is the sum of a high and a low TF32, to 21 bits or more; the units ignore the last 13
// bits of each. It is first multiplied by SPLIT_SCALE, so that the low piece of the smallest normal
// float does not underflow.
#define PIECES 2
#define SPLIT_SCALE 0x1p12f

INLINE uint4 weight_operands(uint4 chunk, int piece) {
  const float4 scaled = as_float4(chunk) * SPLIT_SCALE;
  const uint4 high = (as_uint4(scaled) + 0x1000) & 0xffffe000;
  return piece == 0 ? high : as_uint4(scaled - as_float4(high));
}

#else

#define PIECES 1

INLINE uint4 weight_operands(uint4 chunk, int piece) { return chunk; }

#endif

#if CODES
INLINE uint4 pixel_operands(uint4 chunk, int piece) { return chunk ^ TO_SIGNED; }
#else
INLINE uint4 pixel_operands(uint4 chunk, int piece) { return weight_operands(chunk, piece); }
#endif

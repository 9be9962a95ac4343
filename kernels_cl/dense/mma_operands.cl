// What the matrix units get of a chunk of the weights or of x: PIECES sets of four words.

#define BITS PASTE(BITS_, WIDTH)
#define BITS_4 uint
#define BITS_8 ushort
#define BITS_16 uchar

#if DIRECT
#define WEIGHT_SPACE __global
#else
#define WEIGHT_SPACE __local
#endif

// Where a WARPGROUP finds a chunk of a row in a stage, which has PIECE_CHUNKS for each piece.
#if STRIPS

// Each chunk has a plane, in which a line is an octet and the two pixels after it. The gap between
// the planes spreads a pixel over the banks.
#define GROUP_SWIZZLE 0
#define PLANE (10 * (OCTETS + 2) + 2)
#define PIECE_CHUNKS (4 * PLANE)
INLINE uint group_place(uint row, uint chunk) { return chunk * PLANE + row / 8 * 10 + row % 8; }

#else

// A row has eight chunks, whose order differs in each row of an octet.
#define GROUP_SWIZZLE 1
#define PIECE_CHUNKS (8 * TILE_ROWS)
INLINE uint group_place(uint row, uint chunk) { return row * 8 + (chunk ^ row % 8); }

#endif

// The next file defines this.
INLINE void copy_piece_async(__local void* to, const __global void* from, bool exists);

// Padding holds the zero point, which need not be zero.
INLINE void copy_pixels(__local T* to, const Job* job, const __global T* from, bool exists) {
#if CODES && GENERAL
  copy_piece_async(to, exists ? from : (const __global T*)job->coding.table->padding, true);
#else
  copy_piece_async(to, from, exists);
#endif
}

// Two 16-bit values, the first in the lower half. The next file defines these.
INLINE uint bfloat_pair(float2 values);
INLINE uint half_pair(float2 values);

INLINE uint pair_of(float2 values) { return HALVES ? half_pair(values) : bfloat_pair(values); }

#if CODES
// Each of the selector's four lowest digits picks one of the eight bytes. The next file defines it.
INLINE uint permuted(uint low, uint high, uint selector);

INLINE uint lowest_bytes(uint4 words) {
  return permuted(permuted(words.x, words.y, 0x0040), permuted(words.z, words.w, 0x0040), 0x5410);
}
#endif

#if SPLIT_FLOATS

// A float is the sum of two pieces: a high one, which is a TF32, and a low one, which the units cut
// to a TF32. Together they keep 22 bits. With the low products in bfloat16 a product would take two
// instructions instead of three, but keep 20 bits, which some networks amplify past 1e-4.
//
// The pieces are multiplied by SPLIT_SCALE, so that those of the smallest normal float do not
// underflow.
#define PIECES 2
#define SPLIT_SCALE 0x1p16f

INLINE uint4 operands_of(uint4 chunk, int piece) {
  const float4 whole = as_float4(chunk);
  // Adding 2^13 times a number to it, and taking that away, rounds off its last 13 bits.
  const float4 high = fma(whole, -0x1p13f * SPLIT_SCALE, whole * ((0x1p13f + 1) * SPLIT_SCALE));
  return as_uint4(piece == 0 ? high : fma(whole, SPLIT_SCALE, -high));
}

#else

#define PIECES 1

INLINE uint4 operands_of(uint4 chunk, int piece) { return chunk; }

#endif

// The products of a whole warpgroup, for compute capability 9.0. The compiler for OpenCL C cannot
// target them, so they pass it as comments; see runtime/specific_ptx.hpp.

#define SPECIFIC(instruction) "//specific " instruction

// Makes the item's writes to local memory visible to those products.
INLINE void publish_stage(void) {
  __asm__ volatile("fence.proxy.async.shared::cta;" : : : "memory");
}

INLINE void open_group_products(void) {
  __asm__ volatile(SPECIFIC("wgmma.fence.sync.aligned;") : : : "memory");
}

INLINE void close_group_products(void) {
  __asm__ volatile(SPECIFIC("wgmma.commit_group.sync.aligned;") : : : "memory");
}

// Waits for all but those that were closed last.
INLINE void wait_for_older_products(void) {
  __asm__ volatile(SPECIFIC("wgmma.wait_group.sync.aligned 1;") : : : "memory");
}

INLINE void wait_for_products(void) {
  __asm__ volatile(SPECIFIC("wgmma.wait_group.sync.aligned 0;") : : : "memory");
}

// Keeps the compiler from using sums before that wait.
INLINE Quad settled(Quad sums) {
  SUM a = sums.x, b = sums.y, c = sums.z, d = sums.w;
  __asm__ volatile("" : ADDED_TO(a), ADDED_TO(b), ADDED_TO(c), ADDED_TO(d));
  return (Quad)(a, b, c, d);
}

// One piece of float32 weights. Like `settled`, it is done before the products start.
INLINE WeightFragment piece_of(WeightFragment whole, int piece) {
  const uint4 words = operands_of(whole, piece);
  uint a = words.x, b = words.y, c = words.z, d = words.w;
  __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d));
  return (uint4)(a, b, c, d);
}

#if CODES
#define GROUP_TYPES "k32.s32.s8." SIGN "8"
#elif SPLIT_FLOATS
#define GROUP_TYPES "k8.f32.tf32.tf32"
#elif HALVES
#define GROUP_TYPES "k16.f32.f16.f16"
#else
#define GROUP_TYPES "k16.f32.bf16.bf16"
#endif

// The operands for the sums of 8, 16, 24 or 32 octets, and their numbers.
#define FOUR(i) ADDED_TO(d[i]), ADDED_TO(d[i + 1]), ADDED_TO(d[i + 2]), ADDED_TO(d[i + 3])
#define SIXTEEN(i) FOUR(i), FOUR(i + 4), FOUR(i + 8), FOUR(i + 12)
#define SUMS_8 SIXTEEN(0), SIXTEEN(16)
#define SUMS_16 SUMS_8, SIXTEEN(32), SIXTEEN(48)
#define SUMS_24 SUMS_16, SIXTEEN(64), SIXTEEN(80)
#define SUMS_32 SUMS_24, SIXTEEN(96), SIXTEEN(112)

#define TEN(n) \
  ", %" #n "0, %" #n "1, %" #n "2, %" #n "3, %" #n "4, %" #n "5, %" #n "6, %" #n "7, %" #n \
  "8, %" #n "9"
#define UP_TO_29 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9" TEN(1) TEN(2)
#define UP_TO_59 UP_TO_29 TEN(3) TEN(4) TEN(5)
#define NUMBERS_8 UP_TO_29 ", %30, %31"
#define NUMBERS_16 UP_TO_59 ", %60, %61, %62, %63"
#define NUMBERS_24 UP_TO_59 TEN(6) TEN(7) TEN(8) ", %90, %91, %92, %93, %94, %95"
#define NUMBERS_32 UP_TO_59 TEN(6) TEN(7) TEN(8) TEN(9) TEN(10) TEN(11) \
  ", %120, %121, %122, %123, %124, %125, %126, %127"

#if CODES
#define AS_THEY_ARE ""
#elif SPLIT_FLOATS
#define AS_THEY_ARE ", 1, 1"  // Not negated.
#else
#define AS_THEY_ARE ", 1, 1, 0"  // Nor transposed.
#endif

// Starts to add the product of the warp's 16 columns and two chunks of each row of the tile. The
// rows start at chunk `first` of the stage.
INLINE void group_mma(WeightFragment weights, const __local uint4* stage, uint first, int step,
                      Quad sums[OCTETS]) {
  // The address, the distances between chunks and between octets, and the order within those.
  const uint start = (uint)(size_t)stage / 16 % 0x4000 + first + group_place(0, 2 * step);
  const ulong matrix = upsample(group_place(8, 0) | (uint)GROUP_SWIZZLE << 30,
                                start + (group_place(0, 1) << 16));
  SUM d[4 * OCTETS];
  UNROLLED(int o = 0; o < OCTETS; ++o) {
    d[4 * o] = sums[o].x, d[4 * o + 1] = sums[o].y;
    d[4 * o + 2] = sums[o].z, d[4 * o + 3] = sums[o].w;
  }
  __asm__ volatile(SPECIFIC("wgmma.mma_async.sync.aligned.m64n%[rows]") GROUP_TYPES
                   " {" PASTE(NUMBERS_, OCTETS) "}, {%[x], %[y], %[z], %[w]}, %[matrix], 1"
                   AS_THEY_ARE ";"
                   : PASTE(SUMS_, OCTETS)
                   : [rows] "n"(8 * OCTETS), [x] "r"(weights.x), [y] "r"(weights.y),
                     [z] "r"(weights.z), [w] "r"(weights.w), [matrix] "l"(matrix)
                   : "memory");
  UNROLLED(int o = 0; o < OCTETS; ++o) {
    sums[o] = (Quad)(d[4 * o], d[4 * o + 1], d[4 * o + 2], d[4 * o + 3]);
  }
}

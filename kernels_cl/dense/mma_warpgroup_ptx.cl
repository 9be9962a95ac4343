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

// Waits for them.
INLINE void close_group_products(void) {
  __asm__ volatile(SPECIFIC("wgmma.commit_group.sync.aligned;") : : : "memory");
  __asm__ volatile(SPECIFIC("wgmma.wait_group.sync.aligned 0;") : : : "memory");
}

// Keeps the compiler from using sums before that wait.
INLINE Quad settled(Quad sums) {
  SUM a = sums.x, b = sums.y, c = sums.z, d = sums.w;
  __asm__ volatile("" : ADDED_TO(a), ADDED_TO(b), ADDED_TO(c), ADDED_TO(d));
  return (Quad)(a, b, c, d);
}

// Codes of x keep their sign, since they never pass through registers.
#if CODES && UNSIGNED_CODES
#define GROUP_MMA "wgmma.mma_async.sync.aligned.m64n64k32.s32.s8.u8"
#elif CODES
#define GROUP_MMA "wgmma.mma_async.sync.aligned.m64n64k32.s32.s8.s8"
#elif HALVES
#define GROUP_MMA "wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16"
#else
#define GROUP_MMA "wgmma.mma_async.sync.aligned.m64n64k16.f32.bf16.bf16"
#endif

#if CODES
#define AS_THEY_ARE ""
#else
#define AS_THEY_ARE ", 1, 1, 0"  // Not negated, and not transposed.
#endif

// Starts to add the product of the warp's 16 columns and two chunks of each of 64 rows.
INLINE void group_mma(WeightFragment weights, const __local uint4* pixels, int step, Quad sums[8]) {
  // The address and the distance between octets, in chunks, and the mode for swizzled 128 bytes.
  const ulong matrix =
      ((uint)(size_t)pixels / 16 % 0x4000 + 2 * step) | 1UL << 16 | 64UL << 32 | 1UL << 62;
  SUM d[32];
  UNROLLED(int o = 0; o < 8; ++o) {
    d[4 * o] = sums[o].x, d[4 * o + 1] = sums[o].y;
    d[4 * o + 2] = sums[o].z, d[4 * o + 3] = sums[o].w;
  }
#define FOUR(i) ADDED_TO(d[i]), ADDED_TO(d[i + 1]), ADDED_TO(d[i + 2]), ADDED_TO(d[i + 3])
  __asm__ volatile(SPECIFIC(GROUP_MMA)
                   " {%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15,"
                   " %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29,"
                   " %30, %31}, {%32, %33, %34, %35}, %36, 1" AS_THEY_ARE ";"
                   : FOUR(0), FOUR(4), FOUR(8), FOUR(12), FOUR(16), FOUR(20), FOUR(24), FOUR(28)
                   : "r"(weights.x), "r"(weights.y), "r"(weights.z), "r"(weights.w), "l"(matrix)
                   : "memory");
  UNROLLED(int o = 0; o < 8; ++o) {
    sums[o] = (Quad)(d[4 * o], d[4 * o + 1], d[4 * o + 2], d[4 * o + 3]);
  }
}

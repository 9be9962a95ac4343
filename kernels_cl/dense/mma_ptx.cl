// The instructions that the form for matrix units is built on, as PTX for compute capability 8.0
// and up. mma_twin.cl has the same in plain OpenCL.

#define MAY_SKIP_BARRIERS 1

// Starts to copy 16 bytes, or to write zeros without reading. Past the L1 cache (.cg) it took up to
// 2.3 times as long on an H100, because all groups read the same weights.
INLINE void copy_async(__local uint4* to, const __global void* from, bool exists) {
  __asm__ volatile("cp.async.ca.shared.global [%0], [%1], 16, %2;"
                   :
                   : "r"((uint)(size_t)to), "l"((ulong)from), "r"(exists ? 16 : 0)
                   : "memory");
}

// The same for COPY_BYTES.
INLINE void copy_piece_async(__local void* to, const __global void* from, bool exists) {
  __asm__ volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;"
                   :
                   : "r"((uint)(size_t)to), "l"((ulong)from), "n"(COPY_BYTES),
                     "r"(exists ? COPY_BYTES : 0)
                   : "memory");
}

// The bits of one element, or `otherwise`. The compiler's own way to its address takes five
// instructions.
INLINE uint load_bits(const __global T* from, int offset, bool exists, uint otherwise) {
  __asm__("{.reg .pred p; .reg .u64 at; setp.ne.u32 p, %3, 0; mad.wide.s32 at, %2, %4, %1;"
          " @p ld.global.nc.u%5 %0, [at];}"
          : "+r"(otherwise)
          : "l"((ulong)from), "r"(offset), "r"((uint)exists), "n"((int)sizeof(T)), "n"(128 / WIDTH));
  return otherwise;
}

// Closes the item's copies for one stage.
INLINE void commit_copies(void) { __asm__ volatile("cp.async.commit_group;" : : : "memory"); }

// Waits for all but the item's STAGES - 2 latest stages.
INLINE void wait_for_copies(void) {
  __asm__ volatile("cp.async.wait_group %0;" : : "n"(STAGES - 2) : "memory");
}

INLINE void prefetch_line(const __global void* at) {
  __asm__ volatile("prefetch.global.L2 [%0];" : : "l"((ulong)at));
}

// Both keep NaN.
INLINE float larger(float a, float b) {
  __asm__("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}

INLINE float smaller(float a, float b) {
  __asm__("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}

INLINE float clamped(float value, float low, float high) {
  return smaller(larger(value, low), high);
}

// For the formulas of single floats that follow this file.
#undef AT_LEAST
#undef AT_MOST
#define AT_LEAST larger
#define AT_MOST smaller

#if HALVES
// These take float32's subnormals for zero, as float16 does, which saves half the instructions.
INLINE float flushing_exp(float x) {
  float power = x * M_LOG2E_F;
  __asm__("ex2.approx.ftz.f32 %0, %0;" : "+f"(power));
  return power;
}

INLINE float flushing_quotient(float x, float y) {
  __asm__("div.approx.ftz.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
  return x;
}

#undef QUICK_EXP
#undef QUOTIENT
#define QUICK_EXP flushing_exp
#define QUOTIENT flushing_quotient
#endif

INLINE uint bfloat_pair(float2 values) {
  uint pair;
  __asm__("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(values.y), "f"(values.x));
  return pair;
}

INLINE uint half_pair(float2 values) {
  uint pair;
  __asm__("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(values.y), "f"(values.x));
  return pair;
}

#if HALVES
#define PAIR_TYPE "f16x2"
#else
#define PAIR_TYPE "bf16x2"
#endif

// Rounding keeps the order of values, so one instruction can clamp both after it.
INLINE uint clamped_pair(float2 values, float low, float high) {
  uint pair = pair_of(values);
  __asm__("max.NaN." PAIR_TYPE " %0, %0, %1;" : "+r"(pair) : "r"(pair_of((float2)low)));
  __asm__("min.NaN." PAIR_TYPE " %0, %0, %1;" : "+r"(pair) : "r"(pair_of((float2)high)));
  return pair;
}

#if CODES
#if UNSIGNED_CODES
#define SIGN "u"
#else
#define SIGN "s"
#endif

INLINE uint permuted(uint low, uint high, uint selector) {
  __asm__("prmt.b32 %0, %0, %1, %2;" : "+r"(low) : "r"(high), "r"(selector));
  return low;
}

// Rounded, and kept from 0 to 255. From compute capability 8.9 on, all this is two instructions.
INLINE uint saturated_bytes(float4 steps) {
  uint bytes;
  __asm__("{.reg .s32 a, b, c, d; cvt.rni.s32.f32 a, %1; cvt.rni.s32.f32 b, %2;"
          " cvt.rni.s32.f32 c, %3; cvt.rni.s32.f32 d, %4; cvt.pack.sat.u8.s32.b32 d, d, c, 0;"
          " cvt.pack.sat.u8.s32.b32 %0, b, a, d;}"
          : "=r"(bytes)
          : "f"(steps.x), "f"(steps.y), "f"(steps.z), "f"(steps.w));
  return bytes;
}

// Of bytes that have 16 bits each. As float16 they are subnormal, and keep their order.
INLINE uint2 larger_bytes(uint2 a, uint2 b) {
  uint x = a.x, y = a.y;
  __asm__("max.f16x2 %0, %0, %1;" : "+r"(x) : "r"(b.x));
  __asm__("max.f16x2 %0, %0, %1;" : "+r"(y) : "r"(b.y));
  return (uint2)(x, y);
}

// Four signed bytes by four codes.
INLINE uint add_dot(uint weights, uint codes, uint sum) {
  __asm__("dp4a.s32." SIGN "32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(codes));
  return sum;
}
#endif

// A lane holds its own chunk of a fragment.
typedef uint4 WeightFragment;
typedef uint4 PixelFragment;

// A BLOCK takes a plain load, which the assembler cannot put off until after a barrier.
INLINE WeightFragment weight_fragment(const WEIGHT_SPACE uint4* chunks, int piece) {
#if DIRECT && !defined(BLOCK)
  uint a, b, c, d;  // Volatile, so that it stays ahead of its use.
  __asm__ volatile("ld.global.nc.v4.u32 {%0, %1, %2, %3}, [%4];"
                   : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
                   : "l"((ulong)(chunks + item() % 32)));
  return (uint4)(a, b, c, d);
#else
  return operands_of(chunks[item() % 32], piece);
#endif
}

INLINE PixelFragment pixel_fragment(const __local uint4* chunks, uint swap, int piece) {
  return operands_of(chunks[item() % 32 ^ swap], piece);
}

// All of them take the same words from the same lanes.
#if CODES
#define MMA "mma.sync.aligned.m16n8k32.row.col.s32.s8." SIGN "8.s32"
#elif SPLIT_FLOATS
#define MMA "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32"
#elif HALVES
#define MMA "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
#else
#define MMA "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32"
#endif

#if CODES
#define ADDED_TO "+r"
#else
#define ADDED_TO "+f"
#endif

// Adds the product of 16 columns of weights and one `part` (0 or 1) of an octet's fragment.
INLINE Quad mma(WeightFragment weights, PixelFragment pixels, int part, Quad sums) {
  const uint2 words = part == 0 ? pixels.lo : pixels.hi;
  SUM a = sums.x, b = sums.y, c = sums.z, d = sums.w;
  __asm__ volatile(MMA " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                   : ADDED_TO(a), ADDED_TO(b), ADDED_TO(c), ADDED_TO(d)
                   : "r"(weights.x), "r"(weights.y), "r"(weights.z), "r"(weights.w), "r"(words.x),
                     "r"(words.y));
  return (Quad)(a, b, c, d);
}

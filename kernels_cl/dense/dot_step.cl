// The step that multiplies four signed bytes of each operand at once. Here x keeps its zero point,
// which the columns' offsets make up for. WIDTH is 4.

#define TERM uint
#define TERM_ELEMENTS 4
typedef WIDE(TERM) Terms;

#if DOT_BY_ARM
#pragma OPENCL EXTENSION cl_arm_integer_dot_product_int8 : enable
#elif DOT_BY_KHR && !defined(__opencl_c_integer_dot_product_input_4x8bit_packed)
// Clang's headers declare it only from OpenCL C 2.0 on.
int __attribute__((overloadable)) dot_4x8packed_ss_int(uint a, uint b);
#endif

INLINE uint add_dot(uint a, uint b, uint sum) {
#if DOT_BY_PTX
  __asm__("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
#elif DOT_BY_ARM
  return sum + arm_dot(as_char4(a), as_char4(b));
#elif DOT_BY_KHR
  return sum + dot_4x8packed_ss_int(a, b);
#else  // Their twin, so that tests can run this step on any device.
  return sum + dot_of_bytes(a, b);
#endif
}

INLINE TERM load_term(Coding coding, const __global T* x, int offset) {
  return as_uint(vload4(0, x + offset)) ^ TO_SIGNED;
}
INLINE TERM padding_term(Coding coding) {
  return ((uchar)padding_of(coding) * 0x01010101u) ^ TO_SIGNED;
}

typedef Terms StoredTerms;
INLINE Terms terms_of(Coding coding, StoredTerms x) { return x ^ TO_SIGNED; }
INLINE Terms weight_terms(WIDE(WEIGHT) weights) { return weights; }

INLINE Sums multiply_add(Terms x, Terms weights, Sums sums) {
#define LANE(i) add_dot(x.s##i, weights.s##i, sums.s##i)
  return (uint4)(LANE(0), LANE(1), LANE(2), LANE(3));
}

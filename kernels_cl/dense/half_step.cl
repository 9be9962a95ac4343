// The step with multiply-adds in float16. At most LONGEST_RUN products are summed in float16 before
// they are flushed to the sums in float32.

#define LONGEST_RUN 32
#define TERM_ELEMENTS 1

#if NATIVE_HALVES

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define TERM half
typedef WIDE(TERM) Terms;

INLINE TERM load_term(Coding coding, const __global T* x, int offset) { return as_half(x[offset]); }
INLINE Terms weight_terms(Stored weights) { return WIDE(as_half)(weights); }
INLINE Terms half_fma(Terms a, Terms b, Terms c) { return fma(a, b, c); }

#else  // Their twin, so that tests can run this step on any device.

#define TERM float
typedef WIDE(TERM) Terms;

INLINE TERM load_term(Coding coding, const __global T* x, int offset) { return LOAD_T(x, offset); }
INLINE Terms weight_terms(Stored weights) { return from_halves(weights); }
INLINE Terms half_fma(Terms a, Terms b, Terms c) { return from_halves(to_halves(fma(a, b, c))); }

#endif

INLINE TERM padding_term(Coding coding) { return 0; }

typedef Stored StoredTerms;
INLINE Terms terms_of(Coding coding, StoredTerms x) { return weight_terms(x); }

typedef struct {
  Sums flushed;
  Terms recent;
} Total;

INLINE Total total_of(Sums sums) {
  const Total total = {sums, (Terms)0};
  return total;
}

INLINE Total multiply_add(Terms x, Terms weights, Total total) {
  total.recent = half_fma(x, weights, total.recent);
  return total;
}

INLINE Total flushed(Total total) {
  return total_of(total.flushed + WIDE(convert_float)(total.recent));
}

// Of a total that has just been flushed.
INLINE Sums sums_of(Total total) { return total.flushed; }

// The step for any codes. The weights have lost their zero point when they were packed, and x loses
// its own as it is loaded.

#define TERM int
#define TERM_ELEMENTS 1
typedef WIDE(TERM) Terms;

INLINE TERM load_term(Coding coding, const __global T* x, int offset) {
  return x[offset] - coding.rules.x_zero_point;
}
INLINE TERM padding_term(Coding coding) { return 0; }

typedef Stored StoredTerms;
INLINE Terms terms_of(Coding coding, StoredTerms x) {
  return WIDE(convert_int)(x) - coding.rules.x_zero_point;
}
INLINE Terms weight_terms(WIDE(WEIGHT) weights) { return WIDE(convert_int)(weights); }

INLINE Sums multiply_add(Terms x, Terms weights, Sums sums) {
  return sums + WIDE(as_uint)(mul24(x, weights));
}

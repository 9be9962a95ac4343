// The step with multiply-adds in float32. A term is what one step of the reduction takes from one
// operand: TERM_ELEMENTS elements of x, or one WEIGHT.

#define TERM float
#define TERM_ELEMENTS 1
typedef WIDE(TERM) Terms;

INLINE TERM load_term(Coding coding, const __global T* x, int offset) { return LOAD_T(x, offset); }
INLINE TERM padding_term(Coding coding) { return 0; }

// WIDTH terms of x, and of the weights.
typedef Stored StoredTerms;
INLINE Terms terms_of(Coding coding, StoredTerms x) { return WIDEN(x); }
INLINE Terms weight_terms(WIDE(WEIGHT) weights) { return WIDEN(weights); }

INLINE Sums multiply_add(Terms x, Terms weights, Sums sums) { return fma(x, weights, sums); }

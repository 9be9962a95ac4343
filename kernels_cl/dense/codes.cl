// How sums of 8-bit codes start and end, as floats.cl has it for floats. Sums are unsigned, so that
// they wrap. RESULT is T for codes of either sign, and uint for the bits of I32 or F32.

typedef uint Bias;
typedef WIDE(int) Integers;

// The structs mirror those of coding.hpp.
typedef struct {
  int zero_point;
  float low, high;
} Rounding;

typedef struct {
  int x_zero_point;
  Rounding product, with_residual;
  float product_factor, residual_factor;
  int residual_flip, residual_zero_point, weight_flip;
  uint has_residual, has_lookup, gives_floats, pitch;
  uint only_saturates;
} Rules;

typedef struct {
  uint4 padding[4];
  uchar lookup[256];
} Table;

// After the table, each matrix of the weights has these lines of `pitch` columns.
enum { FACTORS, OFFSETS, WEIGHT_ZERO_POINTS, LINES };

typedef struct {
  const __global Table* table;
  const __global uint* lines;
  Rules rules;
} Coding;

#define CODING_PARAMETERS , const Rules rules, const __global Table* table
#define OPEN_CODING(low, high) {table, (const __global uint*)(table + 1), rules}

// The same for several products in one launch, which have no lines here.
typedef struct {
  Rules of[3];
} ChainRules;
#define CHAIN_PARAMETERS , const ChainRules chain, const __global Table* tables
#define CODING_IN_CHAIN(link, low, high) {tables + link, 0, chain.of[link]}

// What turns four codes of x into signed ones, for the steps that multiply them as they are.
#define TO_SIGNED ((T)-1 < 0 ? 0 : 0x80808080)
#define TO_UNSIGNED (TO_SIGNED ^ 0x80808080)

// What a dot product instruction makes of four signed bytes of each, for the twins. It is exact.
INLINE int dot_of_bytes(uint a, uint b) {
  return dot(convert_float4(as_char4(a)), convert_float4(as_char4(b)));
}

INLINE void skip_matrices(Coding* coding, int matrices) {
  coding->lines += matrices * (long)(LINES * coding->rules.pitch);
}

INLINE const __global uint* entry_at(Coding coding, int line, uint column) {
  return coding.lines + (line * coding.rules.pitch + column);
}

// A single column may be any; more start at a multiple of WIDTH.
INLINE Sums entries_at(Coding coding, int line, uint column, int left) {
  const __global uint* at = entry_at(coding, line, column);
  return left == 1 ? (Sums)*at : *(const __global Sums*)at;
}

INLINE T padding_of(Coding coding) { return coding.rules.x_zero_point; }

INLINE WEIGHT packed_weight(Coding coding, uint column, uchar weight) {
  return (weight ^ coding.rules.weight_flip) - (int)*entry_at(coding, WEIGHT_ZERO_POINTS, column);
}

INLINE Sums load_bias(Coding coding, uint column, const __global Bias* at, bool exists, int left) {
  if (left <= 0) return 0;
  const Sums offsets = entries_at(coding, OFFSETS, column, left);
  if (!exists) return offsets;
  if (left >= WIDTH) return offsets + WIDE(vload)(0, at);
  uint each[WIDTH];
  UNROLLED(int i = 0; i < WIDTH; ++i) each[i] = at[min(i, left - 1)];
  return offsets + WIDE(vload)(0, each);
}

// The residual is added to the product's codes instead.
INLINE Sums residual_sums(const __global T* at, int left) { return 0; }

INLINE Integers load_bytes(const __global T* at, int left) {
  if (left >= WIDTH) return WIDE(convert_int)(load_stored(at, IS_ALIGNED(at))) & 255;
  int each[WIDTH];
  UNROLLED(int i = 0; i < WIDTH; ++i) each[i] = (uchar)at[min(i, left - 1)];
  return WIDE(vload)(0, each);
}

// Adding this rounds a small number to an integer, which is then in the lowest bits of the sum.
// GPUs add several times as fast as they convert.
#define ROUNDER 0x1.8p23f

// A code less its zero point, plus ROUNDER.
INLINE Lanes rounded(Lanes steps, Rounding rounding) {
  return clamp(steps, rounding.low, rounding.high) + ROUNDER;
}

INLINE Integers with_zero_point(Lanes rounded, Rounding rounding) {
  return WIDE(as_int)(rounded) + (rounding.zero_point - as_int(ROUNDER));
}

INLINE Integers codes_of(Coding coding, Lanes steps, Integers residual) {
  const Rules rules = coding.rules;
  const Lanes product = rounded(steps, rules.product);
  if (!rules.has_residual) return with_zero_point(product, rules.product);
  const Integers bits = residual ^ (rules.residual_flip | as_int(ROUNDER));
  const Lanes other = WIDE(as_float)(bits) - (ROUNDER + rules.residual_zero_point);
  const Lanes sum = (product - ROUNDER) * rules.product_factor + other * rules.residual_factor;
  return with_zero_point(rounded(sum, rules.with_residual), rules.with_residual);
}

INLINE Integers looked_up(Coding coding, Integers codes) {
  if (!coding.rules.has_lookup) return codes;
  int each[WIDTH];
  WIDE(vstore)(codes, 0, each);
  UNROLLED(int i = 0; i < WIDTH; ++i) each[i] = coding.table->lookup[each[i] & 255];
  return WIDE(vload)(0, each);
}

// Where the rules only saturate: four times the zero point, which is the least code.
INLINE uint least_codes(Coding coding) { return (uchar)coding.rules.product.zero_point * 0x01010101U; }

INLINE Lanes factors_at(Coding coding, uint column, int left) {
  return WIDE(as_float)(entries_at(coding, FACTORS, column, left));
}

INLINE Lanes steps_of(Sums sums, Lanes factors) {
  return WIDE(convert_float)(WIDE(as_int)(sums)) * factors;
}

// `residual` is its bytes, if there is one.
INLINE Integers finished_codes(Coding coding, Lanes steps, Integers residual) {
  return looked_up(coding, codes_of(coding, steps, residual));
}

EPILOGUE void store_sums(Coding coding, uint column, __global RESULT* y,
                         const __global T* residual, int left, Sums sums) {
  const Lanes steps = steps_of(sums, factors_at(coding, column, left));
#if GIVES_CODES
  const Integers codes =
      finished_codes(coding, steps, coding.rules.has_residual ? load_bytes(residual, left) : 0);
  const Stored results = PASTE(as_, WIDE(T))(WIDE(convert_uchar)(WIDE(as_uint)(codes)));
  if (left >= WIDTH) {
    store(y, results, IS_ALIGNED(y));
    return;
  }
#else
  const Sums results = coding.rules.gives_floats ? WIDE(as_uint)(steps) : sums;
#endif
  RESULT each[WIDTH];
  WIDE(vstore)(results, 0, each);
  UNROLLED(int i = 0; i < WIDTH; ++i) {
    if (i < left) y[i] = each[i];
  }
}

// What each reduction does with its elements; compute/reduce/recipe.hpp explains the scheme.
//
// The host defines one of SUM, SQUARES, PRODUCT, EXTREME and POSITION; IS_FLOAT and IS_WIDE as 0 or
// 1; and the element's BITS, its unsigned type ELEMENT, the types TOTAL and RESULT, and the PACK of
// elements in one load, which fill so many 32-bit WORDS. Each algebra gives:
//   IDENTITY, COMBINE(a, b)   for packs too, unless it defines COMBINE_PACKS
//   terms_of(elements, ...)   a pack of elements, all at one index, as totals
//   finish(total, ...)

// Packs stay whole words until their elements are used, or a GPU gives each its own register.
typedef PASTE(uint, WORDS) Elements;
typedef PASTE(uint, PACK) Lanes;
#define AS_ELEMENTS PASTE(as_uint, WORDS)
typedef PASTE(TOTAL, PACK) Totals;
#define CONVERT(type, pack) PASTE(convert_, PASTE(type, PACK))(pack)
#define REINTERPRET(type, pack) PASTE(as_, PASTE(type, PACK))(pack)

typedef struct {
  long bias;
  long divisor;
  uint flip;
  int input_zero;
  int output_zero;
  float factor;
} Coefficients;

typedef struct {
  ulong logs[256];
  long thresholds[256];
} LogTable;

#define PARAMETERS const Coefficients recipe, __global const LogTable* table
#define ARGUMENTS recipe, table

// A pack whose lanes can be picked by number.
#define LANES(type)        \
  union {                  \
    PASTE(type, PACK) all; \
    type lane[PACK];       \
  }

#define SPARE_BITS (32 - BITS)

// Each element, flipped, in the high bits of its own lane.
Lanes raised(Elements words, uint flip) {
#if BITS == 32
  const Lanes lanes = words;
#elif BITS == 16
  const Lanes lanes = words.s00112233 << (Lanes)(16, 0, 16, 0, 16, 0, 16, 0);
#else
  const Lanes lanes = words.s00001111 << (Lanes)(24, 16, 8, 0, 24, 16, 8, 0);
#endif
  return (lanes & UINT_MAX << SPARE_BITS) ^ flip << SPARE_BITS;
}

// The same in the low bits.
Lanes flipped(Elements words, uint flip) {
  return raised(words ^ flip * (UINT_MAX / (UINT_MAX >> SPARE_BITS)), 0) >> SPARE_BITS;
}

#if defined(EXTREME) || defined(POSITION)

#define COMBINE(a, b) max(a, b)
#define SIGN 0x80000000u
#define INFINITE (BITS == 16 ? 0x7c000000u : 0x7f800000u)

// Unsigned numbers in the elements' order, in the high bits. Floats go from 0, for minus infinity,
// through INFINITE, for both zeros, to one key above infinity's for every NaN.
Lanes keys_of(Elements elements, uint flip) {
  const Lanes bits = raised(elements, flip);
#if IS_FLOAT
  const Lanes not_negative = min(bits, (Lanes)(INFINITE + (1u << SPARE_BITS)));
  return INFINITE + (REINTERPRET(int, bits) <= as_int(SIGN + INFINITE) ? SIGN - bits : not_negative);
#else
  return bits;
#endif
}

#ifdef EXTREME
#define IDENTITY 0

Totals terms_of(Elements elements, uint index, PARAMETERS) { return keys_of(elements, recipe.flip); }

RESULT finish(TOTAL key, PARAMETERS) {
#if IS_FLOAT
  key = key < INFINITE ? (INFINITE - key) | SIGN : key - INFINITE;
#endif
  return key >> SPARE_BITS ^ recipe.flip;
}

#else
#define INDEX_BITS (IS_WIDE ? 32 : SPARE_BITS)
#define INDEX_MASK (((TOTAL)1 << INDEX_BITS) - 1)
#define IDENTITY PACK  // Below every term, and high enough for LATER.
#define LATER(total, by) ((total) - (by))

Totals terms_of(Elements elements, uint index, PARAMETERS) {
#if IS_WIDE
  return upsample(keys_of(elements, recipe.flip), (Lanes)(~index));
#elif IS_FLOAT
  return keys_of(elements, recipe.flip) + (INDEX_MASK - index);
#else  // With the flip and the index in one number, masking and both take one instruction.
  return raised(elements, 0) ^ (recipe.flip << SPARE_BITS | (INDEX_MASK - index));
#endif
}

RESULT finish(TOTAL total, PARAMETERS) { return ~total & INDEX_MASK; }
#endif

#elif BITS == 8

uchar code_of(float steps, const Coefficients recipe) {
  return convert_uchar_sat(steps + recipe.output_zero) ^ recipe.flip;
}

#define IDENTITY 0

#ifdef PRODUCT  // As in compute/reduce/log_product.hpp.
#define COMBINE(a, b) (((a) + ((b) & ~1UL)) | ((b) & 1))

Totals terms_of(Elements elements, uint index, PARAMETERS) {
  const LANES(uint) codes = {flipped(elements, 0)};
  LANES(TOTAL) logs;
#pragma unroll
  for (int i = 0; i < PACK; ++i) logs.lane[i] = table->logs[codes.lane[i]];
  return logs.all;
}

RESULT finish(TOTAL total, PARAMETERS) {
  const long magnitude = as_long(total << 1) >> 1;
  int steps = 0;
  for (int stride = 128; stride > 0; stride /= 2) {
    if (table->thresholds[steps + stride] <= magnitude) steps += stride;
  }
  return code_of(total & 1 ? 0 : as_ulong(magnitude) == total ? steps : -steps, recipe);
}

#else
#define COMBINE(a, b) ((a) + (b))

Totals terms_of(Elements elements, uint index, PARAMETERS) {
  Lanes x = flipped(elements, recipe.flip);
#ifdef SQUARES
  x = (x - recipe.input_zero) * (x - recipe.input_zero);
#endif
  return CONVERT(TOTAL, x);
}

RESULT finish(TOTAL total, PARAMETERS) {
  return code_of(rint(convert_float_rte((long)total - recipe.bias) * recipe.factor), recipe);
}
#endif

#elif IS_FLOAT && IS_WIDE  // A long product. A total is a float and what rounding has taken from it.

#define IDENTITY as_ulong((float2)(1, 0))
#define COMBINE multiply_pairs
#define COMBINE_PACKS multiply_packs

ulong multiply_pairs(ulong left, ulong right) {
  const float2 a = as_float2(left);
  const float2 b = as_float2(right);
  const float product = a.x * b.x;
  return as_ulong((float2)(product, fma(a.x, b.x, -product) + a.x * b.y + a.y * (b.x + b.y)));
}

Totals multiply_packs(Totals a, Totals b) {
  return (Totals)(multiply_pairs(a.x, b.x), multiply_pairs(a.y, b.y), multiply_pairs(a.z, b.z),
                  multiply_pairs(a.w, b.w));
}

Totals terms_of(Elements x, uint index, PARAMETERS) {
  return as_ulong4((uint8)(x.x, 0, x.y, 0, x.z, 0, x.w, 0));
}

RESULT finish(TOTAL total, PARAMETERS) {
  const float2 pair = as_float2(total);
  return as_uint(isfinite(pair.y) ? pair.x + pair.y : pair.x);
}

#else  // Float and 32-bit arithmetic.

#ifdef PRODUCT
#define IDENTITY 1
#define COMBINE(a, b) ((a) * (b))
#else
#define IDENTITY 0
#define COMBINE(a, b) ((a) + (b))
#endif

Totals terms_of(Elements elements, uint index, PARAMETERS) {
#if !IS_FLOAT
  Totals x = CONVERT(TOTAL, flipped(elements, recipe.flip));
#elif BITS == 16
  Totals x = PASTE(vload_half, PACK)(0, (const half*)&elements);
#else
  Totals x = REINTERPRET(float, elements);
#endif
#ifdef SQUARES
  x *= x;
#endif
  return x;
}

RESULT finish(TOTAL total, PARAMETERS) {
#if !IS_FLOAT
  return IS_WIDE ? ((long)total - recipe.bias) / recipe.divisor : total;
#else
  if (recipe.divisor != 1) total /= recipe.divisor;
#if BITS == 16
  RESULT bits;
  vstore_half_rte(total, 0, (half*)&bits);
  return bits;
#else
  return as_uint(total);
#endif
#endif
}

#endif

#ifndef COMBINE_PACKS
#define COMBINE_PACKS COMBINE
#endif

#ifndef LATER
#define LATER(total, by) (total)
#endif

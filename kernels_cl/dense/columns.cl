// What every form is built on. T is the storage type of x, and a vector is WIDTH neighbouring
// columns. Two exchangeable pieces follow this file:
//
//   floats.cl or codes.cl   what the stored numbers mean, and how sums start and end
//   a *_step.cl             how operands are loaded and multiplied; see float_step.cl

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("unroll") for

typedef struct {
  uint value, multiplier, shift;
} Divisor;

// For a `value` below 2^31. PoCL would make four multiplications of a `mul_hi`.
INLINE uint divide(uint value, Divisor divisor) {
  return ((uint)((ulong)value * divisor.multiplier >> 32) + value) >> divisor.shift;
}

// Removes the lowest digit from `number` and returns it.
INLINE uint take_digit(uint* number, Divisor radix) {
  const uint whole = *number;
  *number = divide(whole, radix);
  return whole - *number * radix.value;
}

typedef WIDE(SUM) Sums;
typedef WIDE(T) Stored;

// WORDS is an integer vector of the same size, which compilers move in one piece.
INLINE Stored load_stored(const __global T* at, bool aligned) {
  return aligned ? PASTE(as_, WIDE(T))(*(const __global WORDS*)at) : WIDE(vload)(0, at);
}

INLINE void store(__global T* at, Stored value, bool aligned) {
  if (aligned) {
    *(__global WORDS*)at = PASTE(as_, WORDS)(value);
  } else {
    WIDE(vstore)(value, 0, at);
  }
}

// Each buffer adds to the host's time for a launch, even if it is null: 0.1 to 0.3 us on an H100.
// So a form that defines RESIDUAL has the parameter only if it needs it.
#if RESIDUAL
#define RESIDUAL_PARAMETER , const __global T* residual
#define RESIDUAL_OR(other) residual
#else
#define RESIDUAL_PARAMETER
#define RESIDUAL_OR(other) (const __global T*)other
#endif

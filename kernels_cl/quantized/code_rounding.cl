// `Rounding` of compute/quantized/codes.hpp.
typedef struct {
  int zero_point, low, high;
} Rounding;

// The codes of float steps, as floats. For scalars and vectors alike.
#define CODES_OF(steps, r)                                                                 \
  (rint(clamp(steps, (float)((r).low - (r).zero_point), (float)((r).high - (r).zero_point))) + \
   (float)(r).zero_point)
